// What a stack was made from, what it gives, and what its snapshots hold.
import {
  type ExportedResource,
  exportResources,
  isOperatorsFile,
  isPinnedFile,
  keptDocument,
  type Layout,
  type Output,
  readLayout,
  snapshotContents,
  templateOf,
} from '../../../engine/index.js';
import type { Snapshot, StackSummary } from '../../../store/index.js';
import { fromPlain, isMap, MASK, mask, Secret, type Value, type ValueMap } from '../../../template/index.js';
import { type Context, query } from '../../command.js';
import { earlierGoal, requireSnapshot } from '../../goals/earlier-goals.js';
import { ownEnvironment } from '../../goals/global-environment.js';
import { OWN_FILES } from '../../goals/submission.js';
import { OF_STACK_PATH, STACK_PATH } from '../../inputs.js';
import { noSuchStack, openForReading, requireStack } from '../../lookup.js';
import { exactly, TEXTS, text } from '../../schema.js';
import { sentSecrets } from '../../secrets/echoes.js';
import { markedOutputs } from '../../secrets/values.js';
import { type Restricted, restricted, type Visible } from '../../secrets/visibility.js';
import { writtenSecretsOf } from '../../secrets/written.js';

export type OutputView = Output;

export interface MarkedSnapshot extends Pick<Snapshot, 'id' | 'name' | 'status' | 'reason' | 'createdAt'> {
  /** Null until it has been taken. */
  readonly contents: { readonly template: Restricted<Value>; readonly resources: Restricted<Value> } | null;
}
export type SnapshotView = Visible<MarkedSnapshot>;

export interface StackExport {
  readonly template: Value;
  readonly environment: ValueMap;
  readonly files: ReadonlyMap<string, string>;
  readonly resources: Readonly<Record<string, ExportedResource>>;
}

/** The user's part of the environment. Hidden values are masked even for a member, as in Heat. */
export function environmentOf({ parsedGoal, parameters, goal }: Layout): ValueMap {
  const document = ownEnvironment(parsedGoal);
  const hidden = parsedGoal.hiddenParameterNames;
  const masked = (given: Value | undefined): ValueMap =>
    new Map(
      Array.from(isMap(given) ? given : [], ([name, value]) => [
        name,
        hidden.has(name) || parameters.get(name) instanceof Secret ? MASK : mask(value),
      ]),
    );
  document.set('parameters', masked(goal ? goal.parameters : parsedGoal.givenParameters));
  document.set('event_sinks', mask(document.get('event_sinks') ?? []));
  return document.set('parameter_defaults', masked(document.get('parameter_defaults')));
}

/** An environment file that can hold a hidden parameter is left out: it shows only through `environmentOf`. */
function filesOf({ parsedGoal: { goal, hiddenParameterNames } }: Layout): Map<string, string> {
  const { files, environments } = goal.bundle;
  const own: readonly string[] = Object.values(OWN_FILES);
  const holdsSecret = (name: string, text: string): boolean =>
    environments.includes(name) && [...hiddenParameterNames].some((hidden) => text.includes(hidden));
  return new Map(
    [...files].filter(
      ([name, text]) =>
        !own.includes(name) && !isPinnedFile(name) && !isOperatorsFile(name) && !holdsSecret(name, text),
    ),
  );
}

/** A document of the stack's goal. A nested stack's also holds evaluated values, among which a secret id may be. */
async function documentOf(
  context: Context,
  stack: StackSummary,
  read: (layout: Layout) => Value,
): Promise<Restricted<Value>> {
  const { evaluator, tree, node } = await openForReading(context, stack);
  const layout = await readLayout(evaluator, node);
  const document = read(layout);
  return restricted(document, () =>
    sentSecrets(tree).mark(writtenSecretsOf(context.catalog, layout.parsedGoal).document(document)),
  );
}

async function markedSnapshot(context: Context, stack: StackSummary, row: Snapshot): Promise<MarkedSnapshot> {
  const { id, name, status, reason, createdAt } = row;
  if (row.contents === null) return { id, name, status, reason, createdAt, contents: null };
  const { parsedGoal } = await earlierGoal(context, stack, row.operation);
  const template: Value = parsedGoal.root?.template.document ?? null;
  const resources = fromPlain(snapshotContents(row).resources);
  const contents = {
    template: restricted<Value>(template, () => writtenSecretsOf(context.catalog, parsedGoal).document(template)),
    resources: restricted(resources, async () =>
      sentSecrets(await context.supervisor.trees.read(stack.rootId)).mark(
        writtenSecretsOf(context.catalog, parsedGoal).texts.mark(resources),
      ),
    ),
  };
  return { id, name, status, reason, createdAt, contents };
}

export const contentCommands = {
  getTemplate: query({
    summary: "Gives a stack's template",
    input: OF_STACK_PATH,
    run: async (context, { stack }): Promise<Restricted<Value>> =>
      documentOf(context, await requireStack(context, stack), (layout) => mask(templateOf(layout))),
  }),

  getEnvironment: query({
    summary: "Gives a stack's environment",
    input: OF_STACK_PATH,
    run: async (context, { stack }): Promise<Restricted<Value>> =>
      documentOf(context, await requireStack(context, stack), environmentOf),
  }),

  getFiles: query({
    summary: "Gives a stack's files",
    input: OF_STACK_PATH,
    async run(context, { stack }): Promise<Restricted<Map<string, string>>> {
      const { evaluator, node } = await openForReading(context, await requireStack(context, stack));
      const layout = await readLayout(evaluator, node);
      const files = filesOf(layout);
      return restricted(files, () => {
        const secrets = writtenSecretsOf(context.catalog, layout.parsedGoal);
        return new Map(Array.from(files.keys(), (name) => [name, secrets.file(name)]));
      });
    },
  }),

  getOutputs: query({
    summary: "Gives a stack's outputs as exact values. With keys, only those are evaluated",
    input: exactly({ stack: STACK_PATH, keys: TEXTS }, 'stack'),
    run: async (context, { stack, keys }): Promise<OutputView[]> =>
      markedOutputs(
        await openForReading(context, await requireStack(context, stack), { asked: true }),
        (key) => keys?.includes(key) ?? true,
      ),
  }),

  exportStack: query({
    summary: 'Describes a stack and its resources in one document',
    role: 'member',
    input: OF_STACK_PATH,
    async run(context, { stack }): Promise<StackExport> {
      const { evaluator, tree, node } = await openForReading(context, await requireStack(context, stack));
      const layout = await readLayout(evaluator, node);
      return {
        template: mask(templateOf(layout)),
        environment: environmentOf(layout),
        files: filesOf(layout),
        resources: exportResources(tree, node),
      };
    },
  }),

  getAbandonDocument: query({
    summary: 'Gives the document of a stack that was abandoned',
    role: 'member',
    input: OF_STACK_PATH,
    async run(context, input): Promise<string> {
      const stack = await requireStack(context, input.stack, { orDeleted: true });
      const document = await keptDocument(context.supervisor, stack);
      if (document === undefined) throw noSuchStack(stack.name);
      return document;
    },
  }),

  getSnapshots: query({
    summary: "Gives a stack's snapshots with their contents, or just the one with a name or id",
    input: exactly({ stack: STACK_PATH, snapshot: text() }, 'stack'),
    async run(context, { stack: path, snapshot }): Promise<MarkedSnapshot[]> {
      const stack = await requireStack(context, path);
      const rows =
        snapshot === undefined
          ? await context.store.tree(stack.id).snapshots.list()
          : [await requireSnapshot(context, stack, snapshot)];
      return Promise.all(rows.map((row) => markedSnapshot(context, stack, row)));
    },
  }),
};
