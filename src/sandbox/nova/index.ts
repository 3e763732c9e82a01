import { accepted, type Context, ok, type Reply, route } from '../core/context.js';
import { member } from '../core/form.js';
import { quotaSetRoutes } from '../core/quota-sets.js';
import { actionRoute, mapRoutes, tagRoutes } from '../core/rest.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { pick } from '../core/values.js';
import { noConsole, serverActions } from './actions.js';
import { linksOf, novaDialect, novaQuotas } from './dialect.js';
import { diskRoutes } from './disk-routes.js';
import { flavorRoutes, flavors, seedFlavor } from './flavors.js';
import { interfaceRoutes } from './interface-routes.js';
import { keypairRoutes, keypairs } from './keypairs.js';
import { aggregates, placementRoutes, serverGroups } from './placement.js';
import { relations } from './relations.js';
import { tagField } from './server-fields.js';
import { addressesOf, groupsOf } from './server-view.js';
import { newPassword, servers } from './servers.js';
import { requireState } from './state.js';

const microversions = { name: 'compute', major: 2, min: 1, max: 93, legacyHeader: 'x-openstack-nova-api-version' };

const FLAVORS = [
  { name: 'm1.tiny', vcpus: 1, ram: 512, disk: 1 },
  { name: 'm1.small', vcpus: 1, ram: 2048, disk: 20 },
  { name: 'm1.medium', vcpus: 2, ram: 4096, disk: 40 },
  { name: 'm1.large', vcpus: 4, ram: 8192, disk: 80 },
];

const version = ({ url }: Context): Json => ({
  id: 'v2.1',
  status: 'CURRENT',
  version: `2.${microversions.max}`,
  min_version: '2.1',
  updated: '2013-07-23T11:33:21Z',
  links: [{ rel: 'self', href: `${url.origin}/compute/v2.1/` }],
});

function createServer(context: Context): Reply {
  const server = servers.create(context, member(context.body, 'server'));
  if (server.return_reservation_id) return accepted({ reservation_id: `r-${server.id.slice(0, 8)}` });
  return accepted({
    server: {
      ...pick(server, 'id', 'OS-DCF:diskConfig'),
      links: linksOf(context, `/servers/${server.id}`),
      security_groups: server.security_groups ?? [{ name: 'default' }],
      adminPass: server.adminPass ?? newPassword(),
    },
  });
}

export const nova: Service = {
  type: 'compute',
  name: 'nova',
  prefix: '/compute',
  endpoint: '/v2.1',
  root: '/v2.1',
  dialect: novaDialect,
  microversions,
  quotas: novaQuotas,
  discovery: [
    route('GET', '', (context) => ok({ versions: [version(context)] })),
    route('GET', '/v2.1', (context) => ok({ version: version(context) })),
  ],
  collections: [servers, flavors, keypairs, serverGroups, aggregates],
  relations,
  routes: [
    route('POST', '/servers', createServer),
    route('GET', '/servers/:id/ips', (context) => ok({ addresses: addressesOf(context, servers.get(context)) })),
    route('GET', '/servers/:id/os-security-groups', (context) =>
      ok({
        security_groups: groupsOf(context, servers.get(context)).map((group) =>
          pick(group, 'id', 'name', 'description', 'tenant_id'),
        ),
      }),
    ),
    route('POST', '/servers/:id/remote-consoles', (context) => {
      servers.get(context);
      return noConsole(member(member(context.body, 'remote_console'), 'type'));
    }),
    actionRoute(servers, serverActions),
    ...tagRoutes(servers, tagField),
    ...mapRoutes(servers, {
      field: 'metadata',
      entryKey: 'meta',
      deletedStatus: 204,
      check(context, server, entries) {
        requireState(context, server, 'update metadata', ['active', 'paused', 'suspended', 'stopped']);
        novaQuotas.check(context, server.project_id, 'metadata_items', Object.keys(entries).length);
      },
    }),
    ...interfaceRoutes,
    ...diskRoutes,
    ...flavorRoutes,
    ...keypairRoutes,
    ...placementRoutes,
    ...quotaSetRoutes(novaDialect, novaQuotas, {
      instances: ['maxTotalInstances', 'totalInstancesUsed'],
      cores: ['maxTotalCores', 'totalCoresUsed'],
      ram: ['maxTotalRAMSize', 'totalRAMUsed'],
      server_groups: ['maxServerGroups', 'totalServerGroupsUsed'],
      server_group_members: ['maxServerGroupMembers'],
      metadata_items: ['maxServerMeta'],
      key_pairs: ['maxTotalKeypairs'],
      injected_files: ['maxPersonality'],
      injected_file_content_bytes: ['maxPersonalitySize'],
    }),
  ],
  seed(context) {
    for (const flavor of FLAVORS) seedFlavor(context, flavor);
  },
};
