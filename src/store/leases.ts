// One owner per root stack. The fence rises with each new owner, so that a former one can write nothing.
import type { Database, RootRow } from './tables.js';

export const LEASE_MS = 15_000;

export interface Lease {
  readonly rootId: string;
  readonly fence: number;
  readonly takenAt: number;
}

export class LeaseLost extends Error {
  constructor() {
    super('Another process has taken this stack over.');
  }
}

/** Says whether a holder is known to be dead, so that its lease need not run out first. */
export type IsDead = (holder: string) => boolean;

export function isHeld(root: Pick<RootRow, 'holder' | 'leaseExpiresAt'>, isDead: IsDead): boolean {
  return root.holder !== null && root.leaseExpiresAt > Date.now() && !isDead(root.holder);
}

/** Call it inside a transaction of the root's scope. Gives `undefined` if someone holds the lease. */
export async function takeLease(
  db: Database,
  rootId: string,
  holder: string,
  isDead: IsDead,
): Promise<Lease | undefined> {
  const root = await db.selectFrom('roots').selectAll().where('id', '=', rootId).executeTakeFirst();
  if (!root || isHeld(root, isDead)) return undefined;
  const [fence, takenAt] = [root.fence + 1, Date.now()];
  await db
    .updateTable('roots')
    .set({ holder, fence, leaseExpiresAt: takenAt + LEASE_MS })
    .where('id', '=', rootId)
    .execute();
  return { rootId, fence, takenAt };
}

/** Every write of an owner starts with this, in the same transaction. */
export async function renewLease(db: Database, lease: Lease): Promise<RootRow> {
  const root = await db
    .updateTable('roots')
    .set({ leaseExpiresAt: Date.now() + LEASE_MS })
    .where('id', '=', lease.rootId)
    .where('fence', '=', lease.fence)
    .returningAll()
    .executeTakeFirst();
  if (!root) throw new LeaseLost();
  return root;
}

export async function releaseLease(db: Database, lease: Lease): Promise<void> {
  await db
    .updateTable('roots')
    .set({ holder: null, leaseExpiresAt: 0 })
    .where('id', '=', lease.rootId)
    .where('fence', '=', lease.fence)
    .execute();
}

/** For an owner that has failed. It stays on record as the holder, since that may be the only sign of unfinished work. */
export async function expireLease(db: Database, lease: Lease): Promise<void> {
  await db
    .updateTable('roots')
    .set({ leaseExpiresAt: 0 })
    .where('id', '=', lease.rootId)
    .where('fence', '=', lease.fence)
    .execute();
}

/** The root stacks that have no live owner, but an unfinished operation, unread messages or an owner that died. */
export async function unattendedRoots(db: Database, isDead: IsDead): Promise<string[]> {
  const busy = db.selectFrom('operations').select('rootId').where('status', '=', 'IN_PROGRESS');
  const held = db.selectFrom('roots').select('id as rootId').where('holder', 'is not', null);
  const roots = await db
    .selectFrom('roots')
    .select(['id', 'holder', 'leaseExpiresAt'])
    .where('id', 'in', busy.union(held).union(db.selectFrom('inbox').select('rootId')))
    .execute();
  return roots.filter((root) => !isHeld(root, isDead)).map((root) => root.id);
}
