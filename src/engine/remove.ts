// Deleting. It works from what each instance recorded, and never evaluates a template.

import { messageOf } from './errors.js';
import { Graph } from './graph.js';
import { HandlerContext } from './handler-context.js';
import { pauseAtHook } from './hooks.js';
import type { Instance } from './instance.js';
import type { Run } from './run.js';
import { complete, failure, perform, recover } from './step.js';
import type { StackNode } from './tree.js';

/** The instances in the order in which they were made, or in its reverse. */
export function recordedOrder(instances: readonly Instance[], direction: 'forward' | 'reverse'): Graph<Instance> {
  const graph = new Graph(instances);
  const byId = new Map(instances.map((instance) => [instance.id, instance]));
  for (const instance of instances) {
    const { provides = [], after = [] } = instance.progress;
    for (const id of instance.requires) {
      if (direction === 'forward') graph.order(byId.get(id), instance);
      else graph.order(instance, byId.get(id));
    }
    if (direction === 'forward') graph.orderByKeys(instance, provides, after);
    else graph.orderByKeys(instance, after, provides);
  }
  return graph;
}

export function retire(run: Run, instance: Instance): void {
  if (!instance.current) return;
  instance.current = false;
  run.outgoing.add(instance);
  run.wake(instance.stack);
  run.journal.touch(instance);
}

function drop(run: Run, instance: Instance): void {
  const child = run.tree.childOf(instance);
  if (child) {
    for (const inner of child.instances()) drop(run, inner);
    Object.assign(child.row, { deletedAt: Date.now() });
    run.setStackState(child, 'DELETE', 'COMPLETE');
    run.tree.stacks.delete(child.row.id);
  }
  instance.stack.remove(instance);
  run.journal.forget(instance);
}

/** Runs `work` on a nested stack, and gives that stack the outcome if it fails. */
export async function inChild(run: Run, child: StackNode, action: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (run.stopped?.kind !== 'shutdown' && !run.dormant.has(child))
      run.setStackState(child, action, 'FAILED', messageOf(error));
    throw error;
  }
}

async function deleteInstance(run: Run, instance: Instance): Promise<void> {
  const { progress } = instance;
  if (progress.phase === 'planned') return drop(run, instance);
  if (progress.external || progress.deletionPolicy === 'Retain') {
    complete(run, instance, 'DELETE', progress.external ? 'external, so it stays' : 'retained by its deletion policy');
    return drop(run, instance);
  }

  const hooks = progress.deleteHooks ?? [];
  if (hooks.length > 0) await pauseAtHook(run, instance, 'pre-delete', hooks);
  const wasLive = progress.phase === 'live' || progress.snapshotDue;
  progress.snapshotDue = wasLive && progress.deletionPolicy === 'Snapshot';
  progress.phase = 'deleting';
  await perform(run, instance, 'DELETE', async (context) => {
    const child = run.tree.childOf(instance);
    if (child) {
      run.setStackState(child, 'DELETE', 'IN_PROGRESS');
      return inChild(run, child, 'DELETE', () => removeAll(run, child));
    }
    const { handlers } = run.session.typeOf(instance);
    await recover(run, instance, context);
    if (progress.snapshotDue) {
      await handlers.snapshot?.(context);
      progress.snapshotDue = false;
      await context.record({});
    }
    if (instance.physicalId !== undefined || Object.keys(instance.data).length > 0) await handlers.delete?.(context);
  });
  if (hooks.length > 0) await pauseAtHook(run, instance, 'post-delete', hooks);
  drop(run, instance);
}

export function remove(run: Run, instance: Instance): Promise<void> {
  const removal = run.outgoing.removals.get(instance) ?? deleteInstance(run, instance);
  run.outgoing.removals.set(instance, removal);
  return removal;
}

const holdsStack = (run: Run) => (instance: Instance) => run.tree.childOf(instance) !== undefined;

export function removeAll(run: Run, stack: StackNode): Promise<void> {
  return recordedOrder(stack.instances(), 'reverse').walk(
    (instance) => remove(run, instance),
    run.control(holdsStack(run)),
  );
}

/** Deletes what is replaced or removed, in this stack and those nested in it. With `among`, only under those names. */
export async function cleanUp(run: Run, stack: StackNode, among?: Iterable<string>): Promise<void> {
  if (!run.outgoing.isUntidy(stack)) return;
  const candidates = among ? [...among].flatMap((name) => stack.named(name)) : stack.instances();
  const concerned = candidates.filter(
    (instance) => !instance.current || run.outgoing.isUntidy(run.tree.childOf(instance)),
  );
  await recordedOrder(concerned, 'reverse').walk(
    async (instance) => {
      const child = run.tree.childOf(instance);
      if (!instance.current || !child) return remove(run, instance);
      await inChild(run, child, 'UPDATE', () => cleanUp(run, child)).catch((error) => {
        throw failure(run, instance, 'UPDATE', error);
      });
    },
    run.control(holdsStack(run)),
  );
}

async function removeWithDependants(run: Run, instance: Instance, seen = new Set<Instance>()): Promise<void> {
  seen.add(instance);
  for (const dependant of run.outgoing.dependantsOf(instance)) {
    if (!seen.has(dependant)) await removeWithDependants(run, dependant, seen);
  }
  await remove(run, instance);
}

async function vacate(run: Run, holder: Instance): Promise<void> {
  const { release } = run.session.typeOf(holder).handlers;
  if (!release || holder.progress.phase !== 'live') return removeWithDependants(run, holder);
  const context = new HandlerContext(run, holder, holder.progress.released ?? false);
  holder.progress.released = true;
  await context.record({});
  await release(context);
}

/** Gets outgoing instances to give up what another is about to take. */
export async function makeRoom(run: Run, claims: readonly string[]): Promise<void> {
  const { releases, removals } = run.outgoing;
  for (const holder of claims.flatMap((claim) => run.outgoing.holdersOf(claim))) {
    const vacating = removals.get(holder) ?? releases.get(holder) ?? vacate(run, holder);
    releases.set(holder, vacating);
    await vacating;
  }
}
