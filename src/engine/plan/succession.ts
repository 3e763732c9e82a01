// When one resource goes on with the object that another has made.

import type { ResourceType } from '../../plugin/index.js';
import { fromPlain, same, type ValueMap } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance } from '../model/instance.js';
import { isDamaged, isReleased, isUnhealthy } from '../model/lifecycle.js';
import { plainProperties } from '../model/properties.js';

const currentName = ({ successor, type }: ResourceType): string => successor ?? type;

/** Whether both types record the same things, under one name or another. */
export function areAlike(evaluator: Evaluator, instance: Instance, { type }: Desired): boolean {
  const own = evaluator.findType(instance)?.handlers;
  return own !== undefined && currentName(own) === currentName(type.known.handlers);
}

function isSound({ lifecycle, placement }: Instance): boolean {
  const isMarked = isDamaged(lifecycle) || isUnhealthy(lifecycle) || isReleased(lifecycle);
  return lifecycle.phase === 'live' && !isMarked && !placement.external;
}

/** For a resource whose type changes between a deprecated one and its successor: its properties as the new type has them. */
export async function valuesAsSuccessor(
  evaluator: Evaluator,
  prior: Instance,
  desired: Desired,
): Promise<ValueMap | undefined> {
  const { type, inherit } = desired.type.known.handlers;
  if (prior.resolvedType === type || !isSound(prior) || !areAlike(evaluator, prior, desired)) return undefined;
  if (!inherit) return prior.values;
  const inherited = await inherit(new InstanceState(evaluator, prior), plainProperties(desired.values));
  const given = Object.entries(inherited ?? {}).filter(([, value]) => value !== undefined);
  return inherited && (fromPlain(Object.fromEntries(given)) as ValueMap);
}

/** The properties in which a resource differs from the one whose object it takes over. */
export function differingFrom({ values }: Instance, desired: Desired): string[] {
  const names = Object.keys(desired.type.known.schemas);
  return names.filter((name) => !same(values.get(name), desired.values.get(name)));
}

/** Whether a resource with the giver's identity can have its object as it is, or with an update in place. */
export async function canHandOver(evaluator: Evaluator, giver: Instance, desired: Desired): Promise<boolean> {
  const { schemas } = desired.type.known;
  const isFixed = (name: string): boolean => !schemas[name]?.updatable;
  if (!isSound(giver) || (areAlike(evaluator, giver, desired) && differingFrom(giver, desired).some(isFixed)))
    return false;
  const { read } = evaluator.typeOf(giver).handlers;
  return !read || (await read(new InstanceState(evaluator, giver))) !== undefined;
}
