// Carries out the decision for one resource.

import { isUnknown } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import { holdingsOf, type Keys } from '../evaluate/holdings.js';
import { defaultNameOf } from '../evaluate/resource-state.js';
import { faultsAsErrors } from '../model/faults.js';
import type { Instance } from '../model/instance.js';
import { isRecorded, newInstance, pathOf, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { plainProperties } from '../model/properties.js';
import type { Clearing } from '../plan/clearing.js';
import type { Decision } from '../plan/decide.js';
import { decide } from '../plan/decide.js';
import { cannotCreateFirst } from '../plan/rules.js';
import { areAlike, differingFrom } from '../plan/succession.js';
import { callingOff } from '../plan/survivors.js';
import type { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { failure, perform, recover } from '../run/step.js';
import type { ResolvedType } from '../types/resolve-type.js';
import { applyComposite } from './apply-composite.js';
import type { Applying } from './applying.js';
import { expectSignals, meetCreationPolicy } from './creation-policy.js';
import { foresightOf } from './foresight.js';
import { freshenFollowers, repeatOf } from './freshen.js';
import { pauseAtHook } from './hooks.js';
import { type ClearedWay, locksOf, makeWay } from './make-way.js';
import { checkReadStackStays } from './readers.js';
import { confirm, recordApplied, recordPlacement, recordRules } from './record.js';
import { retire } from './remove.js';
import { checkUpdate, update } from './update.js';

/** Makes the instance that the decision builds on the current one, and retires any other. */
function takeOver({ run, stack }: Applying, entry: Entry, decision: Decision): Instance {
  const { prior, difference, desired, isGone, isSpared } = decision;
  const isNew = !prior || difference.action === 'replace';
  if (isSpared && prior) transition(run.journal, prior, callingOff(desired.type.known));
  const outgoing = stack.current(entry.definition.name);
  if (!isNew && prior === outgoing) return prior;
  if (isGone && prior) transition(run.journal, prior, { kind: 'found-gone' });
  if (outgoing) {
    // A plan shows an instance that gives way to a survivor as deleted.
    run.gate.checkAhead(outgoing, isNew ? 'replace' : 'delete');
    retire(run, outgoing);
  }
  const instance = isNew
    ? newInstance(stack, entry.definition, desired.type.known.handlers.type, run.clock.now())
    : prior;
  if (isNew) stack.add(instance);
  instance.current = true;
  run.journal.touch(instance);
  return instance;
}

/** Brings an object that was handed over in line with its new resource. */
async function adapt(run: Run, giver: Instance, desired: Desired, context: HandlerContext): Promise<void> {
  const { handlers, schemas } = desired.type.known;
  // A default name is made from the resource's own.
  const hasDefaultName = schemas.name?.updatable && !desired.values.has('name');
  const changed = new Set([...differingFrom(giver, desired), ...(hasDefaultName ? ['name'] : [])]);
  if (changed.size === 0) return;
  // A rollback that returns to the giver must set these properties back.
  if (giver.lifecycle.phase === 'live') transition(run.journal, giver, { kind: 'update-begun', changed: [...changed] });
  await context.record({});
  await handlers.update?.(context, { previous: plainProperties(giver.values), changed });
}

/** With a `giver`, the instance starts from that one's record, so its type's `create` finds the work done. */
async function create(run: Run, instance: Instance, desired: Desired, giver: Instance | undefined): Promise<void> {
  if (giver) Object.assign(instance, { physicalId: giver.physicalId, data: giver.data });
  const { handlers } = desired.type.known;
  const { externalId, creationPolicy } = desired;
  recordApplied(instance, desired);
  transition(run.journal, instance, { kind: 'create-begun' });
  expectSignals(instance, externalId === undefined ? creationPolicy : undefined);
  await perform(run, instance, 'CREATE', async (context) => {
    if (externalId === undefined) {
      if (context.resumed) await recover(run, instance, context);
      await handlers.create?.(context);
      await checkReadStackStays(run, instance);
      if (giver) await adapt(run, giver, desired, context);
      instance.physicalId ??= defaultNameOf(instance);
      if (creationPolicy) await meetCreationPolicy(context, instance, creationPolicy);
    } else {
      instance.physicalId = isUnknown(externalId) ? undefined : externalId;

      if (handlers.read && !(await handlers.read(context)))
        throw new Error(`The external resource ${instance.physicalId} was not found.`);
    }
    freshenFollowers(run, instance, instance.values);
    transition(run.journal, instance, { kind: 'applied' });
    foresightOf(run).done(instance);
  });
}

/** Clears the way for the decision: the gate must agree, and others must give up what this instance needs. */
async function prepare(run: Run, instance: Instance, decision: Decision, keys: Keys): Promise<ClearedWay | undefined> {
  const { desired, difference } = decision;
  await checkUpdate(run, instance, decision);
  const { claims, footprint, blockers } = desired.type.known.handlers;
  const isTaking = difference.action !== 'none' || isReleased(instance.lifecycle);
  const order = decision.rules?.replace;
  if (!isTaking || !(claims ?? footprint ?? blockers ?? order) || desired.externalId !== undefined) return undefined;
  const holdings = holdingsOf(run.evaluator);
  const wanted = difference.action === 'none' ? holdings.keysOf(instance) : keys;
  // A resource that has this one's object as a part may be just now deciding whether to delete that.
  const sharing = (): Instance[] => [instance, ...(wanted.identity ? holdings.holdersOf(wanted.identity) : [])];
  async function find(clearing: Clearing): Promise<void> {
    await clearing.beforeChange(instance, decision, wanted);
    const deletesOld = clearing.steps.some((step) => step.kind === 'delete' && step.instance === decision.prior);
    if (deletesOld && order === 'create_first') throw new Error(cannotCreateFirst(pathOf(instance).join('/')));
  }
  return makeWay(run, find, sharing);
}

/** Decides again for as long as another resource, in making way for itself, changes the instance under the decision. */
async function settledDecision(applying: Applying, entry: Entry, type: ResolvedType): Promise<Decision> {
  const locks = locksOf(applying.run);
  for (;;) {
    const values = applying.stack.current(entry.definition.name)?.values;
    const decision = await faultsAsErrors(applying.layout, (report) => decide(applying, entry, type, report));
    const { prior } = decision;
    const isUntouched = !prior?.current || prior.values === values;
    if (!prior || (isRecorded(prior) && isUntouched && !locks.has(prior))) return decision;
    await locks.get(prior);
  }
}

export async function applyResource(applying: Applying, entry: Entry): Promise<void> {
  const { run, stack, layout } = applying;
  const { definition, type } = entry;
  if (!type) return;
  const { handlers } = type.known;
  const { isRepeating } = repeatOf(run);
  const hooks = layout.registry.hooks(definition.name);
  const pauses = isRepeating ? [] : hooks;
  // A resource has no instance if that was deleted first, to make way for another.
  if (stack.named(definition.name).length === 0)
    stack.add(newInstance(stack, definition, handlers.type, run.clock.now()));
  let instance = stack.current(definition.name) ?? (stack.named(definition.name)[0] as Instance);

  const existed = instance.lifecycle.phase === 'live';
  if (pauses.length > 0) await pauseAtHook(run, instance, existed ? 'pre-update' : 'pre-create', pauses);

  let decision: Decision;
  let way: ClearedWay | undefined;
  try {
    decision = await settledDecision(applying, entry, type);
    // A policy that replaces on every update has had its way in the first walk.
    if (isRepeating && existed && !handlers.composite && decision.difference.properties.length === 0) return;
    const replaced = stack.current(definition.name);
    instance = takeOver(applying, entry, decision);
    const keys = foresightOf(run).decided(instance, decision, replaced === instance ? undefined : replaced);
    // The instance may use an outgoing one until its own update is done, so that one must outlast it.
    const lingering = instance.requires.filter((id) => run.outgoing.has(id));
    if (recordPlacement(instance, entry, decision.desired, hooks, lingering)) run.journal.touch(instance);
    way = await prepare(run, instance, decision, keys);
    if (recordRules(instance, decision.rules)) run.journal.touch(instance);
  } catch (error) {
    if (!isRecorded(instance)) throw error;
    throw failure(run, instance, instance.lifecycle.phase === 'live' ? 'UPDATE' : 'CREATE', error);
  }

  const { lifecycle, placement } = instance;
  const { desired, difference } = decision;
  const giver = [...(way?.givers ?? [])].find((each) => areAlike(run.evaluator, each, desired));
  // A create may wait long for its guest, and nothing that it has displaced can come back before it ends.
  if (lifecycle.phase !== 'live' && !way?.givers.size) way?.unlock();
  try {
    await run.evaluator.slicer.turnFor(desired.values);
    if (handlers.composite && !placement.external) await applyComposite(applying, instance, decision);
    else if (lifecycle.phase !== 'live') await create(run, instance, desired, giver);
    else if (difference.action === 'update' || (lifecycle.released && way)) await update(run, instance, decision);
    else confirm(run, instance, decision);
  } finally {
    way?.unlock();
  }

  if (pauses.length > 0) await pauseAtHook(run, instance, existed ? 'post-update' : 'post-create', pauses);
}
