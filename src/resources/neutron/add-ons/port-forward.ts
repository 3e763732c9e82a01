import { downtime, prop, segment } from '../../../plugin/index.js';
import { uniqueResource } from '../../shared/unique-resource.js';
import { floatingIps, nestedApi } from '../api.js';
import { forwardClaim } from '../keys.js';
import { routesNeeded } from '../order.js';

const portNumber = { min: 1, max: 65535 };

const CUT = downtime('Connections to the forwarded port are cut.');

export const portForward = uniqueResource({
  type: 'OS::Neutron::FloatingIPPortForward',
  description: 'Leads one TCP or UDP port of a floating IP to an inner address.',
  api: nestedApi('port_forwarding'),
  listed: { kind: 'port_forwarding', partOf: 'floating_ip', under: floatingIps },
  pathOf: ({ floating_ip }) => `/floatingips/${segment(floating_ip)}/port_forwardings`,
  effects: {
    delete: CUT,
    update: {
      internal_ip_address: CUT,
      internal_port_number: CUT,
      external_port: CUT,
      internal_port: CUT,
      protocol: CUT,
    },
  },
  properties: {
    internal_ip_address: prop.string('The address that it leads to.').required().constraint('ip_addr').updatable(),
    internal_port_number: prop
      .integer('The port number there; by default, the external one.')
      .range(portNumber)
      .sentAs('internal_port')
      .updatable(),
    external_port: prop.integer('The port number on the floating IP.').required().range(portNumber).updatable(),
    internal_port: prop
      .idOf('neutron.port', 'The port that has the address.')
      .required()
      .sentAs('internal_port_id')
      .updatable(),
    protocol: prop.string('The protocol.').required().oneOf('tcp', 'udp', 'icmp', 'icmp6', 'sctp', 'dccp').updatable(),
    floating_ip: prop.idOf('neutron.floatingip', 'The floating IP, by address or id.').required(),
  },
  unsent: ['floating_ip'],
  order: (context) => ({ after: routesNeeded(context, { port: context.properties.internal_port }) }),
  key: ({ properties: { protocol, external_port } }) => ({ protocol, external_port }),
  claims: ({ properties: given }) => [
    forwardClaim(given.floating_ip, given.protocol, given.external_port),
    `forward to ${given.internal_port} ${given.internal_ip_address} ${given.protocol} ${given.internal_port_number ?? given.external_port}`,
  ],
  adjust: (fields, { properties: given }) => ({
    ...fields,
    // Neutron checks the two numbers against each other, so they go together.
    external_port: given.external_port,
    internal_port: given.internal_port_number ?? given.external_port,
  }),
});
