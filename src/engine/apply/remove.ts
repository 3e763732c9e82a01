// Deleting. It works from what each instance recorded, and never evaluates a template.
import { Graph } from '../model/graph.js';
import type { Instance, StackNode } from '../model/instance.js';
import { pathOf, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { removalEffectOf } from '../plan/effects.js';
import { HandlerContext } from './handler-context.js';
import { pauseAtHook } from './hooks.js';
import type { Run } from './run.js';
import { perRun } from './run.js';
import { complete, failure, inChild, perform, recover } from './step.js';

/** The deletes and releases under way. Two resources that need one thing out of the way share the work. */
const workOf = perRun(() => ({
  removals: new Map<Instance, Promise<void>>(),
  releases: new Map<Instance, Promise<void>>(),
}));

/** The instances in the order in which they were made, or in its reverse. */
export function recordedOrder(instances: readonly Instance[], direction: 'forward' | 'reverse'): Graph<Instance> {
  const graph = new Graph(instances);
  const byId = new Map(instances.map((instance) => [instance.id, instance]));
  for (const instance of instances) {
    const { provides = [], after = [] } = instance.placement;
    for (const id of instance.requires) {
      if (direction === 'forward') graph.order(byId.get(id), instance);
      else graph.order(instance, byId.get(id));
    }
    if (direction === 'forward') graph.orderByKeys(instance, provides, after);
    else graph.orderByKeys(instance, after, provides);
  }
  return graph;
}

/** Marks an instance as replaced or removed. The clean-up deletes it. */
export function retire(run: Run, instance: Instance): void {
  if (!instance.current) return;
  instance.current = false;
  run.outgoing.add(instance);
  run.wake(instance.stack);
  run.journal.touch(instance);
}

/** Drops the records of an instance and of all that is nested in it. */
function drop(run: Run, instance: Instance): void {
  const child = run.tree.childOf(instance);
  if (child) {
    for (const inner of child.instances()) drop(run, inner);
    child.row.deletedAt = run.clock.now();
    run.setStackStatus(child, 'DELETE', 'COMPLETE');
    run.tree.stacks.delete(child.row.id);
  }
  instance.stack.remove(instance);
  run.journal.forget(instance);
}

function reasonToKeep(run: Run, instance: Instance): string | undefined {
  if (instance.placement.external) return 'external, so it stays';
  if (instance.placement.deletionPolicy === 'Retain') return 'retained by its deletion policy';
  const successor = run.outgoing.successorOf(instance);
  return successor && `it stays, since ${pathOf(successor).join('/')} names it as external`;
}

async function passGate(run: Run, instance: Instance, isKept: boolean): Promise<void> {
  try {
    const effect = await removalEffectOf(run.evaluator, instance, isKept);
    await run.gate.check({ instance, verb: 'delete', effect });
  } catch (error) {
    throw failure(run, instance, 'DELETE', error);
  }
}

async function runDelete(run: Run, instance: Instance, context: HandlerContext): Promise<void> {
  const child = run.tree.childOf(instance);
  if (child) {
    run.setStackStatus(child, 'DELETE', 'IN_PROGRESS');
    return inChild(run, child, 'DELETE', () => removeAll(run, child));
  }
  const { handlers } = run.evaluator.typeOf(instance);
  await recover(run, instance, context);
  if (instance.lifecycle.phase === 'deleting' && instance.lifecycle.snapshotDue) {
    await handlers.snapshot?.(context);
    transition(run.journal, instance, { kind: 'snapshot-taken' });
    await context.record({});
  }
  if (instance.physicalId !== undefined || Object.keys(instance.data).length > 0) await handlers.delete?.(context);
}

async function deleteInstance(run: Run, instance: Instance): Promise<void> {
  if (instance.lifecycle.phase === 'planned') return drop(run, instance);
  const keptBecause = reasonToKeep(run, instance);
  const { deleteHooks: hooks = [], deletionPolicy } = instance.placement;
  if (!keptBecause && hooks.length > 0) await pauseAtHook(run, instance, 'pre-delete', hooks);
  await passGate(run, instance, keptBecause !== undefined);
  if (keptBecause) {
    complete(run, instance, 'DELETE', keptBecause);
    return drop(run, instance);
  }

  transition(run.journal, instance, { kind: 'delete-begun', wantsSnapshot: deletionPolicy === 'Snapshot' });
  await perform(run, instance, 'DELETE', (context) => runDelete(run, instance, context));
  if (hooks.length > 0) await pauseAtHook(run, instance, 'post-delete', hooks);
  drop(run, instance);
}

function remove(run: Run, instance: Instance): Promise<void> {
  const { removals } = workOf(run);
  const removal = removals.get(instance) ?? deleteInstance(run, instance);
  removals.set(instance, removal);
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

async function vacate(run: Run, claimant: Instance): Promise<void> {
  const { release } = run.evaluator.typeOf(claimant).handlers;
  if (!release || claimant.lifecycle.phase !== 'live') return removeWithDependants(run, claimant);
  const context = new HandlerContext(run, claimant, isReleased(claimant.lifecycle));
  transition(run.journal, claimant, { kind: 'released' });
  await context.record({});
  await release(context);
}

/** Gets outgoing instances to give up what another is about to take. */
export async function makeRoom(run: Run, claims: readonly string[]): Promise<void> {
  const { releases, removals } = workOf(run);
  for (const claimant of claims.flatMap((claim) => run.outgoing.claimantsOf(claim))) {
    const vacating = removals.get(claimant) ?? releases.get(claimant) ?? vacate(run, claimant);
    releases.set(claimant, vacating);
    await vacating;
  }
}
