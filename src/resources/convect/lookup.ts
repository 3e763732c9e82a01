import { randomUUID } from 'node:crypto';
import {
  type Cloud,
  type Context,
  type Document,
  defineResource,
  FOUND,
  type Inventory,
  isUnknown,
  type Json,
  LookupFailed,
  type Plugin,
  prop,
  readerIdOf,
  selectPath,
  stackReadBy,
  unwrap,
} from '../../plugin/index.js';

/** These change by themselves, and would make every plan show an update. */
const RESTLESS = /^(updated|updated_at|revision_number|links|self|file|schema)$/;
const MAX_LISTED = 10;

const isMap = (value: unknown): value is Document =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function matches(actual: unknown, wanted: Json): boolean {
  if (Array.isArray(actual)) return [wanted].flat().every((each) => actual.some((item) => matches(item, each as Json)));
  if (!isMap(wanted)) return String(actual) === String(wanted);
  if (typeof actual === 'number')
    return actual >= Number(wanted.min ?? actual) && actual <= Number(wanted.max ?? actual);
  return isMap(actual) && Object.entries(wanted).every(([field, value]) => matches(actual[field], value as Json));
}

function compare(a: unknown, b: unknown): number {
  return typeof a === 'number' && typeof b === 'number'
    ? a - b
    : String(a ?? '').localeCompare(String(b ?? ''), 'en', { numeric: true });
}

/** From the best to the worst, by each field in turn. `-` before a field puts the largest first. */
function ranking(fields: readonly string[]): (a: Document, b: Document) => number {
  const by = (field: string, a: Document, b: Document): number =>
    field.startsWith('-') ? compare(b[field.slice(1)], a[field.slice(1)]) : compare(a[field], b[field]);
  return (a, b) => fields.reduce((order, field) => order || by(field, a, b), 0);
}

async function listAll(cloud: Cloud, { service, list }: Inventory, filters: Document): Promise<Document[]> {
  if (await cloud.hasService(service)) return list(cloud, filters);
  throw new LookupFailed(`The cloud "${cloud.name}" has no ${service} service.`);
}

/** The id says which stack the look-up reads, if it reads one. */
async function recordId({ values, physicalId, record }: Context<unknown>): Promise<void> {
  if (unwrap(values.get('kind') ?? null) === 'stack')
    await record({ physicalId: readerIdOf(String(unwrap(selectPath(values, [FOUND, 'id']) ?? null))) });
  else if (stackReadBy(physicalId) !== undefined) await record({ physicalId: randomUUID() });
}

/** The type, for these kinds of thing. */
export const lookupOf = (kinds: ReadonlyMap<string, Inventory>): NonNullable<Plugin['types']>[number] =>
  defineResource({
    type: 'Convect::Lookup',
    description:
      'Finds something that is already in the cloud, or another stack of the project. Each of its fields is an attribute, and get_resource gives its id. It is read in every plan, and changes nothing.',
    local: true,
    properties: {
      kind: prop
        .string('What to look for.')
        .required()
        .oneOf(...kinds.keys(), 'stack')
        .updatable(),
      filters: prop
        .map(
          'From fields to what they must be. A list field must hold the given items; a number may be given as {min, max}. A stack is found by its name alone.',
        )
        .default({})
        .updatable(),
      sort_by: prop
        .list(
          'Fields that choose among several matches: the first in this order wins. Without them, several matches are an error.',
          prop.string('A field; "-created_at" puts the newest first.'),
        )
        .default([])
        .updatable(),
    },
    attributes: {
      id: {
        kind: 'string',
        description: 'The id of what was found.',
        compute: ({ values }) => selectPath(values, [FOUND, 'id']),
        inPlan: true,
      },
      outputs: {
        kind: 'map',
        description: 'For a stack: its outputs. Those that are secret stay so.',
        compute: ({ values }) => selectPath(values, [FOUND, 'outputs']),
        inPlan: true,
      },
    },
    otherAttribute: (name) => ({
      compute: ({ values }) => selectPath(values, name === 'show' ? [FOUND] : [FOUND, name]),
      inPlan: true,
    }),
    referenceId: ({ values }) => selectPath(values, [FOUND, 'id']) ?? null,
    handover: { sharesId: true },
    check({ properties: { kind, filters }, report }) {
      if (kind === 'stack' && !isUnknown(filters) && Object.keys(filters ?? {}).join() !== 'name')
        report.error('filters', 'A stack is found by its name alone.', 'Write "filters: {name: NAME}".');
    },
    create: recordId,
    update: recordId,
    async lookUp({ kind, filters, sort_by }, cloud, stacks) {
      if (kind === 'stack') return stacks.read(String(filters.name ?? ''));
      const found = (await listAll(cloud, kinds.get(kind) as Inventory, filters)).filter((item) =>
        matches(item, filters),
      );
      const missing = sort_by.find(
        (field) => found.length > 0 && !found.some((item) => field.replace(/^-/, '') in item),
      );
      if (missing) throw new LookupFailed(`No ${kind} has the field "${missing.replace(/^-/, '')}" to sort by.`);
      const [first, second] = found.sort(ranking([...sort_by, 'id']));
      if (!first)
        throw new LookupFailed(`The cloud "${cloud.name}" has no ${kind} that matches ${JSON.stringify(filters)}.`);
      if (second && sort_by.length === 0) {
        const names = found.slice(0, MAX_LISTED).map(({ id, name }) => `${name ?? ''} (${id})`.trim());
        throw new LookupFailed(
          `${found.length} of the kind ${kind} match: ${names.join(', ')}.`,
          'Add filters, or choose one with sort_by.',
        );
      }
      return Object.fromEntries(Object.entries(first).filter(([field]) => !RESTLESS.test(field)));
    },
  });
