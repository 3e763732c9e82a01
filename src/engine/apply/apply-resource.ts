// Carries out the decision for one resource.

import type { ResourceType } from '../../plugin/index.js';
import type { ValueMap } from '../../template/index.js';
import { isUnknown } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import { defaultNameOf, InstanceState } from '../evaluate/resource-state.js';
import { faultsAsErrors } from '../model/faults.js';
import type { Instance } from '../model/instance.js';
import { NO_VALUES, newInstance, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { plainProperties } from '../model/properties.js';
import type { Decision } from '../plan/decide.js';
import { decide } from '../plan/decide.js';
import { updateEffectOf } from '../plan/effects.js';
import { applyComposite } from './apply-composite.js';
import type { Applying } from './applying.js';
import { expectSignals, meetCreationPolicy } from './creation-policy.js';
import type { HandlerContext } from './handler-context.js';
import { pauseAtHook } from './hooks.js';
import { confirm, recordApplied, recordPlacement } from './record.js';
import { makeRoom, retire } from './remove.js';
import type { Run } from './run.js';
import { failure, perform, recover } from './step.js';

/** Makes the instance that the decision builds on the current one, and retires any other. */
function takeOver({ run, stack }: Applying, entry: Entry, { prior, difference, desired, isGone }: Decision): Instance {
  const isNew = !prior || difference.action === 'replace';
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

async function create(run: Run, instance: Instance, desired: Desired): Promise<void> {
  const { handlers } = desired.type.known;
  const { externalId, creationPolicy } = desired;
  recordApplied(instance, desired);
  transition(run.journal, instance, { kind: 'create-begun' });
  expectSignals(instance, externalId === undefined ? creationPolicy : undefined);
  await perform(run, instance, 'CREATE', async (context) => {
    if (externalId === undefined) {
      if (context.resumed) await recover(run, instance, context);
      await handlers.create?.(context);
      instance.physicalId ??= defaultNameOf(instance);
      if (creationPolicy) await meetCreationPolicy(context, instance, creationPolicy);
    } else {
      instance.physicalId = isUnknown(externalId) ? undefined : externalId;
      run.outgoing.addExternal(instance);
      if (handlers.read && !(await handlers.read(context)))
        throw new Error(`The external resource ${instance.physicalId} was not found.`);
    }
    transition(run.journal, instance, { kind: 'applied' });
  });
}

function stableAttributes({ attributes }: Instance, handlers: ResourceType): ValueMap {
  const isStable = (name: string): boolean => {
    const attribute = handlers.attributes?.[name];
    return attribute !== undefined && 'freshness' in attribute && attribute.freshness === 'stable';
  };
  return attributes === NO_VALUES ? attributes : new Map([...attributes].filter(([name]) => isStable(name)));
}

async function update(run: Run, instance: Instance, decision: Decision): Promise<void> {
  const { desired, previous = instance.values } = decision;
  const { changed } = decision.difference;
  const { handlers } = desired.type.known;
  transition(run.journal, instance, { kind: 'update-begun', changed: [...changed] });
  const work = async (context: HandlerContext): Promise<void> => {
    if (isReleased(instance.lifecycle)) {
      await handlers.reclaim?.(context);
      transition(run.journal, instance, { kind: 'reclaimed' });
    }
    if (changed.size > 0) await handlers.update?.(context, { previous: plainProperties(previous), changed });
    instance.attributes = stableAttributes(instance, handlers);
    recordApplied(instance, desired);
    await handlers.copyMetadata?.(context);
    transition(run.journal, instance, { kind: 'applied' });
  };
  await perform(run, instance, 'UPDATE', work, desired.values);
}

/** Clears the way for the decision: the gate must agree, and outgoing instances must give up what this one claims. */
async function prepare(run: Run, instance: Instance, decision: Decision): Promise<void> {
  const { desired, difference } = decision;
  const effect = difference.action === 'update' ? updateEffectOf(decision) : undefined;
  if (effect) await run.gate.check({ instance, verb: 'update', effect });
  const { claims } = desired.type.known.handlers;
  const isTaking = difference.action !== 'none' || isReleased(instance.lifecycle);
  if (claims && isTaking && desired.externalId === undefined)
    await makeRoom(run, claims(new InstanceState(run.evaluator, instance, desired.values)));
}

export async function applyResource(applying: Applying, entry: Entry): Promise<void> {
  const { run, stack, layout } = applying;
  const { definition, type } = entry;
  const hooks = layout.registry.hooks(definition.name);
  let instance = stack.current(definition.name) ?? stack.named(definition.name)[0];
  if (!instance || !type) return;

  const existed = instance.lifecycle.phase === 'live';
  if (hooks.length > 0) await pauseAtHook(run, instance, existed ? 'pre-update' : 'pre-create', hooks);

  let decision: Decision;
  try {
    decision = await faultsAsErrors(layout, (report) => decide(applying, entry, type, report));
    instance = takeOver(applying, entry, decision);
    // The instance may use an outgoing one until its own update is done, so that one must outlast it.
    const lingering = instance.requires.filter((id) => run.outgoing.has(id));
    if (recordPlacement(instance, entry, decision.desired, hooks, lingering)) run.journal.touch(instance);
    await prepare(run, instance, decision);
  } catch (error) {
    throw failure(run, instance, instance.lifecycle.phase === 'live' ? 'UPDATE' : 'CREATE', error);
  }

  const { lifecycle, placement } = instance;
  if (type.known.handlers.composite && !placement.external) await applyComposite(applying, instance, decision);
  else if (lifecycle.phase !== 'live') await create(run, instance, decision.desired);
  else if (decision.difference.action === 'update' || lifecycle.released) await update(run, instance, decision);
  else confirm(run, instance, decision);

  if (hooks.length > 0) await pauseAtHook(run, instance, existed ? 'post-update' : 'post-create', hooks);
}
