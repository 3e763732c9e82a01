// Floating IPs, each of which leads to one port or forwards ports to several.

import type { Collection, Owned } from '../core/collection.js';
import { type Context, elevated } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { choice, integer, matching, readOnly, text } from '../core/fields.js';
import { pick } from '../core/values.js';
import type { FixedIp } from './allocation.js';
import { badCall, neutronCollection } from './dialect.js';
import { addressField, versionOf } from './ip.js';
import { networks } from './networks.js';
import { ports } from './ports.js';
import { checkQosPolicy } from './qos.js';
import { isExternal } from './rbac.js';
import { INTERFACE, routers } from './routers.js';
import { subnets } from './subnets.js';

export interface FloatingIp extends Owned {
  floating_network_id: string;
  floating_ip_address: string;
  port_id: string | null;
  fixed_ip_address: string | null;
  router_id: string | null;
  /** The inner subnets that it leads to. */
  _subnet_ids: string[];
}

interface Forwarding extends Owned {
  floatingip_id: string;
  internal_port_id: string;
  internal_ip_address: string;
  _subnet_id: string;
}

const UNASSOCIATED = { port_id: null, fixed_ip_address: null, router_id: null, _subnet_ids: [] };

function innerAddress(context: Context, portId: string, address: string | null): FixedIp {
  const port = ports.get(context, portId);
  const [found, another] = port.fixed_ips.filter(
    (ip) => versionOf(ip.ip_address) === 4 && (!address || ip.ip_address === address),
  );
  if (another)
    throw badCall(
      'floatingip',
      `Port ${portId} has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP`,
    );
  if (found) return found;
  throw badCall(
    'floatingip',
    address
      ? `Port ${portId} does not have fixed ip ${address}`
      : `Cannot add floating IP to port ${portId} that has no fixed IPv4 addresses`,
  );
}

function routerBetween(
  context: Context,
  { floating_network_id }: FloatingIp,
  portId: string,
  subnetId: string,
): string {
  const found = ports
    .find(context, { _router_network_id: subnets.peek(context, subnetId)?.network_id, device_owner: INTERFACE })
    .filter((port) => port.fixed_ips.some((ip) => ip.subnet_id === subnetId))
    .find((port) => routers.peek(context, port.device_id)?.external_gateway_info?.network_id === floating_network_id);
  if (found) return found.device_id;
  throw notFound(
    `External network ${floating_network_id} is not reachable from subnet ${subnetId}.  Therefore, cannot associate Port ${portId} with a Floating IP.`,
    'ExternalGatewayForFloatingIPNotFound',
  );
}

function associate(context: Context, ip: FloatingIp): void {
  const { port_id, floating_network_id } = ip;
  if (!port_id) {
    if (ip.fixed_ip_address) throw badCall('floatingip', 'fixed_ip_address cannot be specified without a port_id');
    if (!portForwardings.first(context, { floatingip_id: ip.id })) Object.assign(ip, UNASSOCIATED);
    return;
  }
  if (portForwardings.first(context, { floatingip_id: ip.id })) {
    throw conflict(`Floating IP ${ip.id} in use by Port Forwarding resources.`, 'FipInUseByPortForwarding');
  }
  const { subnet_id, ip_address: fixed_ip_address } = innerAddress(context, port_id, ip.fixed_ip_address);
  if (floatingIps.find(context, { port_id, fixed_ip_address, floating_network_id }).some(({ id }) => id !== ip.id)) {
    throw conflict(
      `Cannot associate floating IP ${ip.floating_ip_address} (${ip.id}) with port ${port_id} using fixed IP ${fixed_ip_address}, as that fixed IP already has a floating IP on external network ${floating_network_id}.`,
      'FloatingIPPortAlreadyAssociated',
    );
  }
  Object.assign(ip, {
    fixed_ip_address,
    router_id: routerBetween(context, ip, port_id, subnet_id),
    _subnet_ids: [subnet_id],
  });
}

export const floatingIps: Collection<FloatingIp> = neutronCollection<FloatingIp>({
  kind: 'floatingips',
  singular: 'floatingip',
  title: 'FloatingIP',
  missing: (id) => notFound(`Floating IP ${id} could not be found`, 'FloatingIPNotFound'),
  fields: {
    floating_network_id: text().required().fixed(),
    floating_ip_address: addressField.default(null).fixed().admin(),
    subnet_id: text().nullable().fixed().hidden(),
    port_id: text().default(null),
    fixed_ip_address: addressField.default(null),
    dns_name: text().fixed(),
    dns_domain: text().fixed(),
    router_id: readOnly(null),
    status: readOnly('DOWN'),
    qos_policy_id: text().default(null),
  },
  creating(context, ip) {
    const { id: network_id } = networks.get(context, ip.floating_network_id);
    if (!isExternal(context, network_id))
      throw badCall('floatingip', `Network ${network_id} is not a valid external network`);
    checkQosPolicy(context, ip);
    const wanted = {
      ...(ip.floating_ip_address && { ip_address: ip.floating_ip_address }),
      ...(ip.subnet_id ? pick(ip, 'subnet_id') : {}),
    };
    const fixed_ips = Object.keys(wanted).length ? [wanted] : undefined;
    const [address] = ports.create(elevated(context, ''), {
      network_id,
      fixed_ips,
      device_id: ip.id,
      device_owner: 'network:floatingip',
    }).fixed_ips;
    if (!address) throw badCall('floatingip', `Network ${network_id} does not contain any IPv4 subnet`);
    ip.floating_ip_address = address.ip_address;
    associate(context, ip);
  },
  updating(context, ip, _before, changes) {
    checkQosPolicy(context, changes);
    if ('port_id' in changes && !changes.fixed_ip_address) ip.fixed_ip_address = null;
    associate(context, ip);
  },
  removed(context, { id }) {
    ports.removeAll(context, { device_id: id });
    portForwardings.removeAll(context, { floatingip_id: id });
  },
  view(context, ip) {
    const port = ports.peek(context, ip.port_id);
    return {
      port_details: port
        ? pick(port, 'name', 'network_id', 'mac_address', 'admin_state_up', 'status', 'device_id', 'device_owner')
        : null,
      port_forwardings: portForwardings
        .find(context, { floatingip_id: ip.id })
        .map((one) => portForwardings.view(context, one)),
    };
  },
});

function checkForwarding(context: Context, rule: Forwarding): void {
  const ip = floatingIps.get(context, rule.floatingip_id);
  if (ip.port_id)
    throw conflict(
      `The Floating IP ${ip.id} is already associated with port ${ip.port_id}.`,
      'FloatingIPPortAlreadyAssociated',
    );
  if (!(rule.external_port ?? rule.external_port_range) || !(rule.internal_port ?? rule.internal_port_range)) {
    throw badCall('port_forwarding', 'An internal and an external port, or range of ports, are required');
  }
  const others = portForwardings.find(context, { floatingip_id: ip.id }).filter(({ id }) => id !== rule.id);
  const same = (other: Forwarding, ...fields: string[]): boolean =>
    ['protocol', ...fields].every((field) => other[field] === rule[field]);
  if (
    others.some(
      (other) =>
        same(other, 'external_port', 'external_port_range') ||
        same(other, 'internal_ip_address', 'internal_port', 'internal_port_range'),
    )
  ) {
    throw badCall('port_forwarding', 'A duplicate port forwarding entry with same attributes already exists');
  }
  rule._subnet_id = innerAddress(context, rule.internal_port_id, rule.internal_ip_address).subnet_id;
  const router_id = routerBetween(context, ip, rule.internal_port_id, rule._subnet_id);
  floatingIps.save(context, ip, { router_id, _subnet_ids: [rule, ...others].map((one) => one._subnet_id) });
}

const portNumber = integer(1, 65_535).default(null);
const portRange = matching((range) => /^\d+(:\d+)?$/.test(range), 'a range of ports').nullable();

export const portForwardings: Collection<Forwarding> = neutronCollection<Forwarding>({
  kind: 'port_forwardings',
  path: '/floatingips/:floatingip_id/port_forwardings',
  singular: 'port_forwarding',
  title: 'PortForwarding',
  plain: true,
  parent: { field: 'floatingip_id', collection: () => floatingIps },
  fields: {
    description: text().default(''),
    protocol: choice('tcp', 'udp', 'icmp', 'ipv6-icmp', 'sctp', 'dccp').default('tcp'),
    external_port: portNumber,
    external_port_range: portRange,
    internal_port: portNumber,
    internal_port_range: portRange,
    internal_port_id: text().required(),
    internal_ip_address: addressField.required(),
  },
  creating: checkForwarding,
  updating: checkForwarding,
  removed(context, { floatingip_id }) {
    const ip = floatingIps.peek(context, floatingip_id);
    const _subnet_ids = portForwardings.find(context, { floatingip_id }).map((one) => one._subnet_id);
    if (ip) floatingIps.save(context, ip, _subnet_ids.length ? { _subnet_ids } : UNASSOCIATED);
  },
  view: (_context, rule) => ({
    external_port_range: rule.external_port_range ?? `${rule.external_port}:${rule.external_port}`,
    internal_port_range: rule.internal_port_range ?? `${rule.internal_port}:${rule.internal_port}`,
    floatingip_id: undefined,
    project_id: undefined,
    tenant_id: undefined,
  }),
});

export function releaseFloatingIps(context: Context, port_id: string): void {
  for (const ip of floatingIps.find(context, { port_id })) floatingIps.save(context, ip, UNASSOCIATED);
  portForwardings.removeAll(context, { internal_port_id: port_id });
}
