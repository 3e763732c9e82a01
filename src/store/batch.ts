import { inChunks, writeRows } from './bulk.js';
import type { Database, EventRow, NoticeRow, ResourceRow, SoftwareConfigRow, StackRow } from './tables.js';

/** What an owner writes in one transaction. */
export interface Batch {
  readonly rootId: string;
  /** Nested stacks only: the root's row belongs to its operations. */
  readonly stacks: readonly StackRow[];
  readonly resources: readonly ResourceRow[];
  /** By stack, the instances that are gone. */
  readonly removed: ReadonlyMap<string, readonly string[]>;
  readonly events: readonly EventRow[];
  readonly notices: readonly NoticeRow[];
  /** By id; `undefined` deletes one. */
  readonly softwareConfigs: ReadonlyMap<string, SoftwareConfigRow | undefined>;
  /** The messages whose effects are in this batch. */
  readonly handled: readonly number[];
}

export async function writeBatch(db: Database, batch: Batch): Promise<void> {
  await writeRows(db, 'stacks', batch.stacks, ['id']);
  await writeRows(db, 'resources', batch.resources, ['rootId', 'stackId', 'id']);
  for (const [stackId, removed] of batch.removed) {
    const ofStack = db.deleteFrom('resources').where('rootId', '=', batch.rootId).where('stackId', '=', stackId);
    for (const ids of inChunks(removed)) await ofStack.where('id', 'in', ids).execute();
  }
  await writeRows(db, 'events', batch.events);
  await writeRows(db, 'outbox', batch.notices);

  const configs = [...batch.softwareConfigs];
  await writeRows(
    db,
    'softwareConfigs',
    configs.flatMap(([, row]) => row ?? []),
    ['id'],
  );
  for (const ids of inChunks(configs.flatMap(([id, row]) => (row ? [] : id)))) {
    await db.deleteFrom('softwareConfigs').where('id', 'in', ids).execute();
  }
  for (const handled of inChunks(batch.handled))
    await db.deleteFrom('inbox').where('sequence', 'in', handled).execute();
}
