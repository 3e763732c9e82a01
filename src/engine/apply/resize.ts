// Scaling: a signal gives a group another size, and its owner then adds or removes members.

import { isUnknown } from '../../template/index.js';
import { CompositeInstanceState, recordedStack } from '../evaluate/recorded.js';

import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { ChildGoal } from '../model/nested-goal.js';
import { perRun, type Run } from '../run/run.js';
import { converge } from './converge.js';
import { withGoal } from './reconverge.js';
import { retire } from './remove.js';
import { Rollout } from './rollout.js';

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

/** A scaling operation resizes one group, for the signals that it had when the run began. */
const targetOf = perRun(({ tree }) => {
  const [group] = tree.due;
  return group && { group, signals: group.features.due };
});

export async function resizeDue(run: Run): Promise<void> {
  const group = targetOf(run)?.group;
  const child = group && run.tree.childOf(group);
  if (child && group.current && group.lifecycle.phase === 'live') await resize(run, group, child);
}

export function dropResize({ tree, journal }: Run, group: Instance): void {
  tree.due.delete(group);
  group.features.due = undefined;
  if (tree.childOf(group)) journal.touch(group);
}

/** Call it when a scaling operation has completed or failed. After a failure, the next signal tries again. */
export function endResize(run: Run): void {
  const target = targetOf(run);
  // A signal that has come meanwhile keeps the group due, unless a user has asked for the scaling to stop.
  if (target && (target.group.features.due === target.signals || run.halt.reason?.kind === 'cancelled'))
    dropResize(run, target.group);
}
