import { randomBytes } from 'node:crypto';
import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import { choice, flag, list, map, matching, readOnly, shape, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { isUuid, unique } from '../core/values.js';
import { allocate, allocations, type FixedIp } from './allocation.js';
import { nameField, neutronCollection, neutronDialect } from './dialect.js';
import { addressField, addressOrCidrField, macField } from './ip.js';
import { networks } from './networks.js';
import { checkQosPolicy } from './qos.js';
import { isShared } from './rbac.js';
import { defaultSecurityGroup, securityGroups } from './security-groups.js';

interface DhcpOption {
  opt_name: string;
  opt_value: string | null;
  ip_version: number;
}

export interface Port extends Owned {
  network_id: string;
  mac_address: string;
  fixed_ips: FixedIp[];
  device_id: string;
  device_owner: string;
  status: string;
  port_security_enabled: boolean;
  security_groups: string[];
  allowed_address_pairs: { ip_address: string; mac_address?: string }[];
  extra_dhcp_opts: DhcpOption[];
  /** Set on routers' interfaces, so that they are found without reading every port of a network. */
  _router_network_id?: string;
}

const VNIC_TYPES = [
  'normal',
  'direct',
  'macvtap',
  'baremetal',
  'direct-physical',
  'virtio-forwarder',
  'smart-nic',
  'vdpa',
  'remote-managed',
];

function settleMac(context: Context, port: Port): void {
  const taken = (mac_address: string): boolean =>
    ports.first(context, { mac_address, network_id: port.network_id }) !== undefined;
  if (port.mac_address && taken(port.mac_address.toLowerCase())) {
    throw conflict(
      `Unable to complete operation for network ${port.network_id}. The mac address ${port.mac_address} is in use.`,
      'MacAddressInUse',
    );
  }
  while (!port.mac_address || taken(port.mac_address)) {
    port.mac_address = `fa:16:3e${randomBytes(3).toString('hex').replace(/../g, ':$&')}`;
  }
  port.mac_address = port.mac_address.toLowerCase();
}

function checkSecurity(context: Context, port: Port, changes: Json): void {
  port.security_groups = unique(port.security_groups ?? []);
  if (changes.security_groups) for (const id of port.security_groups) securityGroups.get(context, id);
  port.allowed_address_pairs = (port.allowed_address_pairs ?? []).map((pair) => ({
    mac_address: port.mac_address,
    ...pair,
  }));
  if (port.port_security_enabled) return;
  if (port.allowed_address_pairs.length) {
    throw conflict(
      'Port Security must be enabled in order to have allowed address pairs on a port.',
      'AddressPairAndPortSecurityRequired',
    );
  }
  if (!port.security_groups.length) return;
  throw changes.security_groups
    ? badRequest(
        'Port security must be enabled and port must have an IP address in order to use security groups.',
        'PortSecurityAndIPRequiredForSecurityGroups',
      )
    : conflict(
        'Port has security group associated. Cannot disable port security or IP address until security group is removed.',
        'PortSecurityPortHasSecurityGroup',
      );
}

/** On another project's shared network, only its owner chooses addresses. */
function checkRights(context: Context, port: Port, given: Json, action: string): void {
  if (context.caller.admin || networks.peek(context, port.network_id)?.project_id === context.caller.projectId) return;
  const fixed = (given.fixed_ips ?? []) as Partial<FixedIp>[];
  const field =
    ['mac_address', 'port_security_enabled'].find((name) => given[name] !== undefined) ??
    ((given.allowed_address_pairs as unknown[] | undefined)?.length ? 'allowed_address_pairs' : undefined) ??
    (fixed.some((ip) => ip.ip_address || !isShared(context, port.network_id)) ? 'fixed_ips' : undefined);
  if (field) throw neutronDialect.forbidden(action, 'port', field);
}

function creating(context: Context, port: Port): void {
  const network = networks.get(context, port.network_id);
  const isInfrastructure = port.device_owner.startsWith('network:');
  checkRights(context, port, port, 'create');
  checkQosPolicy(context, port);
  settleMac(context, port);
  port.port_security_enabled ??= network.port_security_enabled && !isInfrastructure;
  const given = { security_groups: port.security_groups };
  if (port.port_security_enabled && !isInfrastructure)
    port.security_groups ??= [defaultSecurityGroup(context, port.project_id).id];
  checkSecurity(context, port, given);
  if (port.fixed_ips?.length === 0) port.ip_allocation = 'none';
  port.fixed_ips = allocate(context, port, port.fixed_ips);
}

function updating(context: Context, port: Port, before: Port, changes: Json): void {
  if ('mac_address' in changes && !context.caller.admin)
    throw neutronDialect.forbidden('update', 'port', 'mac_address');
  checkRights(context, port, changes, 'update');
  checkQosPolicy(context, changes);
  if (port.mac_address?.toLowerCase() === before.mac_address) port.mac_address = before.mac_address;
  else settleMac(context, port);
  checkSecurity(context, port, changes);
  port['binding:profile'] ??= {};
  // Options are merged by name, and one without a value is removed.
  const options = [...before.extra_dhcp_opts, ...(port.extra_dhcp_opts ?? [])];
  const merged = new Map(options.map((option) => [`${option.ip_version} ${option.opt_name}`, option]));
  port.extra_dhcp_opts = [...merged.values()].filter((option) => option.opt_value !== null);
  if (!changes.fixed_ips) return;
  // A request that names only a subnet keeps an address that the port has there.
  const spare = before.fixed_ips.filter((old) => !port.fixed_ips.some((ip) => ip.ip_address === old.ip_address));
  const wanted = port.fixed_ips.map((ip) => {
    const index = ip.ip_address ? -1 : spare.findIndex((old) => old.subnet_id === ip.subnet_id);
    return index < 0 ? ip : (spare.splice(index, 1)[0] ?? ip);
  });
  port.fixed_ips = allocate(context, port, wanted, before.fixed_ips);
}

function hasFixedIp(port: Port, filter: string): boolean {
  const [key, value = ''] = filter.split('=');
  return port.fixed_ips.some((ip) =>
    key === 'ip_address_substr' ? ip.ip_address.includes(value) : ip[key as keyof FixedIp] === value,
  );
}

function dnsAssignment({ dns_name: hostname, fixed_ips }: Port): Json[] | undefined {
  if (!hostname) return undefined;
  return fixed_ips.map(({ ip_address }) => ({ ip_address, hostname, fqdn: `${hostname}.openstacklocal.` }));
}

export const ports: Collection<Port> = neutronCollection<Port>({
  kind: 'ports',
  singular: 'port',
  title: 'Port',
  fields: {
    name: nameField,
    network_id: text().required().fixed(),
    admin_state_up: flag().default(true),
    status: readOnly('DOWN'),
    mac_address: macField.nullable(),
    fixed_ips: list(shape({ subnet_id: text(), ip_address: addressField })),
    ip_allocation: readOnly('immediate'),
    device_id: text().default(''),
    device_owner: text().default(''),
    dns_name: text(),
    dns_domain: text(),
    propagate_uplink_status: flag().fixed(),
    device_profile: text().nullable().fixed(),
    numa_affinity_policy: choice('required', 'preferred', 'legacy').nullable(),
    port_security_enabled: flag(),
    security_groups: list(matching(isUuid, 'a valid UUID')).nullable(),
    allowed_address_pairs: list(
      shape({ ip_address: addressOrCidrField.required(), mac_address: macField }),
      10,
    ).nullable(),
    extra_dhcp_opts: list(
      shape({ opt_name: text(64).required(), opt_value: text().default(null), ip_version: choice(4, 6).default(4) }),
    ).default([]),
    qos_policy_id: text().default(null),
    'binding:vnic_type': choice(...VNIC_TYPES).default('normal'),
    'binding:host_id': text().default('').nullable().adminOnly(),
    'binding:profile': map().default({}).nullable().adminOnly(),
    resource_request: readOnly(null).adminOnly(),
    'binding:vif_type': readOnly('unbound').adminOnly(),
    'binding:vif_details': readOnly({}).adminOnly(),
  },
  filters: {
    fixed_ips(_context, port, filters) {
      const keys = unique(filters.map((filter) => filter.split('=')[0]));
      return keys.every((key) => filters.some((filter) => filter.startsWith(`${key}=`) && hasFixedIp(port, filter)));
    },
  },
  visible: (context, port) => networks.peek(context, port.network_id)?.project_id === context.caller.projectId,
  creating,
  updating,
  removed(context, port) {
    allocations.removeAll(context, { port_id: port.id });
  },
  view: (context, port) => ({
    qos_network_policy_id: networks.peek(context, port.network_id)?.qos_policy_id,
    dns_assignment: dnsAssignment(port),
  }),
});
