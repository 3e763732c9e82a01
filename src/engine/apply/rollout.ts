// What a composite type's handlers can do with its nested stack while that converges.

import { isDeepStrictEqual } from 'node:util';
import type { MemberDefinition, NestedStack, RolloutContext } from '../../plugin/index.js';
import type { ValueMap } from '../../template/index.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { identityOf, recordedResource, recordedStack } from '../evaluate/recorded.js';
import type { Instance, StackNode } from '../model/instance.js';
import { childLayout, type Layout } from '../model/layout.js';
import type { ChildGoal } from '../model/nested-goal.js';
import type { Properties } from '../model/properties.js';
import { refreshOf } from '../plan/drift.js';
import { outdatedItems } from '../plan/plan-item.js';
import { Planner } from '../plan/planner.js';
import { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import type { Converge } from './applying.js';
import { cleanUp } from './clean-up.js';
import { feed } from './reconverge.js';
import { restoringIn } from './snapshots.js';

type Context = RolloutContext<Properties>;

interface Nested {
  readonly child: StackNode;
  readonly layout: Layout;
  readonly converge: Converge;
}

export class Rollout extends HandlerContext implements Context {
  private readonly child: StackNode;
  private readonly layout: Layout;
  private readonly reconcile: Converge;

  constructor(run: Run, instance: Instance, values: ValueMap, nested: Nested) {
    super(run, instance, false, values);
    ({ child: this.child, layout: this.layout, converge: this.reconcile } = nested);
  }

  get isCreating(): boolean {
    return this.instance.lifecycle.phase !== 'live';
  }

  get nested(): NestedStack {
    return recordedStack(this.run.evaluator, this.child);
  }

  get leaving(): Context['leaving'] {
    const outgoing = this.child.instances().filter(({ current, lifecycle }) => !current && lifecycle.phase === 'live');
    return outgoing.map((instance) => recordedResource(this.run.evaluator, instance));
  }

  get read(): Context['read'] {
    return (compute) => this.run.evaluator.fetcher.settle(compute);
  }

  get feed(): Context['feed'] {
    return (reference, lists) => feed(this.run, this.reconcile, this.instance, reference, lists);
  }

  get outdated(): Context['outdated'] {
    return async () => {
      const { evaluator, options } = this.run;
      const restoring = await restoringIn(this.run);
      const planner = new Planner(new Evaluator(evaluator.options), { refresh: refreshOf(options.request), restoring });
      const { items } = await planner.planStack(this.layout, this.child);
      return outdatedItems(items).map(({ name }) => name);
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
    const part = childLayout(layout.parsedGoal, layout.path, goal, identityOf(run.evaluator, child), () => {});
    if (part) await this.reconcile(run, child, part, { isPartial: true });
  }

  async announce(): Promise<void> {
    await this.run.evaluator.typeOf(this.instance).handlers.composite?.announce?.(this);
  }

  async keep(data: Context['data'] | undefined): Promise<void> {
    if (data && !isDeepStrictEqual({ ...this.data, ...data }, this.data)) await this.record({ data });
  }
}
