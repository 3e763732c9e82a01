// Nova's retired floating IP types, on Neutron's API.

import { isIPv4 } from 'node:net';
import {
  attr,
  type Cloud,
  type Context,
  type Document,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  segment,
} from '../../plugin/index.js';
import { floatingIps } from '../neutron/api.js';
import {
  ADDRESS_RELEASED,
  DISSOCIATED,
  dissociate,
  linkOnly,
  linksOf,
  releaseLentLink,
  targetClaim,
  unlinkAll,
} from '../neutron/association.js';
import { linkKey } from '../neutron/keys.js';
import { oneOf } from '../neutron/neutron-resource.js';
import { ANY_NETWORK, gatewayTo, routesNeeded, subnetOf } from '../neutron/order.js';
import type { FixedIp } from '../neutron/port-settings.js';
import { mapsIn } from '../shared/checks.js';
import { effectHandlers } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';

async function onlyExternalNetwork(cloud: Cloud): Promise<unknown> {
  const all = await cloud.service('network').list('/networks', 'networks', { query: { 'router:external': true } });
  if (all.length !== 1) throw new Error(`The cloud has ${all.length} external networks, so "pool" must name one.`);
  return all[0]?.id;
}

export const floatingIp = restResource({
  type: 'OS::Nova::FloatingIP',
  description: 'An address on an external network.',
  deprecated: 'Use OS::Neutron::FloatingIP.',
  successor: 'OS::Neutron::FloatingIP',
  inherit: async ({ properties: given }, { pool }) => ({
    pool: pool && given.floating_network,
    port_id: given.port_id,
  }),
  // Only a change of type updates it. This type leaves it to an association to say where the address leads.
  async update(context, { previous }) {
    const port = (previous as Document).port_id as string | undefined;
    if (port && !(await context.isWanted(linkKey(context.physicalId, port))))
      await dissociate(context, idOf(context), port);
  },
  release: releaseLentLink,
  api: floatingIps,
  effects: { delete: ADDRESS_RELEASED },
  properties: { pool: prop.idOf('neutron.network', 'The external network, where there are several.') },
  attributes: {
    pool: attr.field('stable', 'floating_network_id', { kind: 'string', description: "The external network's id." }),
    ip: attr.field('stable', 'floating_ip_address', { kind: 'string', description: 'The address.' }),
  },
  order: ({ properties: { pool } }) => ({ after: [gatewayTo(pool || ANY_NETWORK), subnetOf(pool)] }),
  usage: oneOf('floating IPs'),
  adjust: async ({ pool }, { cloud }) => ({ floating_network_id: pool ?? (await onlyExternalNetwork(cloud)) }),
});

const properties = {
  server_id: prop.idOf('nova.server', 'The server, whose first interface it leads to.').required().updatable(),
  floating_ip: prop.idOf('neutron.floatingip', 'The floating IP, by address or id.').required().updatable(),
};

type Properties = Infer<typeof properties>;
type Interface = { port_id: string; fixed_ips: Required<FixedIp>[] };

async function link(context: Context<Properties>): Promise<void> {
  const { server_id, floating_ip } = context.properties;
  const path = `/servers/${segment(server_id)}/os-interface`;
  const interfaces = await context.cloud.service('compute').list<Interface>(path, 'interfaceAttachments');
  const [first] = interfaces.flatMap(({ port_id, fixed_ips }) =>
    fixed_ips.filter(({ ip_address }) => isIPv4(ip_address)).map(({ ip_address }) => ({ port_id, ip_address })),
  );
  if (!first) throw new Error(`The server ${server_id} has no IPv4 address for a floating IP to lead to.`);
  await linkOnly(context, floating_ip, first.port_id, first.ip_address);
}

async function leadsToServer(
  { cloud, properties: given }: ReadContext<Properties>,
  { port_id }: Document,
): Promise<boolean> {
  const ports = await cloud.service('network').list('/ports', 'ports', { query: { device_id: given.server_id } });
  return ports.some(({ id }) => id === port_id);
}

export const floatingIpAssociation = defineResource({
  type: 'OS::Nova::FloatingIPAssociation',
  description: 'Points an existing floating IP at a server.',
  deprecated: 'Use OS::Neutron::FloatingIPAssociation.',
  service: 'network',
  ...effectHandlers({ delete: DISSOCIATED, update: { server_id: DISSOCIATED, floating_ip: DISSOCIATED } }),
  properties,
  order: (context) => ({
    after: mapsIn(context.sibling(context.properties.server_id)?.properties.networks).flatMap((nic) =>
      routesNeeded(context, nic),
    ),
  }),
  claims: ({ properties: given }) => [targetClaim(given.floating_ip), `floating IP of server ${given.server_id}`],
  footprint(state) {
    const { floating_ip, server_id } = state.properties;
    const linked = linksOf(state).find(([ip]) => ip === floating_ip)?.[1];
    const port = linked ?? mapsIn(state.sibling(server_id)?.properties.networks)[0]?.port;
    return port ? { is: linkKey(floating_ip, port) } : {};
  },
  affects: ({ properties: given }) => [['floating IP', given.server_id]],
  release: unlinkAll,
  reclaim: link,
  usable: async () => true,
  handover: {
    async adopt(context) {
      const ip = await new RestItem(floatingIps, context.cloud, context.properties.floating_ip).read();
      if (ip && (await leadsToServer(context, ip))) context.keep({ links: [[String(ip.id), String(ip.port_id)]] });
    },
  },
  create: link,
  update: link,
  delete: unlinkAll,
  async observe(context) {
    const ip = await new RestItem(floatingIps, context.cloud, context.properties.floating_ip).read();
    return ip && ((await leadsToServer(context, ip)) ? {} : { server_id: undefined });
  },
});
