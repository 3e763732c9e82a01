// Which addresses a port should have, given those that it holds.
import { isIP } from 'node:net';
import type { Cloud, Document } from '../../plugin/index.js';
import { isWithin, positionOf } from './keys.js';
import { type FixedIp, keepingAddresses } from './port-settings.js';

export const subnetsOn = (cloud: Cloud, network: string): Promise<Document[]> =>
  cloud.service('network').list('/subnets', 'subnets', { query: { network_id: network } });

/** Neutron gives every port of the network an address on such a subnet, asked or not. */
export const isAutomatic = ({ ipv6_address_mode, ipv6_ra_mode }: Document): boolean =>
  [ipv6_address_mode, ipv6_ra_mode].some((mode) => mode === 'slaac' || mode === 'dhcpv6-stateless');

/** For a port whose template names no address: one of each version of IP, as a new port gets. */
export function defaultAddresses(subnets: readonly Document[], held: readonly FixedIp[]): FixedIp[] {
  return [4, 6].flatMap((version) => {
    const fitting = subnets.filter((subnet) => subnet.ip_version === version && !isAutomatic(subnet));
    const kept = held.find(({ subnet_id }) => fitting.some(({ id }) => id === subnet_id));
    return kept ?? (fitting[0] ? { subnet_id: String(fitting[0].id) } : []);
  });
}

/** As `keepingAddresses`, and takes back the `former` addresses that lie in a pool of one of these subnets. */
export function regainingAddresses(
  wanted: readonly FixedIp[],
  held: readonly FixedIp[],
  former: readonly string[],
  subnets: readonly Document[],
): FixedIp[] {
  const offered = former.flatMap((ip_address) => {
    const holds = ({ allocation_pools }: Document): boolean =>
      (allocation_pools as { start: string; end: string }[]).some(({ start, end }) =>
        isWithin(ip_address, [positionOf(start), positionOf(end)]),
      );
    const subnet = isIP(ip_address) ? subnets.find(holds) : undefined;
    return subnet ? { subnet_id: String(subnet.id), ip_address } : [];
  });
  return keepingAddresses(wanted, [...held, ...offered]);
}
