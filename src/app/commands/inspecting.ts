// A closer look at a stack, for the console. Every secret is masked.

import {
  Evaluator,
  type Instance,
  Refusal,
  readLayout,
  type StackNode,
  shownInstance,
  type Tree,
} from '../../engine/index.js';
import { FILES, FOUND } from '../../plugin/index.js';
import type { StackSummary } from '../../store/index.js';
import { SCALE } from '../../store/index.js';
import { dumpYaml, hasSecret, isMap, mask, stringifyJson, type Value } from '../../template/index.js';
import { type Context, query } from '../command.js';
import { OF_ROOT_STACK, RESOURCE, ROOT_STACK } from '../inputs.js';
import { openForReading, requireStack } from '../lookup.js';
import { type Excerpt, excerptOf } from '../reports/excerpt.js';
import { eventReports } from '../reports/listings.js';
import type { EventReport } from '../reports/reports.js';
import { exactly } from '../schema.js';
import { sentSecrets } from '../secrets/echoes.js';
import { markedAttributes, markedOutputs } from '../secrets/values.js';

export interface ShownValue {
  readonly name: string;
  readonly text: string;
}

export interface MaskedOutput extends ShownValue {
  readonly description?: string;
  readonly error?: string;
  /** Some of it is masked. `outputs` gives it whole. */
  readonly secret: boolean;
}

export interface ResourceDetails {
  readonly properties: readonly ShownValue[];
  readonly attributes: readonly ShownValue[];
  /** The newest, oldest first. */
  readonly events: readonly EventReport[];
  readonly source?: Excerpt;
}

export interface FailureReport {
  /** Empty where no resource is to blame. */
  readonly path: string;
  readonly reason: string;
  readonly source?: Excerpt;
}

const RESOURCE_EVENTS = 50;

function textOf(value: Value): string {
  const masked = mask(value);
  if (typeof masked === 'string') return masked;
  return isMap(masked) || Array.isArray(masked) ? dumpYaml(masked).trimEnd() : stringifyJson(masked);
}

const shownValues = (values: ReadonlyMap<string, Value>): ShownValue[] =>
  [...values]
    .filter(([name, value]) => value !== null && name !== FILES && name !== FOUND)
    .map(([name, value]) => ({ name, text: textOf(value) }));

/** A name may hold a slash, so the path is matched against each stack's rather than split. */
function instanceAt(tree: Tree, path: string): Instance | undefined {
  for (const stack of tree.stacks.values()) {
    const prefix = stack.path.map((name) => `${name}/`).join('');
    const instance = path.startsWith(prefix) && shownInstance(stack, path.slice(prefix.length));
    if (instance) return instance;
  }
  return undefined;
}

async function definitionOf(evaluator: Evaluator, stack: StackNode, name: string): Promise<Excerpt | undefined> {
  const { template, parsedGoal } = await readLayout(evaluator, stack);
  const place = template.resources.get(name)?.place;
  return place && excerptOf(evaluator.catalog, parsedGoal, place);
}

/** The first resource to fail in the newest operation that failed. Those that hold it fail after it. */
async function firstFailed(context: Context, { id: rootId }: StackSummary): Promise<EventReport | undefined> {
  const records = context.store.tree(rootId);
  const own = { stackIds: [rootId], limit: 1 };
  const [end] = await records.events({ ...own, oneOf: { physicalId: [rootId], status: ['FAILED'] } });
  if (!end) return undefined;
  const [start] = await records.events({
    ...own,
    oneOf: { physicalId: [rootId], status: ['IN_PROGRESS'] },
    after: end.sequence,
  });
  const failures = await eventReports(context, rootId, {
    after: start?.sequence,
    ascending: true,
    oneOf: { status: ['FAILED'] },
  });
  return failures.find(
    ({ path, status, sequence }) => path !== '' && sequence < end.sequence && status !== 'SIGNAL_FAILED',
  );
}

export const inspectingCommands = {
  maskedOutputs: query({
    summary: "Gives a stack's outputs as text, with secrets masked",
    input: OF_ROOT_STACK,
    async run(context, { stack }): Promise<MaskedOutput[]> {
      const outputs = await markedOutputs(await openForReading(context, await requireStack(context, stack)));
      return outputs.map(({ key, description, error, value }) => ({
        name: key,
        description,
        error,
        text: textOf(value),
        secret: hasSecret(value),
      }));
    },
  }),

  inspect: query({
    summary: 'Shows a resource at any depth with secrets masked, and where its template defines it',
    input: exactly({ stack: ROOT_STACK, resource: RESOURCE }, 'stack', 'resource'),
    async run(context, { stack: name, resource: path }): Promise<ResourceDetails> {
      const stack = await requireStack(context, name);
      const opened = await openForReading(context, stack);
      const instance = instanceAt(opened.tree, path);
      if (!instance) throw new Refusal('not-found', `The stack ${stack.name} has no resource "${path}".`);
      const filter = { stackIds: [instance.stack.row.id], names: [instance.name], limit: RESOURCE_EVENTS };
      // A deployment's attributes include the outputs that its config names.
      const { outputs } = instance.data;
      const secrets = sentSecrets(opened.tree);
      return {
        properties: shownValues(new Map(Array.from(instance.values, ([key, value]) => [key, secrets.mark(value)]))),
        attributes: shownValues(
          await markedAttributes(opened, instance, Array.isArray(outputs) ? outputs.map(String) : []),
        ),
        events: (await eventReports(context, stack.id, filter)).filter((event) => event.path !== ''),
        source: await definitionOf(opened.evaluator, instance.stack, instance.name),
      };
    },
  }),

  failure: query({
    summary: 'Says why a stack has failed or rolled back, or gives null. It asks nothing of the cloud',
    input: OF_ROOT_STACK,
    async run(context, input): Promise<FailureReport | null> {
      const { store, supervisor, catalog } = context;
      const stack = await requireStack(context, input.stack);
      const all = await store.tree(stack.id).operations.list();
      const operations = all.filter(({ action }) => action !== SCALE);
      const own = operations.at(stack.status !== 'FAILED' && stack.action === 'ROLLBACK' ? -2 : -1);
      const failed = all.at(-1)?.status === 'FAILED' ? all.at(-1) : own;
      if (failed?.status !== 'FAILED') return null;
      const { path = '', reason = failed.reason } = (await firstFailed(context, stack)) ?? {};
      const tree = await supervisor.trees.read(stack.id);
      const instance = failed.goalId === stack.goalId ? instanceAt(tree, path) : undefined;
      const evaluator = new Evaluator({ catalog, services: supervisor, tree, projectId: stack.projectId });
      if (instance) return { path, reason, source: await definitionOf(evaluator, instance.stack, instance.name) };
      // After a rollback the failed goal's nested stacks are gone, which leaves its root template to point at.
      const parsedGoal = await supervisor.parsedGoals.load(stack.id, failed.goalId);
      const outermost = parsedGoal.root?.template.resources.get(path.split('/', 1)[0] ?? '');
      return { path, reason, source: outermost && excerptOf(catalog, parsedGoal, outermost.place) };
    },
  }),
};
