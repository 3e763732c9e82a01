// What one operation changed in a stack's goal: its parameters and its files, with secrets masked.
import { isOperatorsFile, type ParsedGoal, Refusal } from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { MASK, same, type Value } from '../../template/index.js';
import type { Context } from '../command.js';
import { type Restricted, restricted } from '../secrets/visibility.js';
import { writtenSecretsOf } from '../secrets/written.js';

/** A side is absent where the goal had no such thing. The two are alike if only a secret has changed. */
export interface TextChange {
  readonly name: string;
  readonly before?: string;
  readonly after?: string;
}

export interface GoalChanges {
  readonly parameters: readonly TextChange[];
  /** A reader gets only their names. */
  readonly files: readonly (TextChange | Restricted<TextChange>)[];
}

interface Side {
  readonly parsedGoal: ParsedGoal;
  /** As the history shows them. */
  readonly parameters: ReadonlyMap<string, string>;
}

async function sideOf({ store, supervisor }: Context, rootId: string, number: number): Promise<Side | undefined> {
  const operation = await store.tree(rootId).operations.summary(number);
  if (!operation) return undefined;
  const parsedGoal = await supervisor.parsedGoals.load(rootId, operation.goalId);
  const declared = Object.entries(operation.parameters).filter(([name]) =>
    parsedGoal.root?.template.parameters.has(name),
  );
  return { parsedGoal, parameters: new Map(declared) };
}

function valuesOf({ parsedGoal: { givenParameters, root }, parameters }: Side): Map<string, Value> {
  const fallback = (name: string): Value =>
    root?.environment.parameterDefaults.get(name) ?? root?.template.parameters.get(name)?.default ?? null;
  return new Map(Array.from(parameters.keys(), (name) => [name, givenParameters.get(name) ?? fallback(name)]));
}

function changedParameters(before: Side | undefined, after: Side): TextChange[] {
  const [old, next] = [before && valuesOf(before), valuesOf(after)];
  const hidden = after.parsedGoal.hiddenParameterNames;
  return [...new Set([...next.keys(), ...(old?.keys() ?? [])])]
    .map((name) => ({ name, before: before?.parameters.get(name), after: after.parameters.get(name) }))
    .filter(({ name, ...shown }) => {
      if (shown.before !== shown.after) return true;
      return hidden.has(name) && !same(old?.get(name) ?? null, next.get(name) ?? null);
    })
    .map((change) => (change.after === MASK && change.before !== undefined ? { ...change, before: MASK } : change));
}

function changedFiles({ catalog }: Context, before: Side | undefined, after: Side): GoalChanges['files'] {
  const [old, next] = [before?.parsedGoal.goal.bundle.files, after.parsedGoal.goal.bundle.files];
  /** What is secret in either goal is masked in both. */
  function shown(name: string, own: Side | undefined, other: Side | undefined): string | undefined {
    if (!own?.parsedGoal.goal.bundle.files.has(name)) return undefined;
    const text = writtenSecretsOf(catalog, own.parsedGoal).file(name);
    return other ? writtenSecretsOf(catalog, other.parsedGoal).texts.redact(text) : text;
  }
  return [...new Set([...next.keys(), ...(old?.keys() ?? [])])]
    .filter((name) => !isOperatorsFile(name) && old?.get(name) !== next.get(name))
    .map((name) =>
      restricted<TextChange>({ name, before: shown(name, before, after), after: shown(name, after, before) }, () => ({
        name,
      })),
    );
}

export async function goalChanges(context: Context, stack: StackSummary, number: number): Promise<GoalChanges> {
  const after = await sideOf(context, stack.id, number);
  if (!after) throw new Refusal('not-found', `The history of ${stack.name} has no entry ${number}.`);
  const before = await sideOf(context, stack.id, number - 1);
  return { parameters: changedParameters(before, after), files: changedFiles(context, before, after) };
}
