// Asks a type what a change to one of its resources costs.

import { CloudUnavailable, dataLoss, type Effect, type PlannedMembers } from '../../plugin/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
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

/** The effect of the decision, if it is carried out in place. */
export function updateEffectOf({ desired, difference: { changed }, prior, previous }: Decision): Effect | undefined {
  const { updateEffect } = desired.type.known.handlers;
  if (!updateEffect || !prior || changed.size === 0 || prior.resolvedType !== desired.type.known.handlers.type)
    return undefined;
  const next = plainProperties(desired.values) as PlannedMembers<Properties>;
  return updateEffect(next, { previous: plainProperties(previous ?? prior.values), changed }, prior.data);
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
