// The goal that an input gives a stack. With environments, those files are the whole truth; with none, the stack keeps its own.
import type { Goal, Kept } from '../engine/index.js';
import { inherit, isOperatorsFile, ParsedGoal, withEarlierEnvironments } from '../engine/index.js';
import type { StackInput } from './input.js';
import { goalOf } from './input.js';

export interface NextGoal {
  readonly parsedGoal: ParsedGoal;
  readonly kept: Kept;
}

export const NOTHING_KEPT: Kept = { parameters: [], environments: [] };

/** `pin` adds the published templates, given the names that the stack has chosen before. */
export async function nextGoal(
  input: StackInput,
  earlier: ParsedGoal | undefined,
  pin: (goal: Goal, chosen?: readonly string[]) => Promise<Goal> = async (goal) => goal,
): Promise<NextGoal> {
  const goal = goalOf(input);
  if (!earlier) return { parsedGoal: new ParsedGoal(await pin(goal)), kept: NOTHING_KEPT };

  const { unset = [], dropEnvironment } = input;
  const keepsEnvironments = !dropEnvironment && goal.bundle.environments.every(isOperatorsFile);
  const bundle = keepsEnvironments ? withEarlierEnvironments(goal.bundle, earlier.goal.bundle) : goal.bundle;
  const chosen = earlier.goal.use?.filter((name) => !unset.includes(name));
  const parsedGoal = new ParsedGoal(await pin({ ...goal, bundle }, chosen));
  return { parsedGoal, kept: inherit(parsedGoal, earlier, { unset, keepsEnvironments }) };
}
