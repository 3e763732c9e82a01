// The one mapping from properties to the fields of a cloud's documents.
import type { Document, PropertySchema, Props } from '../../plugin/index.js';

/** What clears a field whose property was dropped. Numbers and booleans have nothing, so they stay as they are. */
function blank(schema: PropertySchema): unknown {
  if (schema.idOf) return null;
  return { string: '', list: [], map: {}, any: null, integer: undefined, number: undefined, boolean: undefined }[
    schema.kind
  ];
}

function toField(schema: PropertySchema, value: unknown): unknown {
  const { items, members, idOf } = schema;
  if (value === undefined || value === null || (idOf && value === '')) return undefined;
  if (items) return (value as unknown[]).map((item) => toField(items, item)).filter((item) => item !== undefined);
  return members ? mapFields(Object.entries(members), value as Document, toField) : value;
}

function mapFields(schemas: [string, PropertySchema][], properties: Document, convert: typeof toField): Document {
  const fields = schemas.map(([name, schema]) => [schema.sentAs ?? name, convert(schema, properties[name])]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

function chosen(props: Props, include: (name: string) => boolean): [string, PropertySchema][] {
  return Object.entries(props).flatMap(([name, { schema }]) =>
    include(name) && !schema.replacedBy ? [[name, schema]] : [],
  );
}

/** The fields for those of the included properties that are set. */
export function fieldsOf(props: Props, properties: Document, include = (_name: string): boolean => true): Document {
  return mapFields(chosen(props, include), properties, toField);
}

/** The fields that bring the included properties up to date, whether they are set or were dropped. */
export function changedFieldsOf(props: Props, properties: Document, include: (name: string) => boolean): Document {
  return mapFields(chosen(props, include), properties, (schema, value) => toField(schema, value) ?? blank(schema));
}

/** Whether the cloud's value has all that `wanted` has. The cloud may add members, and spell a number as text. */
export function covers(actual: unknown, wanted: unknown): boolean {
  if (typeof wanted !== 'object' || wanted === null) return String(actual ?? '') === String(wanted ?? '');
  if (typeof actual !== 'object' || actual === null) return false;
  if (Array.isArray(wanted) && wanted.length !== (actual as unknown[]).length) return false;
  return Object.entries(wanted).every(([key, member]) => covers((actual as Document)[key], member));
}
