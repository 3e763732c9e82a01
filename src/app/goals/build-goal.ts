// The one place where a request becomes a goal, whichever door it came through.
import {
  type Goal,
  inherit,
  isOperatorsFile,
  type Kept,
  ParsedGoal,
  withEarlierEnvironments,
} from '../../engine/index.js';
import { type Published, pinned } from '../../registry/registry.js';
import type { ValueMap } from '../../template/index.js';
import { type GlobalEnvironment, withGlobal } from './global-environment.js';

/** What lies under a goal besides the request. */
export interface GoalSources {
  readonly globalEnvironment?: GlobalEnvironment;
  /** The published templates that the user can see. */
  readonly published: readonly Published[];
}

/** What a goal takes over from before. */
export type Inheritance =
  /** For `up`. With environments, those files are the whole truth; with none, the stack keeps its own. */
  | { readonly earlier: ParsedGoal; readonly unset?: readonly string[]; readonly dropEnvironment?: boolean }
  /** For Heat's PATCH and for adoption: these parameters and published templates stay unless the request has others. */
  | { readonly parameters?: ValueMap; readonly use?: readonly string[] };

export interface BuiltGoal {
  readonly parsedGoal: ParsedGoal;
  readonly kept: Kept;
}

export const NOTHING_KEPT: Kept = { parameters: [], environments: [] };

/** Without an inheritance, as for a new stack or Heat's PUT, the goal owes nothing to any earlier one. */
export function buildGoal(
  given: Goal,
  { globalEnvironment, published }: GoalSources,
  inheritance: Inheritance = {},
): BuiltGoal {
  const own = globalEnvironment ? withGlobal(globalEnvironment, given.bundle) : given.bundle;
  if (!('earlier' in inheritance)) {
    const parsedGoal = new ParsedGoal(pinned({ ...given, bundle: own }, published, inheritance.use));
    if (inheritance.parameters) parsedGoal.keepParameters(inheritance.parameters);
    return { parsedGoal, kept: NOTHING_KEPT };
  }
  const { earlier, unset = [], dropEnvironment } = inheritance;
  const keepsEnvironments = !dropEnvironment && own.environments.every(isOperatorsFile);
  const bundle = keepsEnvironments ? withEarlierEnvironments(own, earlier.goal.bundle) : own;
  const chosen = earlier.goal.use?.filter((name) => !unset.includes(name));
  const parsedGoal = new ParsedGoal(pinned({ ...given, bundle }, published, chosen));
  return { parsedGoal, kept: inherit(parsedGoal, earlier, { unset, keepsEnvironments }) };
}
