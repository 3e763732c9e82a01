// The functions that need only their arguments. The constraints of 1.x are the same ones, with the value first.

import { compilePattern } from '../../template/constraints/pattern.js';
import { Fault } from '../../template/diagnostics/fault.js';
import { limits } from '../../template/index.js';
import { compare, type Data, equal, numberOf, Quantity, textOf } from '../read/data.js';

type Operator = (...given: Data[]) => Data;

export function listOf(data: Data | undefined): Data[] {
  if (Array.isArray(data)) return data;
  throw new Fault(`${textOf(data)} is not a list`);
}

function lengthOf(data: Data): number {
  if (data instanceof Map) return data.size;
  return Array.isArray(data) ? data.length : [...textOf(data)].length;
}

function amountOf(data: Data): number {
  const amount = numberOf(data);
  if (amount === undefined) throw new Fault(`${textOf(data)} is not a number`);
  return amount;
}

function order(a: Data, b: Data): number {
  const difference = compare(a, b);
  if (Number.isNaN(difference) && a !== null) throw new Fault(`${textOf(a)} cannot be compared with ${textOf(b)}`);
  return difference;
}

function joined(parts: readonly Data[], separator = ''): string {
  const texts = parts.map((part) => (part === null ? '' : textOf(part)));
  if (texts.reduce((length, text) => length + text.length + separator.length, 0) > limits.textLength)
    throw new Fault(`the text passes the limit of ${limits.textLength} characters`);
  return texts.join(separator);
}

/** The result has the unit of the first argument. */
function arithmetic(
  step: (a: number, b: number) => number,
  keepsUnit: (rest: Data[]) => boolean = () => true,
): Operator {
  return (first = null, ...rest) => {
    const read = (each: Data): Data =>
      first instanceof Quantity && typeof each === 'string' ? (Quantity.parse(each, first.units) ?? each) : each;
    const amount = rest.map(read).map(amountOf).reduce(step, amountOf(first));
    if (!Number.isFinite(amount)) throw new Fault('the result is not a number');
    if (!(first instanceof Quantity) || !keepsUnit(rest.map(read))) return amount;
    const unit = first.text.trim().replace(/^[-+\d.]+(e[-+]?\d+)?\s*/i, '');
    return new Quantity(`${amount / (first.units(unit) ?? 1)} ${unit}`, amount, first.units);
  };
}

function token(text: Data, separators: Data, index: Data): Data {
  const [first = '', ...others] = textOf(separators);
  const parts = others.reduce((rest, other) => rest.replaceAll(other, () => first), textOf(text)).split(first);
  const found = (others.length > 0 ? parts.filter(Boolean) : parts)[amountOf(index)];
  if (found === undefined) throw new Fault(`the text has no part ${textOf(index)}`);
  return found;
}

function inRange(value: Data, range: Data): boolean {
  const [low = null, high = null] = listOf(range);
  const within = (each: Data): boolean => order(each, low) >= 0 && (high === 'UNBOUNDED' || order(each, high) <= 0);
  return Array.isArray(value) ? value.every(within) : within(value);
}

const has = (list: Data[], item: Data): boolean => list.some((each) => equal(item, each));
const distinct = (list: Data[]): Data[] => [...new Map(list.map((item) => [textOf(item), item])).values()];
const hasEntry = (holder: Data, item: Data): boolean =>
  has(holder instanceof Map ? [...holder.values()] : listOf(holder), item);
const hasKey = (holder: Data, key: Data): boolean => holder instanceof Map && holder.has(textOf(key));

function contains(whole: Data, part: Data): boolean {
  if (!Array.isArray(whole)) return textOf(whole).includes(textOf(part));
  return whole.some((_, start) => equal(whole.slice(start, start + listOf(part).length), part));
}

/** With the fewest arguments that each takes. */
const TABLE: Record<string, readonly [fewest: number, run: Operator]> = {
  equal: [2, equal],
  greater_than: [2, (a, b) => order(a, b) > 0],
  greater_or_equal: [2, (a, b) => order(a, b) >= 0],
  less_than: [2, (a, b) => order(a, b) < 0],
  less_or_equal: [2, (a, b) => order(a, b) <= 0],
  in_range: [2, inRange],
  valid_values: [2, (value, values) => has(Array.isArray(values) ? values : [values], value)],
  min_length: [2, (value, length) => lengthOf(value) >= amountOf(length)],
  max_length: [2, (value, length) => lengthOf(value) <= amountOf(length)],
  pattern: [2, (value, pattern) => compilePattern(`(?:${textOf(pattern)})\\Z`).spans(textOf(value))],
  matches: [2, (value, pattern) => compilePattern(textOf(pattern)).matches(textOf(value), 1).length > 0],
  has_prefix: [2, (value, prefix) => textOf(value).startsWith(textOf(prefix))],
  has_suffix: [2, (value, suffix) => textOf(value).endsWith(textOf(suffix))],
  contains: [2, contains],
  has_entry: [2, hasEntry],
  has_key: [2, hasKey],
  has_all_entries: [2, (holder, items) => listOf(items).every((item) => hasEntry(holder, item))],
  has_any_entry: [2, (holder, items) => listOf(items).some((item) => hasEntry(holder, item))],
  has_all_keys: [2, (holder, keys) => listOf(keys).every((key) => hasKey(holder, key))],
  has_any_key: [2, (holder, keys) => listOf(keys).some((key) => hasKey(holder, key))],
  and: [1, (...all) => all.every((each) => each === true)],
  or: [1, (...all) => all.includes(true)],
  xor: [2, (a, b) => a !== b],
  not: [1, (value) => value !== true],
  length: [1, lengthOf],
  concat: [1, (...parts) => (parts.every(Array.isArray) ? parts.flat() : joined(parts))],
  join: [1, (parts, separator = '') => joined(listOf(parts), textOf(separator))],
  token: [3, token],
  union: [1, (...lists) => distinct(lists.flatMap(listOf))],
  intersection: [
    1,
    (first, ...rest) => distinct(listOf(first)).filter((item) => rest.every((list) => has(listOf(list), item))),
  ],
  sum: [1, arithmetic((a, b) => a + b)],
  difference: [2, arithmetic((a, b) => a - b)],
  product: [1, arithmetic((a, b) => a * b)],
  quotient: [
    2,
    arithmetic(
      (a, b) => a / b,
      ([divisor]) => !(divisor instanceof Quantity),
    ),
  ],
  remainder: [2, arithmetic((a, b) => a % b)],
  round: [1, (value) => Math.round(amountOf(value))],
  floor: [1, (value) => Math.floor(amountOf(value))],
  ceil: [1, (value) => Math.ceil(amountOf(value))],
};

export const OPERATORS = Object.keys(TABLE);

/** Throws a `Fault` for bad arguments. */
export function operate(name: string, given: readonly Data[]): Data {
  const [fewest, run] = TABLE[name] as (typeof TABLE)[string];
  if (given.length < fewest) throw new Fault(`it needs ${fewest} arguments`);
  return run(...given);
}
