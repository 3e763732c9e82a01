import { Fault } from './diagnostics/fault.js';
import { limits } from './limits.js';
import { isMap, Secret, type Value, type ValueMap } from './values/value.js';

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

export class TooDeep extends Fault {
  constructor() {
    super(`the result would pass the limit of ${limits.nesting} levels`);
  }
}

interface Totals {
  weight: number;
  overhead: number;
}

interface Measure extends Readonly<Totals> {
  readonly levels: number;
}

/** A template may read one large value many times, and an alias may share it many times within another. */
const measures = new WeakMap<object, Measure>();
const WORTH_KEEPING = 100_000;

/** A value's weight, and what its lists and maps themselves take in memory. */
export function footprint(whole: Value): number {
  const { weight, overhead } = measure(whole);
  return weight + overhead;
}

export const weigh = (whole: Value): number => measure(whole).weight;

/** The size of a value once it is written out. Shared members count each time, so it stops at the limits. */
function measure(whole: Value): Totals {
  const totals = { weight: 0, overhead: 0 };
  add(totals, whole, 0);
  return totals;
}

/** Adds a value to the totals, and gives its levels. */
function add(totals: Totals, value: Value, depth: number): number {
  if (typeof value === 'string') totals.weight += value.length;
  if (value instanceof Secret) return add(totals, value.value, depth);
  if (!Array.isArray(value) && !isMap(value)) return 0;
  const known = measures.get(value);
  if (depth + (known?.levels ?? 1) > limits.nesting) throw new TooDeep();
  const levels = known?.levels ?? addMembers(totals, value, depth);
  totals.weight += known?.weight ?? 0;
  totals.overhead += known?.overhead ?? 0;
  checkWeight(totals.weight);
  return levels;
}

function addMembers(totals: Totals, holder: Value[] | ValueMap, depth: number): number {
  const { weight, overhead } = totals;
  let levels = 1;
  totals.overhead += isMap(holder) ? MAP_BYTES : LIST_BYTES;
  holder.forEach((member: Value, key: string | number) => {
    totals.weight += limits.memberWeight + (typeof key === 'string' ? key.length : 0);
    levels = Math.max(levels, 1 + add(totals, member, depth + 1));
  });
  if (totals.weight - weight > WORTH_KEEPING)
    measures.set(holder, { weight: totals.weight - weight, overhead: totals.overhead - overhead, levels });
  return levels;
}
