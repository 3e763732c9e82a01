// Property schemas, and the builder that declares them and infers the types that handlers see.
import type { Constraint } from '../constraints/constraint.js';
import { fromPlain, type Json, type Value } from '../values/value.js';

export type PropertyKind = 'string' | 'integer' | 'number' | 'boolean' | 'list' | 'map' | 'any';

export interface PropertySchema {
  readonly kind: PropertyKind;
  readonly description: string;
  readonly constraints: readonly Constraint[];
  readonly required?: boolean;
  readonly default?: Value;
  /** Changes in place. A change to any other property replaces the resource. */
  readonly updatable?: boolean;
  /** Cannot change at all. */
  readonly immutable?: boolean;
  readonly secret?: boolean;
  /** For a list: the schema of its items. */
  readonly items?: PropertySchema;
  /** For a map: its members, where they are fixed. */
  readonly members?: PropertySchemas;
  /** Takes a name or an id of this kind of thing, such as `neutron.network`. Handlers get the id. */
  readonly idOf?: string;
  /** The field of the cloud's API, where it has another name. */
  readonly sentAs?: string;
  /** An old name. Its value moves to this sibling before anything else sees it. */
  readonly replacedBy?: string;
  /** Why and what to use instead; shown as a warning. */
  readonly deprecated?: string;
}

export type PropertySchemas = Readonly<Record<string, PropertySchema>>;

/** Declares a property. `T` is what a handler sees, and includes `undefined` until it is required or has a default. */
export class Prop<T> {
  declare readonly seen: T;

  constructor(readonly schema: PropertySchema) {}

  private with<U = T>(more: Partial<PropertySchema>): Prop<U> {
    return new Prop(Object.assign({}, this.schema, more));
  }

  private limitedBy(constraint: Constraint): Prop<T> {
    return this.with({ constraints: [...this.schema.constraints, constraint] });
  }

  required(): Prop<Exclude<T, undefined>> {
    return this.with({ required: true });
  }

  default(value: Json): Prop<Exclude<T, undefined>> {
    return this.with({ default: fromPlain(value) });
  }

  updatable(): Prop<T> {
    return this.with({ updatable: true });
  }

  immutable(): Prop<T> {
    return this.with({ immutable: true });
  }

  secret(): Prop<T> {
    return this.with({ secret: true });
  }

  sentAs(field: string): Prop<T> {
    return this.with({ sentAs: field });
  }

  replacedBy(sibling: string): Prop<undefined> {
    return this.with({ replacedBy: sibling });
  }

  deprecated(advice: string): Prop<T> {
    return this.with({ deprecated: advice });
  }

  range(bounds: { min?: number; max?: number }): Prop<T> {
    return this.limitedBy({ kind: 'range', ...bounds });
  }

  length(bounds: { min?: number; max?: number }): Prop<T> {
    return this.limitedBy({ kind: 'length', ...bounds });
  }

  oneOf(...values: Json[]): Prop<T> {
    return this.limitedBy({ kind: 'allowed_values', values: values.map(fromPlain) });
  }

  pattern(pattern: string): Prop<T> {
    return this.limitedBy({ kind: 'allowed_pattern', pattern });
  }

  /** A custom constraint, such as `ip_addr` or `nova.keypair`. */
  constraint(name: string): Prop<T> {
    return this.limitedBy({ kind: 'custom', name });
  }
}

export type Props = Readonly<Record<string, Prop<unknown>>>;

/** The properties that a handler sees. */
export type Infer<P extends Props> = { readonly [K in keyof P]: P[K]['seen'] };

export function schemasOf(props: Props): PropertySchemas {
  const schemas: Record<string, PropertySchema> = {};
  for (const name in props) schemas[name] = (props[name] as Prop<unknown>).schema;
  return schemas;
}

function declare<T>(kind: PropertyKind, description: string, more?: Partial<PropertySchema>): Prop<T | undefined> {
  return new Prop({ kind, description, constraints: [], ...more });
}

export const prop = {
  string: (description: string): Prop<string | undefined> => declare('string', description),
  integer: (description: string): Prop<number | undefined> => declare('integer', description),
  number: (description: string): Prop<number | undefined> => declare('number', description),
  boolean: (description: string): Prop<boolean | undefined> => declare('boolean', description),
  any: (description: string): Prop<Json | undefined> => declare('any', description),
  /** A map with any keys. */
  map: (description: string): Prop<Record<string, Json> | undefined> => declare('map', description),
  /** A map with fixed members. */
  object: <P extends Props>(description: string, members: P): Prop<Infer<P> | undefined> =>
    declare('map', description, { members: schemasOf(members) }),
  list: <T = Json>(description: string, items?: Prop<T>): Prop<Exclude<T, undefined>[] | undefined> =>
    declare('list', description, { items: items?.schema }),
  idOf: (kind: string, description: string): Prop<string | undefined> => declare('string', description, { idOf: kind }),
};
