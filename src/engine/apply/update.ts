// Changes an instance in place.

import { RECLAIMED } from '../../plugin/index.js';
import { keepAttributes, outlastsUpdate } from '../evaluate/freshness.js';
import { type Instance, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { plainProperties } from '../model/properties.js';
import type { Decision } from '../plan/decide.js';
import { lentBy, updateEffectOf } from '../plan/effects.js';
import type { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { perform } from '../run/step.js';
import { foresightOf } from './foresight.js';
import { freshenFollowers, makeStale } from './freshen.js';
import { checkReadStackStays } from './readers.js';
import { recordApplied } from './record.js';

/** Takes back what the instance has released. */
export async function reclaim(run: Run, instance: Instance, context: HandlerContext): Promise<void> {
  await run.evaluator.typeOf(instance).handlers.reclaim?.(context);
  makeStale(run, instance, RECLAIMED);
  freshenFollowers(run, instance, instance.values, new Set([RECLAIMED]));
  transition(run.journal, instance, { kind: 'reclaimed' });
}

export async function checkUpdate(run: Run, instance: Instance, decision: Decision): Promise<void> {
  const effect = decision.difference.action === 'update' ? await updateEffectOf(run.evaluator, decision) : undefined;
  if (effect) await run.gate.check({ instance, verb: 'update', effect });
}

export async function update(run: Run, instance: Instance, decision: Decision): Promise<void> {
  const { desired, previous = instance.values } = decision;
  const { changed } = decision.difference;
  const { handlers } = desired.type.known;
  transition(run.journal, instance, { kind: 'update-begun', changed: [...changed] });
  const work = async (context: HandlerContext): Promise<void> => {
    if (isReleased(instance.lifecycle)) await reclaim(run, instance, context);
    if (changed.size > 0) await handlers.update?.(context, { previous: plainProperties(previous), changed });
    await checkReadStackStays(run, instance);
    // If the operation fails before another resource has taken a part over, the next one must still account for it.
    const { keys, properties } = await lentBy(run.evaluator, decision);
    const { lent } = instance.features;
    if (keys.length > 0)
      instance.features.lent = {
        keys: [...keys, ...(lent?.keys ?? [])],
        properties: [...properties, ...(lent?.properties ?? [])],
      };
    keepAttributes(instance, handlers, (attribute) => outlastsUpdate(attribute, changed));
    freshenFollowers(run, instance, instance.values, changed);
    recordApplied(instance, desired);
    freshenFollowers(run, instance, instance.values, changed);
    await handlers.copyMetadata?.(context);
    transition(run.journal, instance, { kind: 'applied' });
    foresightOf(run).done(instance);
  };
  await perform(run, instance, 'UPDATE', work, desired.values);
}
