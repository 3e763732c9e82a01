import { randomUUID } from 'node:crypto';
import {
  type Cloud,
  type Context,
  type Document,
  defineResource,
  FOUND,
  isUnknown,
  type Json,
  LookupFailed,
  prop,
  type Query,
  readerIdOf,
  selectPath,
  unwrap,
} from '../../plugin/index.js';

interface Kind {
  readonly service: string;
  readonly path: string;
  readonly items: string;
  /** Filters that the service applies exactly. They only shorten the list: all filters are checked here too. */
  readonly narrowedBy?: readonly string[];
}

const neutron = (items: string, path = `/${items}`): Kind => ({
  service: 'network',
  path,
  items,
  narrowedBy: ['name', 'network_id'],
});

const KINDS: Record<string, Kind> = {
  image: { service: 'image', path: '/images', items: 'images' },
  flavor: { service: 'compute', path: '/flavors/detail', items: 'flavors' },
  server: { service: 'compute', path: '/servers/detail', items: 'servers' },
  server_group: { service: 'compute', path: '/os-server-groups', items: 'server_groups' },
  network: neutron('networks'),
  subnet: neutron('subnets'),
  subnet_pool: neutron('subnetpools'),
  port: neutron('ports'),
  router: neutron('routers'),
  floating_ip: neutron('floatingips'),
  security_group: neutron('security_groups', '/security-groups'),
  qos_policy: neutron('policies', '/qos/policies'),
  volume: { service: 'block-storage', path: '/volumes/detail', items: 'volumes' },
  volume_type: { service: 'block-storage', path: '/types', items: 'volume_types' },
  volume_snapshot: { service: 'block-storage', path: '/snapshots/detail', items: 'snapshots' },
  load_balancer: { service: 'load-balancer', path: '/lbaas/loadbalancers', items: 'loadbalancers' },
};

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

async function listAll(cloud: Cloud, kind: string, filters: Record<string, Json>): Promise<Document[]> {
  const { service, path, items, narrowedBy = [] } = KINDS[kind] as Kind;
  if (!(await cloud.hasService(service)))
    throw new LookupFailed(`The cloud "${cloud.name}" has no ${service} service.`);
  const query = Object.fromEntries(
    Object.entries(filters).filter(([field, value]) => narrowedBy.includes(field) && typeof value === 'string'),
  );
  return cloud.service(service).list(path, items, { query: query as Query });
}

/** The id says which stack the look-up reads, if it reads one. */
async function recordId({ values, physicalId, record }: Context<unknown>): Promise<void> {
  if (unwrap(values.get('kind') ?? null) === 'stack')
    await record({ physicalId: readerIdOf(String(unwrap(selectPath(values, [FOUND, 'id']) ?? null))) });
  else if (physicalId?.startsWith(readerIdOf(''))) await record({ physicalId: randomUUID() });
}

export const lookup = defineResource({
  type: 'Convect::Lookup',
  description:
    'Finds something that is already in the cloud, or another stack of the project. Each of its fields is an attribute, and get_resource gives its id. It is read in every plan, and changes nothing.',
  local: true,
  properties: {
    kind: prop
      .string('What to look for.')
      .required()
      .oneOf(...Object.keys(KINDS), 'stack')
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
    const found = (await listAll(cloud, kind, filters)).filter((item) => matches(item, filters));
    const missing = sort_by.find((field) => found.length > 0 && !found.some((item) => field.replace(/^-/, '') in item));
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
