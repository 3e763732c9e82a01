// The rollback that follows a failure or a cancel.

import type { Keys, OperationSummary, Root, StackTransaction, TreeRecords } from '../../store/index.js';
import { EMPTY_GOAL, packGoal } from '../model/goal.js';
import type { OperationRequest } from '../model/request.js';

/** The goal that the stack last reached. Absent if it never reached one. */
export async function settledGoalOf(records: TreeRecords, { settled }: Root): Promise<OperationSummary | undefined> {
  return settled === null ? undefined : records.operations.get(settled);
}

/** Starts a return from the newest operation to the last goal that was reached, or to nothing if none ever was. */
export async function startUndo(
  transaction: StackTransaction,
  keys: Keys,
  root: Root,
  userName: string,
  asked: Pick<OperationRequest, 'credential' | 'region' | 'approval'>,
): Promise<number> {
  const settled = await settledGoalOf(transaction, root);
  const empty = packGoal(keys, EMPTY_GOAL);
  if (!settled) await transaction.blobs.write(empty.blobs);
  const { goalId = empty.id, description = 'No description', parameters = {} } = settled ?? {};
  const request: OperationRequest = { ...asked, undoes: root.operation, returnsTo: root.operation - 1 };
  return transaction.startOperation({ action: 'ROLLBACK', goalId, description, parameters, userName, request });
}
