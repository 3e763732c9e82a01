// A server's ports.

import { type Context, elevated } from '../core/context.js';
import { asInput, badRequest, conflict, Fault, forbidden, notFound, raise } from '../core/fault.js';
import { type Network, networks } from '../neutron/networks.js';
import { type Port, ports } from '../neutron/ports.js';
import { isExternal, isShared } from '../neutron/rbac.js';
import { defaultSecurityGroup, securityGroups } from '../neutron/security-groups.js';
import { subnets } from '../neutron/subnets.js';
import { trunks } from '../neutron/trunks.js';
import { HOST } from './dialect.js';
import type { Server } from './state.js';

interface Nic {
  uuid?: string;
  port?: string | null;
  fixed_ip?: string;
  tag?: string;
}

const UNBOUND = {
  device_id: '',
  device_owner: '',
  status: 'DOWN',
  'binding:host_id': '',
  'binding:vif_type': 'unbound',
};

/** In the order that they were plugged in. */
export function portsOf(context: Context, server: Server): Port[] {
  return ports.find(context, { device_id: server.id }).sort((a, b) => Number(a._slot ?? 0) - Number(b._slot ?? 0));
}

export function securityGroupId(context: Context, { project_id }: Server, nameOrId: string): string {
  defaultSecurityGroup(context, project_id);
  const byId = securityGroups.peek(context, nameOrId);
  const [found, another] =
    byId && securityGroups.canSee(context, byId)
      ? [byId]
      : securityGroups.find(context, { name: nameOrId, project_id });
  if (another) throw conflict(`Multiple security groups found matching '${nameOrId}'. Use an ID to be more specific.`);
  return found?.id ?? raise(notFound(`Security group ${nameOrId} not found.`));
}

export function onlyNetwork(context: Context, server: Server): Network | undefined {
  const [found, another] = networks
    .find(context)
    .filter(({ id, project_id }) => project_id === server.project_id || isShared(context, id));
  if (another) throw conflict('Multiple possible networks found, use a Network ID to be more specific.');
  return found;
}

function newPort(context: Context, server: Server, { uuid = '', fixed_ip }: Nic): Port {
  const network = networks.get(context, uuid);
  const names = ((server.security_groups ?? []) as { name: string }[]).map(({ name }) => name);
  if (isExternal(context, uuid) && !isShared(context, uuid) && !context.caller.admin) {
    throw forbidden(`It is not allowed to create an interface on external network ${uuid}`);
  }
  if (!subnets.first(context, { network_id: uuid }))
    throw badRequest(`Network ${uuid} requires a subnet in order to boot instances on.`);
  if (!network.port_security_enabled && names.some((name) => name !== 'default')) {
    throw badRequest('Network requires port_security_enabled and subnet associated in order to apply security groups.');
  }
  const security_groups =
    network.port_security_enabled && names.length
      ? names.map((name) => securityGroupId(context, server, name))
      : undefined;
  try {
    const fixed_ips = fixed_ip ? [{ ip_address: fixed_ip }] : undefined;
    const port = ports.create(elevated(context, server.project_id), { network_id: uuid, security_groups, fixed_ips });
    server._own_ports.push(port.id);
    return port;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (error.type === 'IpAddressAlreadyAllocated') throw badRequest(`Fixed IP address ${fixed_ip} is already in use.`);
    throw error.type === 'OverQuota' ? forbidden('Maximum number of ports exceeded') : badRequest(error.message);
  }
}

export function plug(context: Context, server: Server, nic: Nic): Port {
  if (nic.port && nic.fixed_ip)
    throw badRequest(
      `Specified Fixed IP '${nic.fixed_ip}' cannot be used with port '${nic.port}': the two cannot be specified together.`,
    );
  const port = nic.port ? ports.get(context, nic.port) : newPort(context, server, nic);
  if (port.device_id) throw conflict(`Port ${port.id} is still in use.`);
  if (port.project_id !== server.project_id) throw badRequest(`Port ${port.id} not usable for instance ${server.id}.`);
  const _slot = Number(portsOf(context, server).at(-1)?._slot ?? 0) + 1;
  const binding = { 'binding:host_id': HOST, 'binding:vif_type': 'ovs', status: 'ACTIVE' };
  return ports.save(context, port, {
    ...binding,
    device_id: server.id,
    device_owner: `compute:${server.availability_zone}`,
    _slot,
    _tag: nic.tag,
  });
}

export function unplug(context: Context, server: Server, port: Port): void {
  if (server._own_ports.includes(port.id) && !trunks.first(context, { port_id: port.id })) ports.remove(context, port);
  else ports.save(context, port, UNBOUND);
}

export function plugAtBoot(context: Context, server: Server): void {
  for (const { name } of (server.security_groups ?? []) as { name: string }[])
    asInput(() => securityGroupId(context, server, name));
  const wanted = server.networks as Nic[] | 'auto' | 'none' | undefined;
  if (wanted === 'none') return;
  const named = Array.isArray(wanted) && wanted.length > 0;
  const only = named ? undefined : onlyNetwork(context, server);
  if (wanted === 'auto' && !only)
    throw badRequest(`Unable to automatically allocate a network for project ${server.project_id}`);
  for (const nic of named ? wanted : only ? [{ uuid: only.id }] : []) asInput(() => plug(context, server, nic));
}

export function releasePorts(context: Context, server: Server): void {
  for (const port of portsOf(context, server)) unplug(context, server, port);
}
