// What a composite type's handlers can do with its nested stack while that converges.
import { isDeepStrictEqual } from 'node:util';
import type { MemberDefinition, NestedStack, RolloutContext } from '../plugin/index.js';
import type { ValueMap } from '../template/index.js';
import { converge } from './converge.js';
import { HandlerContext } from './handler-context.js';
import type { Instance } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import type { ChildGoal } from './nested-goal.js';
import { changesAnything, type PlanItem } from './plan-item.js';
import { Planner } from './planner.js';
import { feed } from './reconverge.js';
import { identityOf, recordedResource, recordedStack } from './recorded.js';
import { cleanUp } from './remove.js';
import type { Properties } from './resource-state.js';
import type { Run } from './run.js';
import { Session } from './session.js';
import type { StackNode } from './tree.js';

type Context = RolloutContext<Properties>;

export class Rollout extends HandlerContext implements Context {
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

  get leaving(): Context['leaving'] {
    const outgoing = this.child.instances().filter(({ current, progress }) => !current && progress.phase === 'live');
    return outgoing.map((instance) => recordedResource(this.run.session, instance));
  }

  get read(): Context['read'] {
    return (compute) => this.run.session.reader.settle(compute);
  }

  get feed(): Context['feed'] {
    return (reference, lists) => feed(this.run, this.instance, reference, lists);
  }

  get outdated(): Context['outdated'] {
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

  get converge(): Context['converge'] {
    return async (members) => {
      await this.convergeOnly(members);
      await this.announce();
      await cleanUp(this.run, this.child, members.keys());
    };
  }

  async convergeOnly(members: ReadonlyMap<string, MemberDefinition>): Promise<void> {
    const { run, child, layout } = this;
    const goal = { ...(layout.goal as ChildGoal), members };
    const part = childLayout(layout.program, layout.path, goal, identityOf(run.session, child), () => {});
    if (part) await converge(run, child, part, { isPartial: true });
  }

  async announce(): Promise<void> {
    await this.run.session.typeOf(this.instance).handlers.composite?.announce?.(this);
  }

  async keep(data: Context['data'] | undefined): Promise<void> {
    if (data && !isDeepStrictEqual({ ...this.data, ...data }, this.data)) await this.record({ data });
  }
}
