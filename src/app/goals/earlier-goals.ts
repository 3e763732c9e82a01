// Requests to return to a goal that a stack has had: from its history, or from a snapshot.

import type { PlanRequest } from '../../engine/index.js';
import { givesGoal, Refusal } from '../../engine/index.js';
import type { OperationSummary, Snapshot, StackSummary } from '../../store/index.js';
import type { Services } from '../command.js';

/** By id, or else the newest with that name. */
export async function requireSnapshot({ store }: Services, stack: StackSummary, id: string): Promise<Snapshot> {
  const all = await store.tree(stack.id).snapshots.list();
  const snapshot = all.find((each) => each.id === id) ?? all.findLast((each) => each.name === id);
  if (!snapshot) throw new Refusal('not-found', `The Snapshot (${id}) for Stack (${stack.name}) could not be found.`);
  return snapshot;
}

/** A request to return to the goal that an operation had. */
export async function earlierGoal(services: Services, stack: StackSummary, number: number): Promise<PlanRequest> {
  const operation = await services.store.tree(stack.id).operations.get(number);
  if (!operation) throw new Refusal('not-found', `The history of ${stack.name} has no entry ${number}.`);
  return {
    name: stack.name,
    stack,
    parsedGoal: await services.supervisor.parsedGoals.load(stack.id, operation.goalId),
  };
}

/** The operation whose goal a plain rollback returns to. After a rollback that did not finish, that is its own goal. */
export async function previousGoal({ store }: Services, stack: StackSummary): Promise<number> {
  const operations = await store.tree(stack.id).operations.list();
  const lastGoal = operations.findLast(({ action }) => givesGoal(action));
  if (lastGoal?.action === 'ROLLBACK' && lastGoal.status !== 'COMPLETE') return lastGoal.number;
  const wasReached = ({ action, status }: OperationSummary): boolean => givesGoal(action) && status === 'COMPLETE';
  // An update that did not finish may have had the very goal that the stack had, as one that only replaces a resource does.
  const left = lastGoal?.status === 'COMPLETE' ? stack.goalId : undefined;
  const previous = operations.findLast((operation) => wasReached(operation) && operation.goalId !== left);
  if (previous) return previous.number;
  throw new Refusal(
    'not-supported',
    `The stack ${stack.name} has never been complete with another template or other parameters, so there is nothing to return to.`,
  );
}

export async function restoreRequest(services: Services, stack: StackSummary, id: string): Promise<PlanRequest> {
  const snapshot = await requireSnapshot(services, stack, id);
  if (snapshot.status !== 'COMPLETE')
    throw new Refusal('not-supported', `The snapshot ${id} is ${snapshot.status}, so it cannot be restored.`);
  return { ...(await earlierGoal(services, stack, snapshot.operation)), snapshotId: snapshot.id };
}
