// A target says what a stack should become. This plans one.
import {
  type Caller,
  instancesToReplace,
  type Kept,
  type Plan,
  type PlanRequest,
  planGoal,
  Refusal,
  undoRequest,
} from '../../engine/index.js';
import { inputOf, type StackInput } from '../../loader/input.js';
import type { StackSummary } from '../../store/index.js';
import type { Context } from '../command.js';
import { STACK_INPUT, type StackAddress } from '../inputs.js';
import { findRootStack, requireStack, resourceAt } from '../lookup.js';
import {
  ANY_MAP,
  exactly,
  flag,
  type ObjectOf,
  oneOf,
  orNull,
  refined,
  type Schema,
  type Static,
  TEXTS,
  text,
  whole,
} from '../schema.js';
import { prepareRefusal } from '../secrets/diagnostics.js';
import { NOTHING_KEPT } from './build-goal.js';
import { earlierGoal, previousGoal, restoreRequest } from './earlier-goals.js';
import { goalOfInput, presentGoal } from './sources.js';

const PRESENT = refined(exactly({ parameters: ANY_MAP, unset: TEXTS, dropEnvironment: flag() }), {
  description: 'The template that the stack has, with other parameters.',
});
export type Present = Static<typeof PRESENT>;

const GOALS = {
  input: STACK_INPUT,
  present: PRESENT,
  rollbackTo: refined(orNull(whole(1)), {
    description: 'An entry of the history, or null for the goal before this one.',
  }),
  snapshot: text("A snapshot's name or id."),
  repair: oneOf(true),
};

const MANNER = {
  refresh: flag('Take into account what was changed in the cloud by hand. A repair always does.'),
  only: refined(TEXTS, { description: 'Undo changes by hand only at or under these paths.' }),
  replace: refined(TEXTS, { description: 'The paths of resources to replace, even if they have not changed.' }),
  awaited: refined(TEXTS, {
    description: 'For a plan: other stacks that will change first. Their outputs count as unknown.',
  }),
  skipQuotas: flag(),
};

/** A target has exactly one of `goals`. */
function targetOf<Goals extends Record<string, Schema>>(goals: Goals): ObjectOf<Goals & typeof MANNER, never> {
  return refined(exactly({ ...goals, ...MANNER }), { oneOf: Object.keys(goals).map((name) => ({ required: [name] })) });
}

export const TARGET = targetOf(GOALS);
export type Target = Static<typeof TARGET>;

/** A plan can also be of the stack's deletion, or of the rollback that would follow a cancel. */
export const PLAN_TARGET = targetOf({ ...GOALS, delete: oneOf(true), undo: oneOf(true) });
export type PlanTarget = Static<typeof PLAN_TARGET>;

export interface Planned {
  readonly caller: Caller;
  readonly request: PlanRequest;
  readonly kept: Kept;
  readonly plan: Plan;
}

type Requested = Pick<Planned, 'request' | 'kept'>;

/** A stack's own template. An input with no environments keeps the stack's, and the values that were given over them. */
export async function presentInput(context: Context, stack: StackSummary): Promise<StackInput> {
  return { ...inputOf((await presentGoal(context, stack)).goal.bundle), environments: [] };
}

async function requestForStack(context: Context, stack: StackSummary, target: PlanTarget): Promise<Requested> {
  const stored = (request: PlanRequest): Requested => ({ request, kept: NOTHING_KEPT });
  if (target.undo) return stored(await undoRequest(context.supervisor, stack));
  if (target.snapshot !== undefined) return stored(await restoreRequest(context, stack, target.snapshot));
  if (target.rollbackTo !== undefined) {
    const number = target.rollbackTo ?? (await previousGoal(context, stack));
    return stored({ ...(await earlierGoal(context, stack, number)), action: 'ROLLBACK' });
  }
  const { name } = stack;
  if (target.repair) return stored({ name, stack, parsedGoal: await presentGoal(context, stack), refresh: true });
  const input = target.input ?? { ...(await presentInput(context, stack)), ...target.present };
  const { parsedGoal, kept } = await goalOfInput(context, input, stack);
  return { request: { name, stack, parsedGoal }, kept };
}

async function requestFor(context: Context, address: StackAddress, target: PlanTarget): Promise<Omit<Planned, 'plan'>> {
  const { input } = target;
  const mayBeNew = input && typeof address === 'string';
  const found = mayBeNew ? await findRootStack(context, address) : undefined;
  if (mayBeNew && !found) {
    const [caller, { parsedGoal, kept }] = await Promise.all([context.access.caller(), goalOfInput(context, input)]);
    return { caller, request: { name: address, parsedGoal }, kept };
  }
  const stack = found ?? (await requireStack(context, address));
  return { caller: await context.access.caller(stack), ...(await requestForStack(context, stack, target)) };
}

/** A plan that `isShown` also compares parameters, outputs and rules. */
export async function planTarget(
  context: Context,
  address: StackAddress,
  target: PlanTarget,
  isShown: boolean,
): Promise<Planned> {
  const { caller, kept, request: asked } = await requestFor(context, address, target);
  const { refresh, only, replace: paths = [], skipQuotas = asked.isUndo } = target;
  const { stack, name } = asked;
  if (!stack && paths.length > 0)
    throw new Refusal('not-found', `There is no stack named "${name}" to replace a resource in.`);
  if (stack) for (const path of only ?? []) await resourceAt(context, stack, path);
  const replace = stack && paths.length > 0 ? await instancesToReplace(context.supervisor, stack, paths) : undefined;
  const awaited = isShown ? target.awaited : undefined;
  const request = { refresh, only, replace, awaited, checkQuotas: !skipQuotas, isShown, ...asked };
  const plan = await planGoal(context.supervisor, caller, request);
  await prepareRefusal(context.catalog, plan);
  return { caller, request, kept, plan };
}
