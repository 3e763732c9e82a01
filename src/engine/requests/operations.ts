// Requests for operations that keep the stack's goal: delete, suspend, resume, check and cancel.

import { type Protection, SCALE, type StackSummary } from '../../store/index.js';
import { Refusal } from '../model/errors.js';
import { EMPTY_GOAL } from '../model/goal.js';
import { instanceAt } from '../model/lone-instance.js';
import { ParsedGoal } from '../model/parsed-goal.js';
import type { Approval, OperationHandle } from '../model/request.js';
import { postMessage } from '../model/request.js';
import { rulesOf } from '../model/stack-actions.js';
import type { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { settledGoalOf, startUndo } from '../ownership/undo.js';
import { planDeletion } from '../plan/make-plan.js';
import type { Plan } from '../plan/plan.js';
import type { Caller } from './caller.js';
import { evaluatorFor } from './caller.js';
import type { PlanRequest } from './goals.js';
import type { Current } from './stack-checks.js';
import {
  activityOf,
  baseOf,
  checkIsAtRest,
  checkIsLiveRoot,
  checkMayDelete,
  readCurrent,
  stalePlan,
} from './stack-checks.js';
import { checkIsNotNeeded, checkIsUnread } from './still-needed.js';
import type { StartOptions } from './submit.js';
import { requestFor, startOrResume } from './submit.js';

export interface ApprovedOptions extends StartOptions {
  /** What a user has seen and agreed to. Without it, the request is its own consent. */
  readonly approval?: Approval;
}

export async function planDelete(supervisor: Supervisor, caller: Caller, stack: StackSummary): Promise<Plan> {
  checkIsLiveRoot(stack);
  const records = supervisor.store.tree(stack.id);
  const current = await readCurrent(supervisor, records);
  checkMayDelete(current);
  await checkIsNotNeeded(supervisor, stack);
  const evaluator = await evaluatorFor(supervisor, caller, stack, { makesNothing: true });
  const plan = await planDeletion(evaluator, evaluator.options.tree as Tree, await records.snapshots.list());
  return plan.basedOn(baseOf(current.stack, current.root));
}

export async function deleteStack(
  supervisor: Supervisor,
  caller: Caller,
  stack: StackSummary,
  { approval, exclusive }: ApprovedOptions = {},
): Promise<OperationHandle> {
  checkIsLiveRoot(stack);
  // A cascade can reach what another stack protects, and only a plan finds that before anything is deleted.
  const mayCascade = !approval && (await supervisor.store.project(stack.projectId).protectedPaths()).length > 0;
  await (mayCascade ? planDelete(supervisor, caller, stack) : checkIsNotNeeded(supervisor, stack));
  const asked = await requestFor(caller, stack.id, { approval });
  return supervisor.submit(stack.id, async (transaction) => {
    const current = await readCurrent(supervisor, transaction);
    checkMayDelete(current);
    await checkIsUnread(transaction.project(stack.projectId), stack);
    const submission = { action: 'DELETE', ...asked, exclusive, bases: [approval?.base] } as const;
    return startOrResume(supervisor, transaction, current, submission);
  });
}

export async function actOn(
  supervisor: Supervisor,
  caller: Caller,
  stack: StackSummary,
  action: 'SUSPEND' | 'RESUME' | 'CHECK',
  { exclusive }: StartOptions = {},
): Promise<OperationHandle> {
  checkIsLiveRoot(stack);
  const asked = await requestFor(caller, stack.id);
  return supervisor.submit(stack.id, async (transaction) =>
    startOrResume(supervisor, transaction, await readCurrent(supervisor, transaction), { action, ...asked, exclusive }),
  );
}

export interface CancelOptions {
  /** The operation that the user meant. Without it, the one in progress is cancelled, whichever that is. */
  readonly operation?: number;
  /** Then return to the last goal that was reached. Without this, the stack is left failed. */
  readonly rollback: boolean;
  /** For the rollback: the losses of data that a user has agreed to. */
  readonly approval?: Approval;
}

export function checkMayCancel(current: Current, rollback: boolean): void {
  const { action, status } = activityOf(current);
  if (rollback && action === SCALE)
    throw new Refusal('not-supported', 'Scaling cannot be rolled back. Cancel it without that.');
  if (status !== 'IN_PROGRESS' || (rollback && !rulesOf(action).isUndoable))
    throw new Refusal('not-supported', `There is nothing to cancel: the stack is ${action}_${status}.`);
}

/** The goal that a cancel with rollback would return to. */
export async function undoRequest(supervisor: Supervisor, stack: StackSummary): Promise<PlanRequest> {
  const records = supervisor.store.tree(stack.id);
  const current = await readCurrent(supervisor, records);
  checkMayCancel(current, true);
  const settled = await settledGoalOf(records, current.root);
  const parsedGoal = settled ? await supervisor.parsedGoals.load(stack.id, settled.goalId) : new ParsedGoal(EMPTY_GOAL);
  return { name: stack.name, stack, parsedGoal, action: 'ROLLBACK', isUndo: true };
}

/** Stops the operation in progress. The handle is that operation's, or its rollback's. */
export async function cancel(
  supervisor: Supervisor,
  caller: Caller,
  stack: StackSummary,
  { operation: meant, rollback, approval }: CancelOptions,
): Promise<OperationHandle> {
  checkIsLiveRoot(stack);
  const asked = rollback ? await requestFor(caller, stack.id, { approval }) : undefined;
  return supervisor.submit(stack.id, async (transaction) => {
    const current = await readCurrent(supervisor, transaction);
    const { root } = current;
    if (meant !== undefined && meant !== root.operation)
      throw new Refusal(
        'busy',
        `Operation ${meant} of ${stack.name} is over, and another has begun. Nothing was cancelled.`,
      );
    checkMayCancel(current, rollback);
    if (approval && approval.base !== baseOf(current.stack, root)) throw stalePlan(stack.name);
    for (const operation of asked ? [] : new Set([root.scaling ?? root.operation, root.operation]))
      await postMessage(transaction, { kind: 'cancel', operation });
    const operation = asked
      ? await startUndo(transaction, supervisor.store.keys, root, asked.userName, asked.request)
      : root.operation;
    return { stackId: stack.id, operation };
  });
}

/** Without paths, protects the stack from deletion, or lifts that. With them, does so for those resources. */
export function setProtection(
  supervisor: Supervisor,
  stack: StackSummary,
  paths: readonly string[],
  isProtected: boolean,
): Promise<Protection> {
  checkIsLiveRoot(stack);
  return supervisor.store.withStack(stack.id, async (transaction) => {
    const current = await readCurrent(supervisor, transaction);
    const { action, status } = current.state;
    // A running operation has read the protection already, so it could still destroy what is protected now.
    const isAtRisk = paths.length > 0 || (action === 'DELETE' && status === 'IN_PROGRESS');
    if (isProtected && isAtRisk) checkIsAtRest(supervisor, current);
    // A move or an update may have taken the resource away since the request found it.
    for (const path of isProtected ? paths : [])
      if (!(await instanceAt(transaction, path)))
        throw new Refusal('not-found', `The stack ${stack.name} has no resource "${path}".`);

    const { resources = [], ...rest } = current.root.protection;
    const others = resources.filter((path) => !paths.includes(path));
    const protection: Protection =
      paths.length === 0
        ? { stack: isProtected, resources }
        : { ...rest, resources: isProtected ? [...others, ...new Set(paths)] : others };
    await transaction.setProtection(protection);
    return protection;
  });
}
