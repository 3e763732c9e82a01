// Works out what each of a plan's changes costs, and puts those that are certain to the gate.

import type { Effect } from '../../plugin/index.js';
import type { Problem } from '../../template/index.js';
import { hasUnknown } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import type { Instance } from '../model/instance.js';
import { removalEffectOf, updateEffectOf, worstOf } from './effects.js';
import type { Gate } from './gate.js';
import { PROTECTED } from './gate.js';
import type { Consequence, PlacedItem, PlanItem } from './plan-item.js';
import { mayRemove } from './plan-item.js';

export interface Assessment {
  readonly consequences: ReadonlyMap<PlanItem, Consequence>;
  /** The gate's objections. */
  readonly problems: readonly Problem[];
}

/** `externalPaths` has, by physical id, the resources that the new template names as external. */
function reasonToKeep(instance: Instance, externalPaths: ReadonlyMap<unknown, string>): string | undefined {
  if (instance.placement.external) return 'it is external';
  if (instance.placement.deletionPolicy === 'Retain') return 'its deletion policy is Retain';
  const path = instance.physicalId === undefined ? undefined : externalPaths.get(instance.physicalId);
  return path === undefined ? undefined : `"${path}" names it as external`;
}

export async function assess(evaluator: Evaluator, gate: Gate, all: Iterable<PlacedItem>): Promise<Assessment> {
  const externalPaths = new Map<unknown, string>();
  const changing: PlacedItem[] = [];
  for (const placed of all) {
    const { instance, action, decision, deferred } = placed.item;
    if (decision?.desired.externalId !== undefined) externalPaths.set(decision.desired.externalId, placed.path);
    if (instance && (action !== 'none' || deferred)) changing.push(placed);
  }

  const consequences = new Map<PlanItem, Consequence>();
  async function assessOne({ item, place }: PlacedItem): Promise<Problem[]> {
    const { action, certain, decision } = item;
    const instance = item.instance as Instance;
    const isRemoved = mayRemove(item);
    const keptBecause = isRemoved ? reasonToKeep(instance, externalPaths) : undefined;
    // A replacement that is only possible may turn out to be an update in place.
    const mayUpdate = decision && (action === 'update' || (action === 'replace' && !certain));
    const inPlace = mayUpdate ? updateEffectOf(decision) : undefined;
    const removal = isRemoved ? await removalEffectOf(evaluator, instance, keptBecause !== undefined) : undefined;
    const effect = worstOf(removal, inPlace);
    const verb = action === 'delete' ? 'delete' : decision?.difference.action === 'replace' ? 'replace' : 'update';
    if (effect || keptBecause) consequences.set(item, { effect, keptBecause, isOwn: gate.isOwn({ instance, verb }) });

    // What is only possible is put to the gate by the apply, once the values are known.
    if (!certain || action === 'none' || decision?.isGone) return [];
    const step = { instance, verb, effect: verb === 'update' ? certainEffect(item) : removal } as const;
    const message = await gate.objection(step);
    return message ? [{ severity: 'error', ...place, message, code: PROTECTED }] : [];
  }
  return { consequences, problems: (await Promise.all(changing.map(assessOne))).flat() };
}

/** The effect of an update's changes that do not hang on unknown values. */
function certainEffect({ decision, values }: PlanItem): Effect | undefined {
  if (decision?.difference.action !== 'update') return undefined;
  const changed = new Set([...decision.difference.changed].filter((name) => !hasUnknown(values.get(name) ?? null)));
  return updateEffectOf({ ...decision, difference: { ...decision.difference, changed } });
}
