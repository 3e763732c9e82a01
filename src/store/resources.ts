import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Database, ResourceRow, StackRow } from './tables.js';

const PAGE_ROWS = 2000;

/** Every instance of a tree, read in pages so that a large one does not hold up other work. */
export async function* resourcesOf(db: Database, rootId: string, stackId?: string): AsyncGenerator<ResourceRow[]> {
  let query = db.selectFrom('resources').selectAll().where('rootId', '=', rootId);
  if (stackId !== undefined) query = query.where('stackId', '=', stackId);
  query = query.orderBy('stackId').orderBy('id').limit(PAGE_ROWS);

  let page = await query.execute();
  for (;;) {
    yield page;
    const last = page[PAGE_ROWS - 1];
    if (!last) return;
    await nextTurn();
    page = await query
      .where(sql`(${sql.ref('stackId')}, ${sql.ref('id')})`, '>', sql`(${last.stackId}, ${last.id})`)
      .execute();
  }
}

/** The root, even if it is deleted, and its live nested stacks, parents first. */
export function stacksOf(db: Database, rootId: string): Promise<StackRow[]> {
  return db
    .selectFrom('stacks')
    .selectAll()
    .where('rootId', '=', rootId)
    .where((row) => row.or([row('deletedAt', 'is', null), row('depth', '=', 0)]))
    .orderBy('depth')
    .execute();
}

export async function physicalIdsOf(db: Database, projectId: string, resolvedType: string): Promise<Set<string>> {
  const roots = db.selectFrom('stacks').select('id').where('projectId', '=', projectId).where('depth', '=', 0);
  const rows = await db
    .selectFrom('resources')
    .select('physicalId')
    .where('rootId', 'in', roots)
    .where('resolvedType', '=', resolvedType)
    .execute();
  return new Set(rows.flatMap(({ physicalId }) => physicalId ?? []));
}

export function resourcesNamed(db: Database, rootId: string, stackId: string, name: string): Promise<ResourceRow[]> {
  return db
    .selectFrom('resources')
    .selectAll()
    .where((row) => row.and({ rootId, stackId, name }))
    .execute();
}
