// A provider that does exactly what its type does, ready to edit.
import type { KnownType } from '../engine/index.js';
import {
  AS_GIVEN_TAG,
  fromPlain,
  isMap,
  OPTIONAL_TAG,
  type ParameterType,
  type PropertyKind,
  type PropertySchema,
  type Value,
} from '../template/index.js';

/** A comma-delimited list would turn each item into text. */
const PARAMETER_TYPES: Record<PropertyKind, ParameterType> = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  list: 'json',
  map: 'json',
  any: 'json',
};

function parameterOf(
  { kind, description, required, secret, default: fallback }: PropertySchema,
  hasOldName: boolean,
): object {
  const isScalar = !Array.isArray(fallback) && !isMap(fallback);
  return {
    type: PARAMETER_TYPES[kind],
    description,
    // The type applies its own defaults and constraints. These are shown for whoever edits the template.
    default: isScalar && !hasOldName && kind !== 'any' ? fallback : undefined,
    hidden: secret || undefined,
    tags: required && !hasOldName ? [AS_GIVEN_TAG] : [AS_GIVEN_TAG, OPTIONAL_TAG],
  };
}

export function passThrough({ handlers, schemas, policySchemas }: KnownType): Value {
  const { type, attributes = {} } = handlers;
  const resource = type.replace(/^.*(::|\/)/, '');
  const names = Object.keys(schemas);
  const renamed = new Set(Object.values(schemas).map(({ replacedBy }) => replacedBy));
  const outputs = Object.entries({
    ...attributes,
    show: { description: "The cloud's whole document for the resource." },
  });
  return fromPlain({
    heat_template_version: '2021-04-16',
    description: `Stands for ${type}. Inside this template, that name means the next provider down.`,
    parameters: new Map(
      Object.entries(schemas).map(([name, schema]) => [name, parameterOf(schema, renamed.has(name))]),
    ),
    resources: {
      [resource]: {
        type,
        properties: new Map(names.map((name) => [name, { get_param: name }])),
        metadata: { resource_facade: 'metadata' },
        update_policy: policySchemas && { resource_facade: 'update_policy' },
      },
    },
    outputs: new Map<string, object>([
      ['OS::stack_id', { description: 'What get_resource gives.', value: { get_resource: resource } }],
      ...outputs.map(
        ([name, { description }]) => [name, { description, value: { get_attr: [resource, name] } }] as const,
      ),
    ]),
  });
}
