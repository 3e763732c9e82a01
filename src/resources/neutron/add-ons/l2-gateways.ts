// Bridges networks to physical switches, with Neutron's L2 gateway add-on.
import { downtime, prop } from '../../../plugin/index.js';
import { rename, underDefaultName } from '../../shared/markings.js';
import { driftedFields } from '../../shared/observed.js';
import { restResource } from '../../shared/rest-resource.js';
import { uniqueResource } from '../../shared/unique-resource.js';
import { addOnApi } from '../api.js';
import { name } from '../neutron-resource.js';

const switchPort = prop.object('An interface.', {
  name: prop.string('Its name on the switch.').required(),
  segmentation_id: prop.list('Its VLANs.'),
});

const device = prop.object('A switch.', {
  device_name: prop.string('Its name.').required(),
  interfaces: prop.list('Its interfaces.', switchPort).required(),
});

export const l2GatewayTypes = [
  restResource({
    type: 'OS::Neutron::L2Gateway',
    description: 'Interfaces of physical switches that networks can be bridged to.',
    api: addOnApi('l2_gateway'),
    properties: { name: name.required(), devices: prop.list('Its switches.', device).required().updatable() },
    marking: underDefaultName,
    setters: { name: rename() },
    drift: (found, { properties }, gateway) => ({
      ...found,
      ...driftedFields({ name }, properties, gateway, () => true),
    }),
  }),
  uniqueResource({
    type: 'OS::Neutron::L2GatewayConnection',
    description: 'Bridges a network to an L2 gateway.',
    api: addOnApi('l2_gateway_connection'),
    effects: { delete: downtime('The network is no longer bridged to the switches.') },
    properties: {
      l2_gateway_id: prop.string("The gateway's id.").required(),
      network_id: prop.idOf('neutron.network', 'The network.').required(),
      segmentation_id: prop.string('The VLAN, if the interfaces name none.'),
    },
    key: ({ properties: { l2_gateway_id, network_id } }) => ({ l2_gateway_id, network_id }),
    claims: ({ properties: { l2_gateway_id, network_id } }) => [`bridge ${l2_gateway_id} ${network_id}`],
  }),
];
