// Indexes a tree's instances by the keys that their types declare. Keys are worked out from records, and never stored.

import { type Claim, objectKey } from '../../plugin/index.js';
import { hasUnknown, isMap, isUnknown, unwrap, type Value, type ValueMap } from '../../template/index.js';
import { type Instance, isRecorded } from '../model/instance.js';
import { STAND_IN, withStandIns } from '../model/properties.js';
import type { Desired } from './desired.js';
import type { Evaluator, Relatives } from './evaluator.js';
import { InstanceState } from './resource-state.js';

export interface Keys {
  readonly identity?: string;
  /** From the key of each part to the property that makes it. */
  readonly parts: ReadonlyMap<string, string>;
  /** Its identity, its parts and its other keys: all that several resources may have at once. */
  readonly shared: ReadonlySet<string>;
  readonly claims: readonly Claim[];
  /** How each key begins that hangs on a value that is not known yet. */
  readonly vague: readonly string[];
}

export const NO_KEYS: Keys = { parts: new Map(), shared: new Set(), claims: [], vague: [] };
/** No id or name in a cloud is longer. */
const MAX_ID_LENGTH = 255;

export const allKeys = ({ shared, claims }: Keys): string[] => [...shared, ...claims.map(({ key }) => key)];
export const hasKey = ({ shared, claims }: Keys, key: string): boolean =>
  shared.has(key) || claims.some((claim) => claim.key === key);

export function clashWith({ claims }: Keys, { key, range }: Claim): Claim | undefined {
  return claims.find(
    (held) => held.key === key && (!held.range || !range || (held.range[0] <= range[1] && range[0] <= held.range[1])),
  );
}

export function append<K, V>(index: Map<K, Set<V>>, key: K, value: V): void {
  index.set(key, (index.get(key) ?? new Set<V>()).add(value));
}

/** The texts and member names in a value that could be ids. */
export function idsIn(marked: Value, found = new Set<string>()): Set<string> {
  const value = unwrap(marked);
  if (typeof value === 'string' && value && value.length <= MAX_ID_LENGTH) found.add(value);
  if (isMap(value)) for (const name of value.keys()) found.add(name);
  if (isMap(value) || Array.isArray(value)) for (const member of value.values()) idsIn(member, found);
  return found;
}

function declaredKeys(evaluator: Evaluator, instance: Instance): Keys {
  const { claims, footprint } = evaluator.findType(instance)?.handlers ?? {};
  if (!claims && !footprint) return NO_KEYS;
  const isPartial = hasUnknown(instance.values);
  const state = new InstanceState(
    evaluator,
    instance,
    isPartial ? (withStandIns(instance.values) as ValueMap) : undefined,
  );
  const vague: string[] = [];
  function isKnown(key: string | undefined): key is string {
    if (key?.includes(STAND_IN)) vague.push(key.slice(0, key.indexOf(STAND_IN)));
    return key !== undefined && !key.includes(STAND_IN);
  }
  try {
    const { is, has = {}, keys = [] } = footprint?.(state) ?? {};
    const listed = Object.entries(has).flatMap(([name, all]) => all.filter(isKnown).map((key) => [key, name] as const));
    const [identity, parts] = [isKnown(is) ? is : undefined, new Map(listed)];
    const held = (claims?.(state) ?? []).map((claim) => (typeof claim === 'string' ? { key: claim } : claim));
    const shared = new Set([...(identity ? [identity] : []), ...parts.keys(), ...keys.filter(isKnown)]);
    return { identity, parts, shared, claims: held.filter(({ key }) => isKnown(key)), vague };
  } catch (error) {
    // The stand-in is text, also where the handler expects a list or a map.
    if (isPartial) return { ...NO_KEYS, vague: [''] };
    throw error;
  }
}

/** The keys that an instance has once it is as desired. */
export function desiredKeys(evaluator: Evaluator, instance: Instance, desired: Desired): Keys {
  const { values, names, type, externalId } = desired;
  if (externalId !== undefined)
    return isUnknown(externalId) ? NO_KEYS : { ...NO_KEYS, shared: new Set([objectKey(externalId)]) };
  return declaredKeys(evaluator, { ...instance, values, names, resolvedType: type.known.handlers.type });
}

export class Holdings implements Relatives {
  private byKey: Map<string, Set<Instance>> | undefined;
  private byReference: Map<string, Set<Instance>> | undefined;
  private readonly known = new Map<Instance, { from: unknown[]; keys: Keys }>();
  /** A plan and a run each put their own knowledge of the future here. */
  isWanted: Relatives['isWanted'] = async () => false;

  constructor(private readonly evaluator: Evaluator) {}

  keysOf(instance: Instance): Keys {
    const { values, data, physicalId, placement, lifecycle } = instance;
    if (lifecycle.phase === 'planned') return NO_KEYS;
    if (placement.external) return { ...NO_KEYS, shared: new Set([objectKey(physicalId)]) };
    const from = [values, data, physicalId];
    const known = this.known.get(instance);
    if (known?.from.every((source, index) => source === from[index])) return known.keys;
    let keys = NO_KEYS;
    try {
      keys = declaredKeys(this.evaluator, instance);
    } catch {
      // A type's fault must not keep its resource from being deleted. `desiredKeys` reports it for one that is to stay.
    }
    this.known.set(instance, { from, keys });
    return keys;
  }

  note(instance: Instance): void {
    this.noteKeys(instance);
    this.noteReferences(instance);
  }

  private referencesOf(instance: Instance): Set<string> {
    const { values, attributes, requires, physicalId = null } = instance;
    return idsIn([values, attributes, this.evaluator.unrecorded.get(instance) ?? null, [...requires], physicalId]);
  }

  private noteReferences(instance: Instance): void {
    if (!this.byReference || this.evaluator.findType(instance)?.handlers.local) return;
    for (const reference of this.referencesOf(instance)) append(this.byReference, reference, instance);
  }

  private noteKeys(instance: Instance): void {
    if (!this.byKey) return;
    const lent = instance.features.lent?.keys ?? [];
    for (const key of [objectKey(instance.physicalId), ...allKeys(this.keysOf(instance)), ...lent])
      append(this.byKey, key, instance);
  }

  holdersOf(key: string): Instance[] {
    if (!this.byKey) {
      this.byKey = new Map();
      for (const instance of this.evaluator.options.tree?.instances() ?? []) this.noteKeys(instance);
    }
    const holds = (each: Instance): boolean =>
      key === objectKey(each.physicalId) || hasKey(this.keysOf(each), key) || !!each.features.lent?.keys.includes(key);
    return [...(this.byKey.get(key) ?? [])].filter((each) => isRecorded(each) && holds(each));
  }

  /** The instances that require this instance's id, or have this physical id among their properties or attributes. */
  referrersOf(id: string): Instance[] {
    if (!this.byReference) {
      this.byReference = new Map();
      for (const instance of this.evaluator.options.tree?.instances() ?? []) this.noteReferences(instance);
    }
    return [...(this.byReference.get(id) ?? [])].filter((each) => isRecorded(each) && this.referencesOf(each).has(id));
  }
}

export function holdingsOf(evaluator: Evaluator): Holdings {
  evaluator.relatives ??= new Holdings(evaluator);
  return evaluator.relatives as Holdings;
}
