// A composite resource: its nested stack converges in the same process, as part of the same walk.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { MemberDefinition, MembersGoal, NestedStack, RolloutContext } from '../plugin/index.js';
import { encodeValue, hasSecret, isUnknown, same, type ValueMap } from '../template/index.js';
import { type Applying, adopt, confirm, markWell } from './apply-resource.js';
import { type ProposedChild, proposeChild } from './child-goal.js';
import { converge } from './converge.js';
import type { Decision } from './decide.js';
import { faultsAsErrors } from './faults.js';
import { HandlerContext } from './handler-context.js';
import type { Instance } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import { type ChildGoal, childGoalToValue } from './nested-goal.js';
import { changesAnything, type PlanItem } from './plan-item.js';
import { Planner } from './planner.js';
import { identityOf, recordedStack } from './recorded.js';
import { cleanUp, inChild, retire } from './remove.js';
import { defaultNameOf, type Properties } from './resource-state.js';
import type { Run } from './run.js';
import { Session } from './session.js';
import { shownGoal } from './shown.js';
import { begin, complete, failure } from './step.js';
import { StackNode } from './tree.js';

const LONGEST_TIMER_MINUTES = 35_000;

function newChild(instance: Instance): StackNode {
  const parent = instance.stack;
  const own = {
    id: randomUUID(),
    name: defaultNameOf(instance),
    parentId: parent.row.id,
    parentResource: instance.name,
  };
  const fresh = { depth: parent.row.depth + 1, nestedGoal: null, tags: '', createdAt: Date.now(), updatedAt: null };
  return new StackNode({ ...parent.row, ...own, ...fresh }, parent);
}

function storeGoal(run: Run, child: StackNode, layout: Layout, goal: ChildGoal): void {
  const { cipher } = run.options.services.store;
  const value = childGoalToValue(goal);
  const text = encodeValue(value);
  const { goalId } = run.options.operation;
  const isSame = child.row.goalId === goalId && child.row.nestedGoal === text;
  Object.assign(child.row, shownGoal(layout), { goalId, nestedGoal: hasSecret(value) ? cipher.seal(text) : text });
  child.goal = goal;
  run.session.layouts.set(child, layout);
  if (!isSame) run.journal.touchStack(child);
}

class Rollout extends HandlerContext implements RolloutContext<Properties> {
  constructor(
    run: Run,
    instance: Instance,
    values: ValueMap,
    private readonly child: StackNode,
    private readonly layout: Layout,
  ) {
    super(run, instance, false, values);
  }

  get isCreating(): boolean {
    return this.instance.progress.phase !== 'live';
  }

  get nested(): NestedStack {
    return recordedStack(this.run.session, this.child);
  }

  get outdated(): RolloutContext<Properties>['outdated'] {
    return async () => {
      const planner = new Planner(new Session(this.run.session.options), {
        protectedPaths: [],
        refresh: this.run.options.request.refresh,
      });
      const { items } = await planner.planStack(this.layout, this.child);
      const exists = ({ instance, action }: PlanItem): boolean =>
        action !== 'delete' && instance?.progress.phase === 'live';
      return items.filter((item) => exists(item) && changesAnything(item)).map(({ name }) => name);
    };
  }

  get converge(): RolloutContext<Properties>['converge'] {
    const { run, child, layout } = this;
    return async (members: ReadonlyMap<string, MemberDefinition>) => {
      const goal = { ...(layout.goal as ChildGoal), members };
      const part = childLayout(layout.program, layout.path, goal, identityOf(run.session, child), () => {});
      if (part) await converge(run, child, part, { isPartial: true });
      await cleanUp(run, child, members.keys());
    };
  }

  get remove(): RolloutContext<Properties>['remove'] {
    const { run, child } = this;
    return async (members) => {
      for (const instance of members.flatMap((name) => child.named(name))) retire(run, instance);
      await cleanUp(run, child, members);
    };
  }
}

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

    const rollout = new Rollout(run, instance, desired.values, child, layout);
    if (proposed.data && !isDeepStrictEqual({ ...instance.data, ...proposed.data }, instance.data))
      await rollout.record({ data: proposed.data });
    await inChild(run, child, action, async () => {
      if (proposed.goal.members) await handlers.composite?.rollout?.(rollout, proposed.proposal as MembersGoal);
      await converge(run, child, layout);
    });
  } catch (error) {
    run.dormant.delete(child);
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
