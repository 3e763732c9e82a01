// Subnet pools, and the address scopes that keep them apart.

import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import { choice, flag, integer, list, readOnly, text } from '../core/fields.js';
import { unique } from '../core/values.js';
import { nameField } from './dialect.js';
import {
  bitsOf,
  cidrField,
  cidrsOverlap,
  type IpVersion,
  normalCidr,
  overlap,
  prefixOf,
  toAddress,
  versionOf,
  within,
} from './ip.js';
import { shareableCollection } from './rbac.js';

interface SubnetPool extends Owned {
  prefixes: string[];
  ip_version: IpVersion;
  min_prefixlen: number;
  max_prefixlen: number;
  default_prefixlen: number;
  address_scope_id: string | null;
}

export const addressScopes: Collection<Owned> = shareableCollection<Owned>('address_scope', {
  singular: 'address_scope',
  title: 'AddressScope',
  plain: true,
  fields: { name: nameField, ip_version: choice(4, 6).required().fixed() },
  deleting(context, { id }) {
    if (!subnetPools.first(context, { address_scope_id: id })) return;
    throw conflict(
      `Unable to complete operation on address scope ${id}. There are one or more subnet pools in use on the address scope`,
      'AddressScopeInUse',
    );
  },
});

export function covers(prefixes: readonly string[], cidr: string): boolean {
  const { first, last } = prefixOf(cidr);
  return prefixes.map(prefixOf).some((prefix) => within(prefix, first) && within(prefix, last));
}

function checkPool(context: Context, pool: SubnetPool): void {
  const [version, another] = unique(pool.prefixes.map(versionOf));
  if (!version) throw badRequest('Unspecified minimum subnet pool prefix.', 'EmptySubnetPoolPrefixList');
  if (another) throw badRequest('Cannot mix IPv4 and IPv6 prefixes in a subnet pool.', 'PrefixVersionMismatch');
  pool.prefixes = unique(pool.prefixes.map(normalCidr));
  pool.ip_version = version;
  pool.min_prefixlen ??= version === 4 ? 8 : 64;
  pool.max_prefixlen ??= bitsOf(version);
  pool.default_prefixlen ??= pool.min_prefixlen;
  if (
    pool.min_prefixlen > pool.default_prefixlen ||
    pool.default_prefixlen > pool.max_prefixlen ||
    pool.max_prefixlen > bitsOf(version)
  ) {
    throw badRequest(
      'Illegal prefix bounds: min_prefixlen, default_prefixlen and max_prefixlen must rise in that order.',
      'IllegalSubnetPoolPrefixBounds',
    );
  }
  const { address_scope_id } = pool;
  if (!address_scope_id) return;
  if (addressScopes.get(context, address_scope_id).ip_version !== version) {
    throw badRequest(
      `Illegal subnetpool association: address scope ${address_scope_id} is of another IP version.`,
      'IllegalSubnetPoolIpVersionAssociationToAddressScope',
    );
  }
  const taken = subnetPools
    .find(context, { address_scope_id })
    .flatMap((other) => (other.id === pool.id ? [] : other.prefixes));
  if (taken.some((cidr) => pool.prefixes.some((own) => cidrsOverlap(own, cidr)))) {
    throw conflict(
      'Failed to associate address scope: subnetpools within an address scope must have unique prefixes.',
      'AddressScopePrefixConflict',
    );
  }
}

export const subnetPools: Collection<SubnetPool> = shareableCollection<SubnetPool>('subnetpool', {
  singular: 'subnetpool',
  title: 'SubnetPool',
  fields: {
    name: text().required(),
    prefixes: list(cidrField).required(),
    ip_version: readOnly(),
    min_prefixlen: integer(0, 128),
    max_prefixlen: integer(0, 128),
    default_prefixlen: integer(0, 128),
    default_quota: integer().default(null),
    address_scope_id: text().default(null),
    is_default: flag().default(false).admin(),
  },
  creating: checkPool,
  updating(context, pool, before) {
    checkPool(context, pool);
    if (before.prefixes.every((cidr) => covers(pool.prefixes, cidr))) return;
    throw badRequest(
      'Illegal update to prefixes: Existing prefixes must be a subset of the new prefixes.',
      'IllegalSubnetPoolPrefixUpdate',
    );
  },
});

export function freePrefix(pool: SubnetPool, length: number, taken: readonly string[]): string | undefined {
  const size = 1n << BigInt(bitsOf(pool.ip_version) - length);
  const used = taken.map(prefixOf).sort((a, b) => Number(a.first - b.first));
  for (const prefix of pool.prefixes.map(prefixOf)) {
    let { first } = prefix;
    for (const other of used)
      if (overlap(other, { first, last: first + size - 1n })) first = (other.last / size + 1n) * size;
    if (first + size - 1n <= prefix.last) return `${toAddress(first, pool.ip_version)}/${length}`;
  }
  return undefined;
}
