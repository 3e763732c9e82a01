// Mirrors traffic, with Neutron's Tap-as-a-Service add-on.
import { downtime, prop } from '../../../plugin/index.js';
import { restFinder } from '../../shared/finder.js';
import { addOnApi } from '../api.js';
import { description, name, neutronResource } from '../neutron-resource.js';

const services = addOnApi('tap_service', 'tap_services', '/taas/tap_services');
const flows = addOnApi('tap_flow', 'tap_flows', '/taas/tap_flows');
const labels = { name: name.default(''), description: description.default('') };

export const tapFinders = [
  restFinder('neutron.taas.tap_service', services),
  restFinder('neutron.taas.tap_flow', flows),
];

const session = (direction: string): ReturnType<typeof prop.integer> =>
  prop.integer(`The id of the session for traffic ${direction} the port.`);

export const tapTypes = [
  neutronResource({
    type: 'OS::Neutron::TaaS::TapMirror',
    description: "Copies a port's traffic through a tunnel to another address.",
    api: addOnApi('tap_mirror', 'tap_mirrors', '/taas/tap_mirrors'),
    listed: { kind: 'tap_mirror' },
    effects: { delete: downtime('The traffic is no longer copied.') },
    properties: {
      ...labels,
      port: prop.idOf('neutron.port', 'The port to watch.').required().sentAs('port_id'),
      mirror_type: prop.string('The kind of tunnel.').required().oneOf('gre', 'erspanv1'),
      remote_ip: prop.string('Where the copies go.').required().constraint('ip_addr'),
      directions: prop
        .object('The traffic to copy.', { in: session('to').sentAs('IN'), out: session('from').sentAs('OUT') })
        .required(),
    },
    // A session's id is unique in its project.
    claims: ({ properties }) =>
      Object.values(properties.directions).flatMap((id) => (id === undefined ? [] : `tap session ${id}`)),
  }),
  neutronResource({
    type: 'OS::Neutron::TaaS::TapService',
    description: 'A port that receives copies of traffic.',
    api: services,
    effects: { delete: downtime('Its port gets no more copies of traffic, and its flows go with it.') },
    properties: { ...labels, port: prop.idOf('neutron.port', 'The port.').required().sentAs('port_id') },
  }),
  neutronResource({
    type: 'OS::Neutron::TaaS::TapFlow',
    description: "Copies a port's traffic to a tap service.",
    api: flows,
    effects: { delete: downtime('The traffic is no longer copied.') },
    properties: {
      ...labels,
      port: prop.idOf('neutron.port', 'The port to watch.').required().sentAs('source_port'),
      tap_service: prop.idOf('neutron.taas.tap_service', 'Where the copies go.').required().sentAs('tap_service_id'),
      direction: prop.string('The traffic to copy.').default('BOTH').oneOf('IN', 'OUT', 'BOTH'),
      vlan_filter: prop.string('The VLANs to copy, such as "1,10-20".').pattern('\\d+(-\\d+)?(,\\d+(-\\d+)?)*'),
    },
  }),
];
