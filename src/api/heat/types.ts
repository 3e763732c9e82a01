// The resource types and their schemas.

import { RE2JS } from 're2js';
import type { KnownType } from '../../registry/catalog.js';
import type { Constraint, PropertySchema, PropertySchemas } from '../../template/index.js';
import { badRequest } from '../fault.js';
import type { Call, Route } from '../route.js';
import * as shapes from './shapes.js';

export function hotConstraint(constraint: Constraint): object {
  const { kind, description } = constraint;
  switch (kind) {
    case 'length':
    case 'range':
      return { [kind]: { min: constraint.min, max: constraint.max }, description };
    case 'modulo':
      return { modulo: { step: constraint.step, offset: constraint.offset }, description };
    case 'allowed_values':
      return { allowed_values: constraint.values, description };
    case 'allowed_pattern':
      return { allowed_pattern: constraint.pattern, description };
    case 'custom':
      return { custom_constraint: constraint.name, description };
  }
}

function schemaDocument(schema: PropertySchema): object {
  const { kind, description, items, members, idOf } = schema;
  const constraints = [...schema.constraints.map(hotConstraint), ...(idOf ? [{ custom_constraint: idOf }] : [])];
  return {
    type: kind,
    description,
    default: schema.default,
    required: schema.required ?? false,
    update_allowed: schema.updatable ?? false,
    immutable: schema.immutable ?? false,
    constraints: constraints.length > 0 ? constraints : undefined,
    schema: items ? { '*': schemaDocument(items) } : members && schemaDocuments(members),
  };
}

function schemaDocuments(schemas: PropertySchemas): object {
  return Object.fromEntries(
    Object.entries(schemas).flatMap(([name, schema]) => (schema.replacedBy ? [] : [[name, schemaDocument(schema)]])),
  );
}

const supportOf = ({ handlers }: KnownType): string => (handlers.deprecated ? 'DEPRECATED' : 'SUPPORTED');

const MAX_PATTERN_SIZE = 500;

/** As in Heat, the pattern must match at a name's start, and one that is not valid matches nothing. */
function nameTest(source: string): (name: string) => boolean {
  const tooLarge = badRequest(`"name" must be a regular expression of at most ${MAX_PATTERN_SIZE} steps.`);
  if (source.length > MAX_PATTERN_SIZE) throw tooLarge;
  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(source);
  } catch {
    return () => false;
  }
  if (pattern.programSize() > MAX_PATTERN_SIZE) throw tooLarge;
  return (name) => pattern.matcher(name).lookingAt();
}

async function listTypes(call: Call): Promise<object> {
  const { query } = call;
  const support = query.oneOf('support_status', ['UNKNOWN', 'SUPPORTED', 'DEPRECATED', 'UNSUPPORTED', 'HIDDEN']);
  const isNamed = nameTest(query.text('name') ?? '');

  // No type is tied to a release of Heat, so none has the `version` that is asked for.
  const offered = query.text('version') ? [] : await call.run('availableTypes', {});
  const types = offered.filter((type) => isNamed(type.handlers.type) && (!support || supportOf(type) === support));
  const isDescribed = query.boolean('with_description');
  return {
    resource_types: types.map(({ handlers: { type, description } }) =>
      isDescribed ? { resource_type: type, description } : type,
    ),
  };
}

export function attributeDocuments({ handlers }: KnownType): Map<string, { description?: string; type?: string }> {
  const declared = Object.entries(handlers.attributes ?? {});
  return new Map<string, { description?: string; type?: string }>([
    ...declared.map(([name, { kind, description }]) => [name, { description, type: kind }] as const),
    ['show', { description: "The cloud's whole document for the resource.", type: 'map' }],
  ]);
}

async function showType(call: Call): Promise<object> {
  const type = await call.run('getType', { type: call.parameter('type') });
  const { handlers, schemas } = type;
  return {
    resource_type: handlers.type,
    properties: schemaDocuments(schemas),
    attributes: attributeDocuments(type),
    support_status: {
      status: supportOf(type),
      message: handlers.deprecated ?? null,
      version: null,
      previous_status: null,
    },
    description: call.query.boolean('with_description') ? handlers.description : undefined,
  };
}

export const typeRoutes: Route[] = [
  {
    method: 'GET',
    path: '/resource_types',
    summary: 'Lists the resource types',
    replies: { 200: shapes.TYPE_LIST },
    role: 'reader',
    query: ['name', 'version', 'support_status', 'with_description'],
    handle: listTypes,
  },
  {
    method: 'GET',
    path: '/resource_types/:type',
    summary: "Gives a type's schema",
    replies: { 200: shapes.TYPE },
    role: 'reader',
    query: ['with_description'],
    handle: showType,
  },
];
