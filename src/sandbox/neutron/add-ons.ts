// Service chains, taps and L2 gateways. They are recorded, and their references are checked.
import type { Collection, Owned } from '../core/collection.js';
import { conflict } from '../core/fault.js';
import { anything, choice, type Fields, integer, list, map, readOnly, shape, text } from '../core/fields.js';
import { nameField, neutronCollection } from './dialect.js';
import { cidrField } from './ip.js';
import { networks } from './networks.js';
import { ports } from './ports.js';

/** From a field that holds an id, or a list of them, to where those are. */
type References = Readonly<Record<string, Collection>>;

const declared: { collection: Collection<Owned>; references: References }[] = [];

function addOn(path: string, singular: string, fields: Fields, references: References = {}): Collection<Owned> {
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
    creating: check,
    updating: check,
    deleting(context, { id }) {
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
