// Works out what each of a plan's changes costs, and puts those that are certain to the gate.

import { downtime, type Effect, objectKey } from '../../plugin/index.js';
import type { Problem } from '../../template/index.js';
import { hasUnknown } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { holdingsOf } from '../evaluate/holdings.js';
import { REFUSED_CHANGE } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import { removalEffectOf, updateEffectOf, worstOf } from './effects.js';
import type { Gate } from './gate.js';
import { PROTECTED } from './gate.js';
import type { Consequence, PlacedItem, PlanItem } from './plan-item.js';
import { mayRemove } from './plan-item.js';
import type { Sequence } from './sequence.js';

export interface Assessment {
  readonly consequences: ReadonlyMap<PlanItem, Consequence>;
  /** The gate's objections. */
  readonly problems: readonly Problem[];
  /** The instances that stay in the template, but that the cloud deletes along with another. */
  readonly remade: ReadonlySet<Instance>;
}

const INTERRUPTED = downtime('It is cut off for a while, and addresses that the cloud chose may change.');

function reasonToKeep(instance: Instance, sequence: Sequence): string | undefined {
  if (instance.placement.external) return 'it is external';
  if (instance.placement.deletionPolicy === 'Retain') return 'its deletion policy is Retain';
  const { path, item } = sequence.successorOf(instance) ?? {};
  return (
    path && `"${path}" ${item?.decision?.desired.externalId === undefined ? 'takes it over' : 'names it as external'}`
  );
}

export async function assess(
  evaluator: Evaluator,
  gate: Gate,
  all: readonly PlacedItem[],
  sequence: Sequence,
): Promise<Assessment> {
  for (const { path, item } of all) gate.heed(path, item.decision?.rules);
  const changing = all.filter(({ item }) => item.instance && (item.action !== 'none' || item.deferred));
  const consequences = new Map<PlanItem, Consequence>();
  async function assessOne({ item, place }: PlacedItem): Promise<Problem[]> {
    const { action, certain, decision } = item;
    const instance = item.instance as Instance;
    const isRemoved = mayRemove(item);
    const keptBecause = isRemoved ? reasonToKeep(instance, sequence) : undefined;
    // A replacement that is only possible may turn out to be an update in place.
    const mayUpdate = decision && (action === 'update' || (action === 'replace' && !certain));
    const inPlace = mayUpdate ? await updateEffectOf(evaluator, decision) : undefined;
    const removal = isRemoved ? await removalEffectOf(evaluator, instance, keptBecause !== undefined) : undefined;
    const effect = worstOf(removal, inPlace);
    const verb = action === 'delete' ? 'delete' : decision?.difference.action === 'replace' ? 'replace' : 'update';
    if (effect || keptBecause) consequences.set(item, { effect, keptBecause, isOwn: gate.isOwn({ instance, verb }) });

    // What is only possible is put to the gate by the apply, once the values are known.
    if (!certain || action === 'none' || decision?.isGone) return [];
    const step = {
      instance,
      verb,
      effect: verb === 'update' ? await certainEffect(evaluator, item) : removal,
    } as const;
    const message = await gate.objection(step);
    return message ? [{ severity: 'error', ...place, message, code: PROTECTED }] : [];
  }
  const problems = (await Promise.all(changing.map(assessOne))).flat();

  const staying = new Map(
    all.filter(({ item }) => item.decision && !mayRemove(item)).map((each) => [each.item.instance, each]),
  );
  const add = (item: PlanItem, note: string, effect?: Effect): void => {
    const known = consequences.get(item) ?? { effect, keptBecause: undefined, isOwn: false };
    consequences.set(item, { ...known, effect: known.effect ?? effect, note });
  };
  const remade = new Set<Instance>();
  for (const { item, path, place } of all) {
    const { instance, subject, certain } = item;
    const note = (instance && sequence.notes.get(instance)) ?? (subject && sequence.notes.get(subject));
    if (note) add(item, note, instance && sequence.interrupted.has(instance) ? INTERRUPTED : undefined);
    const { impact, cascades = [] } = consequences.get(item)?.effect ?? {};
    for (const holder of cascades.flatMap(({ physicalId }) => holdingsOf(evaluator).holdersOf(objectKey(physicalId)))) {
      const victim = staying.get(holder);
      if (!victim || !instance || holder.placement.external) continue;
      if (impact !== 'data' && !sequence.deletedFirst.has(instance)) {
        remade.add(holder);
        add(victim.item, `The cloud deletes it along with "${path}", so it is made again.`, INTERRUPTED);
      } else if (problems.length === 0) {
        const message = `Deleting "${path}" would also delete "${victim.path}", which stays in the template.`;
        const suggestion = 'Detach it first, or remove both.';
        problems.push({ severity: certain ? 'error' : 'warning', ...place, message, suggestion, code: REFUSED_CHANGE });
      }
    }
  }
  return { consequences, problems, remade };
}

/** The effect of an update's changes that do not hang on unknown values. */
async function certainEffect(evaluator: Evaluator, { decision, values }: PlanItem): Promise<Effect | undefined> {
  if (decision?.difference.action !== 'update') return undefined;
  const changed = new Set([...decision.difference.changed].filter((name) => !hasUnknown(values.get(name) ?? null)));
  return updateEffectOf(evaluator, { ...decision, difference: { ...decision.difference, changed } });
}
