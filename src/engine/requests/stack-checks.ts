// What must be true of a stack before it takes a request.
import { type ProjectRecords, type Root, SCALE, type StackSummary, type TreeRecords } from '../../store/index.js';
import { Refusal } from '../model/errors.js';
import type { StackState } from '../model/stack-actions.js';
import { describeHolder } from '../ownership/lease-holder.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { unprotectHint } from '../plan/gate.js';

const STACK_NAME = /^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$/;

export function checkStackName(name: string): void {
  if (STACK_NAME.test(name)) return;
  const rule =
    'must start with a letter, hold only letters, digits, "_", "-" and ".", and be at most 255 characters long';
  throw new Refusal('invalid', `The stack name "${name.slice(0, 300)}" is not valid: it ${rule}.`);
}

export function checkIsLiveRoot({ name, parentId, deletedAt }: StackSummary): void {
  if (deletedAt !== null) throw new Refusal('not-found', `The Stack (${name}) could not be found.`);
  if (parentId !== null)
    throw new Refusal('not-supported', `${name} is a nested stack. Change it through its root stack.`);
}

/** A live root stack, as it is at one moment. */
export interface Current {
  readonly stack: StackSummary;
  readonly root: Root;
  readonly state: StackState;
}

export async function readCurrent(supervisor: Supervisor, records: TreeRecords): Promise<Current> {
  const [stack, root] = [await records.stacks.get(records.rootId), await records.root()];
  if (!stack || !root) throw new Refusal('not-found', `The Stack (${records.rootId}) could not be found.`);
  checkIsLiveRoot(stack);
  const { name, action, status } = stack;
  return { stack, root, state: { name, action, status, isAttended: supervisor.isAttended(root) } };
}

/** Refuses a stack whose operation a live process is working on, or waits for a worker. Scaling does not count. */
export function checkIsFree(supervisor: Supervisor, current: Current): void {
  if (current.state.status === 'IN_PROGRESS') checkIsAtRest(supervisor, current);
}

/** The stack's state, or that of the scaling that runs while the stack has no other operation. */
export function activityOf({ root, state }: Current): StackState {
  const isScaling = root.scaling !== null && state.status !== 'IN_PROGRESS';
  return isScaling ? { ...state, action: SCALE, status: 'IN_PROGRESS' } : state;
}

/** Refuses a stack on which any work goes on, also for a signal. */
export function checkIsAtRest(supervisor: Supervisor, current: Current): void {
  const { root } = current;
  const { name, action, status, isAttended } = activityOf(current);
  const isHeld = supervisor.isHeld(root);
  if (!isHeld && !(isAttended && status === 'IN_PROGRESS')) return;
  const who = isHeld ? `${describeHolder(root.holder ?? '')} holds it` : 'it waits for a worker';
  throw new Refusal('busy', `The stack ${name} is ${action}_${status}, and ${who}.`);
}

export async function checkRoomFor(
  project: ProjectRecords,
  name: string,
  maxStacks: number | undefined,
): Promise<void> {
  if ((await project.stacks.named(name))?.depth === 0)
    throw new Refusal('exists', `The Stack (${name}) already exists.`);
  if (maxStacks !== undefined && (await project.stacks.count()) >= maxStacks)
    throw new Refusal('limit', `The project has reached its limit of ${maxStacks} stacks. Delete some first.`);
}

/** The base of a plan for a stack that does not exist yet. */
export const NO_STACK = 'no stack';

/** What a plan is made against. It differs once anything has happened that could change the plan. */
export const baseOf = ({ id, goalId }: StackSummary, { revision }: Root): string => `${id} ${revision} ${goalId}`;

export const stalePlan = (name: string): Refusal =>
  new Refusal('stale', `The stack ${name} has changed since this plan was made, so nothing was done. Plan again.`);

/** Refuses to delete a stack while it, or anything in it, is protected. */
export function checkMayDelete({ stack: { name }, root: { protection } }: Current): void {
  const { stack, resources = [] } = protection;
  if (stack) throw new Refusal('protected', `The stack ${name} is protected from deletion. ${unprotectHint(name, [])}`);
  if (resources.length === 0) return;
  const risk = `Deleting the stack ${name} would delete what is protected in it: ${resources.join(', ')}.`;
  throw new Refusal('protected', `${risk} ${unprotectHint(name, resources)}`);
}
