// Security group rules, whether a group lists them or they stand alone.
import ipaddr from 'ipaddr.js';
import { type Cloud, type Document, downtime, prop, suggest } from '../../plugin/index.js';

/** The protocols that Neutron knows by name, with their numbers. */
const PROTOCOLS = new Map(
  Object.entries({
    ah: 51,
    dccp: 33,
    egp: 8,
    esp: 50,
    gre: 47,
    hopopt: 0,
    icmp: 1,
    icmpv6: 58,
    igmp: 2,
    ip: 0,
    ipip: 4,
    'ipv6-encap': 41,
    'ipv6-frag': 44,
    'ipv6-icmp': 58,
    'ipv6-nonxt': 59,
    'ipv6-opts': 60,
    'ipv6-route': 43,
    ospf: 89,
    pgm: 113,
    rsvp: 46,
    sctp: 132,
    tcp: 6,
    udp: 17,
    udplite: 136,
    vrrp: 112,
  }),
);

export const RULE_REMOVED = downtime('Traffic that only a removed rule allowed is cut off.');

const portNumber = { min: 0, max: 65535 };

export const ruleProperties = {
  direction: prop.string('Whether it is for traffic in or out.').default('ingress').oneOf('ingress', 'egress'),
  ethertype: prop.string('The version of IP.').default('IPv4').oneOf('IPv4', 'IPv6'),
  port_range_min: prop.integer('The first port, or the type of ICMP.').range(portNumber),
  port_range_max: prop.integer('The last port, or the code of ICMP.').range(portNumber),
  protocol: prop.string('The protocol, by name or number, or "any".'),
  remote_ip_prefix: prop.string('The addresses at the other end.').constraint('net_cidr'),
  description: prop.string('What it is for.'),
};

const isAny = (protocol: unknown): boolean => String(protocol).toLowerCase() === 'any';

/** The protocol's number, where it is known. It is empty for a rule that takes any. */
export function protocolOf({ protocol, ethertype }: Document): string {
  const name = isAny(protocol) ? '' : String(protocol ?? '').toLowerCase();
  const number = String(PROTOCOLS.get(name) ?? name);
  return number === '1' && ethertype === 'IPv6' ? '58' : number;
}

/** What is wrong with a protocol, if Neutron would not know it. */
export function protocolFault(protocol: string): [message: string, suggestion: string | undefined] | undefined {
  const number = protocolOf({ protocol });
  if (/^\d*$/.test(number) && Number(number) <= 255) return undefined;
  return [`"${protocol}" is neither a protocol's name nor a number up to 255.`, suggest(protocol, PROTOCOLS.keys())];
}

export function blockOf(prefix: unknown): string {
  const text = String(prefix ?? '');
  if (text === '' || text.endsWith('/0')) return '';
  if (!ipaddr.isValidCIDR(text)) return text;
  const [address, length] = ipaddr.parseCIDR(text);
  return `${address}/${length}`;
}

/** The same for two rules that Neutron would refuse as duplicates. */
export function ruleKey(rule: Document): string {
  const protocol = protocolOf(rule);
  const range = `${rule.port_range_min ?? ''}-${rule.port_range_max ?? ''}`;
  // Neutron stores the whole range as no range.
  const ports = range === '1-65535' ? '-' : range;
  const remote = rule.remote_group_id || rule.remote_address_group_id || blockOf(rule.remote_ip_prefix);
  return [rule.direction, rule.ethertype, protocol, ports, remote].join(' ');
}

/** Also tells apart what Neutron counts as one rule but shows differently, such as `tcp` and `6`. */
export function ruleSpelling(rule: Document): string {
  const isNumbered = /^\d+$/.test(String(rule.protocol)) && protocolOf(rule) !== '58';
  return [ruleKey(rule), isNumbered, String(rule.remote_ip_prefix).endsWith('/0'), rule.description || ''].join(' ');
}

export const ruleIdentity = (group: unknown, rule: Document): string => `spelt rule ${group} ${ruleSpelling(rule)}`;

/** The key of a rule that the cloud gave a group by itself. */
export const defaultRuleKey = (group: unknown, rule: Document): string => `default rule ${group} ${ruleKey(rule)}`;

export const ruleClaim = (group: unknown, rule: Document): string => `rule ${group} ${ruleKey(rule)}`;

/** Neutron takes no empty text in place of a missing field, and before 2025.1 no protocol "any". */
export function withoutBlanks(rule: Document): Document {
  const fields = Object.entries(isAny(rule.protocol) ? { ...rule, protocol: undefined } : rule);
  return Object.fromEntries(fields.filter(([, value]) => value !== '' && value !== undefined));
}

export function rulesOf(cloud: Cloud, group: string): Promise<Document[]> {
  const query = { security_group_id: group };
  return cloud.service('network').list('/security-group-rules', 'security_group_rules', { query });
}
