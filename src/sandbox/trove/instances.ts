// Database instances and clusters. No database runs, and they take nothing from the other services.

import { Collection, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { takeFailure } from '../core/failures.js';
import { asInput, badRequest, Fault, notFound } from '../core/fault.js';
import { integer, list, map, readOnly, shape, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { actionRoute } from '../core/rest.js';
import type { Json } from '../core/store.js';
import { pick } from '../core/values.js';
import { flavors } from '../nova/flavors.js';

const DATASTORES = new Map([
  ['mysql', ['8.0', '5.7']],
  ['mariadb', ['10.11']],
  ['postgresql', ['16']],
]);

export const troveDialect: Dialect = {
  ...commonDialect,
  pageSize: 20,
  pageLinks: (_context, _plural, next) => (next ? { links: [{ rel: 'next', href: next.href }] } : {}),
};

export function versionsOf(type: string): string[] {
  const versions = DATASTORES.get(type);
  if (!versions) throw notFound(`Datastore '${type}' cannot be found.`);
  return versions;
}

const name = text(255, 1).required();
const volume = shape({ size: integer(1).required() });
const datastore = shape({ type: name, version: text() }).default({ type: 'mysql' }).fixed();
export const databasesField = list(shape({ name, character_set: text(), collate: text() }));
export const usersField = list(
  shape({ name, password: name, host: text().default('%'), databases: databasesField.default([]) }),
);

function completeDatastore(doc: Owned): void {
  const { type, version } = doc.datastore as { type: string; version?: string };
  const versions = asInput(() => versionsOf(type));
  if (version && !versions.includes(version)) throw badRequest(`Datastore version '${version}' cannot be found.`);
  doc.datastore = { type, version: version ?? versions[0] };
}

const flavorOf = (context: Context, id: unknown): Json =>
  pick(
    asInput(() => flavors.get(context, String(id))),
    'id',
  );

export function requireActive(instance: Owned): Owned {
  if (instance.status !== 'ACTIVE') throw new Fault(422, `Instance ${instance.id} is not ready.`);
  return instance;
}

export const configurations: Collection<Owned> = new Collection<Owned>({
  dialect: troveDialect,
  kind: 'configurations',
  singular: 'configuration',
  title: 'Configuration',
  fields: { name: text(255, 1), description: text().default(null), datastore, values: map().required() },
  creating: (_context, configuration) => completeDatastore(configuration),
  updating(_context, configuration, _before, changes) {
    configuration.values = changes.values ?? {};
  },
  deleting(context, { id }) {
    if (instances.first(context, { configuration: id }))
      throw badRequest(
        'A configuration group cannot be deleted if it is associated with one or more non-terminated instances.',
      );
  },
});

export const instances: Collection<Owned> = new Collection<Owned>({
  dialect: troveDialect,
  kind: 'database_instances',
  plural: 'instances',
  singular: 'instance',
  title: 'Instance',
  fields: {
    name,
    datastore,
    flavorRef: text().fixed().hidden(),
    volume: volume.fixed(),
    databases: databasesField.default([]).fixed().hidden(),
    users: usersField.default([]).fixed().hidden(),
    nics: list(map(text())).fixed().hidden(),
    availability_zone: text().fixed().hidden(),
    restorePoint: shape({ backupRef: name }).fixed().hidden(),
    replica_of: text().fixed(),
    replica_count: integer(1).fixed().hidden(),
    configuration: text().default(null),
    status: readOnly('BUILD'),
  },
  listed: (_context, instance) => !instance.cluster_id,
  updating(_context, instance, before, changes) {
    if (changes.configuration && before.configuration)
      throw badRequest(`Instance ${instance.id} already has a Configuration Group attached.`);
  },
  creating(context, instance) {
    if (instance.restorePoint) throw notFound(`Backup ${(instance.restorePoint as Json).backupRef} cannot be found.`);
    if (instance.replica_of)
      Object.assign(
        instance,
        pick(instances.get(context, String(instance.replica_of)), 'flavor', 'volume', 'datastore'),
      );
    else instance.flavor = flavorOf(context, instance.flavorRef);
    completeDatastore(instance);
    const message = takeFailure(context, 'database');
    const outcome = message ? { status: 'ERROR', fault: { message } } : { status: 'ACTIVE' };
    instances.schedule(context, instance, Date.now() + (context.settings.delays.database ?? 0), outcome);
  },
  created(context, { name: first, replica_of, replica_count = 1 }) {
    for (let index = 2; index <= Number(replica_count); index++)
      instances.create(context, { name: `${first}-${index}`, replica_of });
  },
  deleting(context, instance) {
    if (instances.first(context, { replica_of: instance.id }))
      throw badRequest('Detach replicas before deleting replica source.');
    instances.transition(context, instance, 'database', { status: 'SHUTDOWN' }, null);
    return true;
  },
  view: ({ url }, { id, project_id, configuration }) => ({
    configuration: configuration ? { id: configuration } : undefined,
    hostname: `${id}.db.sandbox.invalid`,
    links: [{ rel: 'self', href: `${url.origin}/database/v1.0/${project_id}/instances/${id}` }],
  }),
});

export const instanceActions = actionRoute(instances, {
  resize(context, instance) {
    const given = readBody(context, troveDialect, 'resize', { flavorRef: text(), volume });
    if (given.volume && Number((given.volume as Json).size) <= Number((instance.volume as Json).size))
      throw badRequest("The new volume 'size' must be larger than the current volume size.");
    const resized = given.volume ? given : { flavor: flavorOf(context, given.flavorRef) };
    instances.transition(
      context,
      requireActive(instance),
      'database',
      { status: 'RESIZE' },
      { ...resized, status: 'ACTIVE' },
    );
  },
});

export const clusters: Collection<Owned> = new Collection<Owned>({
  dialect: troveDialect,
  kind: 'database_clusters',
  plural: 'clusters',
  singular: 'cluster',
  title: 'Cluster',
  operations: ['list', 'show', 'create', 'delete'],
  fields: { name, datastore, instances: list(map()).required() },
  creating(context, cluster) {
    completeDatastore(cluster);
    for (const [index, member] of (cluster.instances as Json[]).entries()) {
      const input = { ...member, name: `${cluster.name}-member-${index + 1}`, datastore: cluster.datastore };
      instances.create(context, input, { cluster_id: cluster.id });
    }
  },
  removed: (context, { id }) => instances.removeAll(context, { cluster_id: id }),
  view(context, { id }) {
    const members = instances.find(context, { cluster_id: id });
    return {
      instances: members.map((member) => pick(member, 'id', 'name', 'status')),
      ip: members.map((_member, index) => `192.0.2.${index + 1}`),
      task: { name: members.some(({ status }) => status === 'BUILD') ? 'BUILDING' : 'NONE' },
    };
  },
});
