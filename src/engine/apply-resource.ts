// Carries out the decision for one resource.
import { isDeepStrictEqual } from 'node:util';
import { hasSecret, isUnknown, same } from '../template/index.js';
import { applyComposite } from './apply-composite.js';
import { meetCreationPolicy } from './creation-policy.js';
import { type Decision, decide, type Situation } from './decide.js';
import type { Desired } from './desired.js';
import { sourceOf } from './diff.js';
import { faultsAsErrors } from './faults.js';
import type { HandlerContext } from './handler-context.js';
import { pauseAtHook } from './hooks.js';
import { type Instance, NO_VALUES, newInstance } from './instance.js';
import type { Entry } from './outline.js';
import { makeRoom, retire } from './remove.js';
import { defaultNameOf, InstanceState, plainProperties } from './resource-state.js';
import type { Run } from './run.js';
import { complete, failure, perform, recover } from './step.js';
import type { StackNode } from './tree.js';

export interface Applying extends Situation {
  readonly run: Run;
  readonly stack: StackNode;
}

const sameList = (a: readonly string[] = [], b: readonly string[] = []): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);
const orNothing = (list: readonly string[]): readonly string[] | undefined => (list.length > 0 ? list : undefined);

export function requirementsOf(stack: StackNode, entry: Entry): string[] {
  return entry.needs.flatMap((name) => stack.current(name)?.id ?? []);
}

/** Makes the instance that the decision builds on the current one, and retires any other. */
function takeOver({ run, stack }: Applying, entry: Entry, { prior, difference, desired, isGone }: Decision): Instance {
  const { name, type } = entry.definition;
  const isNew = !prior || difference.action === 'replace';
  const outgoing = stack.current(name);
  if (!isNew && prior === outgoing) return prior;
  // Only what it made beside itself is left, so there is nothing to approve, release or snapshot.
  if (isGone && prior) prior.progress.phase = 'deleting';
  if (outgoing) {
    run.checkApproved(outgoing, 'replace');
    retire(run, outgoing);
  }
  const instance = isNew ? newInstance(stack, name, type, desired.type.known.handlers.type) : prior;
  if (isNew) stack.add(instance);
  instance.current = true;
  run.journal.touch(instance);
  return instance;
}

/** Records what needs no handler, and says whether any of that has changed. `lingering` are requirements to keep. */
export function recordPlace(
  instance: Instance,
  entry: Entry,
  desired: Desired,
  hooks: readonly string[],
  lingering: readonly string[] = [],
): boolean {
  const { progress } = instance;
  const requires = [...new Set([...requirementsOf(instance.stack, entry), ...lingering])];
  const deletionPolicy = desired.deletionPolicy === 'Delete' ? undefined : desired.deletionPolicy;
  const deleteHooks = hooks.filter((hook) => hook.endsWith('-delete'));
  const external = desired.externalId === undefined ? undefined : true;
  const isSame =
    instance.type === entry.definition.type &&
    progress.deletionPolicy === deletionPolicy &&
    progress.external === external &&
    sameList(instance.requires, requires) &&
    sameList(progress.provides, entry.provides) &&
    sameList(progress.after, entry.after) &&
    sameList(progress.deleteHooks, deleteHooks) &&
    same(instance.updatePolicy, desired.updatePolicy);
  if (isSame) return false;
  Object.assign(instance, { type: entry.definition.type, requires, updatePolicy: desired.updatePolicy });
  const lists = {
    provides: orNothing(entry.provides),
    after: orNothing(entry.after),
    deleteHooks: orNothing(deleteHooks),
  };
  Object.assign(progress, { deletionPolicy, external, ...lists });
  return true;
}

/** Records the desired state as the one applied. */
export function adopt(instance: Instance, desired: Desired): void {
  instance.resolvedType = desired.type.known.handlers.type;
  instance.values = desired.values;
  instance.metadata = desired.metadata;
  instance.progress.names = desired.names;
  instance.progress.source = sourceOf(desired);
}

export function markWell({ progress }: Instance): void {
  Object.assign(progress, { phase: 'live', damaged: undefined, unsettled: undefined });
}

async function create(run: Run, instance: Instance, desired: Desired): Promise<void> {
  const { handlers } = desired.type.known;
  const { externalId, creationPolicy } = desired;
  adopt(instance, desired);
  instance.progress.phase = 'creating';
  instance.progress.awaitsSignals = creationPolicy && externalId === undefined;
  await perform(run, instance, 'CREATE', async (context) => {
    if (externalId === undefined) {
      if (context.resumed) await recover(run, instance, context);
      await handlers.create?.(context);
      instance.physicalId ??= defaultNameOf(instance);
      if (creationPolicy) await meetCreationPolicy(context, instance, creationPolicy);
    } else {
      instance.physicalId = isUnknown(externalId) ? undefined : externalId;
      if (handlers.read && !(await handlers.read(context)))
        throw new Error(`The external resource ${instance.physicalId} was not found.`);
    }
    markWell(instance);
  });
}

async function update(
  run: Run,
  instance: Instance,
  { desired, observed, difference: { changed } }: Decision,
): Promise<void> {
  const { handlers } = desired.type.known;
  const { progress } = instance;
  const previous = observed ?? instance.values;
  if (changed.size > 0) progress.unsettled = [...changed];
  const work = async (context: HandlerContext): Promise<void> => {
    if (progress.released) {
      await handlers.reclaim?.(context);
      progress.released = undefined;
    }
    if (changed.size > 0) await handlers.update?.(context, { previous: plainProperties(previous), changed });
    const isStable = (name: string): boolean => {
      const attribute = handlers.attributes?.[name];
      return attribute !== undefined && 'freshness' in attribute && attribute.freshness === 'stable';
    };
    if (instance.attributes !== NO_VALUES)
      instance.attributes = new Map([...instance.attributes].filter(([name]) => isStable(name)));
    adopt(instance, desired);
    await handlers.copyMetadata?.(context);
    markWell(instance);
  };
  await perform(run, instance, 'UPDATE', work, desired.values);
}

/** Nothing differs, but the record may: it may show a failure that touched nothing, or lack new names and secret marks. */
export function confirm(run: Run, instance: Instance, { desired, observed }: Decision): void {
  const isStale =
    observed !== undefined ||
    instance.progress.source !== sourceOf(desired) ||
    (desired.type.known.handlers.composite && !same(instance.values, desired.values)) ||
    hasSecret(desired.values) !== hasSecret(instance.values) ||
    !isDeepStrictEqual(desired.names, instance.progress.names);
  if (isStale) {
    adopt(instance, desired);
    run.session.views.delete(instance);
    run.journal.touch(instance);
  }
  if (instance.status === 'COMPLETE') return;
  markWell(instance);
  complete(run, instance, 'UPDATE');
}

export async function applyResource(applying: Applying, entry: Entry): Promise<void> {
  const { run, stack, layout } = applying;
  const { definition, type } = entry;
  const hooks = layout.registry.hooks(definition.name);
  let instance = stack.current(definition.name) ?? stack.named(definition.name)[0];
  if (!instance || !type) return;
  const existed = instance.progress.phase === 'live';
  if (hooks.length > 0) await pauseAtHook(run, instance, existed ? 'pre-update' : 'pre-create', hooks);

  let decision: Decision;
  try {
    decision = await faultsAsErrors(layout, (report) => decide(applying, entry, type, report));
    instance = takeOver(applying, entry, decision);
    // It may still use an outgoing instance until its own update is done, so that one must outlast it.
    const lingering = instance.requires.filter((id) => run.outgoing.has(id));
    if (recordPlace(instance, entry, decision.desired, hooks, lingering)) run.journal.touch(instance);
    const { claims } = type.known.handlers;
    const isTaking = decision.difference.action !== 'none' || instance.progress.released;
    if (claims && isTaking && !instance.progress.external) {
      await makeRoom(run, claims(new InstanceState(run.session, instance, decision.desired.values)));
    }
  } catch (error) {
    throw failure(run, instance, instance.progress.phase === 'live' ? 'UPDATE' : 'CREATE', error);
  }

  const { desired, difference } = decision;
  const isMade = instance.progress.phase === 'live';
  if (type.known.handlers.composite && !instance.progress.external) await applyComposite(applying, instance, decision);
  else if (!isMade) await create(run, instance, desired);
  else if (difference.action === 'update' || instance.progress.released) await update(run, instance, decision);
  else confirm(run, instance, decision);

  if (hooks.length > 0) await pauseAtHook(run, instance, existed ? 'post-update' : 'post-create', hooks);
}
