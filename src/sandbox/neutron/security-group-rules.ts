import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, Field, integer, readOnly, refuse, text } from '../core/fields.js';
import { addressGroups } from './address-groups.js';
import { neutronCollection } from './dialect.js';
import { addressOrCidrField, normalCidr, toAddress, toInteger, versionOf } from './ip.js';
import { securityGroups } from './security-groups.js';

interface Rule extends Owned {
  security_group_id: string;
  direction: string;
  ethertype: string;
  protocol: string | null;
  port_range_min: number | null;
  port_range_max: number | null;
  remote_ip_prefix: string | null;
  remote_group_id: string | null;
  remote_address_group_id: string | null;
  /** Equal for rules that mean the same. */
  _meaning_id: string;
}

const PROTOCOLS: Readonly<Record<string, number>> = {
  ip: 0,
  hopopt: 0,
  icmp: 1,
  igmp: 2,
  ipip: 4,
  tcp: 6,
  egp: 8,
  udp: 17,
  dccp: 33,
  'ipv6-encap': 41,
  'ipv6-route': 43,
  'ipv6-frag': 44,
  rsvp: 46,
  gre: 47,
  esp: 50,
  ah: 51,
  icmpv6: 58,
  'ipv6-icmp': 58,
  'ipv6-nonxt': 59,
  'ipv6-opts': 60,
  ospf: 89,
  vrrp: 112,
  pgm: 113,
  sctp: 132,
  udplite: 136,
};
const WITH_PORTS = [6, 17, 33, 132, 136];
const ICMP = [1, 58];
export const ETHERTYPES = ['IPv4', 'IPv6'];

const protocolField = new Field((value) => {
  const name = String(value).toLowerCase();
  if (Object.hasOwn(PROTOCOLS, name) || (/^\d+$/.test(name) && Number(name) < 256)) return name;
  throw badRequest(
    `Security group rule protocol ${name} not supported. Only protocol values [${Object.keys(PROTOCOLS).join(', ')}] and integer representations [0 to 255] are supported.`,
    'SecurityGroupRuleInvalidProtocol',
  );
});
const ethertypeField = new Field(
  (value) =>
    ETHERTYPES.find((one) => one.toLowerCase() === String(value).toLowerCase()) ?? refuse(value, 'is not IPv4 or IPv6'),
);

function checkPorts({ port_range_min: min, port_range_max: max }: Rule, protocol: number | null): void {
  if (min === null && max === null) return;
  if (protocol === null)
    throw badRequest('Must also specify protocol if port range is given.', 'SecurityGroupProtocolRequiredWithPorts');
  if (ICMP.includes(protocol)) {
    if (min === null)
      throw badRequest(
        `ICMP code (port-range-max) ${max} is provided but ICMP type (port-range-min) is missing.`,
        'SecurityGroupMissingIcmpType',
      );
    if (Math.max(min, max ?? 0) > 255)
      throw badRequest('Invalid value for ICMP type or code. It must be 0 to 255.', 'SecurityGroupInvalidIcmpValue');
  } else if (!WITH_PORTS.includes(protocol)) {
    throw badRequest(
      `Invalid protocol ${protocol} for port range, only supported for TCP, UDP, UDPLITE, SCTP and DCCP.`,
      'SecurityGroupInvalidProtocolForPort',
    );
  } else if (min === 0 || max === 0) {
    throw badRequest('Invalid value for port 0', 'SecurityGroupInvalidPortValue');
  } else if (min === null || max === null || min > max) {
    throw badRequest(
      'For TCP/UDP protocols, port_range_min must be <= port_range_max',
      'SecurityGroupInvalidPortRange',
    );
  }
}

function checkRemote(context: Context, rule: Rule): void {
  const { remote_ip_prefix: prefix, remote_group_id, remote_address_group_id, ethertype } = rule;
  if ([prefix, remote_group_id, remote_address_group_id].filter(Boolean).length > 1) {
    throw badRequest(
      'Only one of remote_ip_prefix or remote_group_id or remote_address_group_id may be provided.',
      'SecurityGroupMultipleRemoteEntites',
    );
  }
  if (remote_group_id) securityGroups.get(context, remote_group_id);
  if (remote_address_group_id) addressGroups.get(context, remote_address_group_id);
  if (!prefix) return;
  if (`IPv${versionOf(prefix)}` !== ethertype) {
    throw badRequest(
      `Conflicting value ethertype ${ethertype} for CIDR ${prefix}`,
      'SecurityGroupRuleParameterConflict',
    );
  }
  rule.normalized_cidr = normalCidr(prefix);
  // Neutron respells the address, and keeps the bits that lie beyond the prefix.
  const [address = '', length] = prefix.split('/');
  rule.remote_ip_prefix = length
    ? `${toAddress(toInteger(address), versionOf(address))}/${length}`
    : normalCidr(prefix);
}

function creatingRule(context: Context, rule: Rule): void {
  securityGroups.own(context, rule.security_group_id);
  if (rule.ethertype === 'IPv6' && ['icmp', 'icmpv6'].includes(rule.protocol ?? '')) rule.protocol = 'ipv6-icmp';
  const protocol = rule.protocol === null ? null : (PROTOCOLS[rule.protocol] ?? Number(rule.protocol));
  if (rule.ethertype === 'IPv4' && /^(ipv6-|icmpv6)/.test(rule.protocol ?? '')) {
    throw badRequest(
      `Invalid ethertype IPv4 for protocol ${rule.protocol}.`,
      'SecurityGroupEthertypeConflictWithProtocol',
    );
  }
  checkPorts(rule, protocol);
  checkRemote(context, rule);
  if (rule.port_range_min === 1 && rule.port_range_max === 65_535)
    Object.assign(rule, { port_range_min: null, port_range_max: null });
  const remote =
    rule.remote_group_id ??
    rule.remote_address_group_id ??
    (rule.remote_ip_prefix?.endsWith('/0') ? null : rule.remote_ip_prefix);
  rule._meaning_id = [
    rule.security_group_id,
    rule.direction,
    rule.ethertype,
    protocol,
    rule.port_range_min,
    rule.port_range_max,
    remote,
  ].join();
  const twin = securityGroupRules.first(context, { _meaning_id: rule._meaning_id });
  if (twin) throw conflict(`Security group rule already exists. Rule id is ${twin.id}.`, 'SecurityGroupRuleExists');
}

export const securityGroupRules: Collection<Rule> = neutronCollection<Rule>({
  kind: 'security_group_rules',
  singular: 'security_group_rule',
  title: 'SecurityGroupRule',
  missing: (id) => notFound(`Security group rule ${id} does not exist`, 'SecurityGroupRuleNotFound'),
  operations: ['list', 'show', 'create', 'delete'],
  fields: {
    security_group_id: text().required(),
    direction: choice('ingress', 'egress').required(),
    ethertype: ethertypeField.default('IPv4'),
    protocol: protocolField.default(null),
    port_range_min: integer(0, 65_535).default(null),
    port_range_max: integer(0, 65_535).default(null),
    remote_ip_prefix: addressOrCidrField.default(null),
    normalized_cidr: readOnly(null),
    remote_group_id: text().default(null),
    remote_address_group_id: text().default(null),
  },
  creating: creatingRule,
});
