// The keys of Neutron's objects, and what Neutron has in the way of a change to one.
import ipaddr from 'ipaddr.js';
import { type Blocker, type Claim, type Cloud, type Document, objectKey, type Query } from '../../plugin/index.js';
import { addressClaim, canonicalIp, type Port } from './port-settings.js';
import { blockOf } from './rules.js';

export type Route = { destination: string; nexthop: string };

export const linkKey = (floatingIp: unknown, port: unknown): string => `link of ${floatingIp} to ${port}`;
export const gatewayKey = (router: unknown, network: unknown): string => `gateway of ${router} on ${network}`;
export const gatewayClaim = (router: unknown): string => `gateway of ${router}`;
export const wayOutKey = (network: unknown): string => `way out to ${network}`;
export const gatewayAddressClaim = (subnet: unknown): string => `gateway address of ${subnet}`;
export const portInterfaceKey = (port: unknown): string => `interface on the port ${port}`;
/** A router interface that is given a port does not say which subnet it serves. */
export const ANY_PORT_INTERFACE = 'interface on a port';
export const blocksKey = (network: unknown): string => `addresses of ${network}`;
export const forwardClaim = (floatingIp: unknown, protocol: unknown, port: unknown): string =>
  `forward from ${floatingIp} ${protocol} ${port}`;
export const routeKey = (router: unknown, { destination, nexthop }: Route): string =>
  `route ${router} ${blockOf(destination)} ${canonicalIp(nexthop)}`;

function numberOf(address: ipaddr.IPv4 | ipaddr.IPv6): bigint {
  // The leading digit keeps the two versions of IP apart.
  return BigInt(`0x1${Buffer.from(address.toByteArray()).toString('hex')}`);
}

export function rangeOf(cidr: unknown): Claim['range'] {
  if (typeof cidr !== 'string' || !ipaddr.isValidCIDR(cidr)) return undefined;
  const version = cidr.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
  return [numberOf(version.networkAddressFromCIDR(cidr)), numberOf(version.broadcastAddressFromCIDR(cidr))];
}

/** A block as Neutron stores it, without the bits of a host. */
export function networkOf(cidr: string): string {
  const [first] = rangeOf(cidr) ?? [];
  return first === undefined ? cidr : `${addressAt(first)}/${cidr.split('/')[1]}`;
}

export function addressAt(position: bigint): string {
  return ipaddr.fromByteArray([...Buffer.from(position.toString(16).slice(1), 'hex')]).toString();
}

export const positionOf = (address: string): bigint => numberOf(ipaddr.parse(address));

export function isWithin(address: unknown, range: Claim['range']): boolean {
  const position = ipaddr.isValid(String(address)) ? positionOf(String(address)) : -1n;
  return range !== undefined && range[0] <= position && position <= range[1];
}

export const listFloatingIps = (cloud: Cloud, query: Query): Promise<Document[]> =>
  cloud.service('network').list('/floatingips', 'floatingips', { query });

/** What must let go before a floating IP, of those that `isHit` picks by their inner address, loses its route. */
export function floatingBlockers(ips: Document[], needs: string[], isHit = (_address: unknown) => true): Blocker[] {
  return ips.flatMap(({ id, port_id, port_details, floating_ip_address, fixed_ip_address, port_forwardings }) => {
    const what = `the floating IP ${floating_ip_address} (${id})`;
    const device = (port_details as Document | null)?.device_id;
    const heldBy = [linkKey(id, port_id), `target of ${id}`, `floating IP of server ${device}`];
    if (port_id) return isHit(fixed_ip_address) ? [{ what, heldBy, needs }] : [];
    const forwards = ((port_forwardings ?? []) as Document[]).filter((each) => isHit(each.internal_ip_address));
    return forwards.map((each) => ({ what, heldBy: [forwardClaim(id, each.protocol, each.external_port)], needs }));
  });
}

export async function gatewayBlockers(cloud: Cloud, router: string, network: unknown): Promise<Blocker[]> {
  return floatingBlockers(await listFloatingIps(cloud, { router_id: router }), [wayOutKey(network)]);
}

export const describePort = ({ id, name, device_id, project_id }: Port): string =>
  `the port ${id} (${[name && `"${name}"`, device_id && `device ${device_id}`, `project ${project_id}`].filter(Boolean).join(', ')})`;

/** The ports that keep a network, or one of its subnets, from being deleted. Neutron deletes its own. */
export async function portBlockers(cloud: Cloud, network: string, subnet?: string): Promise<Blocker[]> {
  const all = await cloud.service('network').list<Port>('/ports', 'ports', { query: { network_id: network } });
  return all
    .filter(({ device_owner }) => !/^network:(dhcp|distributed|router_centralized_snat)$/.test(String(device_owner)))
    .flatMap((port) => {
      const { id, device_id, device_owner, fixed_ips } = port;
      const held = fixed_ips.filter(({ subnet_id }) => !subnet || subnet_id === subnet);
      const what = describePort(port);
      if (/interface/.test(String(device_owner)))
        return held.map(({ subnet_id }) => ({ what, heldBy: [gatewayAddressClaim(subnet_id), portInterfaceKey(id)] }));
      // Octavia names a load balancer's port after it.
      const heldBy = [objectKey(id), objectKey(device_id.replace(/^lb-/, ''))];
      const needs = device_id ? [blocksKey(network)] : undefined;
      if (!subnet && held.length === 0) return [{ what, heldBy }];
      return held.map(({ ip_address }): Blocker => ({ what, heldBy, needs, claim: addressClaim(ip_address) }));
    });
}
