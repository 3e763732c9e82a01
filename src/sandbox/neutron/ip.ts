// Addresses and prefixes of both IP versions, as integers.

import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Field, list, matching, refuse, shape } from '../core/fields.js';

export type IpVersion = 4 | 6;

export interface Range {
  readonly first: bigint;
  readonly last: bigint;
}

export interface Prefix extends Range {
  readonly version: IpVersion;
  readonly length: number;
}

export const bitsOf = (version: IpVersion): number => (version === 4 ? 32 : 128);
export const versionOf = (text: string): IpVersion => (text.includes(':') ? 6 : 4);
export const within = (range: Range, address: bigint): boolean => range.first <= address && address <= range.last;
export const overlap = (a: Range, b: Range): boolean => a.first <= b.last && b.first <= a.last;

export function toInteger(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
}

export function toAddress(value: bigint, version: IpVersion): string {
  return ipaddr
    .fromByteArray([...Buffer.from(value.toString(16).padStart(bitsOf(version) / 4, '0'), 'hex')])
    .toString();
}

/** A bare address is a prefix of one. */
export function prefixOf(cidr: string): Prefix {
  const version = versionOf(cidr);
  const [address = '', length = bitsOf(version)] = cidr.split('/');
  const hostMask = (1n << BigInt(bitsOf(version) - Number(length))) - 1n;
  const first = toInteger(address) & ~hostMask;
  return { version, length: Number(length), first, last: first | hostMask };
}

export function normalCidr(cidr: string): string {
  const { first, version, length } = prefixOf(cidr);
  return `${toAddress(first, version)}/${length}`;
}

export function holds(cidr: string, address: string): boolean {
  return versionOf(cidr) === versionOf(address) && within(prefixOf(cidr), toInteger(address));
}

export function cidrsOverlap(a: string, b: string): boolean {
  return versionOf(a) === versionOf(b) && overlap(prefixOf(a), prefixOf(b));
}

export function isCidr(text: string): boolean {
  const [, address = '', length] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return isIP(address) > 0 && Number(length) <= bitsOf(versionOf(address));
}

/** The address that stateless autoconfiguration gives an interface. */
export function eui64(cidr: string, mac: string): string {
  const hex = mac.replaceAll(':', '');
  return toAddress(prefixOf(cidr).first | (BigInt(`0x${hex.slice(0, 6)}fffe${hex.slice(6)}`) ^ (1n << 57n)), 6);
}

export const addressField = new Field((value) =>
  typeof value === 'string' && isIP(value)
    ? ipaddr.parse(value).toString()
    : refuse(value, 'is not a valid IP address'),
);
export const cidrField = matching(isCidr, 'a valid IP subnet');
export const addressOrCidrField = matching((text) => isIP(text) > 0 || isCidr(text), 'a valid IP address or subnet');
export const macField = matching((text) => /^([0-9a-f]{2}:){5}[0-9a-f]{2}$/i.test(text), 'a valid MAC address');
export const routesField = list(shape({ destination: cidrField.required(), nexthop: addressField.required() }));
