// A server as clients see it. Its addresses and security groups are read from Neutron, so they never lag.

import { createHash } from 'node:crypto';
import { type Context, since } from '../core/context.js';
import type { Json } from '../core/store.js';
import { pick, unique } from '../core/values.js';
import { floatingIps } from '../neutron/floating-ips.js';
import { versionOf } from '../neutron/ip.js';
import { networks } from '../neutron/networks.js';
import { securityGroups } from '../neutron/security-groups.js';
import { bookmark, HOST, linksOf } from './dialect.js';
import { EPHEMERAL } from './flavors.js';
import { portsOf } from './interfaces.js';
import { POWER_STATES, type Server } from './state.js';

export function addressesOf(context: Context, server: Server): Record<string, Json[]> {
  const byNetwork = new Map<string, Json[]>();
  for (const port of server._vm_state === 'building' ? [] : portsOf(context, server)) {
    const entry = (addr: string, type: string): Json => ({
      version: versionOf(addr),
      addr,
      'OS-EXT-IPS:type': type,
      'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
    });
    const name = networks.peek(context, port.network_id)?.name ?? '';
    byNetwork.set(name, [
      ...(byNetwork.get(name) ?? []),
      ...port.fixed_ips.map((ip) => entry(ip.ip_address, 'fixed')),
      ...floatingIps.find(context, { port_id: port.id }).map((ip) => entry(ip.floating_ip_address, 'floating')),
    ]);
  }
  return Object.fromEntries(byNetwork);
}

export function groupsOf(context: Context, server: Server): Json[] {
  return unique(portsOf(context, server).flatMap((port) => port.security_groups)).flatMap(
    (id) => securityGroups.peek(context, id) ?? [],
  );
}

function flavorView(context: Context, { _flavor: flavor }: Server): Json {
  if (context.version < 47) return { id: flavor.id, links: [bookmark(context, `/flavors/${flavor.id}`)] };
  return {
    ...pick(flavor, 'vcpus', 'ram', 'disk', 'swap', 'extra_specs'),
    ephemeral: flavor[EPHEMERAL],
    original_name: flavor.name,
  };
}

function adminView(context: Context, server: Server): Json {
  return {
    'OS-EXT-SRV-ATTR:host': HOST,
    'OS-EXT-SRV-ATTR:hypervisor_hostname': HOST,
    'OS-EXT-SRV-ATTR:instance_name': `instance-${server.id.slice(0, 8)}`,
    ...since(context, 3, {
      'OS-EXT-SRV-ATTR:hostname': server.hostname,
      'OS-EXT-SRV-ATTR:user_data': server.user_data ?? null,
    }),
  };
}

export function serverView(context: Context, server: Server): Json {
  const groups = groupsOf(context, server);
  return {
    tenant_id: server.project_id,
    hostId: createHash('sha224')
      .update(server.project_id + HOST)
      .digest('hex'),
    image: server.imageRef && { id: server.imageRef, links: [bookmark(context, `/images/${server.imageRef}`)] },
    flavor: flavorView(context, server),
    addresses: addressesOf(context, server),
    links: linksOf(context, `/servers/${server.id}`),
    progress: ['ACTIVE', 'BUILD', 'REBUILD', 'RESIZE', 'VERIFY_RESIZE'].includes(server.status) ? 0 : undefined,
    config_drive: server.config_drive ? 'True' : '',
    security_groups: groups.length ? groups.map(({ name }) => ({ name })) : undefined,
    fault: server.status === 'ERROR' ? server.fault : undefined,
    'OS-EXT-AZ:availability_zone': server.availability_zone,
    'OS-EXT-STS:task_state': server._task,
    'OS-EXT-STS:vm_state': server._vm_state,
    'OS-EXT-STS:power_state': POWER_STATES[server._vm_state] ?? 0,
    'os-extended-volumes:volumes_attached': server._disks.map(({ volumeId, delete_on_termination }) => ({
      id: volumeId,
      ...since(context, 3, { delete_on_termination }),
    })),
    ...since(context, 71, { server_groups: server._group_id ? [server._group_id] : [] }),
    ...since(context, 90, { 'OS-EXT-SRV-ATTR:hostname': server.hostname }),
    ...(context.caller.admin && adminView(context, server)),
  };
}
