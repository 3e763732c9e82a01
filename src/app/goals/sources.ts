// What a user's goals are built on: the operator's environments, and the published templates that the user can see.
import type { ParsedGoal } from '../../engine/index.js';
import { bundleOf, goalOf, type StackInput } from '../../loader/input.js';
import { pinsOf } from '../../registry/pins.js';
import type { Published } from '../../registry/registry.js';
import type { StackSummary } from '../../store/index.js';
import type { Context } from '../command.js';
import { restricted, visibleTo } from '../secrets/visibility.js';
import { WrittenSecrets } from '../secrets/written.js';
import { type BuiltGoal, buildGoalInTurns, type GoalSources } from './build-goal.js';

function withoutSecrets({ catalog }: Context, published: Published): Published {
  function input(): StackInput {
    const whole = published.input();
    const secrets = new WrittenSecrets(catalog, bundleOf(whole));
    return { ...whole, files: Object.fromEntries(Object.keys(whole.files).map((name) => [name, secrets.file(name)])) };
  }
  return { ...published, input };
}

/** A reader's own template could read these files back through a preview, so a reader's goals are built on masked text. */
const asShown = (context: Context, all: readonly Published[]): Promise<readonly Published[]> =>
  visibleTo(
    context.access.role,
    restricted(all, () => all.map((each) => withoutSecrets(context, each))),
  );

/** Those that win come first. Where nothing is published, this needs no login. */
export async function visibleTemplates(context: Context, stack?: StackSummary): Promise<readonly Published[]> {
  const { store, registry, access } = context;
  const all = (await store.published.isEmpty())
    ? registry.configured
    : await registry.visibleTo(await access.caller(stack));
  return asShown(context, all);
}

/** `unset` names the templates that the stack is to stop pinning. */
export async function sourcesOf(
  context: Context,
  stack?: StackSummary,
  unset?: readonly string[],
): Promise<GoalSources> {
  const pins = stack && pinsOf(await context.supervisor.parsedGoals.unparsed(stack.rootId, stack.goalId), unset);
  return {
    globalEnvironment: context.access.rules?.globalEnvironment,
    published: await visibleTemplates(context, stack),
    pins: pins && { ...pins, copies: await asShown(context, pins.copies) },
  };
}

export const presentGoal = ({ supervisor }: Context, { rootId, goalId }: StackSummary): Promise<ParsedGoal> =>
  supervisor.parsedGoals.load(rootId, goalId);

/** The goal that an input gives a stack, or with no stack a new one. */
export async function goalOfInput(context: Context, input: StackInput, stack?: StackSummary): Promise<BuiltGoal> {
  const { unset, dropEnvironment } = input;
  const inheritance = stack && { earlier: await presentGoal(context, stack), unset, dropEnvironment };
  return buildGoalInTurns(context.access.projectId, goalOf(input), await sourcesOf(context, stack, unset), inheritance);
}
