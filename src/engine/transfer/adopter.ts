// Builds, in memory, the record of resources that exist already. It walks a goal as an apply does, but only reads the cloud.

import { type AdoptContext, CloudUnavailable } from '../../plugin/index.js';
import { ForeignId } from '../../store/index.js';
import { hasUnknown, isUnknown, type Problem, type Report, type Scope } from '../../template/index.js';
import { newChild, recordGoal } from '../apply/child-stack.js';
import { recordApplied, recordPlacement, recordRules } from '../apply/record.js';
import { proposeChild } from '../evaluate/child-goal.js';
import { type Desired, draft, withFiles, withFound, withIds } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { nameKey } from '../evaluate/names.js';
import { otherStacks } from '../evaluate/other-stacks.js';
import { graphOf, isComposite, outlineOf } from '../evaluate/outline.js';
import { identityOf, recordedStack } from '../evaluate/recorded.js';
import { defaultNameOf, InstanceState, indexReference } from '../evaluate/resource-state.js';
import { messageOf, Refusal } from '../model/errors.js';
import { type Instance, mergeData, newInstance, pathOf, StackNode, transition } from '../model/instance.js';
import { childLayout, type Layout } from '../model/layout.js';
import type { Properties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import type { Tree } from '../model/tree.js';
import { rulesOf } from '../plan/rules.js';
import { PROVIDER } from '../types/provider.js';
import type { ResolvedType } from '../types/resolve-type.js';
import { overlaid } from '../types/wrap-type.js';
import { type AbandonEntry, HEAT_DATA, OWN_DATA, unfolded } from './abandon-document.js';
import type { PendingAdoption } from './pending-adoption.js';

interface Site {
  readonly stack: StackNode;
  readonly layout: Layout;
  readonly scope: Scope;
  readonly report: Report;
}

export const ADOPTED = { action: 'ADOPT', status: 'COMPLETE', reason: 'Stack ADOPT completed successfully' } as const;

const ignore = (): void => {};

/** Heat writes `{}` for a nested stack that it never made, and some types have no id even when they are complete. */
const wasNeverMade = ({ id, action, status, resources }: AbandonEntry): boolean =>
  id === undefined && !resources && (action === 'INIT' || (status !== undefined && status !== 'COMPLETE'));

export class Adopter {
  readonly problems: Problem[] = [];
  readonly notices: string[] = [];
  /** What depends on one of these fails for the same cause, which is reported once. */
  private readonly refused = new WeakSet<Instance>();
  private resourceCount = 0;
  private errorCount = 0;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly tree: Tree,
    private readonly pending: PendingAdoption,
    /** The id for a stack: the one that it had, if that is free. */
    private readonly stackId: (earlier: string | undefined) => Promise<string>,
  ) {}

  async adoptStack(stack: StackNode, layout: Layout, given: ReadonlyMap<string, AbandonEntry>): Promise<void> {
    const { evaluator } = this;
    const report: Report = (problem) => {
      if (problem.severity === 'error') this.errorCount++;
      this.problems.push({ ...problem, via: layout.path });
    };
    const known = this.errorCount;
    const outline = await outlineOf(evaluator.catalog, layout, evaluator.slicer, report);
    this.resourceCount += outline.size;
    if (this.resourceCount > evaluator.maxResources)
      throw new Error(`The stack holds more resources than the limit of ${evaluator.maxResources}.`);
    if (this.errorCount > known) return;

    for (const standIn of stack.instances()) stack.remove(standIn);
    for (const { definition, type } of outline.values())
      stack.add(this.planned(stack, definition, type?.known.handlers.type ?? definition.type));
    for (const [name, { id }] of given) {
      const path = [...stack.path, name].join('/');
      if (!outline.has(name) && id) this.notices.push(`${path}: the template lacks it, so ${id} is left unmanaged.`);
    }
    const site = { stack, layout, scope: recordedStack(evaluator, stack).scope(layout), report };
    const graph = await graphOf(outline, this.evaluator.slicer);
    await graph.walk((entry) => this.visit(site, entry, given.get(entry.definition.name)), {
      slicer: evaluator.slicer,
      givesWay: isComposite,
    });
  }

  /** Adds one resource of the layout to a stack that has its others already. */
  async adoptOne(stack: StackNode, layout: Layout, name: string, given: AbandonEntry | undefined): Promise<Instance> {
    const { evaluator } = this;
    const report: Report = (problem) => void this.problems.push({ ...problem, via: layout.path });
    const entry = (await outlineOf(evaluator.catalog, layout, evaluator.slicer, report)).get(name);
    if (!entry?.type) throw new Refusal('invalid', `The template has "${name}" switched off, or lacks its type.`);
    const { handlers } = entry.type.known;
    if (handlers.composite || handlers.local || entry.definition.externalId)
      throw new Refusal('invalid', `The template's "${name}" does not manage one object of the cloud.`);
    for (const standIn of stack.named(name)) stack.remove(standIn);
    const instance = this.planned(stack, entry.definition, handlers.type);
    stack.add(instance);
    await this.visit({ stack, layout, scope: recordedStack(evaluator, stack).scope(layout), report }, entry, given);
    if (instance.action !== ADOPTED.action && this.problems.every(({ severity }) => severity !== 'error'))
      throw new Refusal('invalid', `"${name}" depends on resources that the stack has not made yet.`);
    return instance;
  }

  private planned(stack: StackNode, definition: Pick<Instance, 'name' | 'type'>, resolvedType: string): Instance {
    return newInstance(stack, definition, resolvedType, this.evaluator.clock.now());
  }

  private notice(instance: Instance, text: string): void {
    this.notices.push(`${pathOf(instance).join('/')}: ${text}`);
  }

  private async visit(site: Site, entry: Entry, given: AbandonEntry | undefined): Promise<void> {
    const { definition, type, needs } = entry;
    const instance = site.stack.current(definition.name);
    if (!instance || !type) return;
    const report: Report = (problem) => {
      if (problem.severity === 'error') this.refused.add(instance);
      site.report(problem);
    };
    if (needs.some((name) => this.refused.has(site.stack.current(name) as Instance)))
      return void this.refused.add(instance);
    try {
      if (!given) throw new Error('the adopt data has no entry for it.');
      if (wasNeverMade(given)) return this.notice(instance, 'it was never made. The next update makes it.');
      const { types } = this.evaluator.catalog;
      if (given.type !== definition.type && types.has(given.type ?? '') && types.has(definition.type))
        throw new Error(`the adopt data has it as ${given.type}, and the template as ${definition.type}.`);
      await this.adoptResource({ ...site, report }, entry, type, instance, given);
    } catch (error) {
      if (error instanceof CloudUnavailable) throw error;
      const message = `"${definition.name}" cannot be adopted: ${safeReason(messageOf(error), instance.values)}`;
      report({ severity: 'error', ...definition.place, atKey: true, message });
    }
    this.evaluator.views.delete(instance);
    indexReference(this.evaluator, instance);
  }

  private async adoptResource(
    site: Site,
    entry: Entry,
    type: ResolvedType,
    instance: Instance,
    given: AbandonEntry,
  ): Promise<void> {
    const { evaluator } = this;
    const { layout, report } = site;
    const { handlers } = type.known;
    let drafted = await evaluator.fetcher.settle((note) => draft(evaluator, site, entry, type, note), report);
    if (handlers.takesFiles) drafted = withFiles(drafted, layout);
    if (handlers.lookUp) drafted = await withFound(evaluator, drafted, otherStacks(evaluator), report);
    if (this.refused.has(instance)) return;

    const { externalId, lookups } = drafted;
    // What it was made from, such as a volume's image, need not exist any more.
    const settled = Object.fromEntries(lookups.flatMap((each) => (each.replace ? [] : [[nameKey(each), each.value]])));
    instance.physicalId = typeof externalId === 'string' ? externalId : (given.id ?? defaultNameOf(instance));
    if (handlers.local || !handlers.service) await this.checkId(instance.physicalId);
    transition(this.pending, instance, { kind: 'adopted', isDamaged: false });
    recordApplied(instance, await withIds(evaluator, drafted, settled, ignore));
    if (externalId === undefined)
      await this.inherit(instance, given, (property, id) => {
        for (const lookup of lookups) if (lookup.path.join() === property) settled[nameKey(lookup)] = id;
      });
    const desired = await withIds(evaluator, drafted, settled, report);
    if (this.refused.has(instance) || hasUnknown(desired.values)) return;
    recordApplied(instance, desired);
    recordPlacement(instance, entry, desired, layout.registry.hooks(instance.name));
    recordRules(instance, rulesOf(layout, entry, report));

    if (handlers.composite && externalId === undefined)
      await this.adoptNested(site, instance, desired, await this.asStack(instance, given));
    else if (!(await this.exists(instance))) {
      if (given.status !== 'FAILED')
        throw new Error(`${given.id ?? 'it has no id, or it'} was not found in the cloud.`);
      site.stack.remove(instance);
      site.stack.add(this.planned(site.stack, instance, instance.resolvedType));
      return this.notice(instance, 'it had failed, and is gone. The next update makes it.');
    } else if (given.status === 'FAILED') {
      transition(this.pending, instance, { kind: 'adopted', isDamaged: true });
      this.notice(instance, `it was ${given.action}_FAILED, so the next update may replace it.`);
    }
    evaluator.names.addOwnId(instance.physicalId);
    Object.assign(instance, ADOPTED, { reason: 'state changed' });
  }

  /** A software config or a deployment is a row of the store, which no cloud would keep from another project. */
  private async checkId(id: string): Promise<void> {
    const { store, project } = this.evaluator;
    for (const table of ['softwareConfigs', 'deployments'] as const) {
      const projectId = await store.allProjects.projectOf(table, id);
      if (projectId !== undefined && projectId !== project.id) throw new ForeignId(id);
    }
  }

  private async exists(instance: Instance): Promise<boolean> {
    const { read, observe } = this.evaluator.typeOf(instance).handlers;
    const look = read ?? observe;
    return !look || (await look(new InstanceState(this.evaluator, instance))) !== undefined;
  }

  private async inherit(instance: Instance, given: AbandonEntry, pin: AdoptContext<Properties>['pin']): Promise<void> {
    const { evaluator, pending } = this;
    const { [OWN_DATA]: own, ...ofHeat } = given.data;
    const rebuild = evaluator.typeOf(instance).handlers.handover?.adopt;
    if (rebuild) {
      const more: Omit<AdoptContext<Properties>, keyof InstanceState> = {
        inherited: given,
        pin,
        keep: (data) => mergeData(instance, data),
        keepConfig: (config) => void pending.configs.set(config.id, config),
        keepDeployment: (deployment) => void pending.deployments.push(deployment),
        keepMailbox: (serverId, mailbox) => void pending.mailboxes.set(serverId, mailbox),
        notice: (text) => this.notice(instance, text),
      };
      await rebuild(overlaid(new InstanceState(evaluator, instance), more) as InstanceState & typeof more);
    } else if (own) mergeData(instance, JSON.parse(own));
    if (Object.keys(ofHeat).length > 0) mergeData(instance, { [HEAT_DATA]: ofHeat as Record<string, string> });
  }

  private async asStack({ type }: Instance, given: AbandonEntry): Promise<AbandonEntry> {
    if (given.resources || !given.id) return given;
    const counterpart = this.evaluator.catalog.counterparts.get(type);
    if (!counterpart)
      throw new Error(`Convect makes ${type} as a nested stack, and the adopt data has a single resource.`);
    return unfolded(given, counterpart, this.evaluator.cloud);
  }

  private async adoptNested(
    { layout, report }: Site,
    instance: Instance,
    desired: Desired,
    given: AbandonEntry,
  ): Promise<void> {
    const { evaluator, tree } = this;
    const { row } = newChild(instance, evaluator.clock.now());
    const own = { id: await this.stackId(given.id), name: given.name ?? row.name };
    const child = new StackNode({ ...row, ...own, ...ADOPTED }, instance.stack);
    child.parentResource = instance;
    instance.physicalId = own.id;
    tree.stacks.set(own.id, child);
    // A group's goal builds on the members that it has.
    for (const name of given.members) child.add(this.planned(child, { name, type: '' }, PROVIDER.handlers.type));

    const proposed = await proposeChild(evaluator, layout, instance, desired, report);
    const inner =
      !isUnknown(proposed) &&
      childLayout(layout.parsedGoal, child.path, proposed.goal, identityOf(evaluator, child), report);
    if (isUnknown(proposed) || !inner) throw new Error('what its nested stack holds cannot be worked out.');
    if (proposed.data) mergeData(instance, proposed.data);
    recordGoal(evaluator, child, inner, proposed.goal);
    const known = this.errorCount;
    await this.adoptStack(child, inner, given.resources ?? new Map());
    if (this.errorCount > known) this.refused.add(instance);
  }
}
