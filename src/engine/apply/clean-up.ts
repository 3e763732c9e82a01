// Deletes what an update has left over, once everything that used it has moved on.

import { type Instance, isRecorded, type StackNode } from '../model/instance.js';
import type { Run } from '../run/run.js';
import { failure, inChild } from '../run/step.js';
import { foresightOf } from './foresight.js';
import { makeWay } from './make-way.js';
import { holdsStack, reasonToKeep, recordedOrder, remove } from './remove.js';

async function removeLeftover(run: Run, instance: Instance): Promise<void> {
  // In the middle of a walk, what still uses the instance has yet to move on by itself.
  const isAfterWalk = !run.isScaling && !foresightOf(run).isWalking;
  const isDeleted = (each: Instance): boolean => isRecorded(each) && !reasonToKeep(run, each);
  const hasBlockers = (each: Instance): boolean => run.evaluator.findType(each)?.handlers.blockers !== undefined;
  const blocked = isAfterWalk && isDeleted(instance) ? [...run.tree.within(instance)].filter(hasBlockers) : [];
  for (const each of blocked) {
    try {
      (await makeWay(run, async (clearing) => (isDeleted(each) ? clearing.beforeCleanUp(each) : undefined))).unlock();
    } catch (error) {
      throw failure(run, instance, 'DELETE', error);
    }
  }
  await remove(run, instance);
}

/** Deletes what is replaced or removed, in this stack and those nested in it. With `among`, only under those names. */
export async function cleanUp(run: Run, stack: StackNode, among?: Iterable<string>): Promise<void> {
  if (!run.outgoing.isUntidy(stack)) return;
  const candidates = among ? [...among].flatMap((name) => stack.named(name)) : stack.instances();
  const concerned = candidates.filter(
    (instance) => !instance.current || run.outgoing.isUntidy(run.tree.childOf(instance)),
  );
  const order = await recordedOrder(run, concerned, 'reverse');
  await order.walk(
    async (instance) => {
      const child = run.tree.childOf(instance);
      if (!instance.current || !child) return removeLeftover(run, instance);
      await inChild(run, child, 'UPDATE', () => cleanUp(run, child)).catch((error) => {
        throw failure(run, instance, 'UPDATE', error);
      });
    },
    run.control(holdsStack(run)),
  );
}
