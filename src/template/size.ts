import { Fault } from './diagnostics/fault.js';
import { limits } from './limits.js';
import { isMap, Secret, type Value } from './values/value.js';

export function checkTextLength(length: number): void {
  if (length > limits.textLength) throw new Fault(`the text would pass the limit of ${limits.textLength} characters`);
}

export function joinText(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length, separator.length * (parts.length - 1)));
  return parts.join(separator);
}

export function checkParts(count: number): void {
  if (count > limits.textParts)
    throw new Fault(`the text would be cut into more than the limit of ${limits.textParts} parts`);
}

export function splitText(text: string, separator: string | RegExp): string[] {
  const parts = text.split(separator, limits.textParts + 1);
  checkParts(parts.length);
  return parts;
}

export function checkWeight(weight: number): void {
  if (weight > limits.valueWeight) throw new Fault('the result would pass the limit on the size of a value');
}

/** About what an empty map and an empty list take in memory, beyond their weight. */
const MAP_BYTES = 160;
const LIST_BYTES = 30;

interface Measure {
  readonly weight: number;
  readonly overhead: number;
}

/** A template may read one large value many times. */
const measures = new WeakMap<object, Measure>();
const WORTH_KEEPING = 100_000;

/** A value's weight, and what its lists and maps themselves take in memory. */
export function footprint(whole: Value): number {
  const { weight, overhead } = measure(whole);
  return weight + overhead;
}

export const weigh = (whole: Value): number => measure(whole).weight;

/** The size of a value once it is written out. Shared members count each time, so it stops at the limits. */
function measure(whole: Value): Measure {
  const known = typeof whole === 'object' && whole !== null && measures.get(whole);
  if (known) return known;
  let weight = 0;
  let overhead = 0;
  const visit = (value: Value, depth: number): void => {
    if (typeof value === 'string') weight += value.length;
    else if (value instanceof Secret) visit(value.value, depth);
    else if (Array.isArray(value) || isMap(value)) {
      if (depth >= limits.nesting) throw new Fault(`the result would pass the limit of ${limits.nesting} levels`);
      overhead += isMap(value) ? MAP_BYTES : LIST_BYTES;
      if (isMap(value)) for (const key of value.keys()) weight += key.length;
      for (const member of value.values()) {
        weight += limits.memberWeight;
        visit(member, depth + 1);
      }
      checkWeight(weight);
    }
  };
  visit(whole, 0);
  const found = { weight, overhead };
  if (weight > WORTH_KEEPING && typeof whole === 'object' && whole !== null) measures.set(whole, found);
  return found;
}
