// What a port resource shares with the ports that a server makes for itself.
import { type Cloud, type Document, prop } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { subnets } from './api.js';
import { valueSpecs } from './neutron-resource.js';

export interface FixedIp {
  readonly subnet_id?: string;
  readonly ip_address?: string;
}

export interface Port extends Document {
  readonly id: string;
  readonly network_id: string;
  readonly device_id: string;
  readonly mac_address: string;
  readonly fixed_ips: readonly Required<FixedIp>[];
}

const addressPair = prop.object('An address that the port may also send from.', {
  mac_address: prop.string('Its MAC address.').constraint('mac_addr'),
  ip_address: prop.string('Its IP address or block.').required().constraint('ip_or_cidr'),
});

export const portSettings = {
  value_specs: valueSpecs.updatable(),
  admin_state_up: prop.boolean('Whether it forwards traffic.').default(true).updatable(),
  mac_address: prop.string('Its MAC address.').constraint('mac_addr'),
  allowed_address_pairs: prop.list('More addresses that it may send from.', addressPair).updatable(),
  'binding:vnic_type': prop
    .string('The kind of virtual NIC.')
    .oneOf('normal', 'direct', 'macvtap', 'direct-physical', 'baremetal', 'virtio-forwarder', 'smart-nic')
    .default('normal')
    .updatable(),
  port_security_enabled: prop.boolean('Whether security groups and anti-spoofing apply.').updatable(),
  qos_policy: prop.idOf('neutron.qos_policy', 'Its QoS policy.').sentAs('qos_policy_id').updatable(),
  propagate_uplink_status: prop.boolean("Whether a virtual function's link follows the physical one.").updatable(),
  no_fixed_ips: prop.boolean('Gives it no IP address.').default(false).updatable(),
};

/** As a port is named that Nova, Heat or Convect made for a server. */
export const hasMadeUpName = ({ name }: Port): boolean => /^$|-port-\d+$/.test(String(name ?? ''));

/** One spelling of an IP address, since IPv6 has many. */
export function canonicalIp(address: string): string {
  const url = `http://[${address}]`;
  return URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : address;
}

/** The claim on a fixed address. It leaves out the network, which a template need not name. */
export const addressClaim = (address: string): string => `address ${canonicalIp(address)}`;

/** The key of an address that a template names on a network. */
export const pinKey = (network: unknown, address: string): string => `${addressClaim(address)} on ${network}`;

/** Fills in the addresses that are already held, so that a request for "any on this subnet" keeps them. */
export function keepingAddresses(wanted: readonly FixedIp[], held: readonly FixedIp[]): FixedIp[] {
  const named = new Set(wanted.map(({ ip_address }) => ip_address && canonicalIp(ip_address)));
  const free = held.filter(({ ip_address }) => !named.has(ip_address));
  return wanted.map((entry) => {
    const index = entry.ip_address ? -1 : free.findIndex(({ subnet_id }) => subnet_id === entry.subnet_id);
    return index < 0 ? entry : { ...entry, ...free.splice(index, 1)[0] };
  });
}

/** The documents of a port's subnets, or null if the caller may not read one, as of an external network before 2024.2. */
export async function subnetsOfPort(cloud: Cloud, port: Port): Promise<Document[] | null> {
  const all = await Promise.all(port.fixed_ips.map(({ subnet_id }) => new RestItem(subnets, cloud, subnet_id).read()));
  return all.every((subnet) => subnet !== undefined) ? all : null;
}
