// What a resource's key lets its holder read and signal. Each answer takes a few rows, however large the tree is.

import type { Deployments, FindResource, SoftwareConfig } from '../../plugin/index.js';
import type { StackSummary } from '../../store/index.js';
import { fromPlain, isMap, unwrap, type ValueMap } from '../../template/index.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { keyResourceIds } from '../evaluate/guest-access.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance } from '../model/instance.js';
import { instanceNamed, loneInstance } from '../model/lone-instance.js';
import type { Supervisor } from '../ownership/supervisor.js';

/** For an instance that was found by its key: what is deployed to it, which seldom takes another read. */
const deployedTo = new WeakMap<Instance, () => Promise<SoftwareConfig[]>>();

class LoneState extends InstanceState {
  override get deployments(): Deployments {
    const stored = super.deployments;
    const configsOf: Deployments['configsOf'] = (serverId) =>
      (serverId === this.physicalId && deployedTo.get(this.instance)?.()) || stored.configsOf(serverId);
    return Object.assign(Object.create(stored), { configsOf });
  }
}

export function loneState(supervisor: Supervisor, instance: Instance): InstanceState {
  const { projectId } = instance.stack.row;
  const evaluator = new Evaluator({ catalog: supervisor.catalog, services: supervisor, projectId, isUrgent: true });
  return new LoneState(evaluator, instance);
}

/** The resource that a key belongs to, once the key's secret has been checked. `undefined` if it is deleted. */
export async function keyResource(supervisor: Supervisor, keyId: string): Promise<Instance | undefined> {
  const ids = keyResourceIds(keyId);
  const found = ids && (await supervisor.store.urgent.keyedResources.find(...ids));
  if (!found) return undefined;
  const instance = loneInstance(found.stack, found.record);
  deployedTo.set(instance, found.configs);
  return instance;
}

/** The instance, and then each resource that holds it, such as its provider and its group. */
async function* lineage(supervisor: Supervisor, instance: Instance): AsyncGenerator<Instance> {
  yield instance;
  const { id, rootId, parentId, parentResource } = instance.stack.row;
  const { stacks, resources } = supervisor.store.urgent.tree(rootId);
  const parent = parentId === null ? undefined : await stacks.get(parentId);
  if (!parent) return;
  const named = await resources.find(parent.id, { name: parentResource ?? '' });
  const record = named.find(({ physicalId }) => physicalId === id);
  if (record) yield* lineage(supervisor, loneInstance(parent, record));
}

/**
 * The resource that a guest asks for with a key, if the key is good for it. A resource's key is good for itself and what
 * holds it. It also reads its group's launch configuration, and signals a creation policy that waits after it.
 */
export async function reachableWithKey(
  supervisor: Supervisor,
  keyOwner: Instance,
  use: 'read' | 'signal',
  isStack: (stack: StackSummary) => boolean,
  name: string,
): Promise<Instance | undefined> {
  const { urgent } = supervisor.store;
  const { keyOpens } = supervisor.catalog.types.get(keyOwner.resolvedType)?.handlers ?? {};
  const find: FindResource = async (address) => {
    const stack = await urgent.project(keyOwner.stack.row.projectId).stacks.get(address.stackId);
    const found = stack && (await instanceNamed(urgent.tree(stack.rootId), stack, address.name));
    return found && Object.assign(loneState(supervisor, found), { type: found.resolvedType });
  };
  for await (const own of lineage(supervisor, keyOwner)) {
    const stack = own.stack.row;
    if (!isStack(stack)) continue;
    if (keyOpens) {
      const isOpen = await keyOpens(loneState(supervisor, keyOwner), { stackId: stack.id, name }, find);
      const target = isOpen ? await instanceNamed(urgent.tree(stack.rootId), stack, name) : undefined;
      return use === 'read' || target?.features.awaitsSignals ? target : undefined;
    }
    if (own.name === name) return own;
    const other = await instanceNamed(urgent.tree(stack.rootId), stack, name);
    const isOwn =
      use === 'read'
        ? other &&
          supervisor.catalog.types.get(other.resolvedType)?.handlers.isReadByDependants &&
          own.requires.includes(other.id)
        : other?.features.awaitsSignals && other.requires.includes(own.id);
    return isOwn ? other : undefined;
  }
  return undefined;
}

/** The template's metadata, and apart from it what the type adds, which may hold keys. */
export async function metadataOf(
  supervisor: Supervisor,
  instance: Instance,
): Promise<[written: ValueMap, added: ValueMap]> {
  const { addedMetadata } = supervisor.catalog.types.get(instance.resolvedType)?.handlers ?? {};
  const written = unwrap(instance.metadata);
  const added =
    instance.lifecycle.phase === 'planned' ? undefined : await addedMetadata?.(loneState(supervisor, instance));
  return [isMap(written) ? written : new Map(), fromPlain(added ?? {}) as ValueMap];
}
