// What a resource's key lets its holder read and signal. Each answer takes a few rows, however large the tree is.
import type { FindResource } from '../plugin/index.js';
import { getStack, resourcesNamed, type StackSummary } from '../store/index.js';
import { fromPlain, isMap, unwrap, type ValueMap } from '../template/index.js';
import { keyHolderIds } from './guest-access.js';
import type { Host } from './host.js';
import { type Instance, instanceFromRow } from './instance.js';
import { InstanceState } from './resource-state.js';
import { Session } from './session.js';
import { StackNode } from './tree.js';

const loneNode = (stack: StackSummary): StackNode => new StackNode({ ...stack, nestedGoal: null }, undefined);

export function loneState(host: Host, instance: Instance): InstanceState {
  const { projectId } = instance.stack.row;
  return new InstanceState(new Session({ catalog: host.catalog, services: host, projectId }), instance);
}

/** The instance that stands for a name, read by itself. */
export async function instanceNamed({ store }: Host, stack: StackSummary, name: string): Promise<Instance | undefined> {
  const rows = await resourcesNamed(store.db, stack.rootId, stack.id, name);
  const row = rows.find(({ current }) => current) ?? rows[0];
  return row && instanceFromRow(store, loneNode(stack), row);
}

async function instanceWithId({ store }: Host, stack: StackSummary, id: string): Promise<Instance | undefined> {
  const row = await store.db
    .selectFrom('resources')
    .selectAll()
    .where((each) => each.and({ rootId: stack.rootId, stackId: stack.id, id }))
    .executeTakeFirst();
  return row && instanceFromRow(store, loneNode(stack), row);
}

/** `undefined` once the resource is deleted. */
export async function keyHolder(host: Host, keyId: string): Promise<Instance | undefined> {
  const ids = keyHolderIds(keyId);
  const stack = ids && (await getStack(host.store.db, ids[0]));
  return ids && stack?.deletedAt === null ? instanceWithId(host, stack, ids[1]) : undefined;
}

/** The instance, and then each resource that holds it, such as its provider and its group. */
async function* lineage(host: Host, instance: Instance): AsyncGenerator<Instance> {
  yield instance;
  const { id, rootId, parentId, parentResource } = instance.stack.row;
  const parent = parentId === null ? undefined : await getStack(host.store.db, parentId);
  if (!parent) return;
  const rows = await resourcesNamed(host.store.db, rootId, parent.id, parentResource ?? '');
  const row = rows.find(({ physicalId }) => physicalId === id);
  if (row) yield* lineage(host, instanceFromRow(host.store, loneNode(parent), row));
}

const LAUNCH_CONFIGURATION = 'AWS::AutoScaling::LaunchConfiguration';

/**
 * The resource that a key's holder asks for, if the key is good for it. A resource's key is good for itself and what
 * holds it. It also reads its group's launch configuration, and signals a creation policy that waits after it.
 */
export async function reachableWithKey(
  host: Host,
  holder: Instance,
  use: 'read' | 'signal',
  isStack: (stack: StackSummary) => boolean,
  name: string,
): Promise<Instance | undefined> {
  const { keyOpens } = host.catalog.types.get(holder.resolvedType)?.handlers ?? {};
  const find: FindResource = async (address) => {
    const stack = await getStack(host.store.db, address.stackId);
    const found = stack && (await instanceNamed(host, stack, address.name));
    return found && Object.assign(loneState(host, found), { type: found.resolvedType });
  };
  for await (const own of lineage(host, holder)) {
    const stack = own.stack.row;
    if (!isStack(stack)) continue;
    if (keyOpens) {
      const isOpen = await keyOpens(loneState(host, holder), { stackId: stack.id, name }, find);
      const target = isOpen ? await instanceNamed(host, stack, name) : undefined;
      return use === 'read' || target?.progress.awaitsSignals ? target : undefined;
    }
    if (own.name === name) return own;
    const other = await instanceNamed(host, stack, name);
    const isOwn =
      use === 'read'
        ? other?.type === LAUNCH_CONFIGURATION && own.requires.includes(other.id)
        : other?.progress.awaitsSignals && other.requires.includes(own.id);
    return isOwn ? other : undefined;
  }
  return undefined;
}

/** The template's metadata, and apart from it what the type adds, which may hold keys. */
export async function metadataOf(host: Host, instance: Instance): Promise<[written: ValueMap, added: ValueMap]> {
  const { addedMetadata } = host.catalog.types.get(instance.resolvedType)?.handlers ?? {};
  const written = unwrap(instance.metadata);
  const added = instance.progress.phase === 'planned' ? undefined : await addedMetadata?.(loneState(host, instance));
  return [isMap(written) ? written : new Map(), fromPlain(added ?? {}) as ValueMap];
}
