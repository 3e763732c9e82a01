// The way back from a cloud's documents to properties, for drift.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Document, PropertySchema, Props } from '../../plugin/index.js';
import { covers } from './fields.js';

const isBlank = (value: unknown): boolean => value === undefined || value === null || value === '';

/** One spelling of what a cloud may spell in its own way. */
function spelling({ constraints }: PropertySchema, value: unknown): string {
  const text = String(value ?? '');
  const kind = constraints.find((constraint) => constraint.kind === 'custom')?.name ?? '';
  if (kind === 'mac_addr') return text.toLowerCase().replace(/[^0-9a-f]/g, '');
  if (/dns_/.test(kind)) return text.toLowerCase();
  if (isIP(text)) return ipaddr.parse(text).toString();
  return /cidr/.test(kind) && ipaddr.isValidCIDR(text) ? ipaddr.parseCIDR(text).join('/') : text;
}

export function fromField(schema: PropertySchema, field: unknown): unknown {
  const { items, members } = schema;
  if (field === null || field === undefined) return undefined;
  if (items && Array.isArray(field)) return field.map((item) => fromField(items, item));
  if (!members) return field;
  const named = Object.entries(members).filter(([, member]) => !member.replacedBy);
  const values = named.map(([name, member]) => [name, fromField(member, (field as Document)[member.sentAs ?? name])]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** Clouds keep no order in most lists. An empty list inside a map leaves the choice to the cloud. */
function agrees(schema: PropertySchema, actual: unknown, wanted: unknown): boolean {
  const { kind, items, members } = schema;
  if (kind === 'list') {
    const [held, asked] = [(actual ?? []) as unknown[], wanted as unknown[]];
    if (!items?.members) {
      const spelt = (list: unknown[]): string[] => list.map((item) => (items ? spelling(items, item) : String(item)));
      return sameSet(spelt(held), spelt(asked));
    }
    return (
      held.length === asked.length &&
      asked.every((item) => held.some((other) => agrees(items, other, item))) &&
      held.every((other) => asked.some((item) => agrees(items, other, item)))
    );
  }
  if (members) {
    const isSaid = (value: unknown): boolean => !isBlank(value) && !(Array.isArray(value) && value.length === 0);
    const said = Object.entries(members).filter(([name]) => isSaid((wanted as Document)[name]));
    return said.every(([name, member]) => agrees(member, (actual as Document)?.[name], (wanted as Document)[name]));
  }
  return typeof wanted === 'object'
    ? covers(actual ?? {}, wanted)
    : spelling(schema, actual) === spelling(schema, wanted);
}

export function sameSet(some: readonly unknown[], others: readonly unknown[]): boolean {
  const all = new Set(others);
  return new Set(some).size === all.size && some.every((item) => all.has(item));
}

/**
 * The included properties that are set and that the document contradicts, with its values. Only updatable ones are
 * compared, and those in `fixed`: the rest cannot change by hand, and another spelling of one must never replace a resource.
 */
export function driftedFields(
  props: Props,
  properties: Document,
  document: Document,
  include: (name: string) => boolean,
  fixed: readonly string[] = [],
): Document {
  const drift: Document = {};
  for (const [name, { schema }] of Object.entries(props)) {
    const field = schema.sentAs ?? name;
    if (
      !include(name) ||
      !(schema.updatable || fixed.includes(name)) ||
      schema.secret ||
      isBlank(properties[name]) ||
      !(field in document)
    )
      continue;
    const actual = fromField(schema, document[field]);
    if (!agrees(schema, actual, properties[name])) drift[name] = actual;
  }
  return drift;
}
