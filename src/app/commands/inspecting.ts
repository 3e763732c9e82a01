// A closer look at a stack, for the console. Secrets are masked, unless a member asks for one.
import { Evaluator, type ImplicitOrder, messageOf, Refusal, readImplicitOrder } from '../../engine/index.js';
import { FILES, FOUND } from '../../plugin/index.js';
import { dumpYaml, hasSecret, isMap, mask, stringifyJson, toPlain, type Value } from '../../template/index.js';
import { query } from '../command.js';
import { OF_ROOT_STACK, RESOURCE, ROOT_STACK } from '../inputs.js';
import { openForReading, requireStack } from '../lookup.js';
import type { Excerpt } from '../reports/excerpt.js';
import { definitionOf, type FailureReport, failureOf, instanceAt } from '../reports/failure.js';
import { type GoalChanges, goalChanges } from '../reports/goal-changes.js';
import { eventReports } from '../reports/listings.js';
import type { EventReport } from '../reports/reports.js';
import { exactly, flag, text, whole } from '../schema.js';
import { sentSecrets } from '../secrets/echoes.js';
import { markedAttributes, markedOutputs } from '../secrets/values.js';
import { type Restricted, restricted } from '../secrets/visibility.js';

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
  /** Why some attributes are missing, as when the cloud is down. */
  readonly error?: string;
  /** The newest, oldest first. */
  readonly events: readonly EventReport[];
  readonly source?: Excerpt;
}

type MarkedDetails = Omit<ResourceDetails, 'attributes'> & { attributes: (ShownValue | Restricted<ShownValue>)[] };

const RESOURCE_EVENTS = 50;
const PRINTED = ['deploy_stdout', 'deploy_stderr'];

function textOf(value: Value): string {
  const masked = mask(value);
  if (typeof masked === 'string') return masked;
  return isMap(masked) || Array.isArray(masked) ? dumpYaml(masked).trimEnd() : stringifyJson(masked);
}

const shownValues = (values: ReadonlyMap<string, Value>): ShownValue[] =>
  [...values]
    .filter(([name, value]) => value !== null && name !== FILES && name !== FOUND)
    .map(([name, value]) => ({ name, text: textOf(value) }));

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
    input: exactly(
      { stack: ROOT_STACK, resource: RESOURCE, reveal: flag('Give a member what a deployment printed, in plain.') },
      'stack',
      'resource',
    ),
    async run(context, { stack: name, resource: path, reveal }): Promise<MarkedDetails> {
      const stack = await requireStack(context, name);
      const opened = await openForReading(context, stack);
      const instance = instanceAt(opened.tree, path);
      if (!instance) throw new Refusal('not-found', `The stack ${stack.name} has no resource "${path}".`);
      const filter = { stackIds: [instance.stack.row.id], names: [instance.name], limit: RESOURCE_EVENTS };
      // A deployment's attributes include the outputs that its config names.
      const { outputs } = instance.data;
      const secrets = sentSecrets(opened.tree);
      const errors: string[] = [];
      const more = Array.isArray(outputs) ? outputs.map(String) : [];
      const attributes = await markedAttributes(opened, instance, more, (error) => errors.push(messageOf(error)));
      return {
        properties: shownValues(new Map(Array.from(instance.values, ([key, value]) => [key, secrets.mark(value)]))),
        attributes: shownValues(attributes).map((masked) => {
          if (!reveal || !PRINTED.includes(masked.name)) return masked;
          return restricted({ ...masked, text: String(toPlain(attributes.get(masked.name) ?? '')) }, () => masked);
        }),
        error: errors[0] && secrets.redact(errors[0]),
        events: (await eventReports(context, stack, filter)).filter((event) => event.path !== ''),
        source: await definitionOf(opened.evaluator, instance),
      };
    },
  }),

  order: query({
    summary: "Gives the order that types add by themselves among one stack's resources. It asks nothing of the cloud",
    input: exactly(
      { stack: ROOT_STACK, resource: text('The path of the group or nested stack to look inside, if not the root.') },
      'stack',
    ),
    async run(context, { stack: name, resource: path }): Promise<ImplicitOrder[]> {
      const { catalog, supervisor } = context;
      const { id, projectId } = await requireStack(context, name);
      const tree = await supervisor.trees.read(id);
      const holder = path ? instanceAt(tree, path) : undefined;
      const node = path ? holder && tree.childOf(holder) : tree.root;
      return node ? readImplicitOrder(new Evaluator({ catalog, services: supervisor, tree, projectId }), node) : [];
    },
  }),

  changes: query({
    summary: 'Gives the parameters and the files that an entry of the history changed, with secrets masked',
    input: exactly({ stack: ROOT_STACK, operation: whole(1) }, 'stack', 'operation'),
    run: async (context, { stack, operation }): Promise<GoalChanges> =>
      goalChanges(context, await requireStack(context, stack), operation),
  }),

  failure: query({
    summary: 'Says why a stack has failed or rolled back, or gives null. It asks nothing of the cloud',
    input: OF_ROOT_STACK,
    run: async (context, { stack }): Promise<FailureReport | null> =>
      failureOf(context, await requireStack(context, stack)),
  }),
};
