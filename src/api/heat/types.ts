// What the service can do: resource types, template versions and functions.
import type { KnownType } from '../../engine/index.js';
import type { Constraint, PropertySchema, PropertySchemas } from '../../template/index.js';
import { notFound } from '../fault.js';
import type { Call, Route } from '../route.js';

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

export function requireType(call: Call): KnownType {
  const type = call.runtime.catalog.types.get(call.parameter('type'));
  if (!type) throw notFound('Resource Type', call.parameter('type'));
  return type;
}

function listTypes({ runtime, query }: Call): object {
  const support = query.oneOf('support_status', ['UNKNOWN', 'SUPPORTED', 'DEPRECATED', 'UNSUPPORTED', 'HIDDEN']);
  const name = query.text('name') ?? '';
  const types = [...runtime.catalog.types.values()].filter(
    (type) => type.handlers.type.includes(name) && (!support || supportOf(type) === support),
  );
  const isDescribed = query.boolean('with_description');
  return {
    resource_types: types.map(({ handlers: { type, description } }) =>
      isDescribed ? { resource_type: type, description } : type,
    ),
  };
}

function showType(call: Call): object {
  const type = requireType(call);
  const { handlers, schemas } = type;
  const attributes = Object.entries(handlers.attributes ?? {}).map(([name, { kind, description }]) => [
    name,
    { description, type: kind },
  ]);
  return {
    resource_type: handlers.type,
    properties: schemaDocuments(schemas),
    attributes: {
      ...Object.fromEntries(attributes),
      show: { description: "The cloud's whole document for the resource.", type: 'map' },
    },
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
    role: 'reader',
    query: ['name', 'support_status', 'with_description'],
    handle: listTypes,
  },
  {
    method: 'GET',
    path: '/resource_types/:type',
    summary: "Gives a type's schema",
    role: 'reader',
    query: ['with_description'],
    handle: showType,
  },
];
