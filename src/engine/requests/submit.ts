// Hands an operation to a stack's owner, through the store. Every request that starts one comes through here.

import type { Operation, StackSettings, StackSummary, StackTransaction, TreeRecords } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import type { OperationHandle, OperationRequest } from '../model/request.js';
import { requestOf } from '../model/request.js';
import type { StackAction } from '../model/stack-actions.js';
import { checkMayStart, rulesOf } from '../model/stack-actions.js';
import type { Supervisor } from '../ownership/supervisor.js';
import type { Caller } from './caller.js';
import type { Current } from './stack-checks.js';
import { baseOf, checkIsFree, checkRoomFor, stalePlan } from './stack-checks.js';

export interface StartOptions {
  /** Refuse a stack that is busy, instead of superseding its operation. */
  readonly exclusive?: boolean;
}

export type ShownGoal = Pick<StackSummary, 'goalId' | 'description' | 'parameters'>;

export interface Submission extends StartOptions {
  readonly action: StackAction;
  readonly userName: string;
  readonly request: OperationRequest;
  /** Absent for an operation that keeps the stack's goal. */
  readonly goal?: ShownGoal;
  readonly settings?: StackSettings;
  /** What the operation's plans were made against. If the stack has moved on from one, the operation is refused. */
  readonly bases?: readonly (string | undefined)[];
}

export async function requestFor(
  caller: Caller,
  stackId: string,
  more?: Partial<OperationRequest>,
): Promise<Pick<Submission, 'userName' | 'request'>> {
  const request = { credential: await caller.credential(stackId), region: caller.region, ...more };
  return { userName: caller.userName, request };
}

/** The stack's newest operation, if it is unfinished and nobody will go on with it unasked. */
export async function interruptedOperation(
  records: TreeRecords,
  { state, root }: Current,
): Promise<Operation | undefined> {
  return state.status === 'IN_PROGRESS' && !state.isAttended ? records.operations.get(root.operation) : undefined;
}

function isSameWork(operation: Operation, { action, goal, request }: Submission): boolean {
  const { snapshotId, refresh } = requestOf(operation);
  const isSameGoal = goal === undefined || goal.goalId === operation.goalId;
  return (
    operation.action === action && isSameGoal && snapshotId === request.snapshotId && !refresh === !request.refresh
  );
}

/** Starts the operation. If it is the one that was interrupted, that one is resumed instead. */
export async function startOrResume(
  supervisor: Supervisor,
  transaction: StackTransaction,
  current: Current,
  submission: Submission,
): Promise<OperationHandle> {
  const { stack, root, state } = current;
  const { action, userName, request, settings, exclusive, bases = [] } = submission;
  if (exclusive) checkIsFree(supervisor, current);
  if (bases.some((base) => base !== undefined && base !== baseOf(stack, root))) throw stalePlan(stack.name);

  const interrupted = await interruptedOperation(transaction, current);
  if (interrupted && isSameWork(interrupted, submission)) {
    await transaction.resumeOperation(interrupted, { ...request, undoes: requestOf(interrupted).undoes }, settings);
    return { stackId: stack.id, operation: interrupted.number };
  }
  checkMayStart(action, state);
  const { goalId, description, parameters } = submission.goal ?? stack;
  const waitsForScaling = action !== 'DELETE' && (exclusive || !rulesOf(action).supersedes);
  const operation = { action, goalId, description, parameters, userName, request, waitsForScaling };
  return { stackId: stack.id, operation: await transaction.startOperation(operation, settings) };
}

/** The record of a root stack that is about to be stored, before its first operation. */
export function newRootStack(
  id: string,
  name: string,
  caller: Caller,
  goal: ShownGoal,
  createdAt: number,
): StackSummary {
  const { projectId, userId, userName } = caller;
  const place = { id, rootId: id, parentId: null, parentResource: null, depth: 0, name, projectId, userId, userName };
  const settings = { tags: [], timeoutMinutes: null, rollback: false };
  const times = { createdAt, updatedAt: null, deletedAt: null };
  return { ...place, action: 'INIT', status: 'COMPLETE', reason: '', ...goal, ...settings, ...times };
}

/** Whatever brings a stack or a cloud's object into a project takes this lock, before it checks that none has it yet. */
export const lockNewcomers = (transaction: StackTransaction, projectId: string): Promise<void> =>
  transaction.lock(`new stacks of ${projectId}`);

export async function insertStack(
  transaction: StackTransaction,
  stack: StackSummary,
  home: Json,
  maxStacks: number | undefined,
): Promise<void> {
  await lockNewcomers(transaction, stack.projectId);
  await checkRoomFor(transaction.project(stack.projectId), stack.name, maxStacks);
  await transaction.insert(stack, home);
}
