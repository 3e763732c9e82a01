// The one value model. It follows Python where that shows: 1 is not 1.0, integers are exact, maps keep their order.

/** A floating-point number. A bare `number` in a value is always an integer. */
export class Float {
  constructor(readonly value: number) {}
}

/** Marks a value, and all that is derived from it, as one to encrypt at rest and mask in plans and errors. */
export class Secret {
  // Without a member of its own, the compiler would take a Float for a Secret.
  declare readonly isSecret: true;

  constructor(readonly value: Value) {}
}

/** Stands for a value that is only known once an apply has reached it. */
export const UNKNOWN: unique symbol = Symbol.for('convect.unknown');
export type Unknown = typeof UNKNOWN;

export type ValueMap = Map<string, Value>;

/** `bigint` holds only integers beyond 53 bits. Values are never changed in place. */
export type Value = null | boolean | string | number | bigint | Float | Value[] | ValueMap | Secret | Unknown;

export type Json = null | boolean | string | number | Json[] | { [key: string]: Json };

export const MASK = '******';

export const isUnknown = (value: unknown): value is Unknown => value === UNKNOWN;
export const isMap = (value: unknown): value is ValueMap => value instanceof Map;
export const isInteger = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';
export const isNumeric = (value: unknown): value is number | bigint | Float =>
  isInteger(value) || value instanceof Float;

/** The canonical form of an integer. */
export function integer(value: bigint): number | bigint {
  return value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;
}

export function secret(value: Value): Value {
  return value instanceof Secret || value === UNKNOWN ? value : new Secret(value);
}

/** Takes the secret mark off the top of a value, but not off its members. */
export function unwrap(value: Value): Exclude<Value, Secret> {
  return value instanceof Secret ? unwrap(value.value) : value;
}

function some(value: Value, test: (value: Value) => boolean): boolean {
  if (test(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof Secret) return some(value.value, test);
  if (Array.isArray(value) || isMap(value)) {
    for (const member of value.values()) if (some(member, test)) return true;
  }
  return false;
}

const isSecret = (value: Value): boolean => value instanceof Secret;
export const hasUnknown = (value: Value): boolean => some(value, isUnknown);
export const hasSecret = (value: Value): boolean => some(value, isSecret);

/** A list or map with `change` applied to each member; any other value as it is. */
export function mapMembers(value: Value, change: (member: Value) => Value): Value {
  if (Array.isArray(value)) return value.map((member) => change(member));
  if (!isMap(value)) return value;
  const changed: ValueMap = new Map();
  for (const [key, member] of value) changed.set(key, change(member));
  return changed;
}

/** The value with no secret marks at any depth. */
export function reveal(value: Value): Value {
  return mapMembers(unwrap(value), reveal);
}

/** The value with asterisks in place of each secret. */
export function mask(value: Value): Value {
  return value instanceof Secret ? MASK : mapMembers(value, mask);
}

/** Plain JavaScript data. Secrets are revealed, floats become numbers, and UNKNOWN stays. */
export function toPlain(value: Value): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float) return value.value;
  if (value instanceof Secret) return toPlain(value.value);
  if (Array.isArray(value)) return value.map(toPlain);
  return Object.fromEntries(Array.from(value, ([key, member]) => [key, toPlain(member)]));
}

/** A value from plain data, which may hold values at any depth. Members that are `undefined` are left out. */
export function fromPlain(plain: unknown): Value {
  if (plain === undefined || plain === null) return null;
  if (typeof plain === 'number') return Number.isSafeInteger(plain) ? plain : new Float(plain);
  if (typeof plain === 'bigint') return integer(plain);
  if (typeof plain !== 'object' || plain instanceof Float || plain instanceof Secret) return plain as Value;
  if (Array.isArray(plain)) return plain.map(fromPlain);
  const map: ValueMap = new Map();
  for (const [key, member] of plain instanceof Map ? plain : Object.entries(plain)) {
    if (member !== undefined) map.set(key, fromPlain(member));
  }
  return map;
}

/** A value derived from `source`, marked secret if any part of that is. */
export function markedLike(source: Value, derived: unknown): Value {
  return hasSecret(source) ? secret(fromPlain(derived)) : fromPlain(derived);
}

/** Whether two values are known to be the same: 1 is not 1.0, but secret marks and the order of keys do not count. */
export function same(left: Value | undefined, right: Value | undefined): boolean {
  const a = left instanceof Secret ? unwrap(left) : left;
  const b = right instanceof Secret ? unwrap(right) : right;
  if (typeof a !== 'object' || a === null) return a === b && a !== UNKNOWN;
  if (a instanceof Float) return b instanceof Float && Object.is(a.value, b.value);
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (!isMap(b) || a.size !== b.size) return false;
  for (const [key, member] of a) if (!same(member, b.get(key))) return false;
  return true;
}

/** Follows keys and indexes as `get_param` and `get_attr` do. Gives `undefined` where the path leads nowhere. */
export function selectPath(value: Value, path: readonly Value[]): Value | undefined {
  let here: Value | undefined = value;
  let isHidden = false;
  for (const step of path) {
    isHidden ||= here instanceof Secret || step instanceof Secret;
    const holder: Value = unwrap(here);
    const key = unwrap(step);
    if (holder === UNKNOWN || key === UNKNOWN) return UNKNOWN;
    if (typeof key !== 'string' && typeof key !== 'number') return undefined;
    if (isMap(holder)) here = holder.get(String(key));
    else if (!/^\s*[+-]?\d+\s*$/.test(String(key))) return undefined;
    else if (Array.isArray(holder)) here = holder.at(Number(key));
    else here = typeof holder === 'string' ? [...holder].at(Number(key)) : undefined;
    if (here === undefined) return undefined;
  }
  return isHidden ? secret(here) : here;
}
