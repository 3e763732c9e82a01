// Asks a type what a change to one of its resources costs.

import { CloudUnavailable, dataLoss, type Effect, type PlannedMembers } from '../../plugin/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { desiredKeys, holdingsOf } from '../evaluate/holdings.js';
import { InstanceState } from '../evaluate/resource-state.js';
import { messageOf } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import type { Properties } from '../model/properties.js';
import { plainProperties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import type { Decision } from './decide.js';

/** Whether the cloud may have something of the instance. */
export const mayExist = ({ lifecycle: { phase } }: Instance): boolean => phase !== 'planned' && phase !== 'gone';

export function worstOf(...effects: (Effect | undefined)[]): Effect | undefined {
  return effects.find((effect) => effect?.impact === 'data') ?? effects.find((effect) => effect !== undefined);
}

/** The parts that an update in place leaves to other resources, and the properties that lose no part but those. */
export async function lentBy(
  evaluator: Evaluator,
  { prior, desired }: Decision,
): Promise<{ keys: string[]; properties: string[]; unharmed: string[] }> {
  const holdings = holdingsOf(evaluator);
  const parts = prior ? [...holdings.keysOf(prior).parts] : [];
  const kept = prior && parts.length > 0 ? desiredKeys(evaluator, prior, desired).shared : undefined;
  const [keys, properties, harmed] = [[] as string[], new Set<string>(), new Set<string>()];
  for (const [key, property] of parts.filter(([each]) => !kept?.has(each))) {
    const isLent = await holdings.isWanted(key, prior as Instance);
    if (isLent) keys.push(key);
    (isLent ? properties : harmed).add(property);
  }
  return { keys, properties: [...properties], unharmed: [...properties].filter((name) => !harmed.has(name)) };
}

/** The effect of the decision, if it is carried out in place. */
export async function updateEffectOf(evaluator: Evaluator, decision: Decision): Promise<Effect | undefined> {
  const { desired, difference, prior, previous } = decision;
  const { updateEffect, type } = desired.type.known.handlers;
  if (!updateEffect || !prior || difference.changed.size === 0 || (prior.resolvedType !== type && !previous))
    return undefined;
  const next = plainProperties(desired.values) as PlannedMembers<Properties>;
  const state = new InstanceState(evaluator, prior);
  const effectOf = async (changed: ReadonlySet<string>): Promise<Effect | undefined> =>
    updateEffect(next, { previous: plainProperties(previous ?? prior.values), changed }, prior.data, state);
  const effect = await effectOf(difference.changed);
  const { unharmed = [] } = effect?.impact === 'downtime' ? await lentBy(evaluator, decision) : {};
  return unharmed.length > 0
    ? effectOf(new Set([...difference.changed].filter((name) => !unharmed.includes(name))))
    : effect;
}

/** The effect of dropping an instance from its stack. `isKept` says that the cloud's object stays. */
export async function removalEffectOf(
  evaluator: Evaluator,
  instance: Instance,
  isKept: boolean,
): Promise<Effect | undefined> {
  const { deleteEffect, local } = evaluator.findType(instance)?.handlers ?? {};
  // What lives only in the store, such as a generated password, is lost with its record even if it is retained.
  if (!deleteEffect || !mayExist(instance) || instance.placement.external || (isKept && !local)) return undefined;
  try {
    return await deleteEffect(new InstanceState(evaluator, instance));
  } catch (error) {
    if (error instanceof CloudUnavailable) throw error;
    // A resource that cannot be read must still be deletable, so the worst is assumed.
    return dataLoss(`What it holds could not be read: ${safeReason(messageOf(error), instance.values)}`);
  }
}
