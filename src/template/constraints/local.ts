// The custom constraints that need no cloud.

import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import { parseJson } from '../values/json.js';

interface LocalConstraint {
  /** Completes "… is not". */
  readonly expects: string;
  accepts(text: string): boolean;
}

const MAX_DNS_NAME = 255;
const DNS_LABEL = /^(?!-)[a-z0-9-]{1,63}(?<!-)$/;
const MAC_FORMS = [
  /^[\da-f]{1,2}([:-])(?:[\da-f]{1,2}\1){4}[\da-f]{1,2}$/i,
  /^[\da-f]{1,4}([:.-])[\da-f]{1,4}\1[\da-f]{1,4}$/i,
  /^[\da-f]{5,6}[:-][\da-f]{5,6}$/i,
  /^[\da-f]{11,12}$/i,
];
const ISO_8601 =
  /^(\d{4})(?:(?:-(\d\d?)|(\d\d)(?!$))(?:(?:-(\d\d?)|(\d\d))(?:[ T](\d\d)(?::?(\d\d))?(?::?(\d\d?)(?:[.,]\d+)?)?(?:Z|([-+])(\d\d):?(\d\d)?)?)?)?)?$/;

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

export function isCidr(text: string): boolean {
  const [, address = '', prefix] = /^(.*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(prefix) <= (family === 4 ? 32 : 128);
}

function isDnsName(text: string): boolean {
  const name = text.replace(/\.$/, '');
  if (name.length > MAX_DNS_NAME || /\.\d+\.$/.test(text)) return false;
  return name.split('.').every((label) => DNS_LABEL.test(label));
}

/** Milliseconds since 1970. A time without a zone is in UTC. */
function readTime(text: string): number | undefined {
  const [, year, month, packedMonth, day, packedDay, hour, minute, second, sign, zoneHours, zoneMinutes] =
    ISO_8601.exec(text) ?? [];
  if (year === undefined) return undefined;
  const two = (digits = '0'): string => digits.padStart(2, '0');
  const date = `${year}-${two(month ?? packedMonth ?? '1')}-${two(day ?? packedDay ?? '1')}`;
  const clock = `${date}T${two(hour)}:${two(minute)}:${two(second)}`;
  // Date reads 30 February as a day in March.
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return undefined;
  const time = Date.parse(`${clock}${sign ?? '+'}${two(zoneHours)}:${two(zoneMinutes)}`);
  return Number.isNaN(time) ? undefined : time;
}

function isCron(text: string): boolean {
  const fields = text.trim().split(/\s+/);
  if (fields.length === 1) return /^@(yearly|annually|monthly|weekly|daily|midnight|hourly)$/i.test(text.trim());
  if (fields.length < 5 || fields.length > 6) return false;
  // Few templates have this constraint, so the parser is loaded only here.
  const { CronExpressionParser }: typeof import('cron-parser') = createRequire(import.meta.url)('cron-parser');
  // In Heat a sixth field is the seconds, which cron-parser takes first.
  return succeeds(() => CronExpressionParser.parse([fields[5] ?? '0', ...fields.slice(0, 5)].join(' ')));
}

const required = (expects: string, accepts: (text: string) => boolean): LocalConstraint => ({ expects, accepts });
const optional = (expects: string, accepts: (text: string) => boolean): LocalConstraint =>
  required(expects, (text) => text === '' || accepts(text));

export const localConstraints: ReadonlyMap<string, LocalConstraint> = new Map(
  Object.entries({
    ip_addr: required('an IP address', (text) => isIP(text) !== 0),
    mac_addr: required('a MAC address', (text) => MAC_FORMS.some((form) => form.test(text))),
    net_cidr: required('an address range such as 10.0.0.0/24', isCidr),
    ip_or_cidr: required('an IP address or an address range', (text) => isIP(text) !== 0 || isCidr(text)),
    dns_name: optional('a DNS name in lower case', isDnsName),
    rel_dns_name: optional(
      'a DNS name in lower case with no final dot',
      (text) => !text.endsWith('.') && text.length <= MAX_DNS_NAME - 3 && isDnsName(text),
    ),
    dns_domain: optional('a DNS name in lower case with a final dot', (text) => text.endsWith('.') && isDnsName(text)),
    iso_8601: required('an ISO 8601 time', (text) => readTime(text) !== undefined),
    cron_expression: optional('a cron expression', isCron),
    timezone: optional('a time zone', (timeZone) => succeeds(() => new Intl.DateTimeFormat('en', { timeZone }))),
    expiration: optional('an ISO 8601 time in the future', (text) => (readTime(text.trim()) ?? 0) > Date.now()),
    test_constr: required('a number of seconds', (text) => Number(text) >= 0),
    json_string: optional('JSON', (text) => succeeds(() => parseJson(text))),
  }),
);
