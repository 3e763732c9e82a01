// Builds, in memory, the record of resources that exist already. It walks a goal as an apply does, but only reads the cloud.
import { type AdoptContext, CloudUnavailable } from '../plugin/index.js';
import { hasUnknown, isUnknown, type Problem, type Report, type Scope } from '../template/index.js';
import { adopt, recordPlace } from './apply-resource.js';
import type { Belongings } from './belongings.js';
import { proposeChild } from './child-goal.js';
import { newChild, recordGoal } from './child-stack.js';
import { type Desired, draft, withFiles, withFound, withIds } from './desired.js';
import { messageOf } from './errors.js';
import { type Handed, HEAT_DATA, OWN_DATA, unfolded } from './handed.js';
import { type Instance, mergeData, newInstance, pathOf } from './instance.js';
import { childLayout, type Layout } from './layout.js';
import { nameKey } from './names.js';
import { type Entry, graphOf, isComposite, outlineOf } from './outline.js';
import { PROVIDER } from './provider.js';
import { identityOf, recordedStack } from './recorded.js';
import type { ResolvedType } from './resolve-type.js';
import { defaultNameOf, InstanceState, type Properties } from './resource-state.js';
import { safeReason } from './secrets.js';
import type { Session } from './session.js';
import { StackNode, type Tree } from './tree.js';
import { overlaid } from './wrap-type.js';

interface Site {
  readonly stack: StackNode;
  readonly layout: Layout;
  readonly scope: Scope;
  readonly report: Report;
}

export const ADOPTED = { action: 'ADOPT', status: 'COMPLETE', reason: 'Stack ADOPT completed successfully' } as const;

const ignore = (): void => {};

/** Heat writes `{}` for a nested stack that it never made, and some types have no id even when they are complete. */
const wasNeverMade = ({ id, action, status, resources }: Handed): boolean =>
  id === undefined && !resources && (action === 'INIT' || (status !== undefined && status !== 'COMPLETE'));

export class Adopter {
  readonly problems: Problem[] = [];
  readonly notices: string[] = [];
  /** What depends on one of these fails for the same cause, which is reported once. */
  private readonly refused = new WeakSet<Instance>();
  private resourceCount = 0;
  private errorCount = 0;

  constructor(
    private readonly session: Session,
    private readonly tree: Tree,
    private readonly belongings: Belongings,
    /** The id for a stack: the one that it had, if that is free. */
    private readonly stackId: (earlier: string | undefined) => Promise<string>,
  ) {}

  async adoptStack(stack: StackNode, layout: Layout, handed: ReadonlyMap<string, Handed>): Promise<void> {
    const { session } = this;
    const report: Report = (problem) => {
      if (problem.severity === 'error') this.errorCount++;
      this.problems.push({ ...problem, via: layout.path });
    };
    const known = this.errorCount;
    const outline = await outlineOf(session.catalog, layout, session.pacer, report);
    this.resourceCount += outline.size;
    if (this.resourceCount > session.maxResources)
      throw new Error(`The stack holds more resources than the limit of ${session.maxResources}.`);
    if (this.errorCount > known) return;

    for (const standIn of stack.instances()) stack.remove(standIn);
    for (const [name, { definition, type }] of outline)
      stack.add(newInstance(stack, name, definition.type, type?.known.handlers.type ?? definition.type));
    for (const [name, { id }] of handed) {
      const path = [...stack.path, name].join('/');
      if (!outline.has(name) && id) this.notices.push(`${path}: the template lacks it, so ${id} is left unmanaged.`);
    }
    const site = { stack, layout, scope: recordedStack(session, stack).scope(layout), report };
    await graphOf(outline).walk((entry) => this.visit(site, entry, handed.get(entry.definition.name)), {
      pacer: session.pacer,
      givesWay: isComposite,
    });
  }

  private notice(instance: Instance, text: string): void {
    this.notices.push(`${pathOf(instance).join('/')}: ${text}`);
  }

  private async visit(site: Site, entry: Entry, handed: Handed | undefined): Promise<void> {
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
      if (!handed) throw new Error('the adopt data has no entry for it.');
      if (wasNeverMade(handed)) return this.notice(instance, 'it was never made. The next update makes it.');
      const { types } = this.session.catalog;
      if (handed.type !== definition.type && types.has(handed.type ?? '') && types.has(definition.type))
        throw new Error(`the adopt data has it as ${handed.type}, and the template as ${definition.type}.`);
      await this.adoptResource({ ...site, report }, entry, type, instance, handed);
    } catch (error) {
      if (error instanceof CloudUnavailable) throw error;
      const message = `"${definition.name}" cannot be adopted: ${safeReason(messageOf(error), instance.values)}`;
      report({ severity: 'error', ...definition.place, atKey: true, message });
    }
    this.session.views.delete(instance);
    this.session.siblings.note(instance);
  }

  private async adoptResource(
    site: Site,
    entry: Entry,
    type: ResolvedType,
    instance: Instance,
    handed: Handed,
  ): Promise<void> {
    const { session } = this;
    const { layout, scope, report } = site;
    const { handlers } = type.known;
    let drafted = await session.reader.settle((note) => draft(scope, entry, type, note), report);
    if (handlers.takesFiles) drafted = withFiles(drafted, layout);
    if (handlers.lookUp) drafted = await withFound(session, drafted, report);
    if (this.refused.has(instance)) return;

    const { externalId, lookups } = drafted;
    // What it was made from, such as a volume's image, need not exist any more.
    const settled = Object.fromEntries(lookups.flatMap((each) => (each.replace ? [] : [[nameKey(each), each.value]])));
    instance.physicalId = typeof externalId === 'string' ? externalId : (handed.id ?? defaultNameOf(instance));
    instance.progress.phase = 'live';
    adopt(instance, await withIds(session, drafted, settled, ignore));
    if (externalId === undefined)
      await this.inherit(instance, handed, (property, id) => {
        for (const lookup of lookups) if (lookup.path.join() === property) settled[nameKey(lookup)] = id;
      });
    const desired = await withIds(session, drafted, settled, report);
    if (this.refused.has(instance) || hasUnknown(desired.values)) return;
    adopt(instance, desired);
    recordPlace(instance, entry, desired, layout.registry.hooks(instance.name));

    if (handlers.composite && externalId === undefined)
      await this.adoptNested(site, instance, desired, await this.asStack(instance, handed));
    else if (!(await this.exists(instance))) {
      if (handed.status !== 'FAILED')
        throw new Error(`${handed.id ?? 'it has no id, or it'} was not found in the cloud.`);
      site.stack.remove(instance);
      site.stack.add(newInstance(site.stack, instance.name, instance.type, instance.resolvedType));
      return this.notice(instance, 'it had failed, and is gone. The next update makes it.');
    } else if (handed.status === 'FAILED') {
      instance.progress.damaged = true;
      this.notice(instance, `it was ${handed.action}_FAILED, so the next update may replace it.`);
    }
    session.names.addOwnId(instance.physicalId);
    Object.assign(instance, ADOPTED, { reason: 'state changed' });
  }

  private async exists(instance: Instance): Promise<boolean> {
    const { read, observe } = this.session.typeOf(instance).handlers;
    const look = read ?? observe;
    return !look || (await look(new InstanceState(this.session, instance))) !== undefined;
  }

  private async inherit(instance: Instance, handed: Handed, pin: AdoptContext<Properties>['pin']): Promise<void> {
    const { session, belongings } = this;
    const { [OWN_DATA]: own, ...ofHeat } = handed.data;
    const rebuild = session.typeOf(instance).handlers.handover?.adopt;
    if (rebuild) {
      const more: Omit<AdoptContext<Properties>, keyof InstanceState> = {
        inherited: handed,
        pin,
        keep: (data) => mergeData(instance, data),
        keepConfig: (config) => void belongings.configs.set(config.id, config),
        keepDeployment: (deployment) => void belongings.deployments.push(deployment),
        keepMailbox: (serverId, mailbox) => void belongings.mailboxes.set(serverId, mailbox),
        notice: (text) => this.notice(instance, text),
      };
      await rebuild(overlaid(new InstanceState(session, instance), more) as InstanceState & typeof more);
    } else if (own) mergeData(instance, JSON.parse(own));
    if (Object.keys(ofHeat).length > 0) mergeData(instance, { [HEAT_DATA]: ofHeat as Record<string, string> });
  }

  private async asStack({ type }: Instance, handed: Handed): Promise<Handed> {
    if (handed.resources || !handed.id) return handed;
    const counterpart = this.session.catalog.counterparts.get(type);
    if (!counterpart)
      throw new Error(`Convect makes ${type} as a nested stack, and the adopt data has a single resource.`);
    return unfolded(handed, counterpart, this.session.cloud);
  }

  private async adoptNested(
    { layout, report }: Site,
    instance: Instance,
    desired: Desired,
    handed: Handed,
  ): Promise<void> {
    const { session, tree } = this;
    const { row } = newChild(instance);
    const own = { id: await this.stackId(handed.id), name: handed.name ?? row.name };
    const child = new StackNode({ ...row, ...own, ...ADOPTED }, instance.stack);
    child.holder = instance;
    instance.physicalId = own.id;
    tree.stacks.set(own.id, child);
    // A group's goal builds on the members that it has.
    for (const name of handed.members) child.add(newInstance(child, name, '', PROVIDER.handlers.type));

    const proposed = await proposeChild(session, layout, instance, desired, report);
    const inner =
      !isUnknown(proposed) &&
      childLayout(layout.program, child.path, proposed.goal, identityOf(session, child), report);
    if (isUnknown(proposed) || !inner) throw new Error('what its nested stack holds cannot be worked out.');
    if (proposed.data) mergeData(instance, proposed.data);
    recordGoal(session, child, inner, proposed.goal);
    const known = this.errorCount;
    await this.adoptStack(child, inner, handed.resources ?? new Map());
    if (this.errorCount > known) this.refused.add(instance);
  }
}
