// Converges one nested stack again, outside the template's walk, from what is recorded and the files that it pinned.

import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../../template/index.js';
import { withFed } from '../evaluate/child-goal.js';
import { readLayout } from '../evaluate/inspect.js';
import { findByReference } from '../evaluate/resource-state.js';
import { faultsAsErrors } from '../model/faults.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { ChildGoal } from '../model/nested-goal.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';
import { inChild, perform } from '../run/step.js';
import type { Converge } from './applying.js';
import { preparedLayout, storeGoal } from './child-stack.js';
import { cleanUp } from './clean-up.js';
import { markChanged } from './refresh-metadata.js';

/** By provider, the last change that a group has asked of it. Two groups take turns with one load balancer. */
const turnsOf = perRun(() => new Map<Instance, Promise<void>>());

/** Gives the child the goal that `change` makes of its stored one, and runs `work` with that goal's layout. */
export function withGoal(
  run: Run,
  instance: Instance,
  child: StackNode,
  change: (old: Layout) => Promise<ChildGoal>,
  work: (layout: Layout) => Promise<void>,
): Promise<void> {
  const { evaluator } = run;
  return perform(run, instance, 'UPDATE', async () => {
    run.setStackStatus(child, 'UPDATE', 'IN_PROGRESS');
    await inChild(run, child, 'UPDATE', async () => {
      const old = await readLayout(evaluator, child);
      const goal = await change(old);
      const layout = await faultsAsErrors(old, (report) =>
        preparedLayout(evaluator, old.parsedGoal, child, goal, report),
      );
      if (!layout) throw new Error('The stored template cannot be read.');
      storeGoal(run, child, layout, goal);
      await work(layout);
      await cleanUp(run, child);
    });
    run.setStackStatus(child, 'UPDATE', 'COMPLETE');
    markChanged(run, instance);
  });
}

/** Adds to the list parameters of the provider that `reference` leads to, and converges it if they have changed. */
export function feed(
  run: Run,
  converge: Converge,
  feeder: Instance,
  reference: string,
  lists: Readonly<Record<string, Json[]>>,
): Promise<void> {
  const instance = findByReference(run.evaluator, reference) ?? feeder.stack.current(reference);
  const child = instance && run.tree.childOf(instance);
  if (!instance || !child) throw new Error(`"${reference}" is not a resource of this stack that a template provides.`);

  const turns = turnsOf(run);
  const fed = (turns.get(instance) ?? Promise.resolve()).then(() => {
    const { features } = instance;
    if (instance.status === 'COMPLETE' && isDeepStrictEqual(features.fed?.[feeder.name], lists)) return;
    features.fed = { ...features.fed, [feeder.name]: lists };
    const change = async ({ goal, template }: Layout): Promise<ChildGoal> => ({
      ...(goal as ChildGoal),
      parameters: withFed(instance, instance.values, template),
    });
    return withGoal(run, instance, child, change, (layout) => converge(run, child, layout));
  });
  turns.set(instance, fed);
  return fed;
}
