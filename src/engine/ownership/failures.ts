// A stack that kills or fails its owners is taken again a few times, ever later, and then marked as failed.

import type { Lease, Store, TreeRecords } from '../../store/index.js';
import { MAX_FAILURES } from '../../store/index.js';
import type { Message } from '../model/request.js';

/** From this many failures on, a stack is suspect. A process runs one suspect at a time, to tell which is to blame. */
export const SUSPECT_FAILURES = 2;

/** A suspect that makes no progress is cleared once its owner has lasted this long. */
export const TRIAL_MS = 30_000;

export const WAY_OUT = 'Update, delete or abandon it.';

/** Why the new owner must not even load the stack, if it must not. */
export async function reasonToGiveUp(records: TreeRecords, { failures }: Lease): Promise<string | undefined> {
  if (failures < SUSPECT_FAILURES) return undefined;
  const cause = `${failures} processes in a row died or failed while they worked on this stack`;
  if (failures >= MAX_FAILURES) return `${cause}, as they do when one needs too much memory. ${WAY_OUT}`;
  const [root, messages] = [await records.root(), await records.inbox.after<Message>(0)];
  const isCancelled = messages.some(
    ({ message }) => message.kind === 'cancel' && message.operation === root?.operation,
  );
  return isCancelled ? `Cancelled, after ${cause}.` : undefined;
}

/** Marks the stack as failed, and lets go of it. Only a user's next operation has it taken again. */
export function giveUp(store: Store, lease: Lease, reason: string): Promise<void> {
  return store.withLease(lease, async (transaction) => {
    await transaction.failAll(reason);
    await transaction.releaseLease({ failures: MAX_FAILURES, dueAt: null });
  });
}
