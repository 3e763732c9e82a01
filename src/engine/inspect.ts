// Reading a stack: its resources, and the values that need evaluation.
import { listStacks, type ResourceRow, resourcesOf, type StackSummary, type Store } from '../store/index.js';
import { diagnosticLine, isUnknown, locate, type Problem, ProblemError, type Value } from '../template/index.js';
import { messageOf, Refusal } from './errors.js';
import type { Instance } from './instance.js';
import type { Layout } from './layout.js';
import { layoutOf, recordedResource, recordedStack } from './recorded.js';
import { safeReason } from './secrets.js';
import type { Session } from './session.js';
import type { StackNode } from './tree.js';

export interface Output {
  readonly key: string;
  readonly description: string | undefined;
  /** Null if it failed or was not asked for. */
  readonly value: Value;
  readonly error?: string;
  readonly failedIn?: Problem['failedIn'];
}

export function nodeOf(session: Session, stack: Pick<StackSummary, 'id' | 'name'>): StackNode {
  const node = session.options.tree?.stacks.get(stack.id);
  if (!node) throw new Refusal('not-found', `The Stack (${stack.name}) could not be found.`);
  return node;
}

export async function readLayout(session: Session, stack: StackNode): Promise<Layout> {
  const layout = await session.reader.settle(() => layoutOf(session, stack));
  if (isUnknown(layout)) throw new Error(`The goal of ${stack.row.name} cannot be read.`);
  return layout;
}

/** Each output has its own error. `wanted` picks those to evaluate. */
export async function readOutputs(
  session: Session,
  stack: StackNode,
  wanted: (key: string) => boolean = () => true,
): Promise<Output[]> {
  const layout = await readLayout(session, stack);
  const view = recordedStack(session, stack);
  function explain(error: unknown): string {
    const [place] = error instanceof ProblemError ? locate([error.problem], layout.program.goal.bundle.files) : [];
    return safeReason(place ? diagnosticLine(place) : messageOf(error), [...layout.parameters.values()]);
  }
  const outcomes = await session.reader.settle(() =>
    Array.from(layout.template.outputs.values(), ({ name: key, description }): Output & { thrown?: unknown } => {
      try {
        return { key, description, value: (wanted(key) ? view.output(key) : null) ?? null };
      } catch (thrown) {
        return { key, description, value: null, thrown };
      }
    }),
  );
  return outcomes.map(({ thrown, ...output }) =>
    thrown === undefined
      ? output
      : {
          ...output,
          error: explain(thrown),
          failedIn: thrown instanceof ProblemError ? thrown.problem.failedIn : undefined,
        },
  );
}

/** The declared attributes and those in `more`. One that cannot be read is null. */
export function readAttributes(
  session: Session,
  instance: Instance,
  more: readonly string[] = [],
): Promise<Map<string, Value>> {
  const view = recordedResource(session, instance);
  const read = (name: string): Value => {
    try {
      return view.attribute(name, []);
    } catch {
      return null;
    }
  };
  return session.reader.settle(() => {
    const declared = view.attributeNames();
    return new Map([...(isUnknown(declared) ? [] : declared), ...more].map((name) => [name, read(name)]));
  });
}

/** The instance that stands for a name: the current one, or else one that waits to be deleted. */
export function shownInstance(stack: StackNode, name: string): Instance | undefined {
  return stack.current(name) ?? stack.named(name)[0];
}

export interface ListedResource extends Omit<ResourceRow, 'state'> {
  readonly stack: StackSummary;
  /** From the listed stack down. */
  readonly path: readonly string[];
  readonly requiredBy: readonly string[];
  readonly nested: StackSummary | undefined;
}

/** A stack's resources, to a depth, without decrypting any. Each nested stack's follow the resource that holds it. */
export async function listResources(store: Store, top: StackSummary, depth: number): Promise<ListedResource[]> {
  const stacks = new Map(
    (await listStacks(store.db, { rootId: top.rootId, nested: true })).map((stack) => [stack.id, stack]),
  );
  const byStack = new Map<string, Map<string, Omit<ResourceRow, 'state'>>>();
  for await (const page of resourcesOf(store.db, top.rootId, depth > 0 ? undefined : top.id)) {
    for (const { state: _, ...row } of page) {
      const named = byStack.get(row.stackId) ?? new Map();
      byStack.set(row.stackId, named);
      if (row.current || !named.has(row.name)) named.set(row.name, row);
    }
  }

  const collator = new Intl.Collator('en', { numeric: true });
  const listed: ListedResource[] = [];
  function add(stack: StackSummary, above: readonly string[]): void {
    const rows = [...(byStack.get(stack.id)?.values() ?? [])].sort((a, b) => collator.compare(a.name, b.name));
    const requiredBy = new Map<string, string[]>(rows.map(({ id }) => [id, []]));
    for (const row of rows) for (const id of row.requires.split(' ')) requiredBy.get(id)?.push(row.name);
    for (const row of rows) {
      const child = stacks.get(row.physicalId ?? '');
      const nested = child?.parentId === stack.id ? child : undefined;
      const path = [...above, row.name];
      listed.push({ ...row, stack, path, requiredBy: requiredBy.get(row.id) ?? [], nested });
      if (nested && above.length < depth) add(nested, path);
    }
  }
  add(top, []);
  return listed;
}
