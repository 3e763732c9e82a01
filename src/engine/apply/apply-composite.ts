// A composite resource: its nested stack converges in the same process, as part of the same walk.

import type { MembersGoal } from '../../plugin/index.js';
import { isUnknown, same } from '../../template/index.js';
import { type ProposedChild, proposeChild } from '../evaluate/child-goal.js';
import { Stopped } from '../model/errors.js';
import { faultsAsErrors } from '../model/faults.js';
import type { Instance, StackNode } from '../model/instance.js';
import { transition } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { Decision } from '../plan/decide.js';
import { begin, complete, failure, inChild } from '../run/step.js';
import type { Applying } from './applying.js';
import { newChild, preparedLayout, storeGoal } from './child-stack.js';
import { expectSignals, meetCreationPolicy } from './creation-policy.js';
import { confirm, recordApplied } from './record.js';
import { Rollout } from './rollout.js';

async function prepare(
  { run, layout }: Applying,
  instance: Instance,
  child: StackNode,
  { desired }: Decision,
): Promise<[ProposedChild, Layout]> {
  const { evaluator } = run;
  const prepared = await faultsAsErrors(layout, async (report): Promise<[ProposedChild, Layout] | undefined> => {
    const proposed = await proposeChild(evaluator, layout, instance, desired, report);
    if (isUnknown(proposed)) return undefined;
    const inner = await preparedLayout(evaluator, layout.parsedGoal, child, proposed.goal, report);
    // A file that only a value known at apply time names has not been read by the plan.
    if (layout.parsedGoal.problems.length > 0) layout.parsedGoal.problems.forEach(report);
    if (inner && !same(instance.values, desired.values))
      await Promise.all(inner.lookups.map((lookup) => evaluator.names.resolve(lookup, report)));
    return inner && [proposed, inner];
  });
  if (!prepared) throw new Error('The nested stack has no goal.');
  return prepared;
}

export async function applyComposite(applying: Applying, instance: Instance, decision: Decision): Promise<void> {
  const { run, converge } = applying;
  const { desired, difference } = decision;
  const { handlers } = desired.type.known;
  const action = instance.lifecycle.phase === 'live' ? 'UPDATE' : 'CREATE';
  const child = run.tree.childOf(instance) ?? newChild(instance, run.clock.now());
  let cancelTimeout: (() => void) | undefined;
  try {
    const [proposed, layout] = await prepare(applying, instance, child, decision);
    const minutes = proposed.proposal && 'file' in proposed.proposal ? proposed.proposal.timeoutMinutes : undefined;
    // One failure ends the whole operation, so the nested stack's limit may as well stop it all.
    if (minutes)
      cancelTimeout = run.clock.after(minutes * 60_000, () =>
        run.halt.stop('timeout', `${child.path.join('/')} timed out.`),
      );
    if (instance.physicalId === undefined) {
      recordApplied(instance, desired);
      transition(run.journal, instance, { kind: 'create-begun' });
      instance.physicalId = child.row.id;
      child.parentResource = instance;
      run.tree.stacks.set(child.row.id, child);
    }
    run.watch(child, () => {
      begin(run, instance, action);
      run.setStackStatus(child, action, 'IN_PROGRESS');
    });
    if (difference.action !== 'none' || instance.status !== 'COMPLETE') run.wake(child);
    storeGoal(run, child, layout, proposed.goal);
    const creationPolicy = action === 'CREATE' ? desired.creationPolicy : undefined;
    expectSignals(instance, creationPolicy);

    const rollout = new Rollout(run, instance, desired.values, { child, layout, converge });
    if (proposed.data) await rollout.keep(proposed.data);
    await inChild(run, child, action, async () => {
      if (proposed.goal.members) await handlers.composite?.rollout?.(rollout, proposed.proposal as MembersGoal);
      await converge(run, child, layout);
      if (handlers.composite?.announce) await rollout.announce();
      if (creationPolicy) await meetCreationPolicy(rollout, instance, creationPolicy);
    });
  } catch (error) {
    const isUntouched = run.unwatch(child);
    if (isUntouched && error instanceof Stopped && error.kind !== 'timeout') throw error;
    throw failure(run, instance, action, error, desired.values);
  } finally {
    cancelTimeout?.();
  }

  run.evaluator.views.delete(instance);
  if (run.unwatch(child)) return confirm(run, instance, decision);
  recordApplied(instance, desired);
  transition(run.journal, instance, { kind: 'applied' });
  run.setStackStatus(child, action, 'COMPLETE');
  complete(run, instance, action);
}
