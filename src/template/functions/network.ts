// Functions that build URLs and address ranges.
import ipaddr from 'ipaddr.js';
import { isCidr } from '../constraints/local.js';
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import type { TemplateFunction } from '../model.js';
import { pythonText } from '../values/python.js';
import { toInteger } from '../values/python-number.js';
import type { Value } from '../values/value.js';
import { asList, asMap, asText, listOf, mapOf, whole } from './arguments.js';

/** Python's `urllib.parse.quote`. */
export function percentEncode(text: string, safe = ''): string {
  return text.replace(/[^\w.~-]/gu, (character) =>
    safe.includes(character) ? character : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

/** Schemes that Python writes with "//" even where there is no host. */
const HAS_AUTHORITY = /^(s?ftp|s?https?|file|git|git\+ssh|imap|nfs|nntp|rsync|rtsp[su]?|svn|svn\+ssh|telnet|wss?)$/;

function integerIn(value: Value | undefined, what: string, min: number, max: number): number {
  const number = Number(toInteger(value));
  if (number >= min && number <= max) return number;
  throw new Fault((quote) => `${what} must be an integer from ${min} to ${max}, not ${quote(value ?? null)}`);
}

function portSuffix(port: Value | undefined): string {
  if (port === undefined) return '';
  integerIn(port, 'the port', 1, 65535);
  return `:${pythonText(port)}`;
}

const queryWord = (value: Value): string => percentEncode(pythonText(value), '/ ').replaceAll(' ', '+');

export const makeUrl: TemplateFunction = {
  description: 'Builds a URL from its parts, and escapes each.',
  check: mapOf([], ['scheme', 'username', 'password', 'host', 'port', 'path', 'query', 'fragment']),
  apply: whole((argument) => {
    const parts = asMap(argument);
    const part = (key: string): string => (parts.has(key) ? asText(parts.get(key), `the ${key}`) : '');
    const scheme = part('scheme');
    if (scheme.includes(':')) throw new Fault('the scheme may not hold ":"');
    const password = percentEncode(part('password'));
    const login = percentEncode(part('username')) + (password && `:${password}`);
    const host = percentEncode(part('host').replace(/^\[(.*)\]$/s, '$1'), ':');
    const authority =
      (login && `${login}@`) + (host.includes(':') ? `[${host}]` : host) + portSuffix(parts.get('port'));
    const path = percentEncode(part('path'), '/');
    const hasAuthority = authority !== '' || HAS_AUTHORITY.test(scheme) || path.startsWith('//');
    const body = hasAuthority ? `//${authority}${path.replace(/^(?=[^/])/, '/')}` : path;
    const pairs = parts.has('query') ? [...asMap(parts.get('query'), 'the query')] : [];
    const query = pairs.map((pair) => pair.map(queryWord).join('=')).join('&');
    const fragment = percentEncode(part('fragment'), '/');
    return (scheme && `${scheme}:`) + body + (query && `?${query}`) + (fragment && `#${fragment}`);
  }),
};

export const cidr: TemplateFunction = {
  description: 'Divides an address range into smaller ones.',
  check: listOf('[range, count, host bits]', 3),
  apply: whole((argument) => {
    const [first, second, third] = asList(argument);
    const range = asText(first, 'the range');
    if (!isCidr(range)) throw new Fault((quote) => `${quote(range)} is not an address range`);
    const [address, prefix] = ipaddr.parseCIDR(range);
    const bytes = Buffer.from(address.toByteArray());
    const width = bytes.length * 8;
    const free = width - prefix;
    const hostBits = integerIn(third, 'the number of host bits', 0, free);
    const count = integerIn(second, 'the count', 1, Math.min(limits.cidrRanges, 2 ** (free - hostBits)));
    const start = (BigInt(`0x${bytes.toString('hex')}`) >> BigInt(free)) << BigInt(free);
    return Array.from({ length: count }, (_, index) => {
      const hex = (start + (BigInt(index) << BigInt(hostBits))).toString(16).padStart(width / 4, '0');
      return `${ipaddr.fromByteArray([...Buffer.from(hex, 'hex')])}/${width - hostBits}`;
    });
  }),
};
