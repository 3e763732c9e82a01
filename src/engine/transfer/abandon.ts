// Describes a stack as Heat's abandon document, and forgets it without touching the cloud.

import type { ResourceType } from '../../plugin/index.js';
import type { Operation, StackSummary } from '../../store/index.js';
import { fromPlain, isMap, type Value, type ValueMap } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { readLayout } from '../evaluate/inspect.js';
import { InstanceState } from '../evaluate/resource-state.js';
import { Refusal } from '../model/errors.js';
import { isPinnedFile } from '../model/goal.js';
import type { StackNode } from '../model/instance.js';
import { type Instance, pathOf } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import type { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { unprotectHint } from '../plan/gate.js';
import { type IdleStack, recordOperation, whileUnchanged } from '../requests/idle-change.js';
import { HEAT_DATA, OWN_DATA } from './abandon-document.js';

/** The blob of an abandoned stack that holds its document, until the stack is purged. */
const DOCUMENT = 'abandon document';
const ABANDONED = 'Stack abandoned: its resources stay in the cloud';

/** A group's stack has no written template, so it gets one that lists its members. */
export function templateOf({ template, goal }: Layout): Value {
  if (!goal?.members) return template.document;
  const members = Array.from(
    goal.members,
    ([name, { type, properties, metadata, dependsOn }]) =>
      [name, { type, properties: properties ?? undefined, metadata, depends_on: dependsOn }] as const,
  );
  return fromPlain({ heat_template_version: template.version, resources: new Map(members) });
}

/** Heat looks a file up by the name that a template writes, so each is there under those names too. */
function filesOf({ goal }: ParsedGoal): { files: Map<string, string>; template_name?: string; links?: object } {
  const { template, environments, files, links = new Map<string, Map<string, string>>() } = goal.bundle;
  const own = new Map(
    [...files].filter(([name]) => name !== template && !environments.includes(name) && !isPinnedFile(name)),
  );
  const ofTemplates = [...links].filter(([file]) => file === template || own.has(file));
  for (const [written, name] of ofTemplates.flatMap(([, names]) => [...names]))
    if (!own.has(written)) own.set(written, files.get(name) ?? '');
  return ofTemplates.length > 0 ? { files: own, template_name: template, links: new Map(ofTemplates) } : { files: own };
}

/** A stack can be abandoned even if a record of it is damaged, or a plugin is no longer loaded. */
function handlersOf(evaluator: Evaluator, instance: Instance): Partial<ResourceType> {
  return (instance.features.isUnreadable ? undefined : evaluator.findType(instance)?.handlers) ?? {};
}

async function dataOf(evaluator: Evaluator, instance: Instance): Promise<object> {
  const { handover } = handlersOf(evaluator, instance);
  const { [HEAT_DATA]: ofHeat, ...own } = instance.data;
  const isCarried = !handover?.adopt && Object.keys(own).length > 0;
  return {
    ...(ofHeat as object | undefined),
    ...(instance.physicalId !== undefined && (await handover?.abandon?.(new InstanceState(evaluator, instance)))),
    ...(isCarried && { [OWN_DATA]: JSON.stringify(own) }),
  };
}

async function resourceEntry(
  evaluator: Evaluator,
  tree: Tree,
  instance: Instance,
  environment: ValueMap,
): Promise<object> {
  const { name, type, action, status, physicalId = null, metadata } = instance;
  const resource_data = await dataOf(evaluator, instance);
  const child = tree.childOf(instance);
  if (child) {
    const counterpart = evaluator.catalog.counterparts.get(type);
    const resource_id = counterpart && (child.current(counterpart.principal ?? '')?.physicalId ?? child.row.name);
    return { ...(await stackEntry(evaluator, tree, child, environment)), type, resource_id, resource_data };
  }
  const added = await handlersOf(evaluator, instance).addedMetadata?.(new InstanceState(evaluator, instance));
  const all = new Map<string, unknown>([...(isMap(metadata) ? metadata : []), ...Object.entries(added ?? {})]);
  return { name, type, action, status, resource_id: physicalId, metadata: all, resource_data };
}

async function stackEntry(evaluator: Evaluator, tree: Tree, stack: StackNode, environment: ValueMap): Promise<object> {
  const layout = await readLayout(evaluator, stack);
  const { id, name, action, status, projectId, tags } = stack.row;
  const parameters = layout.goal ? (layout.goal.parameters ?? {}) : layout.parsedGoal.givenParameters;
  const resources = stack.instances().filter(({ current }) => current);
  const entries = await Promise.all(
    resources.map(async (each) => [each.name, await resourceEntry(evaluator, tree, each, environment)] as const),
  );
  return {
    id,
    name,
    action,
    status,
    template: templateOf(layout),
    environment: new Map<string, unknown>(environment).set('parameters', parameters),
    resources: new Map(entries),
    project_id: projectId,
    stack_user_project_id: projectId,
    tags,
  };
}

/** With every secret in it. `environmentOf` gives the part of a goal's environment that is the user's. */
export async function abandonDocument(
  evaluator: Evaluator,
  tree: Tree,
  environmentOf: (parsedGoal: ParsedGoal) => ValueMap,
): Promise<Value> {
  const { parsedGoal } = await readLayout(evaluator, tree.root);
  const left = [...tree.instances()].filter(({ current, physicalId }) => !current && physicalId !== undefined);
  const leftovers = left.map((each) => ({
    path: pathOf(each).join('/'),
    type: each.type,
    resource_id: each.physicalId,
  }));
  return fromPlain({
    ...(await stackEntry(evaluator, tree, tree.root, environmentOf(parsedGoal))),
    ...filesOf(parsedGoal),
    ...(leftovers.length > 0 && { leftovers }),
  });
}

export function checkMayAbandon({ stack, root }: IdleStack): void {
  if (root.protection.stack)
    throw new Refusal('protected', `The stack ${stack.name} is protected. ${unprotectHint(stack.name, [])}`);
}

/** The document is stored in the transaction that forgets the stack, so a lost reply loses nothing. */
export async function forgetStack(
  supervisor: Supervisor,
  seen: IdleStack,
  document: string,
  userName: string,
): Promise<void> {
  const { goalId, description, parameters } = seen.stack;
  const operation = await whileUnchanged(supervisor, [seen], async (transactionOf) => {
    const transaction = transactionOf(seen);
    const { request } = (await transaction.newestOperation()) as Operation;
    await transaction.blobs.write(new Map([[DOCUMENT, document]]));
    await transaction.forgetAll(ABANDONED);
    await recordOperation(
      transaction,
      { action: 'DELETE', goalId, description, parameters, userName, request },
      ABANDONED,
    );
    return (await transaction.newestOperation()) as Operation;
  });
  supervisor.hooks.onFinished?.(operation);
}

/** The document of a root stack that was abandoned. */
export async function keptDocument(
  { store }: Supervisor,
  { id, depth, deletedAt }: StackSummary,
): Promise<string | undefined> {
  return depth === 0 && deletedAt !== null ? store.tree(id).blobs.find(DOCUMENT) : undefined;
}
