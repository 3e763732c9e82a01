// A secret that was sent to the cloud can come back with no mark on it: in another resource's attribute, or as an id.
import { hiddenValuesOf, instanceNamed, SecretTexts, type Tree } from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { MASK, stringifyJson, type Template, type Value } from '../../template/index.js';
import type { Services } from '../command.js';

/** An id that a cloud or Convect made up: it holds a UUID or a default name's suffix, or is Keystone's. */
const MADE_UP_ID = /-[0-9a-f]{12}\b|^[0-9a-f]{32}$/;

const secretsOfTrees = new WeakMap<Tree, SecretTexts>();

/** The secrets among the properties of a tree's resources. */
export function sentSecrets(tree: Tree): SecretTexts {
  const texts =
    secretsOfTrees.get(tree) ??
    // The stack's name is in every default name, and is no secret even if a hidden parameter has the same value.
    SecretTexts.in(Array.from(tree.instances(), ({ values }) => values)).exceptIn(tree.root.row.name);
  secretsOfTrees.set(tree, texts);
  return texts;
}

/** What an output's own definition spells out is no echo, such as the path of a URL that is also a hidden user name. */
export function echoesInOutputs(sent: SecretTexts, template: Template | undefined): SecretTexts {
  return sent.exceptIn(stringifyJson(template?.document.get('outputs') ?? template?.document.get('Outputs')));
}

/** The hidden parameters' values of the goal that a stack had at a time, and of the goal before that. */
export async function hiddenValuesAt(
  { store, supervisor }: Services,
  rootId: string,
  time: number,
): Promise<SecretTexts> {
  const operations = await store.tree(rootId).operations.list();
  const goalIds = operations.filter(({ requestedAt }) => requestedAt <= time).map(({ goalId }) => goalId);
  const values: Value[] = [];
  for (const goalId of [...new Set(goalIds.reverse())].slice(0, 2))
    values.push(hiddenValuesOf(await supervisor.parsedGoals.load(rootId, goalId)));
  return SecretTexts.in(values);
}

/** A resource or an event. */
interface Identified {
  readonly physicalId: string | null;
}

interface Subject {
  readonly stackId: string;
  readonly name: string;
  /** When the resource had the id. */
  readonly time: number;
}

async function holdsSecret(
  services: Services,
  rootId: string,
  physicalId: string,
  { stackId, name, time }: Subject,
): Promise<boolean> {
  const stack = (await services.store.tree(rootId).stacks.get(stackId)) as StackSummary;
  const instance = await instanceNamed(services.store.tree(stack.rootId), stack, name);
  const texts =
    instance?.physicalId === physicalId
      ? SecretTexts.in(instance.values)
      : await hiddenValuesAt(services, rootId, time);
  return texts.isIn(physicalId);
}

/** Masks each physical id that a secret went into, as a hidden name goes into a key pair's. */
export async function withMaskedIds<Row extends Identified>(
  services: Services,
  rootId: string,
  rows: readonly Row[],
  subjectOf: (row: Row) => Subject,
): Promise<Row[]> {
  const isSecret = new Map<string | null, boolean>();
  for (const row of rows) {
    const { physicalId } = row;
    if (physicalId === null || MADE_UP_ID.test(physicalId) || isSecret.has(physicalId)) continue;
    isSecret.set(physicalId, await holdsSecret(services, rootId, physicalId, subjectOf(row)));
  }
  return rows.map((row) => (isSecret.get(row.physicalId) ? { ...row, physicalId: MASK } : row));
}

export const subjectOfEvent = (event: { stackId: string; resourceName: string | null; time: number }): Subject => ({
  ...event,
  name: event.resourceName ?? '',
});

export const subjectOfResource = ({ stack, name }: { stack: { id: string }; name: string }): Subject => ({
  stackId: stack.id,
  name,
  time: Number.POSITIVE_INFINITY,
});
