// Which cached attributes a change makes stale: those of the resource itself, and those of others that follow it.

import { type Attribute, RECLAIMED, type ResourceType } from '../../plugin/index.js';
import type { ValueMap } from '../../template/index.js';
import type { Instance } from '../model/instance.js';
import type { Properties } from '../model/properties.js';
import type { Evaluator } from './evaluator.js';
import { holdingsOf } from './holdings.js';
import { InstanceState } from './resource-state.js';

type Declared = Attribute<Properties> | undefined;

export function outlastsUpdate(attribute: Declared, changed: ReadonlySet<string>): boolean {
  if (!attribute || !('freshness' in attribute)) return changed.size === 0;
  const isTouched = attribute.dependsOn?.some((name) => changed.has(name)) ?? changed.size > 0;
  return attribute.freshness === 'stable' || !isTouched;
}

export function follows(attribute: Declared, kind: string, path: readonly unknown[] = []): boolean {
  if (!attribute || !('freshness' in attribute) || attribute.freshness === 'stable') return false;
  return kind === RECLAIMED ? attribute.dependsOn?.length !== 0 : (attribute.follows?.(kind, path) ?? false);
}

export function keepAttributes(instance: Instance, type: ResourceType, keeps: (attribute: Declared) => boolean): void {
  const kept = [...instance.attributes].filter(([name]) => keeps(type.attributes?.[name]));
  if (kept.length < instance.attributes.size) instance.attributes = new Map(kept);
}

/** The other instances whose attributes are altered by a change to this one, which has or will have these values. */
export function* followersOf(
  evaluator: Evaluator,
  instance: Instance,
  values: ValueMap,
  changed?: ReadonlySet<string>,
): Generator<[follower: Instance, kind: string]> {
  const affects = evaluator.findType(instance)?.handlers.affects;
  for (const [kind, id] of affects?.(new InstanceState(evaluator, instance, values), changed) ?? []) {
    for (const other of typeof id === 'string' ? holdingsOf(evaluator).referrersOf(id) : []) {
      const attributes = Object.values(evaluator.findType(other)?.handlers.attributes ?? {});
      if (other !== instance && attributes.some((attribute) => follows(attribute, kind))) yield [other, kind];
    }
  }
}
