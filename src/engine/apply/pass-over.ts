// Passes over the resources that the operation's plan found up to date, for as long as nothing has disturbed them.

import type { Entry } from '../evaluate/entry.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { isDamaged, isReleased, isUnhealthy } from '../model/lifecycle.js';
import { type ChildGoal, storedGoalOf } from '../model/nested-goal.js';
import type { UpToDate } from '../plan/up-to-date.js';
import type { Run } from '../run/run.js';
import type { Applying } from './applying.js';
import { storeGoal } from './child-stack.js';
import { foresightOf } from './foresight.js';
import { repeatOf } from './freshen.js';
import { locksOf } from './make-way.js';

/** Call it before a stack is walked. Its resources stay up to date only if it has the goal that they were planned with. */
export async function checkGoal(run: Run, stack: StackNode, { goal }: Layout): Promise<void> {
  const { upToDate } = run.options;
  const planned = upToDate?.layouts.get(stack);
  if (!upToDate || !planned) return;
  const encoded = (each: ChildGoal | undefined): Promise<string | undefined> =>
    run.evaluator.slicer.budget.run(() => each && storedGoalOf(each));
  if (repeatOf(run).isRepeating || (await encoded(goal)) !== (await encoded(planned.goal)))
    for (const instance of stack.instances()) upToDate.instances.delete(instance);
}

/** A user's mark, a group's feed or another resource that makes way for itself may have reached it since the plan. */
function isUndisturbed(run: Run, instance: Instance): boolean {
  const { lifecycle, status, features } = instance;
  if (lifecycle.phase !== 'live' || isDamaged(lifecycle) || isUnhealthy(lifecycle) || isReleased(lifecycle))
    return false;
  const isTouched = features.updatedIn === run.options.operation.number || features.fed || features.lent;
  return status === 'COMPLETE' && !isTouched && !locksOf(run).has(instance);
}

/** Gives the resource's instance and all that is nested in it, if those can be passed over. Otherwise it is up to date no more. */
export function upToDateInstances({ run, stack }: Applying, { definition, needs }: Entry): Instance[] | undefined {
  const { instances } = run.options.upToDate ?? {};
  const instance = stack.current(definition.name);
  if (!instance || !instances?.has(instance)) return undefined;
  const all = [...run.tree.within(instance)];
  const hasPassedNeeds = needs.every((name) => instances.has(stack.current(name) as Instance));
  if (hasPassedNeeds && all.every((each) => instances.has(each) && isUndisturbed(run, each))) return all;
  instances.delete(instance);
  return undefined;
}

/** Nested stacks still move on to the operation's goal. */
export function passOver(run: Run, instances: readonly Instance[]): Promise<void> {
  const { layouts } = run.options.upToDate as UpToDate;
  return run.evaluator.slicer.forEach(instances, (instance) => {
    foresightOf(run).passedOver(instance);
    const child = run.tree.childOf(instance);
    const layout = child && layouts.get(child);
    if (layout?.goal && child) storeGoal(run, child, layout, layout.goal);
  });
}
