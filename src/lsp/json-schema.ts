// A JSON Schema of HOT, for editors that have no language server. It must never refuse a valid template, so it leaves
// out what depends on other parts of one, such as which properties are required.
import type { KnownType } from '../registry/catalog.js';
import { versions } from '../template/expressions/versions.js';
import { type PropertyKind, type PropertySchema, type PropertySchemas, toPlain } from '../template/index.js';
import { HOT } from './grammar.js';

type Schema = Readonly<Record<string, unknown>>;

/** The engine converts text to numbers and booleans, and some of those to text. */
const JSON_TYPES: Record<Exclude<PropertyKind, 'any'>, readonly string[]> = {
  string: ['string', 'integer', 'boolean'],
  integer: ['number', 'string', 'boolean'],
  number: ['number', 'string', 'boolean'],
  boolean: ['boolean', 'string'],
  list: ['array'],
  map: ['object'],
};

const reference = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const isWord = (value: unknown): boolean => typeof value === 'string' && !/^(-?\d+|true|false)$/i.test(value);

/** With `if`, unlike `anyOf`, an editor's message is about the data and not about a missing function. */
const orCall = (data: Schema): Schema => ({ if: reference('call'), else: data });

function closed(members: PropertySchemas, takesCalls: boolean, more: Record<string, Schema> = {}): Schema {
  const properties = Object.entries(members).map(([name, schema]) => [
    name,
    more[name] ?? valueSchema(schema, takesCalls),
  ]);
  return { type: ['object', 'null'], properties: Object.fromEntries(properties), additionalProperties: false };
}

function valueSchema(schema: PropertySchema, takesCalls: boolean): Schema {
  const { kind, description, items, members, constraints, deprecated, replacedBy } = schema;
  const about = {
    description,
    default: schema.default === undefined ? undefined : toPlain(schema.default),
    deprecationMessage: deprecated ?? (replacedBy && `Use ${replacedBy}.`),
  };
  if (kind === 'any') return about;
  const words = constraints.find((each) => each.kind === 'allowed_values')?.values;
  const data = {
    type: [...JSON_TYPES[kind], 'null'],
    enum: kind === 'string' && words?.every(isWord) ? [...words, null] : undefined,
    items: items && valueSchema(items, takesCalls),
    ...(members && closed(members, takesCalls)),
  };
  return { ...about, ...(takesCalls ? orCall(data) : data) };
}

function section(name: string, entry: Schema): Schema {
  return { description: HOT.top[name]?.description, type: ['object', 'null'], additionalProperties: entry };
}

function resourceSchema(types: ReadonlyMap<string, KnownType>): Schema {
  const type = {
    description: HOT.resource.type?.description,
    anyOf: [{ enum: [...types.keys()] }, { type: 'string' }],
  };
  const byType = [...types]
    .filter(([, { handlers }]) => !handlers.open)
    .map(([name, { schemas }]) => ({
      if: { properties: { type: { const: name } }, required: ['type'], not: { required: ['provider'] } },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
      then: { properties: { properties: orCall(closed(schemas, true)) } },
    }));
  return { ...closed(HOT.resource, true, { type }), type: 'object', required: ['type'], allOf: byType };
}

export function jsonSchema(types: ReadonlyMap<string, KnownType>): Schema {
  const functions = versions
    .filter(({ format }) => format === 'hot')
    .flatMap(({ functions }) => [...functions])
    .flatMap(([name, entry]) => ('description' in entry ? [[name, { description: entry.description }]] : []));
  const call = { type: 'object', minProperties: 1, maxProperties: 1, additionalProperties: false };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Heat Orchestration Template',
    ...closed(HOT.top, false, {
      parameters: section('parameters', { ...closed(HOT.parameter, false), required: ['type'] }),
      resources: section('resources', resourceSchema(types)),
      outputs: section('outputs', { ...closed(HOT.output, true), required: ['value'] }),
    }),
    type: 'object',
    required: ['heat_template_version'],
    definitions: { call: { ...call, properties: Object.fromEntries(functions) } },
  };
}
