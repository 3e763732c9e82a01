import type { Collection, Owned } from '../core/collection.js';
import { type Context, elevated, ok, type Route, route } from '../core/context.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, Field, flag, integer, list, readMember, readOnly, refuse, text } from '../core/fields.js';
import { listBody } from '../core/listing.js';
import { unique } from '../core/values.js';
import { invalidInput, nameField, neutronCollection, neutronDialect } from './dialect.js';
import { addressOrCidrField, normalCidr, versionOf } from './ip.js';
import { ports } from './ports.js';
import { shareableCollection } from './rbac.js';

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
const ETHERTYPES = ['IPv4', 'IPv6'];

const protocolField = new Field((value) => {
  const name = String(value).toLowerCase();
  return Object.hasOwn(PROTOCOLS, name) || (/^\d+$/.test(name) && Number(name) < 256)
    ? name
    : refuse(value, 'is not a supported protocol');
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
  if (!prefix.includes('/')) rule.remote_ip_prefix = normalCidr(prefix);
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

const alreadyDefault = (): Error =>
  conflict('Default security group already exists.', 'SecurityGroupDefaultAlreadyExists');

export const securityGroups: Collection<Owned> = shareableCollection<Owned>('security_group', {
  singular: 'security_group',
  title: 'SecurityGroup',
  missing: (id) => notFound(`Security group ${id} does not exist`, 'SecurityGroupNotFound'),
  fields: { name: nameField, stateful: flag().default(true), shared: readOnly() },
  creating(context, group) {
    if (group._default) return;
    if (String(group.name).toLowerCase() === 'default') throw alreadyDefault();
    defaultSecurityGroup(context, group.project_id);
  },
  created(context, { id, project_id, _default }) {
    const wanted = [{ direction: 'egress' }, ...(_default ? [{ direction: 'ingress', remote_group_id: id }] : [])];
    for (const rule of wanted.flatMap((one) => ETHERTYPES.map((ethertype) => ({ ...one, ethertype })))) {
      securityGroupRules.create(
        elevated(context, project_id),
        { security_group_id: id, ...rule },
        { description: null },
      );
    }
  },
  updating(_context, group, before) {
    if (group.name === before.name) return;
    if (group._default)
      throw conflict('Updating default security group not allowed.', 'SecurityGroupCannotUpdateDefault');
    if (String(group.name).toLowerCase() === 'default') throw alreadyDefault();
  },
  deleting(context, { id, _default }) {
    if (ports.first(context, { security_groups: id }))
      throw conflict(`Security Group ${id} in use.`, 'SecurityGroupInUse');
    if (_default && !context.caller.admin)
      throw conflict('Insufficient rights for removing default security group.', 'SecurityGroupCannotRemoveDefault');
  },
  removed(context, { id }) {
    securityGroupRules.removeAll(context, { security_group_id: id });
    securityGroupRules.removeAll(context, { remote_group_id: id });
  },
  view: (context, { id }) => ({
    security_group_rules: securityGroupRules
      .find(context, { security_group_id: id })
      .map((rule) => securityGroupRules.view(context, rule)),
  }),
});

/** Made when a project first needs it. */
export function defaultSecurityGroup(context: Context, project_id: string): Owned {
  const input = { name: 'default', description: 'Default security group' };
  return (
    securityGroups.first(context, { name: 'default', project_id }) ??
    securityGroups.create(elevated(context, project_id), input, { _default: true })
  );
}

const addressesField = list(new Field((value) => normalCidr(String(addressOrCidrField.read(value)))));

export const addressGroups: Collection<Owned> = shareableCollection<Owned>('address_group', {
  singular: 'address_group',
  title: 'AddressGroup',
  fields: { name: nameField, addresses: addressesField.default([]).fixed(), shared: readOnly() },
  deleting(context, { id }) {
    if (securityGroupRules.first(context, { remote_address_group_id: id })) {
      throw conflict(`Address group ${id} is in use on one or more security group rules.`, 'AddressGroupInUse');
    }
  },
});

function addressesRoute(action: 'add' | 'remove'): Route {
  return route('PUT', `/address-groups/:id/${action}_addresses`, (context) => {
    const group = addressGroups.own(context);
    const held = new Set(group.addresses as string[]);
    for (const address of unique(readMember<string[]>(context, neutronDialect, 'addresses', addressesField))) {
      if (held.delete(address) === (action === 'add'))
        throw invalidInput(`Address ${address} is ${action === 'add' ? 'already' : 'not'} in the group`);
      if (action === 'add') held.add(address);
    }
    return ok(addressGroups.wrap(context, addressGroups.save(context, group, { addresses: [...held] })));
  });
}

export const securityGroupRoutes: Route[] = [
  route('GET', '/security-groups', (context) => {
    defaultSecurityGroup(context, context.caller.projectId);
    return ok(listBody(context, securityGroups));
  }),
  addressesRoute('add'),
  addressesRoute('remove'),
];
