// Notices that wait to be delivered. Those of one lane go in order.
import type { Database, NoticeRow } from './tables.js';

export type WaitingNotice = NoticeRow & { readonly sequence: number };

export async function waitingLanes(db: Database): Promise<string[]> {
  return (await db.selectFrom('outbox').select('lane').distinct().execute()).map(({ lane }) => lane);
}

export function firstNotice(db: Database, lane: string): Promise<WaitingNotice | undefined> {
  return db.selectFrom('outbox').selectAll().where('lane', '=', lane).orderBy('sequence').limit(1).executeTakeFirst();
}

/** Counts an attempt, and keeps others off the notice until `dueAt`. False if another process came first. */
export async function claimNotice(
  db: Database,
  { sequence, attempts }: WaitingNotice,
  dueAt: number,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('outbox')
    .set({ attempts: attempts + 1, dueAt })
    .where('sequence', '=', sequence)
    .where('attempts', '=', attempts)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}

export async function postponeNotice(db: Database, sequence: number, dueAt: number): Promise<void> {
  await db.updateTable('outbox').set({ dueAt }).where('sequence', '=', sequence).execute();
}

export async function deleteNotice(db: Database, sequence: number): Promise<void> {
  await db.deleteFrom('outbox').where('sequence', '=', sequence).execute();
}

export async function isNoticeWaiting(db: Database, id: string): Promise<boolean> {
  return (await db.selectFrom('outbox').select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
}
