// Forgetting what is old. It goes in small steps, so that other work is not held up.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Database } from '../tables.js';
import { deleteBlobsBut, textsIn } from './trim.js';

const STEP_ROWS = 1000;

/** Each table that has rows of a root stack, with a column that tells those rows apart. */
const ROWS_OF_ROOT = {
  events: 'sequence',
  inbox: 'sequence',
  resources: 'id',
  snapshots: 'id',
  operations: 'number',
  doubts: 'id',
  signalKeys: 'id',
} as const;

async function inSteps(step: () => Promise<{ numDeletedRows: bigint }>): Promise<number> {
  for (let total = 0; ; await nextTurn()) {
    const count = Number((await step()).numDeletedRows);
    total += count;
    if (count < STEP_ROWS) return total;
  }
}

export async function purgeDeletedStacks(db: Database, time: number): Promise<number> {
  const old = db.selectFrom('stacks').select('id').where('deletedAt', '<', time);
  const roots = await old.where('depth', '=', 0).execute();
  // The stack's own row goes last, so that a purge which is cut short is finished by the next.
  for (const { id } of roots) {
    for (const [name, key] of Object.entries(ROWS_OF_ROOT)) {
      const table = name as keyof typeof ROWS_OF_ROOT;
      const some = db.selectFrom(table).select(sql.ref(key).as('key')).where('rootId', '=', id).limit(STEP_ROWS);
      await inSteps(() =>
        db.deleteFrom(table).where('rootId', '=', id).where(sql.ref(key), 'in', some).executeTakeFirst(),
      );
    }
    const nested = db.selectFrom('stacks').select('id').where('rootId', '=', id).where('id', '!=', id).limit(STEP_ROWS);
    await inSteps(() => db.deleteFrom('stacks').where('id', 'in', nested).executeTakeFirst());
    await db.deleteFrom('roots').where('id', '=', id).execute();
    await db.deleteFrom('stacks').where('id', '=', id).execute();
    await nextTurn();
  }
  const removedFromLiveRoots = old.where('depth', '>', 0).limit(STEP_ROWS);
  await inSteps(() => db.deleteFrom('stacks').where('id', 'in', removedFromLiveRoots).executeTakeFirst());
  // A software config may outlive the stack that made it, and then keeps its long texts.
  const left = db.selectFrom('blobs').select('rootId').except(db.selectFrom('roots').select('id as rootId'));
  for (const { rootId } of await left.execute()) {
    await deleteBlobsBut(db, rootId, await textsIn(db, rootId, ['softwareConfigs']));
    await nextTurn();
  }
  return roots.length;
}

export function purgeEvents(db: Database, time: number): Promise<number> {
  const oldest = db.selectFrom('events').select('sequence').orderBy('sequence').limit(STEP_ROWS);
  return inSteps(() =>
    db.deleteFrom('events').where('sequence', 'in', oldest).where('time', '<', time).executeTakeFirst(),
  );
}
