// Scaling: a signal gives a group another size, and its owner then adds or removes members.

import { isUnknown } from '../../template/index.js';
import { CompositeInstanceState, recordedStack } from '../evaluate/recorded.js';
import { isInterruption } from '../model/errors.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { ChildGoal } from '../model/nested-goal.js';
import { converge } from './converge.js';
import { withGoal } from './reconverge.js';
import { retire } from './remove.js';
import { Rollout } from './rollout.js';
import type { Run } from './run.js';

export function requestResize(run: Run, group: Instance): void {
  group.features.due = (group.features.due ?? 0) + 1;
  run.tree.due.add(group);
  run.journal.touch(group);
}

/** Makes the members that are missing or failed and removes those that are left over. The rest are not touched. */
function resize(run: Run, group: Instance, child: StackNode): Promise<void> {
  const { evaluator } = run;
  let data: Instance['data'] | undefined;
  let leaving: Instance[] = [];

  async function change({ goal }: Layout): Promise<ChildGoal> {
    const state = new CompositeInstanceState(evaluator, group, group.values, recordedStack(evaluator, child));
    const proposal = await evaluator.fetcher.settle(() => evaluator.typeOf(group).handlers.composite?.goal(state));
    if (!goal || !proposal || isUnknown(proposal) || !('members' in proposal))
      throw new Error('The group has no goal.');
    leaving = child.instances().filter(({ name }) => !proposal.members.has(name));
    for (const member of leaving) run.gate.checkAhead(member, 'delete');
    data = proposal.data;
    return { ...goal, members: proposal.members };
  }

  return withGoal(run, group, child, change, async (layout) => {
    const members = layout.goal?.members ?? new Map();
    const rollout = new Rollout(run, group, group.values, { child, layout, converge });
    await rollout.keep(data);
    for (const member of leaving) retire(run, member);
    const isWell = (member: Instance | undefined): boolean =>
      member?.lifecycle.phase === 'live' && member.status === 'COMPLETE';
    await rollout.convergeOnly(new Map([...members].filter(([name]) => !isWell(child.current(name)))));
    await rollout.announce();
  });
}

/** Resizes one group that is due. A failure shows on the group, and the next signal tries again. */
export async function resizeDue(run: Run): Promise<void> {
  const { tree, journal, halt } = run;
  const [group] = tree.due;
  if (!group) return;
  const { due } = group.features;
  const child = tree.childOf(group);
  try {
    if (child && group.current && group.lifecycle.phase === 'live') await resize(run, group, child);
  } catch (error) {
    const hasFailedMeanwhile = halt.reason?.kind === 'retry' && halt.failure;
    if (halt.stopped && isInterruption(error) && !hasFailedMeanwhile) return;
  }
  // Another signal has come meanwhile, so the group stays due.
  if (group.features.due !== due) return;
  tree.due.delete(group);
  group.features.due = undefined;
  if (child) journal.touch(group);
}
