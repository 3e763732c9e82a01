import type { Collection, Owned } from '../core/collection.js';
import { type Context, isTrue } from '../core/context.js';
import { badRequest, conflict, Fault } from '../core/fault.js';
import { choice, flag, integer, list, shape, text } from '../core/fields.js';
import { badCall, invalidInput, nameField, neutronCollection } from './dialect.js';
import {
  addressField,
  cidrField,
  cidrsOverlap,
  holds,
  type IpVersion,
  normalCidr,
  overlap,
  prefixOf,
  type Range,
  routesField,
  toAddress,
  toInteger,
  versionOf,
  within,
} from './ip.js';
import { networks } from './networks.js';
import { isShared } from './rbac.js';
import { segments } from './segments.js';
import { covers, freePrefix, subnetPools } from './subnet-pools.js';

interface Pool {
  start: string;
  end: string;
}

export interface Subnet extends Owned {
  network_id: string;
  ip_version: IpVersion;
  cidr: string;
  gateway_ip: string | null;
  allocation_pools: Pool[];
  enable_dhcp: boolean;
  dns_nameservers: string[];
  host_routes: { destination: string; nexthop: string }[];
  subnetpool_id: string | null;
  segment_id?: string | null;
  prefixlen?: number;
  ipv6_ra_mode: string | null;
  ipv6_address_mode: string | null;
}

const ipv6Mode = choice('slaac', 'dhcpv6-stateful', 'dhcpv6-stateless').default(null).fixed();

export const rangeOf = ({ start, end }: Pool): Range => ({ first: toInteger(start), last: toInteger(end) });

/** Whether its hosts work out their own addresses. */
export const isStateless = (subnet: Subnet): boolean =>
  [subnet.ipv6_address_mode, subnet.ipv6_ra_mode].some((mode) => mode === 'slaac' || mode === 'dhcpv6-stateless');

/** The addresses that hosts can have. */
export function hostRange({ cidr, ip_version }: Subnet): Range {
  const { first, last } = prefixOf(cidr);
  return last - first < 2n ? { first, last } : { first: first + 1n, last: ip_version === 4 ? last - 1n : last };
}

function defaultPools(subnet: Subnet): Pool[] {
  const hosts = hostRange(subnet);
  const gateway = subnet.gateway_ip ? toInteger(subnet.gateway_ip) : -1n;
  const parts = within(hosts, gateway)
    ? [
        { ...hosts, last: gateway - 1n },
        { ...hosts, first: gateway + 1n },
      ]
    : [hosts];
  return parts
    .filter(({ first, last }) => first <= last)
    .map(({ first, last }) => ({
      start: toAddress(first, subnet.ip_version),
      end: toAddress(last, subnet.ip_version),
    }));
}

function checkVersions({ ip_version, cidr, gateway_ip, host_routes }: Subnet): void {
  const wrong = [cidr, gateway_ip, ...host_routes.flatMap(Object.values)].find(
    (one) => one && versionOf(one) !== ip_version,
  );
  if (wrong) throw invalidInput(`'${wrong}' does not match the ip_version '${ip_version}'`);
}

function checkModes(subnet: Subnet): void {
  const { ipv6_ra_mode: ra, ipv6_address_mode: address, ip_version, enable_dhcp } = subnet;
  const { first, last, length } = prefixOf(subnet.cidr);
  if (length === 0) throw invalidInput('0 is not allowed as CIDR prefix length');
  if (enable_dhcp && last - first < 3n)
    throw invalidInput('Subnet has a prefix length that is incompatible with DHCP service enabled');
  if (!ra && !address) return;
  if (ip_version === 4)
    throw invalidInput(`${ra ? 'ipv6_ra_mode' : 'ipv6_address_mode'} is not valid when ip_version is 4`);
  if (!enable_dhcp)
    throw invalidInput('ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is set to False');
  if (ra && address && ra !== address) {
    throw invalidInput(`ipv6_ra_mode set to '${ra}' with ipv6_address_mode set to '${address}' is not valid`);
  }
  if (isStateless(subnet) && length !== 64) {
    throw invalidInput(
      `Invalid CIDR ${subnet.cidr} for IPv6 address mode. The EUI-64 address format requires the prefix to be /64`,
    );
  }
}

function checkPools(subnet: Subnet): void {
  const { cidr, gateway_ip, allocation_pools } = subnet;
  const hosts = hostRange(subnet);
  if (gateway_ip && subnet.ip_version === 4 && holds(cidr, gateway_ip) && !within(hosts, toInteger(gateway_ip))) {
    throw invalidInput('Gateway is not valid on subnet');
  }
  const ranges = allocation_pools.map((pool) => ({ ...rangeOf(pool), name: `${pool.start}-${pool.end}` }));
  for (const [index, range] of ranges.sort((a, b) => Number(a.first - b.first)).entries()) {
    if (range.first > range.last)
      throw badRequest(`The allocation pool ${range.name} is not valid.`, 'InvalidAllocationPool');
    if (!within(hosts, range.first) || !within(hosts, range.last)) {
      throw badRequest(
        `The allocation pool ${range.name} spans beyond the subnet cidr ${cidr}.`,
        'OutOfBoundsAllocationPool',
      );
    }
    const previous = ranges[index - 1];
    if (previous && overlap(previous, range)) {
      throw conflict(
        `Found overlapping allocation pools: ${previous.name} ${range.name} for subnet ${cidr}.`,
        'OverlappingAllocationPools',
      );
    }
    if (gateway_ip && within(range, toInteger(gateway_ip))) {
      throw conflict(
        `Gateway ip ${gateway_ip} conflicts with allocation pool ${range.name}.`,
        'GatewayConflictWithAllocationPools',
      );
    }
  }
}

function check(context: Context, subnet: Subnet): void {
  checkVersions(subnet);
  checkModes(subnet);
  checkPools(subnet);
  if (new Set(subnet.dns_nameservers).size < subnet.dns_nameservers.length) throw invalidInput('Duplicate nameserver');
  if (subnet.segment_id && segments.peek(context, subnet.segment_id)?.network_id !== subnet.network_id) {
    throw segments.missing(subnet.segment_id);
  }
}

/** Gives a new subnet its prefix, if it names a pool. */
function takeFromPool(context: Context, subnet: Subnet): void {
  const { cidr, ip_version } = subnet;
  if (subnet.use_default_subnetpool) {
    subnet.subnetpool_id = subnetPools.first(context, { is_default: true, ip_version })?.id ?? null;
    if (!subnet.subnetpool_id) throw badCall('subnets', `No default subnetpool found for IPv${ip_version}`);
  }
  if (!subnet.subnetpool_id) return;
  const pool = subnetPools.get(context, subnet.subnetpool_id);
  if (cidr && subnet.prefixlen) throw badCall('subnets', 'cidr and prefixlen must not be supplied together');
  if (pool.ip_version !== ip_version)
    throw badCall('subnets', `Cannot allocate IPv${ip_version} subnet from IPv${pool.ip_version} subnet pool`);
  const length = cidr ? prefixOf(cidr).length : (subnet.prefixlen ?? pool.default_prefixlen);
  if (length < pool.min_prefixlen || length > pool.max_prefixlen) {
    const type = length < pool.min_prefixlen ? 'MinPrefixSubnetAllocationError' : 'MaxPrefixSubnetAllocationError';
    throw badRequest(
      `Unable to allocate subnet with prefix length ${length}, allowed prefixes are ${pool.min_prefixlen} to ${pool.max_prefixlen}.`,
      type,
    );
  }
  const taken = subnets.find(context, { subnetpool_id: pool.id }).map((other) => other.cidr);
  const fits = cidr && covers(pool.prefixes, cidr) && !taken.some((other) => cidrsOverlap(other, cidr));
  const chosen = cidr ? fits && cidr : freePrefix(pool, length, taken);
  if (!chosen)
    throw new Fault(
      500,
      'Failed to allocate subnet: Insufficient prefix space in the subnet pool.',
      'SubnetAllocationError',
    );
  subnet.cidr = chosen;
}

function creating(context: Context, subnet: Subnet): void {
  const { id: network_id } = networks.own(context, subnet.network_id, 'create_subnet_in');
  takeFromPool(context, subnet);
  if (!subnet.cidr) throw badCall('subnets', 'a subnetpool must be specified in the absence of a cidr');
  checkVersions(subnet);
  const cidr = normalCidr(subnet.cidr);
  subnet.cidr = cidr;
  if (subnets.find(context, { network_id }).some((other) => cidrsOverlap(other.cidr, cidr))) {
    throw invalidInput(`Requested subnet with cidr: ${cidr} for network: ${network_id} overlaps with another subnet`);
  }
  if (subnet.gateway_ip === undefined) {
    subnet.gateway_ip = toAddress(
      subnet.ip_version === 4 ? hostRange(subnet).first : prefixOf(cidr).first,
      subnet.ip_version,
    );
  }
  subnet.allocation_pools ??= defaultPools(subnet);
  check(context, subnet);
}

export const subnets: Collection<Subnet> = neutronCollection<Subnet>({
  kind: 'subnets',
  singular: 'subnet',
  title: 'Subnet',
  fields: {
    name: nameField,
    network_id: text().required().fixed(),
    ip_version: choice(4, 6).required().fixed(),
    cidr: cidrField.nullable().fixed(),
    gateway_ip: addressField.nullable(),
    allocation_pools: list(shape({ start: addressField.required(), end: addressField.required() })),
    enable_dhcp: flag().default(true),
    dns_nameservers: list(addressField, 5).default([]),
    host_routes: routesField.default([]),
    service_types: list(text()).default([]),
    subnetpool_id: text().default(null).fixed(),
    use_default_subnetpool: flag().fixed().hidden(),
    prefixlen: integer(0, 128).fixed().hidden(),
    segment_id: text().nullable().adminOnly(),
    ipv6_ra_mode: ipv6Mode,
    ipv6_address_mode: ipv6Mode,
  },
  filters: { shared: (context, subnet, [value]) => isShared(context, subnet.network_id) === isTrue(value) },
  visible: (context, { network_id }) =>
    isShared(context, network_id) || networks.peek(context, network_id)?.project_id === context.caller.projectId,
  creating,
  updating: check,
});
