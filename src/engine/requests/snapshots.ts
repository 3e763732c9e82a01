// Requests that take and delete snapshots. A restore is a goal, and goes through goals.ts.

import { randomUUID } from 'node:crypto';
import type { StackSummary } from '../../store/index.js';
import { BEING_DELETED, deleteSaved } from '../apply/snapshots.js';
import { Refusal } from '../model/errors.js';
import type { OperationHandle } from '../model/request.js';
import { requestOf } from '../model/request.js';
import type { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import type { Caller } from './caller.js';
import { evaluatorFor } from './caller.js';
import { checkIsLiveRoot, readCurrent } from './stack-checks.js';
import type { StartOptions } from './submit.js';
import { interruptedOperation, requestFor, startOrResume } from './submit.js';

/** The handle of the operation, and the snapshot's id. An interrupted snapshot of the same name is finished instead. */
export async function takeSnapshot(
  supervisor: Supervisor,
  caller: Caller,
  stack: StackSummary,
  name: string | null,
  { exclusive }: StartOptions = {},
): Promise<OperationHandle & { snapshotId: string }> {
  checkIsLiveRoot(stack);
  const { userName, request } = await requestFor(caller, stack.id);
  return supervisor.submit(stack.id, async (transaction) => {
    const current = await readCurrent(supervisor, transaction);
    const interrupted = await interruptedOperation(transaction, current);
    const earlier =
      interrupted?.action === 'SNAPSHOT'
        ? await transaction.snapshots.get(requestOf(interrupted).snapshotId ?? '')
        : undefined;
    const isResumed = earlier?.name === name;
    const snapshotId = isResumed ? earlier.id : randomUUID();
    const submission = { action: 'SNAPSHOT', userName, request: { ...request, snapshotId }, exclusive } as const;
    const handle = await startOrResume(supervisor, transaction, current, submission);
    if (!isResumed) await transaction.snapshots.begin({ id: snapshotId, name, operation: current.root.operation });
    return { ...handle, snapshotId };
  });
}

export async function deleteSnapshot(
  supervisor: Supervisor,
  caller: Caller,
  stack: StackSummary,
  id: string,
): Promise<void> {
  const { store } = supervisor;
  const snapshot = await store.withStack(stack.id, async (transaction) => {
    const newest = await transaction.newestOperation();
    if (newest?.status === 'IN_PROGRESS' && requestOf(newest).snapshotId === id) {
      const use = newest.action === 'RESTORE' ? 'restored' : 'taken';
      throw new Refusal(
        'not-supported',
        `A snapshot that is being ${use} cannot be deleted. Finish or cancel that first.`,
      );
    }
    await transaction.snapshots.update(id, BEING_DELETED);
    return transaction.snapshots.get(id);
  });
  const evaluator = await evaluatorFor(supervisor, caller, stack);
  if (snapshot) await deleteSaved(evaluator, evaluator.options.tree as Tree, snapshot);
  await store.tree(stack.id).snapshots.delete(id);
}
