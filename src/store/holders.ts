// Which stacks record which things in the cloud.
import type { Database, ResourceRow } from './tables.js';

export type HolderRow = ResourceRow & { physicalId: string; stackName: string };

/** The project's resources that have one of these physical ids, each with the name of its root stack. */
export async function holdersOf(db: Database, projectId: string, ids: ReadonlySet<string>): Promise<HolderRow[]> {
  const recorded = await db
    .selectFrom('stacks')
    .innerJoin('resources', 'resources.rootId', 'stacks.id')
    .select(['resources.rootId', 'resources.stackId', 'resources.id', 'physicalId', 'stacks.name as stackName'])
    .where('projectId', '=', projectId)
    .where('depth', '=', 0)
    .execute();
  const holders: HolderRow[] = [];
  // States are large, so only those that match are read.
  for (const { physicalId, stackName, ...key } of recorded) {
    if (physicalId === null || !ids.has(physicalId)) continue;
    const row = await db
      .selectFrom('resources')
      .selectAll()
      .where((each) => each.and(key))
      .executeTakeFirst();
    if (row) holders.push({ ...row, physicalId, stackName });
  }
  return holders;
}
