// A plan is an apply that changes nothing: it walks the same graph and takes the same decisions.

import { CloudUnavailable } from '../../plugin/index.js';
import type { StackRecord } from '../../store/index.js';
import {
  checkConditions,
  isEnabled,
  isUnknown,
  type OutputDefinition,
  type Problem,
  ProblemError,
  type Report,
  stackArn,
  UNKNOWN,
  unwrap,
} from '../../template/index.js';
import { proposeChild, proposeSpares } from '../evaluate/child-goal.js';
import type { Entry, Outline } from '../evaluate/entry.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { desiredKeys, holdingsOf } from '../evaluate/holdings.js';
import { checkedReferences, graphOf, isComposite, outlineOf, SPOILS_OUTPUT } from '../evaluate/outline.js';
import { availabilityZones, identityOf, recordedResource } from '../evaluate/recorded.js';
import { evaluateOutput, type ResourceView, StackView } from '../evaluate/stack-view.js';
import { messageOf, REFUSED_CHANGE } from '../model/errors.js';
import { type Instance, newInstance, StackNode } from '../model/instance.js';
import { childLayout, type Layout, type StackIdentity } from '../model/layout.js';
import type { ChildGoal } from '../model/nested-goal.js';
import { standInScope } from '../model/scope.js';
import { type Decision, decide, movedFault, type Situation } from './decide.js';
import {
  deletion,
  innerDeletions,
  itemOf,
  outdatedItems,
  type PlanItem,
  type PlannedStack,
  surelyChanges,
  withNestedItems,
} from './plan-item.js';
import { PlannedResource, unknownResource } from './planned-view.js';
import type { QuotaCheck } from './quota.js';
import { areAlike, canHandOver } from './succession.js';
import { mayBeUpToDate } from './up-to-date.js';

export interface PlanRules extends Pick<Situation, 'restoring' | 'refresh' | 'awaited'> {
  readonly quotas?: QuotaCheck;
  /** By instance, the kinds of change to other resources that reach it. */
  readonly stale?: ReadonlyMap<Instance, ReadonlySet<string>>;
}

interface Planned {
  readonly item: PlanItem;
  readonly view: ResourceView;
}

/** Holds the stand-ins for instances in stacks that a plan would create. */
const UNMADE_STACK = new StackNode({ id: '', rootId: '', name: '', projectId: '' } as StackRecord, undefined);

export class Planner {
  readonly problems: Problem[] = [];
  private resourceCount = 0;
  private isRunaway = false;
  private isOverLimit = false;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly rules: PlanRules,
  ) {
    // A type may ask for its relatives when it looks for drift.
    holdingsOf(evaluator);
  }

  reporter(via: readonly string[]): Report {
    return (problem) => {
      // A template that includes itself twice would otherwise be followed down every branch.
      this.isRunaway ||= problem.code === 'nesting';
      this.isOverLimit ||= problem.code === 'limit' && problem.severity === 'error';
      this.problems.push(via.length > 0 ? { ...problem, via } : problem);
    };
  }

  async planStack(
    layout: Layout,
    stack: StackNode | undefined,
    certain = true,
  ): Promise<PlannedStack & { view: StackView }> {
    const { evaluator } = this;
    const report = this.reporter(layout.path);
    const views = new Map<string, ResourceView>();
    const items = new Map<string, PlanItem>();
    let outline: Outline = new Map();
    const view = new StackView(evaluator.fetcher, {
      arn: stack ? stackArn(stack.row) : UNKNOWN,
      layout: () => layout,
      names: () => outline.keys(),
      resource: (name) => views.get(name) ?? (layout.template.resources.has(name) ? unknownResource(name) : undefined),
      availabilityZones: () => availabilityZones(evaluator),
    });
    if (!this.admits(layout, report)) return { layout, items: [], view };

    const scope = view.scope(layout);
    // A validation has no stack to say whose it is.
    evaluator.slicer.budget.projectId ||= layout.parsedGoal.projectId;
    if (layout.template.conditions.size > 0)
      await evaluator.fetcher.settle((note) => checkConditions(scope, note), report);
    outline = await outlineOf(evaluator.catalog, layout, evaluator.slicer, report);
    const { quotas } = this.rules;
    for (const [name, { type, definition }] of quotas ? outline : [])
      if (type && !definition.externalId && !stack?.current(name)) quotas?.expect(type.known.handlers);
    const situation = { evaluator, layout, scope, stack, ...this.rules };
    const graph = await graphOf(outline, evaluator.slicer);
    await graph.walk(
      async (entry) => {
        const planned = await this.planResource(situation, entry, certain && entry.certain, report);
        if (!planned) return;
        items.set(entry.definition.name, planned.item);
        if (entry.certain) views.set(entry.definition.name, planned.view);
      },
      { slicer: evaluator.slicer, givesWay: isComposite },
    );
    // After the resources, since a parameter may name something that this stack creates.
    await Promise.all(layout.lookups.map((lookup) => evaluator.names.resolve(lookup, report)));
    await this.checkOutputs(layout, outline, report);

    const kept: PlanItem[] = [];
    await evaluator.slicer.forEach(outline.keys(), (name) => {
      const item = items.get(name);
      if (item) kept.push(item);
    });
    return { layout, items: [...kept, ...this.leftovers(layout, stack, outline, items, certain, report)], view };
  }

  private admits({ template, goal }: Layout, report: Report): boolean {
    const { maxResources } = this.evaluator;
    const wasWithin = this.resourceCount <= maxResources;
    this.resourceCount += template.resources.size;
    if (wasWithin && this.resourceCount > maxResources) {
      const message = `The stack and its nested stacks hold more resources than the limit of ${maxResources}.`;
      report({ severity: 'error', ...(goal?.place ?? { file: template.file, path: [] }), message, code: 'limit' });
    }
    return !this.isOverLimit && !this.isRunaway;
  }

  private async planResource(
    situation: Situation,
    entry: Entry,
    certain: boolean,
    report: Report,
  ): Promise<Planned | undefined> {
    const { evaluator } = this;
    const { definition, type } = entry;
    if (!type || this.isOverLimit) return undefined;
    const place = { atKey: true, ...definition.place };
    let decision: Decision;
    try {
      decision = await decide(situation, entry, type, report);
      if (this.rules.quotas) await this.rules.quotas.add(decision, certain && decision.difference.certain, place);
    } catch (error) {
      if (error instanceof CloudUnavailable) throw error;
      report({ severity: 'error', ...place, message: messageOf(error) });
      return undefined;
    }

    const { desired, difference, prior } = decision;
    const { handlers } = type.known;
    const replaced = difference.action === 'replace' ? prior : undefined;
    const instance =
      prior && !replaced
        ? prior
        : newInstance(situation.stack ?? UNMADE_STACK, definition, handlers.type, evaluator.clock.now());
    const givenName = unwrap(desired.values.get('name') ?? null);
    if (difference.action !== 'none' && typeof givenName === 'string') evaluator.names.expected.add(givenName);
    if (replaced?.physicalId) evaluator.names.replaced.add(replaced.physicalId);

    const isUpToDate = !this.rules.stale?.has(instance) && mayBeUpToDate(situation.layout, entry, decision);
    const item = itemOf(entry, decision, instance, certain, isUpToDate);
    const planned =
      handlers.composite && desired.externalId === undefined
        ? await this.planNested(situation, decision, item, instance, replaced ? item.certain : certain)
        : { item, view: await this.viewOf(decision, instance) };
    if (!replaced) return planned;
    const outgoing = innerDeletions(evaluator.options.tree, replaced, item.certain, 'What holds it is replaced.');
    return { ...planned, item: withNestedItems(planned.item, outgoing) };
  }

  private async viewOf(decision: Decision, instance: Instance): Promise<ResourceView> {
    const { evaluator } = this;
    const { desired, difference } = decision;
    const { type } = desired.type.known.handlers;
    const stale = this.rules.stale?.get(instance);
    if (difference.action === 'none' && !stale) return recordedResource(evaluator, instance);
    const giver =
      instance.lifecycle.phase === 'planned' && !decision.drifted ? await this.giverOf(decision, instance) : undefined;
    const retyped = instance.resolvedType === type ? instance : { ...instance, resolvedType: type };
    return new PlannedResource(evaluator, decision, retyped, { stale, giver });
  }

  /** Two resources cannot both be one object, so one that has a new resource's identity is on its way out. */
  private async giverOf({ desired }: Decision, instance: Instance): Promise<Instance | undefined> {
    const { evaluator } = this;
    const { identity } = evaluator.options.tree ? desiredKeys(evaluator, instance, desired) : {};
    const holdings = holdingsOf(evaluator);
    const holders = identity === undefined ? [] : holdings.holdersOf(identity);
    const giver = holders.find(
      (each) => holdings.keysOf(each).identity === identity && areAlike(evaluator, each, desired),
    );
    return giver && (await canHandOver(evaluator, giver, desired)) ? giver : undefined;
  }

  private async planNested(
    { layout: outer }: Situation,
    decision: Decision,
    item: PlanItem,
    instance: Instance,
    certain: boolean,
  ): Promise<Planned> {
    const { evaluator } = this;
    const { tree, projectId = UNKNOWN, region } = evaluator.options;
    const report = this.reporter(outer.path);
    const child = tree?.childOf(instance);
    const identity: StackIdentity = child
      ? identityOf(evaluator, child)
      : { id: UNKNOWN, name: UNKNOWN, projectId, region };
    const proposed = await proposeChild(evaluator, outer, instance, decision.desired, report);
    // `validate` needs no values, and an environment's parameter_defaults may yet give a nested template these.
    const mayBeGiven = (code: string | undefined): boolean => code === 'missing-parameter' && !evaluator.options.cloud;
    const note: Report = (problem) => report(mayBeGiven(problem.code) ? { ...problem, severity: 'warning' } : problem);
    const layout =
      !isUnknown(proposed) &&
      (await evaluator.fetcher.settle(
        (each) => childLayout(outer.parsedGoal, [...outer.path, item.name], proposed.goal, identity, each),
        note,
      ));
    if (isUnknown(proposed) || !layout) {
      const atRisk = innerDeletions(tree, instance, false, 'What its stack should hold is not known yet.');
      return {
        item: withNestedItems({ ...item, deferred: true }, atRisk),
        view: new PlannedResource(evaluator, decision, instance),
      };
    }

    const tentative = proposed.proposal && 'members' in proposed.proposal && proposed.proposal.tentative;
    const { view, ...nested } = await this.planStack(layout, child, certain && !tentative);
    const outdated = instance.lifecycle.phase === 'live' ? outdatedItems(nested.items) : [];
    const names = outdated.map(({ name }) => name);
    const goal = names.length > 0 && (await proposeSpares(evaluator, instance, decision.desired, proposed, names));
    const spares = goal && child ? await this.planSpares(layout, goal, child, outdated.every(surelyChanges)) : [];
    const future = { ...instance, data: { ...instance.data, ...proposed.data } };
    return {
      item: withNestedItems({ nested, ...item, deferred: item.deferred || tentative }, spares),
      view: new PlannedResource(evaluator, decision, future, { nested: tentative ? undefined : view }),
    };
  }

  private async planSpares(group: Layout, goal: ChildGoal, stack: StackNode, certain: boolean): Promise<PlanItem[]> {
    const { evaluator } = this;
    // A spare that an interrupted update has left is in the plan already, and in the cloud.
    const unmade = { ...goal, members: new Map([...(goal.members ?? [])].filter(([name]) => !stack.current(name))) };
    const layout = await evaluator.fetcher.settle((note) =>
      childLayout(group.parsedGoal, group.path, unmade, identityOf(evaluator, stack), note),
    );
    const items = layout ? (await this.planStack(layout, undefined, certain)).items : [];
    return items.map((item) => ({
      ...item,
      reason: 'It stands in during the rolling update, and is deleted at its end.',
    }));
  }

  /** An output that cannot be evaluated fails by itself, as in Heat. So does one with a reference that Heat lets pass. */
  private checkOutputs(layout: Layout, outline: Outline, reportAll: Report): Promise<void> {
    const scope = standInScope(layout, () => UNKNOWN);
    function check(output: OutputDefinition, report: Report): void {
      const enabled = isEnabled(output.condition, scope, report);
      if (enabled === false) return;
      let isSound = true;
      const warn: Report = (problem) => report({ ...problem, severity: 'warning' });
      checkedReferences(output.value, scope, outline, (problem) => {
        isSound = false;
        (enabled === true && problem.code !== SPOILS_OUTPUT ? report : warn)(problem);
      });
      if (!isSound) return;
      try {
        evaluateOutput(output, scope, warn);
      } catch (error) {
        if (!(error instanceof ProblemError)) throw error;
        warn(error.problem);
      }
    }
    return this.evaluator.slicer.each(scope.template.outputs.values(), check, reportAll);
  }

  private leftovers(
    layout: Layout,
    stack: StackNode | undefined,
    outline: Outline,
    items: ReadonlyMap<string, PlanItem>,
    certain: boolean,
    report: Report,
  ): PlanItem[] {
    const { tree } = this.evaluator.options;
    return (stack?.instances() ?? []).flatMap((instance) => {
      const { name, lifecycle } = instance;
      if (lifecycle.phase === 'planned' || items.get(name)?.instance === instance) return [];
      if (outline.has(name))
        return items.has(name) ? deletion(tree, instance, certain, 'An earlier update left it over.') : [];
      const fault = certain && movedFault(tree, layout, instance);
      if (fault) {
        const message = `"${name}" ${fault}`;
        report({
          severity: 'error',
          ...(layout.goal?.place ?? { file: layout.template.file, path: [] }),
          message,
          code: REFUSED_CHANGE,
        });
      }
      return deletion(tree, instance, certain, 'It is no longer in the template.');
    });
  }
}
