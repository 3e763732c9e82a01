// Bounds what a long-lived stack keeps: its history, the events of that history, and the blobs that only those need.
import { inChunks } from '../bulk.js';
import type { Database } from '../tables.js';
import type { Connection } from './connection.js';
import { SCALE } from './operations.js';

/** @limit Stacks: Operations that a stack's history keeps. Shared state keeps all */
const KEPT_OPERATIONS = 500;
/**
 * However often a stack scales, a rollback can still return to this many of its other operations.
 * @limit Stacks: Operations other than scaling that the history keeps in any case
 */
const KEPT_BESIDES_SCALING = 100;

/** The ids of the long texts that a root stack's rows in these tables refer to. */
export async function textsIn(
  db: Database,
  rootId: string,
  tables: readonly ('stacks' | 'resources' | 'events' | 'softwareConfigs')[],
): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const table of tables) {
    const rows = db.selectFrom(table).select('texts').distinct().where('rootId', '=', rootId);
    for (const { texts } of await rows.execute()) for (const id of texts?.split(' ') ?? []) ids.add(id);
  }
  return ids;
}

export async function deleteBlobsBut(db: Database, rootId: string, kept: ReadonlySet<string>): Promise<void> {
  const all = await db.selectFrom('blobs').select('id').where('rootId', '=', rootId).execute();
  for (const ids of inChunks(all.map(({ id }) => id).filter((id) => !kept.has(id))))
    await db.deleteFrom('blobs').where('rootId', '=', rootId).where('id', 'in', ids).execute();
}

/** Call it in the stack's transaction. `filesOf` gives the blobs that a goal needs besides its own. */
export async function trimHistory(
  { db }: Connection,
  rootId: string,
  filesOf: (goalId: string) => Promise<readonly string[]>,
): Promise<void> {
  const operations = await db
    .selectFrom('operations')
    .select(['number', 'action', 'goalId', 'requestedAt'])
    .where('rootId', '=', rootId)
    .orderBy('number')
    .execute();
  const recent = operations.slice(-KEPT_OPERATIONS);
  if (!recent[0] || recent.length === operations.length) return;
  const others = operations.filter(({ action }) => action !== SCALE).slice(-KEPT_BESIDES_SCALING);
  const named = await db
    .selectFrom('snapshots')
    .select('operation as number')
    .where('rootId', '=', rootId)
    .union(db.selectFrom('roots').select('settled as number').where('id', '=', rootId).$castTo<{ number: number }>())
    .execute();
  const kept = new Set([...recent, ...others, ...named].map(({ number }) => number));
  for (const numbers of inChunks(operations.map(({ number }) => number).filter((number) => !kept.has(number))))
    await db.deleteFrom('operations').where('rootId', '=', rootId).where('number', 'in', numbers).execute();
  const since = recent[0].requestedAt;
  await db.deleteFrom('events').where('rootId', '=', rootId).where('time', '<', since).execute();
  await db.deleteFrom('stacks').where('rootId', '=', rootId).where('deletedAt', '<', since).execute();

  const blobs = await textsIn(db, rootId, ['stacks', 'resources', 'events', 'softwareConfigs']);
  const stacks = await db.selectFrom('stacks').select('goalId').distinct().where('rootId', '=', rootId).execute();
  const goals = [...stacks, ...operations.filter(({ number }) => kept.has(number))].map(({ goalId }) => goalId);
  for (const goalId of new Set(goals)) for (const id of [goalId, ...(await filesOf(goalId))]) blobs.add(id);
  await deleteBlobsBut(db, rootId, blobs);
}
