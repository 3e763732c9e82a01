// Deleting. It works from what each instance recorded, and never evaluates a template.
import { CloudError, objectKey } from '../../plugin/index.js';
import { holdingsOf } from '../evaluate/holdings.js';
import { Graph } from '../model/graph.js';
import type { Instance, StackNode } from '../model/instance.js';
import { isOutgoing, pathOf, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { removalEffectOf } from '../plan/effects.js';
import type { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';
import { complete, failure, inChild, perform, recover } from '../run/step.js';
import { freshenFollowers, repeatOf } from './freshen.js';
import { pauseAtHook } from './hooks.js';

const MAX_NAMED_BLOCKERS = 10;

/** The deletes under way. Two resources that need one thing out of the way share the work. */
const removalsOf = perRun(() => new Map<Instance, Promise<void>>());

/** The instances in the order in which they were made, or in its reverse. */
export async function recordedOrder(
  { evaluator: { slicer } }: Run,
  instances: readonly Instance[],
  direction: 'forward' | 'reverse',
): Promise<Graph<Instance>> {
  const graph = new Graph<Instance>();
  const byId = new Map<string, Instance>();
  await slicer.forEach(instances, (instance) => {
    graph.add(instance);
    byId.set(instance.id, instance);
  });
  await slicer.forEach(instances, (instance) => {
    const { provides = [], after = [] } = instance.placement;
    for (const id of instance.requires) {
      if (direction === 'forward') graph.order(byId.get(id), instance);
      else graph.order(instance, byId.get(id));
    }
    if (direction === 'forward') graph.orderByKeys(instance, provides, after);
    else graph.orderByKeys(instance, after, provides);
  });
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

/** The resource that stays in the tree, and by now stands for the object of this outgoing one. */
function successorOf({ evaluator }: Run, instance: Instance): Instance | undefined {
  if (!isOutgoing(instance) || instance.physicalId === undefined) return undefined;
  const holdings = holdingsOf(evaluator);
  const standsFor = (key: string): Instance[] =>
    holdings.holdersOf(key).filter((other) => !isOutgoing(other) && holdings.keysOf(other).shared.has(key));
  const { identity } = holdings.keysOf(instance);
  const isMade = ({ lifecycle }: Instance): boolean => lifecycle.phase === 'live' && !isReleased(lifecycle);
  return standsFor(objectKey(instance.physicalId))[0] ?? (identity ? standsFor(identity).find(isMade) : undefined);
}

export function reasonToKeep(run: Run, instance: Instance): string | undefined {
  if (instance.placement.external) return 'external, so it stays';
  if (instance.features.isUnreadable && instance.placement.deletionPolicy === 'Retain')
    return 'left in the cloud, since its record is damaged and its deletion policy may be to retain it';
  if (instance.placement.deletionPolicy === 'Retain') return 'retained by its deletion policy';
  const successor = successorOf(run, instance);
  const how = successor?.placement.external ? 'names it as external' : 'has taken it over';
  return successor && `it stays, since ${pathOf(successor).join('/')} ${how}`;
}

/** Gives the physical ids of the objects that go along with the instance, and that can be made again. */
async function passGate(run: Run, instance: Instance, isKept: boolean): Promise<string[]> {
  try {
    const effect = await removalEffectOf(run.evaluator, instance, isKept);
    await run.gate.check({ instance, verb: 'delete', effect });
    return effect?.impact === 'downtime' ? (effect.cascades ?? []).map(({ physicalId }) => physicalId) : [];
  } catch (error) {
    throw failure(run, instance, 'DELETE', error);
  }
}

/** A resource that stays, and whose object the cloud has deleted along with another, is made again. */
function remake(run: Run, physicalId: string): void {
  for (const holder of holdingsOf(run.evaluator).holdersOf(objectKey(physicalId))) {
    if (isOutgoing(holder) || holder.placement.external || holder.lifecycle.phase !== 'live') continue;
    transition(run.journal, holder, { kind: 'found-gone' });
    repeatOf(run).isDue = true;
  }
}

/** Few of a cloud's refusals say what is in the way. */
async function namingBlockers(run: Run, instance: Instance, context: HandlerContext, error: unknown): Promise<unknown> {
  const { blockers } = run.evaluator.typeOf(instance).handlers;
  if (!blockers || !(error instanceof CloudError) || error.status >= 500) return error;
  const found = await blockers(context, { kind: 'delete', isFirst: false }).catch(() => []);
  const names = [...new Set(found.flatMap(({ what }) => what ?? []))];
  const more = names.length > MAX_NAMED_BLOCKERS ? `, and ${names.length - MAX_NAMED_BLOCKERS} more` : '';
  if (names.length > 0) error.message += ` It is used by ${names.slice(0, MAX_NAMED_BLOCKERS).join(', ')}${more}.`;
  return error;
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
  try {
    if (instance.physicalId !== undefined || Object.keys(instance.data).length > 0) await handlers.delete?.(context);
  } catch (error) {
    throw await namingBlockers(run, instance, context, error);
  }
  freshenFollowers(run, instance, instance.values);
}

async function deleteInstance(run: Run, instance: Instance): Promise<void> {
  if (instance.lifecycle.phase === 'planned') return drop(run, instance);
  const keptBecause = reasonToKeep(run, instance);
  const { deleteHooks: hooks = [], deletionPolicy } = instance.placement;
  if (!keptBecause && hooks.length > 0) await pauseAtHook(run, instance, 'pre-delete', hooks);
  await run.evaluator.slicer.turnFor(instance.values);
  const cascades = await passGate(run, instance, keptBecause !== undefined);
  if (keptBecause) {
    complete(run, instance, 'DELETE', keptBecause);
    return drop(run, instance);
  }

  transition(run.journal, instance, { kind: 'delete-begun', wantsSnapshot: deletionPolicy === 'Snapshot' });
  await perform(run, instance, 'DELETE', (context) => runDelete(run, instance, context));
  if (isOutgoing(instance)) for (const physicalId of cascades) remake(run, physicalId);
  if (hooks.length > 0) await pauseAtHook(run, instance, 'post-delete', hooks);
  drop(run, instance);
}

export function remove(run: Run, instance: Instance): Promise<void> {
  const removals = removalsOf(run);
  const removal = removals.get(instance) ?? deleteInstance(run, instance);
  removals.set(instance, removal);
  return removal;
}

export const holdsStack = (run: Run) => (instance: Instance) => run.tree.childOf(instance) !== undefined;

export async function removeAll(run: Run, stack: StackNode): Promise<void> {
  const order = await recordedOrder(run, stack.instances(), 'reverse');
  await order.walk((instance) => remove(run, instance), run.control(holdsStack(run)));
}
