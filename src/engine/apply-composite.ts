// A composite resource: its nested stack converges in the same process, as part of the same walk.
import type { MembersGoal } from '../plugin/index.js';
import { isUnknown, same } from '../template/index.js';
import { type Applying, adopt, confirm, markWell } from './apply-resource.js';
import { type ProposedChild, proposeChild } from './child-goal.js';
import { newChild, storeGoal } from './child-stack.js';
import { converge } from './converge.js';
import { meetCreationPolicy } from './creation-policy.js';
import type { Decision } from './decide.js';
import { Stopped } from './errors.js';
import { faultsAsErrors } from './faults.js';
import type { Instance } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import { identityOf } from './recorded.js';
import { inChild } from './remove.js';
import { Rollout } from './rollout.js';
import { begin, complete, failure } from './step.js';
import type { StackNode } from './tree.js';

const LONGEST_TIMER_MINUTES = 35_000;

async function prepare(
  { run, layout }: Applying,
  instance: Instance,
  child: StackNode,
  { desired }: Decision,
): Promise<[ProposedChild, Layout]> {
  const { session } = run;
  const prepared = await faultsAsErrors(layout, async (report): Promise<[ProposedChild, Layout] | undefined> => {
    const proposed = await proposeChild(session, layout, instance, desired, report);
    if (isUnknown(proposed)) return undefined;
    const inner = childLayout(layout.program, child.path, proposed.goal, identityOf(session, child), report);
    // A file that only a value known at apply time names has not been read by the plan.
    if (layout.program.problems.length > 0) layout.program.problems.forEach(report);
    if (inner && !same(instance.values, desired.values))
      await Promise.all(inner.lookups.map((lookup) => session.names.resolve(lookup, report)));
    return inner && [proposed, inner];
  });
  if (!prepared) throw new Error('The nested stack has no goal.');
  return prepared;
}

export async function applyComposite(applying: Applying, instance: Instance, decision: Decision): Promise<void> {
  const { run } = applying;
  const { desired, difference } = decision;
  const { handlers } = desired.type.known;
  const action = instance.progress.phase === 'live' ? 'UPDATE' : 'CREATE';
  const child = run.tree.childOf(instance) ?? newChild(instance);
  let timer: NodeJS.Timeout | undefined;
  try {
    const [proposed, layout] = await prepare(applying, instance, child, decision);
    const minutes = proposed.proposal && 'file' in proposed.proposal ? proposed.proposal.timeoutMinutes : undefined;
    // One failure ends the whole operation, so the nested stack's limit may as well stop it all.
    if (minutes)
      timer = setTimeout(
        () => run.stop('timeout', `${child.path.join('/')} timed out.`),
        Math.min(minutes, LONGEST_TIMER_MINUTES) * 60_000,
      );
    if (instance.physicalId === undefined) {
      adopt(instance, desired);
      instance.progress.phase = 'creating';
      instance.physicalId = child.row.id;
      child.holder = instance;
      run.tree.stacks.set(child.row.id, child);
    }
    // An update always descends, but shows on this resource only once something inside it changes.
    run.dormant.set(child, () => {
      begin(run, instance, action);
      run.setStackState(child, action, 'IN_PROGRESS');
    });
    if (difference.action !== 'none' || instance.status !== 'COMPLETE') run.wake(child);
    storeGoal(run, child, layout, proposed.goal);
    const creationPolicy = action === 'CREATE' ? desired.creationPolicy : undefined;
    instance.progress.awaitsSignals = creationPolicy && true;

    const rollout = new Rollout(run, instance, desired.values, child, layout);
    if (proposed.data) await rollout.keep(proposed.data);
    await inChild(run, child, action, async () => {
      if (proposed.goal.members) await handlers.composite?.rollout?.(rollout, proposed.proposal as MembersGoal);
      await converge(run, child, layout);
      if (handlers.composite?.announce) await rollout.announce();
      if (creationPolicy) await meetCreationPolicy(rollout, instance, creationPolicy);
    });
  } catch (error) {
    const isUntouched = run.dormant.delete(child);
    if (isUntouched && error instanceof Stopped && error.kind !== 'timeout') throw error;
    throw failure(run, instance, action, error, desired.values);
  } finally {
    clearTimeout(timer);
  }

  run.session.views.delete(instance);
  if (run.dormant.delete(child)) return confirm(run, instance, decision);
  adopt(instance, desired);
  markWell(instance);
  run.setStackState(child, action, 'COMPLETE');
  complete(run, instance, action);
}
