// Converges one nested stack again, outside the template's walk, from what is recorded and the files that it pinned.
import { isDeepStrictEqual } from 'node:util';
import { isUnknown, type Json } from '../template/index.js';
import { withFed } from './child-goal.js';
import { storeGoal } from './child-stack.js';
import { converge } from './converge.js';
import { faultsAsErrors } from './faults.js';
import { readLayout } from './inspect.js';
import type { Instance } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import type { ChildGoal } from './nested-goal.js';
import { CompositeInstanceState, identityOf, recordedStack } from './recorded.js';
import { cleanUp, inChild, retire } from './remove.js';
import { Rollout } from './rollout.js';
import type { Run } from './run.js';
import { isInterruption, perform } from './step.js';
import type { StackNode } from './tree.js';

/** Gives the child the goal that `change` makes of its stored one, and runs `work` with that goal's layout. */
function withGoal(
  run: Run,
  instance: Instance,
  child: StackNode,
  change: (old: Layout) => Promise<ChildGoal>,
  work: (layout: Layout) => Promise<void>,
): Promise<void> {
  const { session } = run;
  return perform(run, instance, 'UPDATE', async () => {
    run.setStackState(child, 'UPDATE', 'IN_PROGRESS');
    await inChild(run, child, 'UPDATE', async () => {
      const old = await readLayout(session, child);
      const goal = await change(old);
      const layout = await faultsAsErrors(old, async (report) =>
        childLayout(old.program, child.path, goal, identityOf(session, child), report),
      );
      if (!layout) throw new Error('The stored template cannot be read.');
      storeGoal(run, child, layout, goal);
      await work(layout);
      await cleanUp(run, child);
    });
    run.setStackState(child, 'UPDATE', 'COMPLETE');
    run.markChanged(instance);
  });
}

/** Makes the members that are missing or failed and removes those that are left over. The rest are not touched. */
function resize(run: Run, instance: Instance, child: StackNode): Promise<void> {
  const { session } = run;
  let data: Instance['data'] | undefined;
  async function change({ goal }: Layout): Promise<ChildGoal> {
    const state = new CompositeInstanceState(session, instance, instance.values, recordedStack(session, child));
    const proposal = await session.reader.settle(() => session.typeOf(instance).handlers.composite?.goal(state));
    if (!goal || !proposal || isUnknown(proposal) || !('members' in proposal))
      throw new Error('The group has no goal.');
    data = proposal.data;
    return { ...goal, members: proposal.members };
  }
  return withGoal(run, instance, child, change, async (layout) => {
    const members = layout.goal?.members ?? new Map();
    const rollout = new Rollout(run, instance, instance.values, child, layout);
    await rollout.keep(data);
    for (const member of child.instances()) if (!members.has(member.name)) retire(run, member);
    const isWell = (member: Instance | undefined): boolean =>
      member?.progress.phase === 'live' && member.status === 'COMPLETE';
    await rollout.convergeOnly(new Map([...members].filter(([name]) => !isWell(child.current(name)))));
    await rollout.announce();
  });
}

/** Sees to each group that a signal has given another size. A failure shows on the group, and the next signal tries again. */
export async function resizeDue(run: Run): Promise<void> {
  const { tree, journal } = run;
  const [instance] = tree.due;
  if (!instance) return;
  const { due } = instance.progress;
  const child = tree.childOf(instance);
  try {
    if (child && instance.current && instance.progress.phase === 'live') await resize(run, instance, child);
  } catch (error) {
    if (run.stopped && isInterruption(error) && !(run.isPutOff && run.failure)) return;
  }
  if (instance.progress.due !== due) return;
  tree.due.delete(instance);
  instance.progress.due = undefined;
  if (child) journal.touch(instance);
}

/** Adds to the list parameters of the provider that `reference` leads to, and converges it if they have changed. */
export function feed(
  run: Run,
  feeder: Instance,
  reference: string,
  lists: Readonly<Record<string, Json[]>>,
): Promise<void> {
  const instance = run.session.siblings.find(reference) ?? feeder.stack.current(reference);
  const child = instance && run.tree.childOf(instance);
  if (!instance || !child) throw new Error(`"${reference}" is not a resource of this stack that a template provides.`);
  const fed = (run.feeding.get(instance) ?? Promise.resolve()).then(() => {
    const { progress } = instance;
    if (instance.status === 'COMPLETE' && isDeepStrictEqual(progress.fed?.[feeder.name], lists)) return;
    progress.fed = { ...progress.fed, [feeder.name]: lists };
    const change = async ({ goal, template }: Layout): Promise<ChildGoal> => ({
      ...(goal as ChildGoal),
      parameters: withFed(instance, instance.values, template),
    });
    return withGoal(run, instance, child, change, (layout) => converge(run, child, layout));
  });
  run.feeding.set(instance, fed);
  return fed;
}
