// Steers traffic through servers, with Neutron's add-on for service function chaining.
import { downtime, type Prop, prop } from '../../../plugin/index.js';
import { whenItemLeaves } from '../../shared/effects.js';
import { restFinder } from '../../shared/finder.js';
import type { RestApi } from '../../shared/rest-item.js';
import { addOnApi } from '../api.js';
import { description, name, neutronResource } from '../neutron-resource.js';

const chainApi = (item: string): RestApi => addOnApi(item, `${item}s`, `/sfc/${item}s`);
const portNumber = (about: string): Prop<number | undefined> => prop.integer(about).range({ min: 1, max: 65535 });

export const chainFinders = ['port_pair', 'port_pair_group', 'flow_classifier'].map((item) =>
  restFinder(`neutron.${item}`, chainApi(item)),
);

export const chainTypes = [
  neutronResource({
    type: 'OS::Neutron::PortPair',
    description: "A service function's ways in and out.",
    api: chainApi('port_pair'),
    properties: {
      name,
      description,
      ingress: prop.idOf('neutron.port', 'The port that traffic goes in by.').required(),
      egress: prop.idOf('neutron.port', 'The port that traffic comes out by.').required(),
      service_function_parameters: prop.map('Settings, such as "correlation".').default({ correlation: null }),
    },
    claims: ({ properties: { ingress, egress } }) => [`port pair ${ingress} ${egress}`],
  }),
  neutronResource({
    type: 'OS::Neutron::PortPairGroup',
    description: 'Service functions that share the load of one step.',
    api: chainApi('port_pair_group'),
    effects: {
      update: { port_pairs: whenItemLeaves(downtime('Connections through a port pair that leaves it are cut.')) },
    },
    properties: {
      name,
      description,
      port_pairs: prop.list('Its members.', prop.idOf('neutron.port_pair', 'A port pair.')).required().updatable(),
    },
    claims: ({ properties: { port_pairs } }) => port_pairs.map((id) => `group of ${id}`),
  }),
  neutronResource({
    type: 'OS::Neutron::FlowClassifier',
    description: 'Picks the traffic that goes through a chain.',
    api: chainApi('flow_classifier'),
    properties: {
      name,
      description,
      protocol: prop.string('The protocol.').oneOf('tcp', 'udp', 'icmp'),
      ethertype: prop.string('The version of IP.').default('IPv4').oneOf('IPv4', 'IPv6'),
      source_ip_prefix: prop.string('The addresses that it comes from.').constraint('net_cidr'),
      destination_ip_prefix: prop.string('The addresses that it goes to.').constraint('net_cidr'),
      source_port_range_min: portNumber('The first port number that it comes from.'),
      source_port_range_max: portNumber('The last port number that it comes from.'),
      destination_port_range_min: portNumber('The first port number that it goes to.'),
      destination_port_range_max: portNumber('The last port number that it goes to.'),
      logical_source_port: prop.idOf('neutron.port', 'The port that it comes from.'),
      logical_destination_port: prop.idOf('neutron.port', 'The port that it goes to.'),
      l7_parameters: prop.map("What to match in an application's data."),
    },
  }),
  neutronResource({
    type: 'OS::Neutron::PortChain',
    description: 'The steps that some traffic goes through.',
    api: chainApi('port_chain'),
    effects: {
      delete: downtime('Traffic no longer passes through its services.'),
      update: {
        port_pair_groups: downtime('Traffic takes another path.'),
        flow_classifiers: whenItemLeaves(downtime('Some traffic no longer passes through its services.')),
      },
    },
    properties: {
      name,
      description,
      port_pair_groups: prop
        .list('Its steps, in order.', prop.idOf('neutron.port_pair_group', 'A step.'))
        .required()
        .updatable(),
      flow_classifiers: prop
        .list('The traffic that it takes.', prop.idOf('neutron.flow_classifier', 'A classifier.'))
        .default([])
        .updatable(),
      chain_parameters: prop.map('Settings, such as "correlation".').default({ correlation: 'mpls' }),
    },
    claims: ({ properties: { flow_classifiers } }) => flow_classifiers.map((id) => `chain of ${id}`),
  }),
];
