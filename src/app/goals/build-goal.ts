// The one place where a request becomes a goal, whichever door it came through.
import {
  budgetFor,
  type Goal,
  inherit,
  isOperatorsFile,
  type Kept,
  ParsedGoal,
  runPatterns,
  withEarlierEnvironments,
} from '../../engine/index.js';
import { type Pins, pinned } from '../../registry/pins.js';
import type { Published } from '../../registry/registry.js';
import type { ValueMap } from '../../template/index.js';
import { type GlobalEnvironment, withGlobal } from './global-environment.js';

/** What lies under a goal besides the request. */
export interface GoalSources {
  readonly globalEnvironment?: GlobalEnvironment;
  /** The published templates that the user can see. */
  readonly published: readonly Published[];
  /** Those that the stack has pinned. Absent for a new stack. */
  readonly pins?: Pins;
}

/** What a goal takes over from before. */
export type Inheritance =
  /** For `up`. With environments, those files are the whole truth; with none, the stack keeps its own. */
  | { readonly earlier: ParsedGoal; readonly unset?: readonly string[]; readonly dropEnvironment?: boolean }
  /** For Heat's PATCH and for adoption: these parameters stay unless the request has others. */
  | { readonly parameters?: ValueMap };

export interface BuiltGoal {
  readonly parsedGoal: ParsedGoal;
  readonly kept: Kept;
}

export const NOTHING_KEPT: Kept = { parameters: [], environments: [] };

/** Without an inheritance, as for a new stack or Heat's PUT, only pins come from an earlier goal. */
export function buildGoal(
  given: Goal,
  { globalEnvironment, published, pins }: GoalSources,
  inheritance: Inheritance = {},
): BuiltGoal {
  const own = globalEnvironment ? withGlobal(globalEnvironment, given.bundle) : given.bundle;
  if (!('earlier' in inheritance)) {
    const parsedGoal = new ParsedGoal(pinned({ ...given, bundle: own }, published, pins));
    if (inheritance.parameters) parsedGoal.keepParameters(inheritance.parameters);
    return { parsedGoal, kept: NOTHING_KEPT };
  }
  const { earlier, unset = [], dropEnvironment } = inheritance;
  const keepsEnvironments = !dropEnvironment && own.environments.every(isOperatorsFile);
  const bundle = keepsEnvironments ? withEarlierEnvironments(own, earlier.goal.bundle) : own;
  const parsedGoal = new ParsedGoal(pinned({ ...given, bundle }, published, pins));
  return { parsedGoal, kept: inherit(parsedGoal, earlier, { unset, keepsEnvironments }) };
}

/** `buildGoal` for a process that has other work: it takes the project's turns, and has a budget. */
export async function buildGoalInTurns(
  projectId: string | undefined,
  ...given: Parameters<typeof buildGoal>
): Promise<BuiltGoal> {
  const budget = budgetFor(projectId);
  const built = await budget.run(() => buildGoal(...given));
  await runPatterns(built.parsedGoal, budget);
  return built;
}
