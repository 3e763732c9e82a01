// Shares, with their types, access rules and the messages that explain failures.

import { randomUUID } from 'node:crypto';
import { Collection, type Owned } from '../core/collection.js';
import { ok, type Route, route } from '../core/context.js';
import { takeFailure } from '../core/failures.js';
import { asInput, badRequest, conflict, notFound } from '../core/fault.js';
import { choice, flag, integer, map, matching, readOnly, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { actionRoute, mapRoutes } from '../core/rest.js';
import type { Doc, Json } from '../core/store.js';
import { manilaDialect, named, optional } from './dialect.js';
import { shareNetworks } from './networks.js';

export const shareTypes: Collection = new Collection<Doc>({
  dialect: manilaDialect,
  kind: 'share_types',
  path: '/types',
  singular: 'share_type',
  title: 'Share type',
  access: 'admin',
  operations: ['show', 'create', 'delete'],
  fields: {
    ...named,
    name: text(255, 1).required(),
    'share_type_access:is_public': flag().default(true),
    extra_specs: map().required(),
  },
  visible: (_context, type) => type['share_type_access:is_public'] === true,
  creating(context, { name, extra_specs }) {
    if (shareTypes.first(context, { name })) throw conflict(`Share Type ${name} already exists.`);
    if ((extra_specs as Json).driver_handles_share_servers === undefined)
      throw badRequest("Required extra specs 'driver_handles_share_servers' not specified.");
  },
  deleting(context, { id }) {
    if (shares.first(context, { share_type: id })) throw badRequest('Target share type is still in use.');
  },
});

const listedOnly = (singular: string, kind: string): Collection<Owned> =>
  new Collection<Owned>({
    dialect: manilaDialect,
    kind,
    plural: `${singular}s`,
    singular,
    title: singular,
    operations: ['list', 'show'],
    fields: { name: readOnly(), resource_id: readOnly() },
  });

export const shareMessages = listedOnly('message', 'share_messages');
export const shareSnapshots = listedOnly('snapshot', 'share_snapshots');

function takeDisplayNames(share: Owned): void {
  const { display_name: name = share.name, display_description: description = share.description } = share;
  Object.assign(share, { name, description, display_name: undefined, display_description: undefined });
}

export const shares: Collection<Owned> = new Collection<Owned>({
  dialect: manilaDialect,
  kind: 'shares',
  singular: 'share',
  title: 'Share',
  summary: ['id', 'name'],
  fields: {
    name: optional.fixed(),
    description: optional.fixed(),
    display_name: text().nullable(),
    display_description: text().nullable(),
    share_proto: matching((name) => /^(nfs|cifs|glusterfs|hdfs|cephfs)$/i.test(name), 'a share protocol')
      .required()
      .fixed(),
    size: integer(1).required().fixed(),
    ...Object.fromEntries(['snapshot_id', 'share_network_id', 'share_type'].map((name) => [name, optional.fixed()])),
    is_public: flag().default(false),
    metadata: map(text()).default({}).fixed(),
    availability_zone: readOnly('nova'),
    share_server_id: readOnly(null),
    host: readOnly('sandbox@files#pool'),
    status: readOnly('creating'),
  },
  creating(context, share) {
    takeDisplayNames(share);
    share.share_proto = String(share.share_proto).toUpperCase();
    const sources = { snapshot_id: shareSnapshots, share_network_id: shareNetworks, share_type: shareTypes };
    for (const [field, source] of Object.entries(sources))
      if (share[field]) asInput(() => source.get(context, String(share[field])));
    const user_message = takeFailure(context, 'share');
    if (user_message) shareMessages.create(context, {}, { resource_id: share.id, user_message });
    shares.schedule(context, share, Date.now() + (context.settings.delays.share ?? 0), {
      status: user_message ? 'error' : 'available',
    });
  },
  updating: (_context, share) => takeDisplayNames(share),
  deleting(context, share) {
    shares.transition(context, share, 'share', { status: 'deleting' }, null);
    return true;
  },
  removed: (context, { id }) => shareMessages.removeAll(context, { resource_id: id }),
});

const rulesOf = (share: Owned): Json[] => (share._rules ?? []) as Json[];

export const shareRoutes: Route[] = [
  route('GET', '/types', (context) => {
    const visible = shareTypes.find(context).filter((type) => shareTypes.canSee(context, type));
    return ok({ share_types: visible.map((type) => shareTypes.view(context, type)) });
  }),
  ...mapRoutes(shareTypes, { field: 'extra_specs', deletedStatus: 202 }),
  ...mapRoutes(shares, { field: 'metadata', entryKey: 'meta', deletedStatus: 200 }),
  route('GET', '/shares/:id/export_locations', (context) => {
    const { id } = shares.get(context);
    return ok({ export_locations: [{ id, path: `192.0.2.10:/shares/share-${id}`, preferred: true }] });
  }),
  actionRoute(shares, {
    access_list: (_context, share) => ok({ access_list: rulesOf(share) }),
    allow_access(context, share) {
      const given = readBody(context, manilaDialect, 'allow_access', {
        access_to: text().required(),
        access_type: choice('ip', 'user', 'cert', 'cephx').required(),
        access_level: choice('ro', 'rw').default('rw'),
      });
      if (rulesOf(share).some((rule) => rule.access_to === given.access_to && rule.access_type === given.access_type))
        throw badRequest(`Share access ${given.access_type}:${given.access_to} exists.`);
      const access = { ...given, id: randomUUID(), state: 'active' };
      shares.save(context, share, { _rules: [...rulesOf(share), access] });
      return ok({ access });
    },
    deny_access(context, share) {
      const { access_id } = readBody(context, manilaDialect, 'deny_access', { access_id: text().required() });
      const _rules = rulesOf(share).filter(({ id }) => id !== access_id);
      if (_rules.length === rulesOf(share).length) throw notFound(`Access rule ${access_id} could not be found.`);
      shares.save(context, share, { _rules });
    },
  }),
];
