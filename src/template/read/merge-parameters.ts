// How the values of one parameter in several environment files combine.

import { Fault, wrongKind } from '../diagnostics/fault.js';
import { asList } from '../functions/arguments.js';
import type { ParameterType } from '../model.js';
import { parameterConversions } from '../schema/conversion.js';
import { isTruthy, pythonText } from '../values/python.js';
import { magnitude, type Numeric } from '../values/python-number.js';
import { Float, integer, isMap, type Value } from '../values/value.js';

export const STRATEGIES = ['overwrite', 'merge', 'deep_merge'];

const itemsOf = (list: Value): Value[] => asList(parameterConversions.comma_delimited_list(list));

function mergeLists(old: Value, next: Value): Value {
  if (typeof old === 'string' && typeof next === 'string') return [old, next].filter(Boolean).join(',');
  return [...itemsOf(old), ...itemsOf(next)];
}

function mergeDeeply(old: Value, next: Value): Value {
  if (isMap(old) && isMap(next)) return mergeMaps(old, next, true);
  if (Array.isArray(old) && Array.isArray(next)) return [...old, ...next];
  return typeof old === 'string' && typeof next === 'string' ? old + next : next;
}

function mergeMaps(old: Value, next: Value, deeply: boolean): Value {
  if (!isTruthy(old)) return next;
  if (Array.isArray(old) && Array.isArray(next)) return [...old, ...next];
  if (!isMap(old) || !isMap(next)) throw wrongKind('each value to merge', 'a map', isMap(old) ? next : old);
  const merged = new Map(old);
  for (const [key, value] of next) {
    if (value !== null) merged.set(key, deeply ? mergeDeeply(old.get(key) ?? null, value) : value);
  }
  return merged;
}

function add(left: Numeric, right: Numeric): Numeric {
  if (left instanceof Float || right instanceof Float)
    return new Float(Number(magnitude(left)) + Number(magnitude(right)));
  return integer(BigInt(left) + BigInt(right));
}

/** Throws a `Fault` where the values cannot be merged. */
export function mergeParameter(type: ParameterType, old: Value, next: Value, deeply: boolean): Value {
  const { json, number } = parameterConversions;
  switch (type) {
    case 'json':
      return mergeMaps(json(old), json(next), deeply);
    case 'comma_delimited_list':
      return mergeLists(old, next);
    case 'string':
      return pythonText(old) + pythonText(next);
    case 'number':
      return add(number(old) as Numeric, number(next) as Numeric);
    case 'boolean':
      throw new Fault('the values of a boolean cannot be merged');
  }
}
