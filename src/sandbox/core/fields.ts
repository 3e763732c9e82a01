// Declarations of the members that a request may hold.

import type { Json } from './store.js';
import { isJson } from './values.js';

/** Thrown by a field's reader. The dialect adds the field's name. */
export class BadValue extends Error {}

interface Rules {
  readonly default?: unknown;
  readonly required?: boolean;
  readonly nullable?: boolean;
  /** The requests that may set it. */
  readonly writable?: 'create' | 'update' | 'never';
  readonly admin?: 'writes' | 'sees';
  /** Never shown. */
  readonly hidden?: boolean;
  readonly since?: number;
  readonly until?: number;
}

export class Field {
  constructor(
    private readonly reader: (value: unknown) => unknown,
    readonly rules: Rules = {},
  ) {}

  read(value: unknown): unknown {
    return value === null && (this.rules.nullable || this.rules.default === null) ? null : this.reader(value);
  }

  default = (value: unknown): Field => this.with({ default: value });
  required = (): Field => this.with({ required: true });
  nullable = (): Field => this.with({ nullable: true });
  /** Cannot be updated. */
  fixed = (): Field => this.with({ writable: 'create' });
  updateOnly = (): Field => this.with({ writable: 'update' });
  /** Only an administrator may set it. */
  admin = (): Field => this.with({ admin: 'writes' });
  /** Only an administrator may set or see it. */
  adminOnly = (): Field => this.with({ admin: 'sees' });
  hidden = (): Field => this.with({ hidden: true });
  since = (version: number): Field => this.with({ since: version });
  until = (version: number): Field => this.with({ until: version });

  private with(rules: Rules): Field {
    return new Field(this.reader, { ...this.rules, ...rules });
  }
}

export type Fields = Readonly<Record<string, Field>>;

export function refuse(value: unknown, reason: string): never {
  throw new BadValue(`'${typeof value === 'string' ? value : JSON.stringify(value)}' ${reason}`);
}

export const anything = (): Field => new Field((value) => value);

/** A member that the service alone sets. */
export const readOnly = (initial?: unknown): Field => new Field(String, { writable: 'never', default: initial });

export const text = (max = 255, min = 0): Field =>
  new Field((value) => {
    if (typeof value !== 'string') return refuse(value, 'is not a valid string');
    if (value.length < min) return refuse(value, 'is too short');
    return value.length <= max ? value : refuse(value, `exceeds maximum length of ${max}`);
  });

export const matching = (test: (value: string) => boolean, what: string): Field =>
  new Field((value) => (typeof value === 'string' && test(value) ? value : refuse(value, `is not ${what}`)));

export const flag = (): Field =>
  new Field((value) => {
    if (/^(true|1)$/i.test(String(value))) return true;
    return /^(false|0)$/i.test(String(value)) ? false : refuse(value, 'cannot be converted to boolean');
  });

export const integer = (min = 0, max = 2 ** 31 - 1): Field =>
  new Field((value) => {
    if (!/^-?\d+$/.test(String(value))) return refuse(value, 'is not an integer');
    const number = Number(value);
    if (number < min) return refuse(value, `is too small - must be at least '${min}'`);
    return number <= max ? number : refuse(value, `is too large - must be no larger than '${max}'`);
  });

export const choice = (...allowed: readonly (string | number)[]): Field =>
  new Field(
    (value) =>
      allowed.find((one) => String(one) === String(value)) ?? refuse(value, `is not in [${allowed.join(', ')}]`),
  );

export const list = (item: Field, max = Number.POSITIVE_INFINITY): Field =>
  new Field((value) => {
    if (!Array.isArray(value)) return refuse(value, 'is not a list');
    return value.length <= max ? value.map((one) => item.read(one)) : refuse(value, `has more than ${max} items`);
  });

export const map = (item: Field = anything()): Field =>
  new Field((value) => {
    if (!isJson(value)) return refuse(value, 'is not a dictionary');
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [text(255, 1).read(key), item.read(one)]));
  });

/** A nested object with known members. */
export const shape = (fields: Fields): Field =>
  new Field((value) => {
    if (!isJson(value)) return refuse(value, 'is not a dictionary');
    const result = defaultsOf(fields);
    for (const [name, one] of Object.entries(value)) {
      result[name] = (fieldNamed(fields, name) ?? refuse(name, 'is an unexpected key')).read(one);
    }
    const missing = firstMissing(fields, result);
    return missing ? refuse(missing, 'is a required property') : result;
  });

export function defaultsOf(fields: Fields): Json {
  const given = Object.entries(fields).filter(([, field]) => field.rules.default !== undefined);
  return Object.fromEntries(given.map(([name, field]) => [name, structuredClone(field.rules.default)]));
}

export function fieldNamed(fields: Fields, name: string): Field | undefined {
  return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

export function firstMissing(fields: Fields, given: Json): string | undefined {
  return Object.keys(fields).find((name) => fields[name]?.rules.required && given[name] === undefined);
}
