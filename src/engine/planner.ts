// A plan is an apply that changes nothing: it walks the same graph and takes the same decisions.
import { CloudUnavailable } from '../plugin/index.js';
import type { StackRow } from '../store/index.js';
import {
  checkConditions,
  isEnabled,
  isUnknown,
  type Problem,
  ProblemError,
  type Report,
  stackArn,
  UNKNOWN,
  unwrap,
  type ValueMap,
} from '../template/index.js';
import { proposeChild } from './child-goal.js';
import { type Decision, decide, isProtected, REFUSED_CHANGE, type Situation } from './decide.js';
import type { Difference } from './diff.js';
import { messageOf } from './errors.js';
import { type Instance, newInstance } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import { MAX_RESOURCES } from './limits.js';
import { checkedReferences, type Entry, graphOf, isComposite, type Outline, outlineOf } from './outline.js';
import { PlannedResource, unknownResource } from './planned-view.js';
import { availabilityZones, identityOf, recordedResource } from './recorded.js';
import { standInScope } from './scope.js';
import type { Session } from './session.js';
import { evaluateOutput, type ResourceView, StackView } from './stack-view.js';
import { StackNode } from './tree.js';

export interface PlanItem extends Pick<Difference, 'certain' | 'reason' | 'properties'> {
  readonly name: string;
  /** As the template writes it. */
  readonly type: string;
  readonly resolvedType: string;
  readonly action: Difference['action'] | 'delete';
  /** The properties as they will be; for a delete, as they are. */
  readonly values: ValueMap;
  /** The resources of the same stack that it refers to or depends on. */
  readonly needs: readonly string[];
  readonly instance?: Instance;
  /** Where its provider was published. */
  readonly origin?: string;
  /** What it is or holds is not known until the apply, which may then replace or delete any of it. */
  readonly deferred?: boolean;
  readonly nested?: PlannedStack;
}

export interface PlannedStack {
  readonly layout: Layout | undefined;
  readonly items: readonly PlanItem[];
}

export const changesAnything = (item: PlanItem): boolean =>
  item.action !== 'none' || (item.nested?.items.some(changesAnything) ?? false);

/** Holds the stand-ins for instances in stacks that a plan would create. */
const UNMADE_STACK = new StackNode({ id: '', rootId: '', name: '', projectId: '' } as StackRow, undefined);

export class Planner {
  readonly problems: Problem[] = [];
  private resourceCount = 0;
  private isRunaway = false;

  constructor(
    private readonly session: Session,
    private readonly rules: Pick<Situation, 'protectedPaths' | 'snapshots'>,
  ) {}

  reporter(via: readonly string[]): Report {
    return (problem) => {
      // A template that includes itself twice would otherwise be followed down every branch.
      this.isRunaway ||= problem.code === 'nesting';
      this.problems.push(via.length > 0 ? { ...problem, via } : problem);
    };
  }

  async planStack(
    layout: Layout,
    stack: StackNode | undefined,
    certain = true,
  ): Promise<PlannedStack & { view: StackView }> {
    const { session } = this;
    const report = this.reporter(layout.path);
    const views = new Map<string, ResourceView>();
    const items = new Map<string, PlanItem>();
    let outline: Outline = new Map();
    const view = new StackView(session.reader, {
      arn: stack ? stackArn(stack.row) : UNKNOWN,
      layout: () => layout,
      names: () => outline.keys(),
      resource: (name) => views.get(name) ?? (layout.template.resources.has(name) ? unknownResource(name) : undefined),
      availabilityZones: () => availabilityZones(session),
    });
    if (!this.admits(layout, report)) return { layout, items: [], view };

    const scope = view.scope(layout);
    checkConditions(scope, report);
    outline = await outlineOf(session.catalog, layout, session.pacer, report);
    const situation = { session, layout, scope, stack, ...this.rules };
    await graphOf(outline).walk(
      async (entry) => {
        const planned = await this.planResource(situation, entry, certain && entry.certain, report);
        if (!planned) return;
        items.set(entry.definition.name, planned.item);
        if (entry.certain) views.set(entry.definition.name, planned.view);
      },
      { pacer: session.pacer, givesWay: isComposite },
    );
    // After the resources, since a parameter may name something that this stack creates.
    await Promise.all(layout.lookups.map((lookup) => session.names.resolve(lookup, report)));
    this.checkOutputs(layout, outline, report);

    const kept = [...outline.keys()].flatMap((name) => items.get(name) ?? []);
    return { layout, items: [...kept, ...this.leftovers(layout, stack, outline, items, certain, report)], view };
  }

  private admits({ template, goal }: Layout, report: Report): boolean {
    const wasWithin = this.resourceCount <= MAX_RESOURCES;
    this.resourceCount += template.resources.size;
    if (wasWithin && this.resourceCount > MAX_RESOURCES) {
      const message = `The stack and its nested stacks hold more resources than the limit of ${MAX_RESOURCES}.`;
      report({ severity: 'error', ...(goal?.place ?? { file: template.file, path: [] }), message, code: 'limit' });
    }
    return this.resourceCount <= MAX_RESOURCES && !this.isRunaway;
  }

  private async planResource(
    situation: Situation,
    entry: Entry,
    certain: boolean,
    report: Report,
  ): Promise<{ item: PlanItem; view: ResourceView } | undefined> {
    const { session } = this;
    const { definition, type } = entry;
    if (!type || this.resourceCount > MAX_RESOURCES) return undefined;
    let decision: Decision;
    try {
      decision = await decide(situation, entry, type, report);
    } catch (error) {
      if (error instanceof CloudUnavailable) throw error;
      report({ severity: 'error', ...definition.place, atKey: true, message: messageOf(error) });
      return undefined;
    }

    const { desired, difference, prior } = decision;
    const { handlers } = type.known;
    const isNew = !prior || difference.action === 'replace';
    const instance = isNew
      ? newInstance(situation.stack ?? UNMADE_STACK, definition.name, definition.type, handlers.type)
      : prior;
    const givenName = unwrap(desired.values.get('name') ?? null);
    if (difference.action !== 'none' && typeof givenName === 'string') session.names.expected.add(givenName);

    const item: PlanItem = {
      name: definition.name,
      type: definition.type,
      resolvedType: handlers.type,
      action: difference.action === 'replace' && prior?.physicalId === undefined ? 'create' : difference.action,
      certain: certain && difference.certain,
      reason: difference.reason,
      properties: difference.properties,
      values: desired.values,
      needs: entry.needs,
      instance: prior,
      origin: type.origin,
      deferred: !entry.certain,
    };
    if (!handlers.composite || desired.externalId !== undefined) {
      const view =
        difference.action === 'none'
          ? recordedResource(session, instance)
          : new PlannedResource(session, decision, instance);
      return { item, view };
    }

    const child = session.options.tree?.childOf(instance);
    const proposed = await proposeChild(session, situation.layout, instance, desired, report);
    const identity = child
      ? identityOf(session, child)
      : ({
          id: UNKNOWN,
          name: UNKNOWN,
          projectId: session.options.projectId ?? UNKNOWN,
          region: session.options.region,
        } as const);
    const path = [...situation.layout.path, definition.name];
    const layout = isUnknown(proposed)
      ? undefined
      : childLayout(situation.layout.program, path, proposed.goal, identity, report);
    if (isUnknown(proposed) || !layout)
      return { item: { ...item, deferred: true }, view: new PlannedResource(session, decision, instance) };

    const tentative = proposed.proposal && 'members' in proposed.proposal && proposed.proposal.tentative;
    const { view, ...nested } = await this.planStack(
      layout,
      child,
      item.certain || (certain && !isNew) ? !tentative : false,
    );
    const future = { ...instance, data: { ...instance.data, ...proposed.data } };
    const outgoing =
      isNew && prior ? (this.deletion(prior, item.certain, 'What holds it is replaced.').nested?.items ?? []) : [];
    return {
      item: {
        ...item,
        deferred: item.deferred || tentative,
        nested: { ...nested, items: [...nested.items, ...outgoing] },
      },
      view: new PlannedResource(session, decision, future, tentative ? undefined : view),
    };
  }

  /** An output that cannot be evaluated fails by itself, as in Heat. A wrong reference fails the template. */
  private checkOutputs(layout: Layout, outline: Outline, report: Report): void {
    const scope = standInScope(layout, () => UNKNOWN);
    for (const output of scope.template.outputs.values()) {
      const enabled = isEnabled(output.condition, scope, report);
      if (enabled === false) continue;
      const known = this.problems.length;
      const warn: Report = (problem) => report({ ...problem, severity: 'warning' });
      checkedReferences(output.value, scope, outline, enabled === true ? report : warn);
      if (this.problems.length > known) continue;
      try {
        evaluateOutput(output, scope, warn);
      } catch (error) {
        if (!(error instanceof ProblemError)) throw error;
        warn(error.problem);
      }
    }
  }

  private leftovers(
    layout: Layout,
    stack: StackNode | undefined,
    outline: Outline,
    items: ReadonlyMap<string, PlanItem>,
    certain: boolean,
    report: Report,
  ): PlanItem[] {
    return (stack?.instances() ?? []).flatMap((instance) => {
      const { name, progress } = instance;
      if (progress.phase === 'planned' || items.get(name)?.instance === instance) return [];
      if (outline.has(name))
        return items.has(name) ? this.deletion(instance, certain, 'An earlier update left it over.') : [];
      if (certain && isProtected(this.rules.protectedPaths, [...layout.path, name])) {
        const message = `"${name}" is protected, and this would delete it.`;
        report({
          severity: 'error',
          ...(layout.goal?.place ?? { file: layout.template.file, path: [] }),
          message,
          code: REFUSED_CHANGE,
        });
      }
      return this.deletion(instance, certain, 'It is no longer in the template.');
    });
  }

  private deletion(instance: Instance, certain: boolean, reason: string): PlanItem {
    const { name, type, resolvedType, progress } = instance;
    const isKept = progress.external || progress.deletionPolicy === 'Retain';
    const inner = isKept ? undefined : this.session.options.tree?.childOf(instance)?.instances();
    const nested = inner && {
      layout: undefined,
      items: inner.map((each) => this.deletion(each, certain, 'What holds it goes.')),
    };
    const why = isKept ? `${reason} It stays in the cloud.` : reason;
    return {
      name,
      type,
      resolvedType,
      action: 'delete',
      certain,
      reason: why,
      properties: [],
      values: instance.values,
      needs: [],
      instance,
      nested,
    };
  }
}
