// Describes a stack as Heat's abandon document, and forgets it without touching the cloud.
import {
  getOperation,
  type OperationRow,
  readBlob,
  type StackSummary,
  unpackTags,
  writeBlobs,
} from '../store/index.js';
import { fromPlain, isMap, type Value, type ValueMap } from '../template/index.js';
import { recordOperation } from './adoption.js';
import { Refusal } from './errors.js';
import { isPinnedFile } from './goal.js';
import { HEAT_DATA, OWN_DATA } from './handed.js';
import type { Host } from './host.js';
import { type IdleStack, whileUnchanged } from './idle-change.js';
import { readLayout } from './inspect.js';
import { type Instance, pathOf } from './instance.js';
import type { Layout } from './layout.js';
import type { Program } from './program.js';
import { type Protection, requestOf } from './request.js';
import { InstanceState } from './resource-state.js';
import type { Session } from './session.js';
import type { StackNode, Tree } from './tree.js';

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
function filesOf({ goal }: Program): { files: Map<string, string>; template_name?: string; links?: object } {
  const { template, environments, files, links = new Map<string, Map<string, string>>() } = goal.bundle;
  const own = new Map(
    [...files].filter(([name]) => name !== template && !environments.includes(name) && !isPinnedFile(name)),
  );
  const ofTemplates = [...links].filter(([file]) => file === template || own.has(file));
  for (const [written, name] of ofTemplates.flatMap(([, names]) => [...names]))
    if (!own.has(written)) own.set(written, files.get(name) ?? '');
  return ofTemplates.length > 0 ? { files: own, template_name: template, links: new Map(ofTemplates) } : { files: own };
}

async function dataOf(session: Session, instance: Instance): Promise<object> {
  const { handover } = session.typeOf(instance).handlers;
  const { [HEAT_DATA]: ofHeat, ...own } = instance.data;
  const isCarried = !handover?.adopt && Object.keys(own).length > 0;
  return {
    ...(ofHeat as object | undefined),
    ...(instance.physicalId !== undefined && (await handover?.abandon?.(new InstanceState(session, instance)))),
    ...(isCarried && { [OWN_DATA]: JSON.stringify(own) }),
  };
}

async function resourceEntry(session: Session, tree: Tree, instance: Instance, environment: ValueMap): Promise<object> {
  const { name, type, action, status, physicalId = null, metadata } = instance;
  const resource_data = await dataOf(session, instance);
  const child = tree.childOf(instance);
  if (child) {
    const counterpart = session.catalog.counterparts.get(type);
    const resource_id = counterpart && (child.current(counterpart.principal ?? '')?.physicalId ?? child.row.name);
    return { ...(await stackEntry(session, tree, child, environment)), type, resource_id, resource_data };
  }
  const added = await session.typeOf(instance).handlers.addedMetadata?.(new InstanceState(session, instance));
  const all = new Map<string, unknown>([...(isMap(metadata) ? metadata : []), ...Object.entries(added ?? {})]);
  return { name, type, action, status, resource_id: physicalId, metadata: all, resource_data };
}

async function stackEntry(session: Session, tree: Tree, stack: StackNode, environment: ValueMap): Promise<object> {
  const layout = await readLayout(session, stack);
  const { id, name, action, status, projectId, tags } = stack.row;
  const parameters = layout.goal ? (layout.goal.parameters ?? {}) : layout.program.givenParameters;
  const resources = stack.instances().filter(({ current }) => current);
  const entries = await Promise.all(
    resources.map(async (each) => [each.name, await resourceEntry(session, tree, each, environment)] as const),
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
    tags: unpackTags(tags),
  };
}

/** With every secret in it. `environmentOf` gives the part of a goal's environment that is the user's. */
export async function abandonDocument(
  session: Session,
  tree: Tree,
  environmentOf: (program: Program) => ValueMap,
): Promise<Value> {
  const { program } = await readLayout(session, tree.root);
  const left = [...tree.instances()].filter(({ current, physicalId }) => !current && physicalId !== undefined);
  const leftovers = left.map((each) => ({
    path: pathOf(each).join('/'),
    type: each.type,
    resource_id: each.physicalId,
  }));
  return fromPlain({
    ...(await stackEntry(session, tree, tree.root, environmentOf(program))),
    ...filesOf(program),
    ...(leftovers.length > 0 && { leftovers }),
  });
}

export function checkMayAbandon({ stack, root }: IdleStack): void {
  const protection: Protection = JSON.parse(root.protection);
  if (protection.stack) throw new Refusal('protected', `The stack ${stack.name} is protected. Unprotect it first.`);
}

/** The document is stored in the transaction that forgets the stack, so a lost reply loses nothing. */
export async function forgetStack(host: Host, seen: IdleStack, document: string, userName: string): Promise<void> {
  const { store } = host;
  const { id, goalId, description, parameters } = seen.stack;
  const operation = await whileUnchanged(host, [seen], async (db) => {
    const { request } = (await getOperation(db, id, seen.root.operation)) as OperationRow;
    await writeBlobs(store, db, id, new Map([[DOCUMENT, document]]));
    await db.deleteFrom('resources').where('rootId', '=', id).execute();
    await db
      .updateTable('stacks')
      .set({ action: 'DELETE', status: 'COMPLETE', reason: ABANDONED, deletedAt: Date.now() })
      .where('rootId', '=', id)
      .where('deletedAt', 'is', null)
      .execute();
    return recordOperation(
      db,
      seen.root,
      { action: 'DELETE', goalId, description, parameters, userName, request },
      ABANDONED,
    );
  });
  host.onFinished?.(operation, requestOf(store, operation));
}

/** The document of a root stack that was abandoned. */
export async function keptDocument(
  { store }: Host,
  { id, depth, reason, deletedAt }: StackSummary,
): Promise<string | undefined> {
  return depth === 0 && deletedAt !== null && reason === ABANDONED ? readBlob(store, id, DOCUMENT) : undefined;
}
