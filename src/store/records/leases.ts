// One owner for each root stack. The fence rises with each new owner, so that a former one can write nothing.
import type { RootRow } from '../tables.js';
import type { Connection } from './connection.js';
import { type Root, rootFromRow } from './roots.js';

export const LEASE_MS = 15_000;

/** After this many owners in a row have died or failed on a stack, it is marked as failed. */
export const MAX_FAILURES = 5;
const FIRST_BACKOFF_MS = 1000;

export interface Lease {
  readonly rootId: string;
  readonly fence: number;
  readonly takenAt: number;
  /** How many owners in a row had died or failed on the stack before this one. */
  readonly failures: number;
}

export class LeaseLost extends Error {
  constructor() {
    super('Another process has taken this stack over.');
  }
}

/** A process that takes leases. */
export interface LeaseHolder {
  readonly id: string;
  /** Whether another holder is known to be dead, so that its lease need not run out first. */
  isDead(holder: string): boolean;
}

export function isHeld(root: Pick<RootRow, 'holder' | 'leaseExpiresAt'>, asker: LeaseHolder, now: number): boolean {
  return root.holder !== null && root.leaseExpiresAt > now && !asker.isDead(root.holder);
}

export async function takeLease(
  { db, now }: Connection,
  rootId: string,
  holder: LeaseHolder,
): Promise<Lease | undefined> {
  const root = await db.selectFrom('roots').selectAll().where('id', '=', rootId).executeTakeFirst();
  if (!root || isHeld(root, holder, now())) return undefined;
  // An owner that failed has ended its own lease and counted itself. One that died could do neither.
  const hasDied = root.holder !== null && root.holder !== holder.id && root.leaseExpiresAt !== 0;
  const [fence, takenAt, failures] = [root.fence + 1, now(), root.failures + Number(hasDied)];
  const retakeAt = failures === 0 ? 0 : takenAt + FIRST_BACKOFF_MS * 2 ** (Math.min(failures, MAX_FAILURES) - 1);
  await db
    .updateTable('roots')
    .set({ holder: holder.id, fence, leaseExpiresAt: takenAt + LEASE_MS, failures, retakeAt })
    .where('id', '=', rootId)
    .execute();
  return { rootId, fence, takenAt, failures };
}

/** Changes the root's row only if the lease is still the newest. */
async function setUnder({ db }: Connection, lease: Lease, change: Partial<RootRow>): Promise<RootRow | undefined> {
  return db
    .updateTable('roots')
    .set(change)
    .where('id', '=', lease.rootId)
    .where('fence', '=', lease.fence)
    .returningAll()
    .executeTakeFirst();
}

export async function renewLease(connection: Connection, lease: Lease): Promise<Root> {
  const row = await setUnder(connection, lease, { leaseExpiresAt: connection.now() + LEASE_MS });
  if (!row) throw new LeaseLost();
  return rootFromRow(row);
}

export async function releaseLease(
  connection: Connection,
  lease: Lease,
  more: Partial<Pick<RootRow, 'failures' | 'dueAt'>>,
): Promise<void> {
  await setUnder(connection, lease, { holder: null, leaseExpiresAt: 0, failures: 0, retakeAt: 0, ...more });
}

export async function expireLease(connection: Connection, lease: Lease, failures?: number): Promise<void> {
  await setUnder(connection, lease, { leaseExpiresAt: 0, failures });
}

export async function unattendedRoots({ db, now }: Connection, asker: LeaseHolder): Promise<string[]> {
  const busy = db.selectFrom('operations').select('rootId').where('status', '=', 'IN_PROGRESS');
  const held = db.selectFrom('roots').select('id as rootId').where('holder', 'is not', null);
  const due = db.selectFrom('roots').select('id as rootId').where('dueAt', '<=', now());
  const roots = await db
    .selectFrom('roots')
    .select(['id', 'holder', 'leaseExpiresAt'])
    .where('id', 'in', busy.union(held).union(due).union(db.selectFrom('inbox').select('rootId')))
    .where('retakeAt', '<=', now())
    .execute();
  return roots.filter((root) => !isHeld(root, asker, now())).map((root) => root.id);
}
