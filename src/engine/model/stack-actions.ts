// What a stack can be asked to do, and which action may follow which.

import type { StackSummary } from '../../store/index.js';
import { Refusal } from './errors.js';

export type StackAction =
  'CREATE' | 'UPDATE' | 'ROLLBACK' | 'RESTORE' | 'DELETE' | 'SUSPEND' | 'RESUME' | 'CHECK' | 'SNAPSHOT';

export type StackState = Pick<StackSummary, 'name' | 'action' | 'status'> & {
  /** A process is working on its operation, or will do so unasked. */
  readonly isAttended: boolean;
};

interface ActionRules {
  /** It makes the resources match the operation's goal. */
  readonly converges?: true;
  /** A rollback can undo it: after a failure if the stack asks for that, or when it is cancelled. */
  readonly isUndoable?: true;
  /** It takes the place of an operation in progress. Other actions wait for that to end. */
  readonly supersedes?: true;
  /** Why it cannot follow the stack's present state, if it cannot. */
  refusal?(state: StackState): string | undefined;
}

function refusalOfGoal({ action, status, isAttended }: StackState): string | undefined {
  if (action === 'SUSPEND') return 'A suspended stack cannot be updated. Resume it first.';
  const isBeingDeleted = action === 'DELETE' && status === 'IN_PROGRESS' && isAttended;
  return isBeingDeleted ? 'A stack that is being deleted cannot be updated.' : undefined;
}

const only =
  (verb: string, isAllowed: (state: StackState) => boolean) =>
  (state: StackState): string | undefined =>
    state.action !== 'DELETE' && isAllowed(state)
      ? undefined
      : `A stack that is ${state.action}_${state.status} cannot be given the action ${verb}.`;

const isSuspended = ({ action, status }: StackState): boolean =>
  action === 'SUSPEND' || (action === 'RESUME' && status !== 'COMPLETE');

const TO_GOAL = { converges: true, supersedes: true, refusal: refusalOfGoal } as const;

const STACK_ACTIONS: Record<StackAction, ActionRules> = {
  CREATE: { ...TO_GOAL, isUndoable: true },
  UPDATE: { ...TO_GOAL, isUndoable: true },
  ROLLBACK: TO_GOAL,
  RESTORE: TO_GOAL,
  DELETE: { supersedes: true },
  SUSPEND: { refusal: only('suspend', () => true) },
  RESUME: { refusal: only('resume', ({ action }) => action === 'SUSPEND' || action === 'RESUME') },
  CHECK: { refusal: only('check', (state) => !isSuspended(state)) },
  SNAPSHOT: {
    refusal: ({ action }) =>
      action === 'SUSPEND' ? 'A suspended stack cannot be snapshotted. Resume it first.' : undefined,
  },
};

/** History also has `ADOPT`, which is over as soon as it starts, and so has no rules. */
export const rulesOf = (action: string): ActionRules => STACK_ACTIONS[action as StackAction] ?? {};

/** Whether an operation of this action sets the stack's goal. The others keep the one that it has. */
export const givesGoal = (action: string): boolean => action === 'ADOPT' || rulesOf(action).converges === true;

export function checkIsIdle({ name, action, status, isAttended }: StackState): void {
  if (status !== 'IN_PROGRESS') return;
  const next = isAttended ? '' : ' It was interrupted: run the same command again to finish it, or cancel it.';
  throw new Refusal('busy', `Stack ${name} already has an action (${action}) in progress.${next}`);
}

export function checkMayStart(action: StackAction, state: StackState): void {
  const { supersedes, refusal } = STACK_ACTIONS[action];
  if (!supersedes) checkIsIdle(state);
  const reason = refusal?.(state);
  if (reason) throw new Refusal('not-supported', reason);
}
