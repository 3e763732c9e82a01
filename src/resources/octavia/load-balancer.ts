import { attr, downtime, prop } from '../../plugin/index.js';
import { routesNeeded } from '../neutron/order.js';
import { loadBalancers } from './api.js';
import { adminStateUp, description, name, octaviaResource, tenantId } from './octavia-resource.js';

export const loadBalancer = octaviaResource({
  type: 'OS::Octavia::LoadBalancer',
  description: 'An address whose traffic is spread over servers.',
  api: loadBalancers,
  effects: { delete: downtime('Its address stops answering, and is given back.') },
  properties: {
    description: description.default(''),
    name,
    provider: prop.string('The driver that implements it.'),
    vip_address: prop.string('Its address. By default, a free one.').constraint('ip_addr'),
    vip_subnet: prop.idOf('neutron.subnet', 'The subnet of its address.').required().sentAs('vip_subnet_id'),
    admin_state_up: adminStateUp,
    tenant_id: prop.idOf('keystone.project', tenantId.schema.description).sentAs('project_id'),
    flavor: prop.idOf('octavia.flavor', 'Its size and layout.').sentAs('flavor_id'),
    availability_zone: prop.idOf('octavia.availabilityzone', 'Where it runs.'),
  },
  attributes: {
    ...attr.stable({
      vip_address: ['string', 'Its address.'],
      vip_port_id: ['string', 'The port that holds its address.'],
      vip_subnet_id: ['string', 'The subnet of its address.'],
      flavor_id: ['string', 'Its flavor.'],
    }),
    ...attr.live({ pools: ['list', 'Its pools.'] }),
  },
  // A floating IP on its port needs a route, and cannot tell which from an attribute.
  order: (context) => ({ after: routesNeeded(context, { subnet: context.properties.vip_subnet }) }),
  claims: ({ properties: { vip_address, vip_subnet } }) =>
    vip_address ? [`load balancer address ${vip_address} on ${vip_subnet}`] : [],
});
