// A closer look at a stack, for the console. Every secret is masked.
import {
  Evaluator,
  evaluatorFor,
  type Instance,
  nodeOf,
  Refusal,
  readAttributes,
  readLayout,
  readOutputs,
  type StackNode,
  shownInstance,
  type Tree,
} from '../engine/index.js';
import { FILES, FOUND } from '../plugin/index.js';
import type { StackSummary } from '../store/index.js';
import { dumpYaml, hasSecret, isMap, mask, type Place, stringifyJson, type Value } from '../template/index.js';
import { type Excerpt, excerptOf } from './excerpt.js';
import { type EventReport, eventReport } from './reports.js';
import { StackReader } from './stack-reader.js';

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
/** How a reason begins if the fault was found in the template. */
const POSITION = /^(.+?):(\d+):(\d+): /;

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
  return place && excerptOf(place, parsedGoal.goal.bundle.files);
}

export class StackInspector extends StackReader {
  async maskedOutputs(name: string): Promise<MaskedOutput[]> {
    const stack = await this.stack(name);
    const evaluator = await evaluatorFor(this.runtime.supervisor, await this.access.caller(stack), stack);
    const outputs = await readOutputs(evaluator, nodeOf(evaluator, stack));
    return outputs.map(({ key, description, error, value }) => {
      return { name: key, description, error, text: textOf(value), secret: hasSecret(value) };
    });
  }

  async resource(name: string, path: string): Promise<ResourceDetails> {
    const stack = await this.stack(name);
    const evaluator = await evaluatorFor(this.runtime.supervisor, await this.access.caller(stack), stack);
    const instance = instanceAt(evaluator.options.tree as Tree, path);
    if (!instance) throw new Refusal('not-found', `The stack ${stack.name} has no resource "${path}".`);
    const filter = { stackIds: [instance.stack.row.id], names: [instance.name] };
    const events = await this.runtime.store.tree(stack.id).events({ ...filter, limit: RESOURCE_EVENTS });
    // A deployment's attributes include the outputs that its config names.
    const { outputs } = instance.data;
    return {
      properties: shownValues(instance.values),
      attributes: shownValues(
        await readAttributes(evaluator, instance, Array.isArray(outputs) ? outputs.map(String) : []),
      ),
      events: events.flatMap((event) => (event.resourceName === null ? [] : eventReport(event, path))).reverse(),
      source: await definitionOf(evaluator, instance.stack, instance.name),
    };
  }

  /** The first resource to fail in the newest operation that failed. Those that hold it fail after it. */
  private async firstFailed({ id: rootId }: StackSummary): Promise<EventReport | undefined> {
    const records = this.runtime.store.tree(rootId);
    const own = { stackIds: [rootId], limit: 1 };
    const [end] = await records.events({ ...own, oneOf: { physicalId: [rootId], status: ['FAILED'] } });
    if (!end) return undefined;
    const starts = { physicalId: [rootId], status: ['IN_PROGRESS'] };
    const [start] = await records.events({ ...own, oneOf: starts, after: end.sequence });
    return (await this.events(rootId, { after: start?.sequence })).find(
      ({ path, status, sequence }) =>
        path !== '' && sequence < end.sequence && status.endsWith('FAILED') && !status.startsWith('SIGNAL'),
    );
  }

  /** Null unless the stack has failed, or has rolled back because it did. It asks nothing of the cloud. */
  async failure(name: string): Promise<FailureReport | null> {
    const stack = await this.stack(name);
    const { store, supervisor, catalog } = this.runtime;
    const operations = await store.tree(stack.id).operations.list();
    const failed = operations.at(stack.status !== 'FAILED' && stack.action === 'ROLLBACK' ? -2 : -1);
    if (failed?.status !== 'FAILED') return null;
    const { path = '', reason = failed.reason } = (await this.firstFailed(stack)) ?? {};
    const { goal, root } = await supervisor.parsedGoals.load(stack.id, failed.goalId);
    const { files } = goal.bundle;

    const [, file = '', line, column] = POSITION.exec(reason) ?? [];
    const stated: Place = { file, path: [], position: { line: Number(line), column: Number(column) } };
    if (files.has(file)) return { path, reason, source: excerptOf(stated, files) };
    const tree = await supervisor.trees.read(stack.id);
    const instance = failed.goalId === stack.goalId ? instanceAt(tree, path) : undefined;
    const evaluator = new Evaluator({ catalog, services: supervisor, tree, projectId: stack.projectId });
    if (instance) return { path, reason, source: await definitionOf(evaluator, instance.stack, instance.name) };
    // After a rollback its nested stacks are gone, which leaves the root template to point at.
    const outermost = root?.template.resources.get(path.split('/', 1)[0] ?? '');
    return { path, reason, source: outermost && excerptOf(outermost.place, files) };
  }
}
