// Service chains, taps, firewalls, BGP VPNs and L2 gateways. They are recorded, and their references are checked.
import type { Collection, CollectionSpec, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { conflict } from '../core/fault.js';
import {
  anything,
  choice,
  type Fields,
  flag,
  integer,
  list,
  map,
  matching,
  readOnly,
  shape,
  text,
} from '../core/fields.js';
import { nameField, neutronCollection, neutronDialect } from './dialect.js';
import { cidrField } from './ip.js';
import { networks } from './networks.js';
import { ports } from './ports.js';
import { routers } from './routers.js';

/** From a field that holds an id, or a list of them, to where those are. */
type References = Readonly<Record<string, Collection>>;

const declared: { collection: Collection<Owned>; references: References }[] = [];

function addOn(
  path: string,
  singular: string,
  fields: Fields,
  references: References = {},
  more: Partial<CollectionSpec<Owned>> = {},
): Collection<Owned> {
  const idsIn = (doc: Owned, field: string): string[] => [doc[field] ?? []].flat() as string[];
  const check: Collection<Owned>['spec']['creating'] = (context, doc) => {
    for (const [field, target] of Object.entries(references))
      for (const id of idsIn(doc, field)) target.get(context, id);
  };
  const collection: Collection<Owned> = neutronCollection<Owned>({
    kind: `${singular}s`,
    singular,
    path,
    title: singular,
    plain: true,
    fields,
    ...more,
    creating(context, doc) {
      check(context, doc);
      more.creating?.(context, doc);
    },
    updating(context, doc, before, changes) {
      check(context, doc);
      more.updating?.(context, doc, before, changes);
    },
    deleting(context, doc) {
      const { id } = doc;
      more.deleting?.(context, doc);
      for (const other of declared) {
        const held = Object.keys(other.references).filter((field) => other.references[field] === collection);
        const user =
          held.length > 0 &&
          other.collection.find(context).find((doc) => held.some((field) => idsIn(doc, field).includes(id)));
        if (user) throw conflict(`${singular} ${id} is in use by ${user.id}.`);
      }
    },
  });
  declared.push({ collection, references });
  return collection;
}

const labels = { name: nameField, description: text().default('') };
const reference = text().required().fixed();
const references = list(text()).default([]);
const portNumber = integer(1, 65_535).default(null).fixed();

const pairs = addOn(
  '/sfc/port_pairs',
  'port_pair',
  { ...labels, ingress: reference, egress: reference, service_function_parameters: map().default({}).fixed() },
  { ingress: ports, egress: ports },
);
const groups = addOn(
  '/sfc/port_pair_groups',
  'port_pair_group',
  { ...labels, port_pairs: references },
  { port_pairs: pairs },
);
const classifiers = addOn(
  '/sfc/flow_classifiers',
  'flow_classifier',
  {
    ...labels,
    protocol: text().default(null).fixed(),
    ethertype: choice('IPv4', 'IPv6').default('IPv4').fixed(),
    source_ip_prefix: cidrField.default(null).fixed(),
    destination_ip_prefix: cidrField.default(null).fixed(),
    source_port_range_min: portNumber,
    source_port_range_max: portNumber,
    destination_port_range_min: portNumber,
    destination_port_range_max: portNumber,
    logical_source_port: text().default(null).fixed(),
    logical_destination_port: text().default(null).fixed(),
    l7_parameters: map().default({}).fixed(),
  },
  { logical_source_port: ports, logical_destination_port: ports },
);
addOn(
  '/sfc/port_chains',
  'port_chain',
  {
    ...labels,
    port_pair_groups: references,
    flow_classifiers: references,
    chain_parameters: map().default({}).fixed(),
  },
  { port_pair_groups: groups, flow_classifiers: classifiers },
);

const status = readOnly('ACTIVE');
const taps = addOn('/taas/tap_services', 'tap_service', { ...labels, status, port_id: reference }, { port_id: ports });
addOn(
  '/taas/tap_flows',
  'tap_flow',
  {
    ...labels,
    status,
    source_port: reference,
    tap_service_id: reference,
    direction: choice('IN', 'OUT', 'BOTH').required().fixed(),
    vlan_filter: text().default(null).fixed(),
  },
  { source_port: ports, tap_service_id: taps },
);

addOn(
  '/taas/tap_mirrors',
  'tap_mirror',
  {
    ...labels,
    port_id: reference,
    mirror_type: choice('gre', 'erspanv1').required().fixed(),
    remote_ip: reference,
    directions: shape({ IN: integer(), OUT: integer() }).required().fixed(),
  },
  { port_id: ports },
);

const firewallLabels = { ...labels, shared: flag().default(false) };
const optional = text(255, 1).default(null);
const portRange = matching((range) => /^\d+(:\d+)?$/.test(range), 'a port range').default(null);
const firewallRules = addOn('/fwaas/firewall_rules', 'firewall_rule', {
  ...firewallLabels,
  action: choice('allow', 'deny', 'reject').default('deny'),
  enabled: flag().default(true),
  ip_version: choice(4, 6).default(4),
  protocol: choice('tcp', 'udp', 'icmp').default(null),
  source_ip_address: optional,
  destination_ip_address: optional,
  source_port: portRange,
  destination_port: portRange,
});
const firewallPolicies = addOn(
  '/fwaas/firewall_policies',
  'firewall_policy',
  { ...firewallLabels, audited: flag().default(false), firewall_rules: references },
  { firewall_rules: firewallRules },
  {
    kind: 'firewall_policies',
    updating: (_context, policy, _before, changes) => Object.assign(policy, { audited: changes.audited ?? false }),
  },
);

const isFiltering = (group: Owned): boolean =>
  (group.ports as string[]).length > 0 && Boolean(group.ingress_firewall_policy_id ?? group.egress_firewall_policy_id);

function checkPortsFree(context: Context, group: Owned): void {
  const taken = (group.ports as string[]).find((id) =>
    firewallGroups.find(context, { ports: id }).some((other) => other.id !== group.id),
  );
  if (taken) throw conflict(`Port(s) ${taken} provided already associated with other firewall group(s).`);
}

const firewallGroups = addOn(
  '/fwaas/firewall_groups',
  'firewall_group',
  {
    ...firewallLabels,
    admin_state_up: flag().default(true),
    ports: references,
    ingress_firewall_policy_id: optional,
    egress_firewall_policy_id: optional,
  },
  { ports, ingress_firewall_policy_id: firewallPolicies, egress_firewall_policy_id: firewallPolicies },
  {
    creating: checkPortsFree,
    updating: checkPortsFree,
    deleting(_context, group) {
      if (isFiltering(group)) throw conflict(`Firewall group ${group.id} is still active.`);
    },
    view: (_context, group) => ({ status: isFiltering(group) ? 'ACTIVE' : 'INACTIVE' }),
  },
);

const bgpVpns = addOn(
  '/bgpvpn/bgpvpns',
  'bgpvpn',
  { name: nameField, type: choice('l2', 'l3').default('l3').fixed() },
  {},
  {
    creating: (context) => requireAdmin(context, neutronDialect, 'create', 'bgpvpn'),
  },
);

function association(kind: string, target: Collection, fields: Fields = {}): void {
  const field = `${kind}_id`;
  const collection = addOn(
    `/bgpvpn/bgpvpns/:bgpvpn_id/${kind}_associations`,
    `${kind}_association`,
    { [field]: reference, ...fields },
    { [field]: target },
    {
      parent: { field: 'bgpvpn_id', collection: () => bgpVpns },
      creating(context, doc) {
        if (collection.first(context, { bgpvpn_id: doc.bgpvpn_id, [field]: doc[field] }))
          throw conflict(`The ${kind} ${doc[field]} is already associated with the BGPVPN ${doc.bgpvpn_id}.`);
      },
    },
  );
}

association('network', networks);
association('router', routers, { advertise_extra_routes: flag().default(true) });
association('port', ports, { advertise_fixed_ips: flag().default(true), routes: list(map()).default([]) });

const interfaces = list(shape({ name: text().required(), segmentation_id: list(anything()).default([]) })).required();
const gateways = addOn('/l2-gateways', 'l2_gateway', {
  name: nameField,
  devices: list(shape({ device_name: text().required(), interfaces })).required(),
});
addOn(
  '/l2-gateway-connections',
  'l2_gateway_connection',
  { l2_gateway_id: reference, network_id: reference, segmentation_id: text().default('').fixed() },
  { l2_gateway_id: gateways, network_id: networks },
);

export const addOnCollections = declared.map(({ collection }) => collection);
