// Requests about one resource.
import { getStack, releaseLease, type StackSummary } from '../store/index.js';
import { checkIsIdle } from './engine.js';
import { Refusal } from './errors.js';
import type { Host } from './host.js';
import type { Instance } from './instance.js';
import { Journal } from './journal.js';
import { postMessage } from './messages.js';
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
  });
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
