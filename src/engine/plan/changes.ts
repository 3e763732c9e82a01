// A plan's items as users read them: a flat list, in which the action says what happens in the cloud.

import type { Cascade, Impact } from '../../plugin/index.js';
import type { Registry, Value } from '../../template/index.js';
import { fromPlain, isMap, same } from '../../template/index.js';
import { namesById } from '../evaluate/names.js';
import { NO_VALUES } from '../model/instance.js';
import type { PropertyChange } from './diff.js';
import { mayExist } from './effects.js';
import type { Consequence, PlacedItem, PlanItem } from './plan-item.js';

export interface Change extends Pick<PlanItem, 'type' | 'certain' | 'reason' | 'properties'> {
  /** Names joined with `/`. */
  readonly path: string;
  /** `keep` leaves the cloud's object as it is, and `forget` drops the record of one that is gone. */
  readonly action: 'create' | 'update' | 'replace' | 'delete' | 'keep' | 'forget';
  readonly impact: Impact | null;
  /** The impact in words. A resource that only holds others has their impact, and no words of its own. */
  readonly effect?: string;
  /** Other objects in the cloud that are destroyed with it. */
  readonly cascades?: readonly Cascade[];
  /** Where the published provider that this is, or is part of, came from. */
  readonly origin?: string;
  /** By id, what the templates call the things that its properties refer to. */
  readonly names?: ReadonlyMap<string, string>;
}

type Consequences = ReadonlyMap<PlanItem, Consequence>;

const orNothing = (value: Value): Value | undefined =>
  (Array.isArray(value) && value.length === 0) || (isMap(value) && value.size === 0) ? undefined : value;

/** The changes that call no handler, but decide what later operations do. `earlier` is the root's registry so far. */
function ruleChanges({ item, layout }: PlacedItem, earlier: Registry | undefined): PropertyChange[] {
  const { name, decision } = item;
  if (!decision || !layout) return [];
  const { desired } = decision;
  const prior = item.action === 'create' ? undefined : item.instance;
  const before = prior && earlier && layout.path.reduce((outer, holder) => outer.within(holder), earlier);
  const isExternal = desired.externalId !== undefined;
  const changes: PropertyChange[] = [];
  function compare(rule: string, old: Value, next: Value): void {
    if (same(old, next)) return;
    changes.push({ name: `(${rule})`, before: orNothing(old), after: orNothing(next), replaces: false });
  }
  compare('deletion_policy', prior?.placement.deletionPolicy ?? 'Delete', desired.deletionPolicy);
  compare('update_policy', prior?.updatePolicy ?? desired.updatePolicy, desired.updatePolicy);
  if (prior?.features.rules ?? decision.rules)
    compare('lifecycle', fromPlain(prior?.features.rules ?? NO_VALUES), fromPlain(decision.rules ?? NO_VALUES));
  compare('external', prior ? prior.placement.external === true : isExternal, isExternal);
  if (!before?.namesResources && !layout.registry.namesResources) return changes;
  compare('hooks', before?.hooks(name).sort() ?? [], layout.registry.hooks(name).sort());
  compare(
    'restricted_actions',
    before?.restrictedActions(name).sort() ?? [],
    layout.registry.restrictedActions(name).sort(),
  );
  return changes;
}

function impactOf(item: PlanItem, consequences: Consequences): Impact | null {
  const own = consequences.get(item)?.effect?.impact ?? null;
  const all = [own, ...(item.nested?.items.map((inner) => impactOf(inner, consequences)) ?? [])];
  return all.includes('data') ? 'data' : all.includes('downtime') ? 'downtime' : null;
}

function actionOf(item: PlanItem, keptBecause: string | undefined): Pick<Change, 'action' | 'reason'> {
  const { action, reason, instance, decision } = item;
  const adding = (sentence: string): string => `${reason} ${sentence}`.trim();
  if (action === 'create' && decision?.desired.externalId !== undefined)
    return { action: 'keep', reason: 'It is external: the stack only refers to it.' };
  if (action === 'delete' && instance && !mayExist(instance))
    return { action: 'forget', reason: 'It is gone from the cloud already.' };
  if (action === 'delete' && keptBecause)
    return { action: 'keep', reason: adding(`It leaves the stack and stays in the cloud, since ${keptBecause}.`) };
  if (action === 'replace' && keptBecause)
    return { action, reason: adding(`The old one stays in the cloud, since ${keptBecause}.`) };
  return { action: action === 'none' ? 'update' : action, reason };
}

function isUnwrittenDefault({ decision }: PlanItem, { name, after }: PropertyChange): boolean {
  if (!decision || (decision.difference.action !== 'create' && !decision.isGone)) return false;
  const { written, type } = decision.desired;
  return !(isMap(written) && written.has(name)) && same(after, type.known.schemas[name]?.default);
}

/** `undefined` if nothing of the resource changes. */
export function changeOf(
  placed: PlacedItem,
  consequences: Consequences,
  earlier: Registry | undefined,
): Change | undefined {
  const { item, path, origin } = placed;
  const rules = ruleChanges(placed, earlier);
  const { effect, keptBecause, note } = consequences.get(item) ?? {};
  if (item.action === 'none' && rules.length === 0 && !note) return undefined;
  const { action, reason } = actionOf(item, keptBecause);
  const names = item.decision?.desired.names;
  return {
    path,
    type: item.type,
    action,
    reason: `${reason} ${note ?? ''}`.trim(),
    certain: item.certain,
    impact: impactOf(item, consequences),
    effect: effect?.text,
    cascades: effect?.cascades?.length ? effect.cascades : undefined,
    properties: [...item.properties.filter((change) => !isUnwrittenDefault(item, change)), ...rules],
    origin,
    names: names && namesById(item.instance?.names, names),
  };
}
