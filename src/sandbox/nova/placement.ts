// Where servers go: server groups, aggregates and availability zones.

import { Collection, type Owned } from '../core/collection.js';
import { type Context, ok, queryFlag, type Reply, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, integer, list, map, readOnly, shape, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { actionRoute } from '../core/rest.js';
import type { Doc, Json } from '../core/store.js';
import { isoMicroseconds, unique } from '../core/values.js';
import { HOST, novaDialect, novaQuotas } from './dialect.js';

interface Aggregate extends Doc {
  hosts: string[];
  metadata: Json;
  availability_zone: string | null;
}

export const DEFAULT_ZONE = 'nova';
const policy = choice('affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity');

export const serverGroups: Collection<Owned> = new Collection<Owned>({
  dialect: { ...novaDialect, listsOwnProject: false },
  kind: 'server_groups',
  path: '/os-server-groups',
  singular: 'server_group',
  title: 'Instance group',
  operations: ['list', 'show', 'create', 'delete'],
  deletedStatus: 204,
  quotas: novaQuotas,
  fields: {
    name: text(255, 1).required(),
    policies: list(policy, 1).until(63),
    policy: policy.since(64),
    rules: shape({ max_server_per_host: integer(1) })
      .default({})
      .since(64),
  },
  usage: () => ({ server_groups: 1 }),
  listed: (context, group) => queryFlag(context, 'all_projects') || serverGroups.isOwner(context, group),
  creating(context, group) {
    group.policy ??= (group.policies as string[] | undefined)?.[0];
    if (!group.policy) throw novaDialect.missingField('server_group', context.version < 64 ? 'policies' : 'policy');
    if (Object.keys(group.rules as Json).length && group.policy !== 'anti-affinity')
      throw badRequest('Only anti-affinity policy supports rules.');
    group.user_id = context.caller.userId;
  },
  view: (context, group) => ({
    ...(context.version < 64 ? { policies: [group.policy], metadata: {} } : { policies: undefined }),
  }),
});

function checkName(context: Context, { id, name }: Aggregate): void {
  if (aggregates.find(context, { name }).some((other) => other.id !== id))
    throw conflict(`Aggregate ${name} already exists.`);
}

export const aggregates: Collection<Aggregate> = new Collection<Aggregate>({
  dialect: {
    ...novaDialect,
    stamp: (before) => ({
      created_at: before?.created_at ?? isoMicroseconds(),
      updated_at: before ? isoMicroseconds() : null,
    }),
  },
  kind: 'aggregates',
  path: '/os-aggregates',
  singular: 'aggregate',
  title: 'Aggregate',
  access: 'admin',
  deletedStatus: 200,
  fields: {
    name: text(255, 1).required(),
    availability_zone: text(255, 1).default(null),
    hosts: readOnly([]),
    metadata: readOnly({}),
  },
  creating(context, aggregate) {
    checkName(context, aggregate);
    const last = Number(context.store.get('cursors', 'aggregates')?.last ?? 0) + 1;
    context.store.put('cursors', { id: 'aggregates', last });
    Object.assign(aggregate, { uuid: aggregate.id, id: String(last) });
  },
  updating: checkName,
  deleting(_context, { id, hosts }) {
    if (hosts.length) throw badRequest(`Cannot remove aggregate ${id}. Reason: Host aggregate is not empty.`);
  },
  view: (_context, { id, metadata, availability_zone }) => ({
    id: Number(id),
    metadata: { ...metadata, ...(availability_zone && { availability_zone }) },
    deleted: false,
    deleted_at: null,
  }),
});

export function zones(context: Context): string[] {
  return unique([
    DEFAULT_ZONE,
    ...aggregates.find(context, { hosts: HOST }).flatMap((one) => one.availability_zone ?? []),
  ]);
}

const hostOf = (context: Context, key: string): string =>
  String(readBody(context, novaDialect, key, { host: text().required() }).host);

const changed = (context: Context, aggregate: Aggregate, changes: Partial<Aggregate>): Reply =>
  ok(aggregates.wrap(context, aggregates.save(context, aggregate, changes)));

function hostRoute(path: string, key: string, members: Json): Route {
  return route('GET', path, (context) => {
    requireAdmin(context, novaDialect, 'list', `os-${key}`);
    return ok({ [key]: [{ id: 1, state: 'up', status: 'enabled', ...members }] });
  });
}

export const placementRoutes: Route[] = [
  hostRoute('/os-services', 'services', { binary: 'nova-compute', host: HOST, zone: DEFAULT_ZONE, updated_at: null }),
  ...['', '/detail'].map((last) =>
    hostRoute(`/os-hypervisors${last}`, 'hypervisors', { hypervisor_hostname: HOST, service: { id: 1, host: HOST } }),
  ),
  ...['', '/detail'].map((last) =>
    route('GET', `/os-availability-zone${last}`, (context) =>
      ok({
        availabilityZoneInfo: zones(context).map((zoneName) => ({
          zoneName,
          zoneState: { available: true },
          hosts: null,
        })),
      }),
    ),
  ),
  actionRoute(aggregates, {
    add_host(context, aggregate) {
      const host = hostOf(context, 'add_host');
      if (host !== HOST) throw notFound(`Compute host ${host} could not be found.`);
      if (aggregate.hosts.includes(host)) throw conflict(`Aggregate ${aggregate.id} already has host ${host}.`);
      return changed(context, aggregate, { hosts: [host] });
    },
    remove_host(context, aggregate) {
      const host = hostOf(context, 'remove_host');
      if (!aggregate.hosts.includes(host)) throw notFound(`Cannot remove host ${host} in aggregate ${aggregate.id}`);
      return changed(context, aggregate, { hosts: [] });
    },
    set_metadata(context, aggregate) {
      const given = readBody<{ metadata: Json }>(context, novaDialect, 'set_metadata', {
        metadata: map(text().nullable()).required(),
      });
      const { availability_zone = aggregate.availability_zone, ...all } = { ...aggregate.metadata, ...given.metadata };
      const metadata = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
      return changed(context, aggregate, { metadata, availability_zone: availability_zone as string | null });
    },
  }),
];
