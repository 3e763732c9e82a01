import { randomBytes } from 'node:crypto';
import { RE2JS } from 're2js';
import { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { takeFailure } from '../core/failures.js';
import { asInput, badRequest } from '../core/fault.js';
import { member } from '../core/form.js';
import { tagFilters } from '../core/listing.js';
import { isoMicroseconds, isoSeconds } from '../core/values.js';
import { novaDialect, novaQuotas } from './dialect.js';
import { attachAtBoot, releaseDisks } from './disks.js';
import { fitsHost, NO_VALID_HOST } from './flavors.js';
import { plugAtBoot, releasePorts } from './interfaces.js';
import { keypairOf } from './keypairs.js';
import { DEFAULT_ZONE, serverGroups, zones } from './placement.js';
import { serverFields } from './server-fields.js';
import { addressesOf, serverView } from './server-view.js';
import { flavorFor, idIn, imageFor } from './sources.js';
import { failedWith, requireUnlocked, restingIn, type Server } from './state.js';

export const newPassword = (): string => randomBytes(9).toString('base64url');

export function checkKeyAndMetadata(context: Context, { key_name, metadata, project_id }: Server): void {
  if (key_name && !keypairOf(context, context.caller.userId, key_name)) throw badRequest('Invalid key_name provided.');
  novaQuotas.check(context, project_id, 'metadata_items', Object.keys(metadata).length);
}

function place(context: Context, server: Server): void {
  const [zone] = String(server.availability_zone ?? '').split(':');
  server.availability_zone = zone || DEFAULT_ZONE;
  if (!zones(context).includes(String(server.availability_zone)))
    throw badRequest('The requested availability zone is not available');
  const hints = member(context.body, 'os:scheduler_hints') ?? member(context.body, 'OS-SCH-HNT:scheduler_hints');
  const group = member(hints, 'group');
  if (!group) return;
  server._group_id = asInput(() => serverGroups.get(context, String(group))).id;
  novaQuotas.check(
    context,
    server.project_id,
    'server_group_members',
    1,
    servers.find(context, { _group_id: server._group_id }).length,
  );
}

function hostnameOf({ hostname, name }: Server): unknown {
  return (
    hostname ??
    name
      .toLowerCase()
      .replace(/[ _.]/g, '-')
      .replace(/[^a-z0-9-]/g, '')
      .slice(0, 63)
      .replace(/^-+|-+$/g, '')
  );
}

function creating(context: Context, server: Server): void {
  if (server.networks === undefined && context.version >= 37) throw novaDialect.missingField('server', 'networks');
  if (typeof server.networks === 'string' && context.version < 37)
    throw novaDialect.badField('networks', `'${server.networks}' is not of type 'array'`);
  Object.assign(server, restingIn('building'), {
    _task: 'spawning',
    user_id: context.caller.userId,
    _disks: [],
    _own_ports: [],
  });
  server.hostname = hostnameOf(server);
  server._flavor = flavorFor(context, server.flavorRef);
  server.imageRef &&= imageFor(context, server.imageRef, server._flavor).id;
  if (context.version < 19) server.description = server.name;
  novaQuotas.check(
    context,
    server.project_id,
    'injected_files',
    (server.personality as unknown[] | undefined)?.length ?? 0,
  );
  checkKeyAndMetadata(context, server);
  place(context, server);
  // Before ports and volumes are made, so that Nova's own quota is the one that speaks.
  servers.save(context, server);
  attachAtBoot(context, server);
  plugAtBoot(context, server);
}

function created(context: Context, server: Server): void {
  const message = takeFailure(context, 'server') ?? (fitsHost(server._flavor) ? undefined : NO_VALID_HOST);
  const outcome = message
    ? failedWith(message)
    : { ...restingIn('active'), 'OS-SRV-USG:launched_at': isoMicroseconds() };
  servers.transition(context, server, 'server', {}, outcome);
}

/** Nova hands the pattern to its database, as a regular expression. */
function matchesPattern(value: string, pattern = ''): boolean {
  try {
    return RE2JS.compile(pattern).matcher(value).find();
  } catch {
    throw badRequest(`Invalid input for query parameters: '${pattern}' is not a 'regex'`);
  }
}

export const servers: Collection<Server> = new Collection<Server>({
  dialect: {
    ...novaDialect,
    newestFirst: true,
    stamp: (before) => ({ created: before?.created ?? isoSeconds(), updated: isoSeconds() }),
  },
  kind: 'servers',
  singular: 'server',
  title: 'Instance',
  summary: ['id', 'name', 'links'],
  deletedStatus: 204,
  quotas: novaQuotas,
  fields: serverFields,
  filters: {
    ...tagFilters,
    name: (_context, { name }, [pattern]) => matchesPattern(name, pattern),
    status: (_context, { status }, wanted) => wanted.some((one) => one.toUpperCase() === status),
    image: (_context, { imageRef }, [wanted]) => imageRef === idIn(wanted),
    flavor: (_context, { _flavor }, [wanted]) => _flavor.id === idIn(wanted),
    ip: (context, server, [pattern]) =>
      Object.values(addressesOf(context, server))
        .flat()
        .some(({ addr }) => matchesPattern(String(addr), pattern)),
    tenant_id: (_context, { project_id }, [wanted]) => project_id === wanted,
    'changes-since': (_context, { updated }, [time = '']) => Date.parse(String(updated)) >= Date.parse(time),
  },
  usage: ({ _flavor }) => ({ instances: 1, cores: _flavor.vcpus, ram: _flavor.ram }),
  creating,
  created,
  deleting(context, server) {
    requireUnlocked(context, server);
    if (server._task !== 'deleting') servers.transition(context, server, 'server', { _task: 'deleting' }, null);
    return true;
  },
  removed(context, server) {
    releasePorts(context, server);
    releaseDisks(context, server);
  },
  view: serverView,
});
