// Which port has which address.

import { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import type { Doc } from '../core/store.js';
import { invalidInput, neutronDialect } from './dialect.js';
import { eui64, holds, toAddress, toInteger, within } from './ip.js';
import { hostRange, isStateless, rangeOf, type Subnet, subnets } from './subnets.js';

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

/** What allocation needs to know of a port. */
interface Holder {
  id: string;
  network_id: string;
  mac_address: string;
  device_owner: string;
}

interface Allocation extends Doc {
  subnet_id: string;
  port_id: string;
}

export const allocations = new Collection<Allocation>({
  dialect: neutronDialect,
  kind: 'ip_allocations',
  singular: 'ip_allocation',
  title: 'IpAllocation',
  access: 'admin',
  operations: [],
  fields: {},
});

export function holderOf(context: Context, subnet: Subnet, address: string): string | undefined {
  return allocations.peek(context, `${subnet.id}/${address}`)?.port_id;
}

export function claim(context: Context, port: Holder, subnet: Subnet, ip_address: string): FixedIp {
  if (holderOf(context, subnet, ip_address)) {
    throw conflict(`IP address ${ip_address} already allocated in subnet ${subnet.id}`, 'IpAddressAlreadyAllocated');
  }
  allocations.save(context, { id: `${subnet.id}/${ip_address}`, subnet_id: subnet.id, port_id: port.id });
  return { subnet_id: subnet.id, ip_address };
}

/**
 * Goes round the pools from where the last search stopped, so that filling a subnet takes linear time. The first search
 * starts well inside them: Neutron picks at random, so templates that fix a low address rarely find it taken.
 */
function freeAddress(context: Context, subnet: Subnet): string | undefined {
  const ranges = subnet.allocation_pools.map(rangeOf);
  const size = ranges.reduce((sum, { first, last }) => sum + last - first + 1n, 0n);
  const start = BigInt(
    String(context.store.get('cursors', subnet.id)?.next ?? ((size < 1024n ? size : 1024n) * 5n) / 8n),
  );
  for (let step = 0n; step < size; step++) {
    let offset = (start + step) % size;
    for (const { first, last } of ranges) {
      if (offset > last - first) {
        offset -= last - first + 1n;
        continue;
      }
      const address = toAddress(first + offset, subnet.ip_version);
      if (holderOf(context, subnet, address)) break;
      context.store.put('cursors', { id: subnet.id, next: String(start + step + 1n) });
      return address;
    }
  }
  return undefined;
}

function claimAny(context: Context, port: Holder, candidates: readonly Subnet[]): FixedIp {
  for (const subnet of candidates) {
    const address = isStateless(subnet) ? eui64(subnet.cidr, port.mac_address) : freeAddress(context, subnet);
    if (address) return claim(context, port, subnet, address);
  }
  throw conflict(`No more IP addresses available on network ${port.network_id}.`, 'IpAddressGenerationFailure');
}

function subnetFor(
  context: Context,
  port: Holder,
  own: readonly Subnet[],
  { subnet_id, ip_address }: Partial<FixedIp>,
): Subnet {
  if (!subnet_id) {
    if (!ip_address) throw invalidInput('IP allocation requires subnet_id or ip_address');
    const subnet = own.find(({ cidr }) => holds(cidr, ip_address));
    if (subnet) return subnet;
    throw badRequest(
      `IP address ${ip_address} is not a valid IP for any of the subnets on the specified network.`,
      'InvalidIpForNetwork',
    );
  }
  const subnet = own.find(({ id }) => id === subnet_id);
  if (subnet) return subnet;
  if (!subnets.peek(context, subnet_id)) throw subnets.missing(subnet_id);
  throw invalidInput(
    `Failed to create port on network ${port.network_id}, because fixed_ips included invalid subnet ${subnet_id}`,
  );
}

function claimExact(context: Context, port: Holder, subnet: Subnet, address: string, had: boolean): FixedIp {
  if (address !== subnet.gateway_ip && !within(hostRange(subnet), toInteger(address))) {
    throw badRequest(`IP address ${address} is not a valid IP for the specified subnet.`, 'InvalidIpForSubnet');
  }
  if (isStateless(subnet) && !had && !port.device_owner.startsWith('network:router')) {
    throw invalidInput(
      `IPv6 address ${address} cannot be directly assigned to a port on subnet ${subnet.id} as the subnet is configured for automatic addresses`,
    );
  }
  return claim(context, port, subnet, address);
}

/** Gives a port the addresses that `wanted` asks for, or one of each version if it asks for nothing. */
export function allocate(
  context: Context,
  port: Holder,
  wanted: readonly Partial<FixedIp>[] | undefined,
  had: readonly FixedIp[] = [],
): FixedIp[] {
  const own = subnets.find(context, { network_id: port.network_id });
  const isInternal = port.device_owner === 'network:router_interface' || port.device_owner === 'network:floatingip';
  allocations.removeAll(context, { port_id: port.id });

  const requests = (wanted ?? []).map((request) => ({
    subnet: subnetFor(context, port, own, request),
    address: request.ip_address,
  }));
  // Named addresses go first, lest one be handed out by chance.
  const exact = requests.map(({ subnet, address }) =>
    address
      ? claimExact(
          context,
          port,
          subnet,
          address,
          had.some((ip) => ip.ip_address === address),
        )
      : undefined,
  );
  const result = requests.map(({ subnet }, index) => exact[index] ?? claimAny(context, port, [subnet]));
  for (const version of wanted ? [] : port.device_owner === 'network:floatingip' ? [4] : [4, 6]) {
    const candidates = own.filter((subnet) => subnet.ip_version === version && !isStateless(subnet));
    if (candidates.length) result.push(claimAny(context, port, candidates));
  }
  const automatic = own.filter(
    (subnet) => isStateless(subnet) && !isInternal && !result.some((ip) => ip.subnet_id === subnet.id),
  );
  return [...result, ...automatic.map((subnet) => claimAny(context, port, [subnet]))];
}
