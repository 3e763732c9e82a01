// A type's reference, from its schemas.
import type { KnownType } from '../engine/index.js';
import {
  type Constraint,
  expectationOf,
  type Json,
  type PropertySchema,
  type PropertySchemas,
  toPlain,
} from '../template/index.js';

export interface PropertyReference {
  /** Members are joined with `.`, and `*` stands for the items of a list. */
  readonly name: string;
  readonly type: string;
  readonly description: string;
  readonly required: boolean;
  readonly default?: Json;
  /** `depends` is for a provider, whose own resources decide. */
  readonly on_change: 'update' | 'replace' | 'refused' | 'depends';
  readonly constraints: readonly string[];
  readonly deprecated?: string;
}

export interface TypeReference {
  readonly name: string;
  readonly description: string;
  /** Where the name resolves from. */
  readonly source: string;
  /** The service that the cloud must have. */
  readonly service?: string;
  readonly deprecated?: string;
  readonly properties: readonly PropertyReference[];
  readonly attributes: readonly { readonly name: string; readonly type?: string; readonly description: string }[];
}

export function describeConstraint(constraint: Constraint): string {
  switch (constraint.kind) {
    case 'range':
    case 'length': {
      const [min, max] = [constraint.min, constraint.max].map((bound) =>
        bound === undefined ? undefined : toPlain(bound),
      );
      const bounds = min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`;
      return constraint.kind === 'length' ? `length ${bounds}` : bounds;
    }
    case 'modulo':
      return `${toPlain(constraint.offset)} plus a multiple of ${toPlain(constraint.step)}`;
    case 'allowed_values':
      return `one of ${constraint.values.map((value) => String(toPlain(value))).join(', ')}`;
    case 'allowed_pattern':
      return `matches ${constraint.pattern}`;
    case 'custom':
      return constraint.name;
  }
}

/** As `describeConstraint`, but with words for a name such as `glance.image`, which only a template's author needs. */
export function constraintInWords(constraint: Constraint): string {
  if (constraint.kind !== 'custom') return describeConstraint(constraint);
  const thing = constraint.name.replace(/^.*\./, '').replace('vtype', 'volume_type').replaceAll('_', ' ');
  return expectationOf(constraint.name) ?? `the name or id of the ${thing}`;
}

function rulesOf({ constraints, idOf }: PropertySchema, inWords: boolean): string[] {
  const rules = constraints.map(inWords ? constraintInWords : describeConstraint);
  if (!idOf) return rules;
  return [...rules, inWords ? constraintInWords({ kind: 'custom', name: idOf }) : `name or id of a ${idOf}`];
}

function* describeProperty(
  name: string,
  schema: PropertySchema,
  onChange: PropertyReference['on_change'],
  inWords: boolean,
): Generator<PropertyReference> {
  const { kind, description, required = false, items, replacedBy } = schema;
  yield {
    name,
    type: kind === 'list' && items && items.kind !== 'map' ? `list of ${items.kind}` : kind,
    description,
    required,
    default: schema.default === undefined ? undefined : (toPlain(schema.default) as Json),
    on_change: onChange,
    constraints: [schema, items].flatMap((each) => (each ? rulesOf(each, inWords) : [])),
    deprecated: schema.deprecated ?? (replacedBy && `Use ${replacedBy}.`),
  };
  for (const [member, inner] of Object.entries(schema.members ?? items?.members ?? {})) {
    yield* describeProperty(`${name}${items ? '.*' : ''}.${member}`, inner, onChange, inWords);
  }
}

function describeProperties(schemas: PropertySchemas, inWords: boolean): PropertyReference[] {
  return Object.entries(schemas).flatMap(([name, schema]) => {
    const { immutable, updatable } = schemas[schema.replacedBy ?? name] ?? schema;
    return [...describeProperty(name, schema, immutable ? 'refused' : updatable ? 'update' : 'replace', inWords)];
  });
}

export function typeReference({ handlers, schemas }: KnownType, source = 'builtin', inWords = false): TypeReference {
  const { type: name, description, service, deprecated } = handlers;
  const attributes = Object.entries(handlers.attributes ?? {}).map(([key, attribute]) => ({
    name: key,
    type: attribute.kind,
    description: attribute.description ?? '',
  }));
  return {
    name,
    description,
    source,
    service,
    deprecated,
    properties: describeProperties(schemas, inWords),
    attributes,
  };
}
