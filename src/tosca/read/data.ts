// TOSCA's values, and how they compare.
import { Float, integer, stringifyJson, type Value } from '../../template/index.js';

/** A number with its spelling, since the version 20.10 is not 20.1. */
export class Decimal {
  readonly [Symbol.toStringTag] = 'Decimal';

  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

/** The factor of a unit, if it is one of the type's. */
export type Units = (unit: string) => number | undefined;

export class Quantity {
  constructor(
    readonly text: string,
    /** In the base unit: bytes, seconds, hertz. */
    readonly amount: number,
    readonly units: Units,
  ) {}

  static parse(text: string, units: Units): Quantity | undefined {
    const [, number, unit = ''] = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*(\S+)$/i.exec(text.trim()) ?? [];
    const factor = number === undefined ? undefined : units(unit);
    return factor === undefined ? undefined : new Quantity(text, Number(number) * factor, units);
  }
}

export class Version {
  readonly parts: readonly number[];

  constructor(readonly text: string) {
    this.parts = (/^\d+(\.\d+)*/.exec(text)?.[0] ?? '').split('.').map(Number);
  }
}

/** A value that only the stack knows, as the HOT that gives it. */
export class Late {
  constructor(
    readonly hot: unknown,
    /** The input that it waits for, if any. */
    readonly input?: string,
  ) {}
}

type Scalar = boolean | number | string | Decimal | Quantity | Version;
export type Data = null | Scalar | Late | Data[] | Map<string, Data>;

const isSpelled = (data: unknown): data is Decimal | Quantity | Version =>
  data instanceof Decimal || data instanceof Quantity || data instanceof Version;

export const isScalar = (data: unknown): data is Scalar =>
  isSpelled(data) || ['string', 'number', 'boolean'].includes(typeof data);

export function textOf(data: Data | undefined): string {
  if (isSpelled(data)) return data.text;
  return isScalar(data) ? String(data) : stringifyJson(toValue(data));
}

export function numberOf(data: Data | undefined): number | undefined {
  if (data instanceof Quantity) return data.amount;
  if (data instanceof Decimal) return Number(data.text);
  return typeof data === 'number' ? data : undefined;
}

export function lateIn(data: Data | undefined): Late | undefined {
  if (data instanceof Late) return data;
  if (!Array.isArray(data) && !(data instanceof Map)) return undefined;
  for (const member of data.values()) {
    const late = lateIn(member);
    if (late) return late;
  }
  return undefined;
}

/** A value of HOT. Plain objects may hold data at any depth, and their empty members are left out. */
export function toValue(data: unknown): Value {
  if (data instanceof Late) return toValue(data.hot);
  if (data instanceof Decimal)
    return /^([-+]?\d+|0[xo]\w+)$/.test(data.text) ? integer(BigInt(data.text)) : new Float(Number(data.text));
  if (isSpelled(data)) return data.text;
  if (typeof data === 'number') return Number.isInteger(data) ? data : new Float(data);
  if (typeof data !== 'object' || data === null || data instanceof Float) return (data ?? null) as Value;
  if (Array.isArray(data)) return data.map(toValue);
  const members = data instanceof Map ? [...data] : Object.entries(data).filter(([, each]) => (each ?? null) !== null);
  return new Map(members.map(([key, member]) => [key, toValue(member)]));
}

function compareVersions(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.parts.length, b.parts.length); index++) {
    const difference = (a.parts[index] ?? 0) - (b.parts[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** Negative, zero or positive; NaN for values with no order. Text is read as the other side's type. */
export function compare(a: Data, b: Data): number {
  if (!isScalar(a) || !isScalar(b)) return Number.NaN;
  if (a instanceof Version || b instanceof Version)
    return compareVersions(new Version(textOf(a)), new Version(textOf(b)));
  const units = [a, b].find((each) => each instanceof Quantity)?.units;
  const [x, y] = [a, b].map((each) => numberOf(each) ?? (units && Quantity.parse(textOf(each), units)?.amount));
  if (x !== undefined && y !== undefined) return x === y ? 0 : x - y;
  if (units) return Number.NaN;
  return textOf(a) === textOf(b) ? 0 : textOf(a) < textOf(b) ? -1 : 1;
}

export function equal(a: Data, b: Data): boolean {
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => equal(item, b[index] ?? null));
  if (a instanceof Map)
    return b instanceof Map && a.size === b.size && [...a].every(([key, item]) => equal(item, b.get(key) ?? null));
  return a === b || compare(a, b) === 0;
}
