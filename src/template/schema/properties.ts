// Checks the properties of a resource against the schemas of its type.

import { type Path, type Place, type Report, within } from '../diagnostics/diagnostic.js';
import { errorAt, kindOf, problemOf, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { asMap, isNull, secretIf } from '../functions/arguments.js';
import { hasSecret, isMap, Secret, secret, UNKNOWN, unwrap, type Value, type ValueMap } from '../values/value.js';
import { checkConstraints, type Lookup, lookupsOf } from './check-constraint.js';
import { emptyValues, propertyConversions } from './conversion.js';
import type { PropertySchema, PropertySchemas } from './schema.js';

/** With `replace`, the id that the cloud gives takes the place of the value at `path`. */
export type PropertyLookup = Lookup & { readonly path: Path; readonly replace: boolean };

export interface PropertyOptions {
  /** Where the properties are written. */
  readonly place: Place;
  readonly report: Report;
  /** Lets through properties that have no schema. */
  readonly open?: boolean;
  /** The resource's description, which stands in for an updatable `description` property. */
  readonly description?: string;
}

const schemaOf = (schemas: PropertySchemas, key: string): PropertySchema | undefined =>
  Object.hasOwn(schemas, key) ? schemas[key] : undefined;

class Conformer {
  readonly lookups: PropertyLookup[] = [];
  /** The path to the value in hand among the results, and as it was written. They differ under an old name. */
  private readonly path: (string | number)[] = [];
  private readonly written: (string | number)[] = [];

  constructor(private readonly options: PropertyOptions) {}

  members(schemas: PropertySchemas, given: ValueMap, hidden: boolean): ValueMap {
    const isTop = this.path.length === 0;
    const oldNames = this.checkKeys(schemas, given, hidden);
    const values: ValueMap = new Map();
    for (const name in schemas) {
      const schema = schemas[name] as PropertySchema;
      if (schema.replacedBy !== undefined) continue;
      const key = oldNames?.get(name) ?? name;
      let value = given.get(key);
      if (value === undefined || (isNull(value) && schema.kind !== 'any')) {
        const fallback = isTop && name === 'description' && schema.updatable ? this.options.description : undefined;
        const empty = value === null && schema.required ? emptyValues[schema.kind] : undefined;
        value = schema.default ?? empty ?? (fallback || undefined);
      }
      if (value !== undefined) values.set(name, this.member(name, key, schema, value, hidden));
      else if (schema.required) {
        this.options.report(errorAt({ ...this.place(), atKey: true }, `The property ${this.label(name)} is required`));
        values.set(name, UNKNOWN);
      }
    }
    if (isTop && this.options.open)
      for (const [key, value] of given) if (!schemaOf(schemas, key)) values.set(key, value);
    return values;
  }

  private place(...more: Path): Place {
    return within(this.options.place, ...this.written, ...more);
  }

  private label(...more: Path): string {
    return quote([...this.written, ...more].join('.'));
  }

  /** Reports unknown and deprecated keys. Gives, for each property that is given under an old name, that name. */
  private checkKeys(schemas: PropertySchemas, given: ValueMap, hidden: boolean): Map<string, string> | undefined {
    let oldNames: Map<string, string> | undefined;
    const tell = (
      severity: 'error' | 'warning',
      key: string,
      message: string,
      suggestion?: string,
      code?: string,
    ): void =>
      this.options.report({
        ...errorAt({ ...this.place(key), atKey: true }, message, suggestion),
        severity,
        ...(code && { code }),
      });
    for (const [key, value] of given) {
      const schema = schemaOf(schemas, key);
      if (!schema) {
        if (this.options.open && this.path.length === 0) continue;
        if (hidden) this.options.report(errorAt(this.place(), `The property ${this.label()} has an unknown key`));
        else
          tell(
            'error',
            key,
            `Unknown property ${this.label(key)}`,
            suggest(key, Object.keys(schemas)),
            'unknown-property',
          );
        continue;
      }
      const { replacedBy, deprecated } = schema;
      if ((replacedBy ?? deprecated) === undefined || isNull(value)) continue;
      if (replacedBy !== undefined && (!isNull(given.get(replacedBy)) || oldNames?.has(replacedBy))) {
        // Either may turn out to be null.
        if (value === UNKNOWN || given.get(replacedBy) === UNKNOWN) continue;
        tell(
          'error',
          key,
          `${this.label(key)} is an old name of "${replacedBy}", and both are given`,
          `Remove "${key}".`,
        );
        continue;
      }
      tell('warning', key, `The property ${this.label(key)} is deprecated`, deprecated ?? `Use "${replacedBy}".`);
      if (replacedBy !== undefined) oldNames = (oldNames ?? new Map()).set(replacedBy, key);
    }
    return oldNames;
  }

  private member(
    step: string | number,
    key: string | number,
    schema: PropertySchema,
    value: Value,
    hidden: boolean,
  ): Value {
    if (value === UNKNOWN) return UNKNOWN;
    const isSecret = value instanceof Secret || schema.secret === true;
    this.path.push(step);
    this.written.push(key);
    try {
      return secretIf(isSecret, this.convert(schema, unwrap(value), hidden || isSecret));
    } catch (error) {
      const prefix = `Property ${this.label()}: `;
      const problem = problemOf(error, this.place(), prefix, hidden || isSecret || hasSecret(value));
      this.options.report({
        ...problem,
        suggestion: problem.suggestion ?? `Give a valid ${schema.kind}. ${schema.description}`,
      });
      return UNKNOWN;
    } finally {
      this.path.pop();
      this.written.pop();
    }
  }

  private convert(schema: PropertySchema, given: Value, hidden: boolean): Value {
    const { kind, items, members, constraints, idOf } = schema;
    let value = propertyConversions[kind](given);
    if (items && Array.isArray(value)) {
      const fallback = items.default ?? emptyValues[items.kind];
      value = value.map((item, index) => this.member(index, index, items, isNull(item) ? fallback : item, hidden));
    } else if (members && isMap(value)) value = this.members(members, value, hidden);
    checkConstraints(constraints, value);
    if (idOf !== undefined && typeof value === 'string' && value !== '') {
      this.lookups.push({
        kind: idOf,
        value,
        secret: hidden,
        place: this.place(),
        path: [...this.path],
        replace: true,
      });
    }
    if (constraints.some((constraint) => constraint.kind === 'custom')) {
      for (const lookup of lookupsOf(constraints, secretIf(hidden, value), this.place())) {
        this.lookups.push({ ...lookup, path: [...this.path], replace: false });
      }
    }
    return value;
  }
}

/** Converts and checks properties at any depth, and fills in defaults. A faulty value becomes UNKNOWN. */
export function conformProperties(
  schemas: PropertySchemas,
  given: Value,
  options: PropertyOptions,
): { values: ValueMap; lookups: PropertyLookup[] } {
  if (isNull(given) || isMap(unwrap(given))) {
    const conformer = new Conformer(options);
    const values = conformer.members(schemas, isNull(given) ? new Map() : asMap(given), false);
    return { values, lookups: conformer.lookups };
  }
  if (given !== UNKNOWN) options.report(errorAt(options.place, `The properties must be a map, not ${kindOf(given)}`));
  const names = Object.keys(schemas).filter((name) => schemas[name]?.replacedBy === undefined);
  return { values: new Map(names.map((name) => [name, UNKNOWN])), lookups: [] };
}

function translate(schema: PropertySchema | undefined, value: Value): Value {
  if (schema?.members) return translateProperties(schema.members, value);
  if (!schema?.items) return value;
  if (value instanceof Secret) return secret(translate(schema, value.value));
  return Array.isArray(value) ? value.map((item) => translate(schema.items, item)) : value;
}

/** Moves values from old names to new ones, at any depth, and checks nothing. */
export function translateProperties(schemas: PropertySchemas, given: Value): Value {
  if (given instanceof Secret) return secret(translateProperties(schemas, given.value));
  if (!isMap(given)) return given;
  const values: ValueMap = new Map();
  for (const [key, value] of given) {
    const name = schemaOf(schemas, key)?.replacedBy ?? key;
    const gives = name === key ? !(isNull(value) && values.has(name)) : !isNull(value) && isNull(given.get(name));
    if (gives) values.set(name, translate(schemaOf(schemas, name), value));
  }
  return values;
}

/** A copy of the value with `next` at the end of the path. Secret marks on the way, and at the end, stay. */
export function setPath(value: Value, path: Path, next: Value): Value {
  if (value instanceof Secret) return secret(setPath(value.value, path, next));
  const [step, ...rest] = path;
  if (step === undefined) return next;
  if (Array.isArray(value)) return value.with(Number(step), setPath(value[Number(step)] ?? null, rest, next));
  const map: ValueMap = new Map(isMap(value) ? value : []);
  return map.set(String(step), setPath(map.get(String(step)) ?? null, rest, next));
}
