// Requests about one resource.
import { getStack, releaseLease, type StackSummary } from '../store/index.js';
import type { Json } from '../template/index.js';
import { signalHandlersOf } from './creation-policy.js';
import { messageOf, Refusal } from './errors.js';
import { instanceNamed, loneState } from './guest-keys.js';
import type { Host } from './host.js';
import type { Instance } from './instance.js';
import { Journal } from './journal.js';
import { postMessage } from './messages.js';
import { checkIsIdle } from './stack-checks.js';
import type { Tree } from './tree.js';

function findInstance(tree: Tree, stack: StackSummary, name: string): Instance {
  const node = tree.stacks.get(stack.id);
  const instance = node?.current(name) ?? node?.instances().find(({ physicalId }) => physicalId === name);
  if (!instance) throw new Refusal('not-found', `The Resource (${name}) could not be found in Stack ${stack.name}.`);
  return instance;
}

/** The next update replaces an unhealthy resource. `name` may also be a physical id. */
export async function markHealth(
  host: Host,
  stack: StackSummary,
  name: string,
  unhealthy: boolean,
  reason?: string,
): Promise<void> {
  const { store } = host;
  const lease = await store.transaction(async (db) => {
    checkIsIdle((await getStack(db, stack.rootId)) ?? stack);
    return host.takeLease(db, stack.rootId);
  }, stack.rootId);
  if (!lease) throw new Refusal('busy', `Stack ${stack.name} already has an action in progress.`);
  const journal = new Journal(store, lease, () => {});
  try {
    const instance = findInstance(await host.trees.take(lease), stack, name);
    const isMarked = instance.action === 'CHECK' && instance.status === 'FAILED';
    if (instance.progress.phase !== 'planned' && (unhealthy || isMarked)) {
      instance.progress.unhealthy = unhealthy || undefined;
      Object.assign(instance, {
        action: 'CHECK',
        status: unhealthy ? 'FAILED' : 'COMPLETE',
        reason: reason ?? 'state changed by resource_mark_unhealthy api',
      });
      journal.note(instance);
    }
  } finally {
    await journal.write((db) => releaseLease(db, lease));
  }
}

const MAX_SIGNAL_CHARACTERS = 1_048_576;

/** The current instance of a name, read by itself: signals must stay cheap however large the tree is. */
async function loneInstance(host: Host, stack: StackSummary, name: string): Promise<Instance> {
  const instance = await instanceNamed(host, stack, name);
  if (!instance) throw new Refusal('not-found', `The Resource (${name}) could not be found in Stack ${stack.name}.`);
  return instance;
}

/** Accepts a signal durably. The stack's owner acts on it afterwards. `instance` picks one that is not the current one. */
export async function signalResource(
  host: Host,
  stack: StackSummary,
  name: string,
  payload: Json,
  instance?: Instance,
): Promise<void> {
  const target = instance ?? (await loneInstance(host, stack, name));
  const signal = signalHandlersOf(host.catalog, target);
  if (!signal) throw new Refusal('not-supported', `The resource ${name} (${target.type}) takes no signal.`);
  const root = (await getStack(host.store.db, stack.rootId)) ?? stack;
  if (
    target.progress.phase === 'planned' ||
    (signal.whenIdle && (root.action === 'SUSPEND' || root.action === 'DELETE'))
  ) {
    throw new Refusal(
      'not-supported',
      `The resource ${name} takes no signal while it is ${target.action}_${target.status} and its stack ${root.action}_${root.status}.`,
    );
  }
  if (JSON.stringify(payload).length > MAX_SIGNAL_CHARACTERS)
    throw new Refusal('limit', `A signal holds at most ${MAX_SIGNAL_CHARACTERS} characters.`);
  try {
    signal.check?.(loneState(host, target), payload);
  } catch (error) {
    throw new Refusal('invalid', messageOf(error));
  }
  const message = {
    kind: 'signal',
    stackId: stack.id,
    resource: name,
    instanceId: target.id,
    payload,
    time: Date.now(),
  } as const;
  await host.submit(stack.rootId, (db) => postMessage(host.store, db, stack.rootId, message));
}

export async function clearHook(host: Host, stack: StackSummary, name: string, hook: string): Promise<void> {
  const tree = await host.trees.read(stack.rootId);
  if (
    !tree.stacks
      .get(stack.id)
      ?.named(name)
      .some(({ progress }) => progress.hook === hook)
  ) {
    throw new Refusal(
      'invalid',
      `The resource ${findInstance(tree, stack, name).name} is not waiting at the hook "${hook}".`,
    );
  }
  await host.submit(stack.rootId, (db) =>
    postMessage(host.store, db, stack.rootId, { kind: 'clear-hook', stackId: stack.id, resource: name, hook }),
  );
}
