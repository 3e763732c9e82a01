import { attr, downtime, prop } from '../../plugin/index.js';
import { routesNeeded } from '../neutron/order.js';
import { loadBalancers } from './api.js';
import { adminStateUp, description, name, octaviaResource, tags, tenantId, unsaid } from './octavia-resource.js';

export const loadBalancer = octaviaResource({
  type: 'OS::Octavia::LoadBalancer',
  description: 'An address whose traffic is spread over servers.',
  api: loadBalancers,
  listed: {
    kind: 'load_balancer',
    read: () => ({ vip_port: undefined }),
    refine: (thing, item) => ({
      ...unsaid(item, 'vip_qos_policy_id'),
      gives: { [String(item.vip_port_id)]: 'vip_port_id' },
      properties(links) {
        const hasPort = links.has(item.vip_port_id);
        return {
          ...thing.properties(links),
          vip_port: hasPort ? links.to(item.vip_port_id, { kind: 'neutron.port' }) : undefined,
          // An address can be had again only on a copy of its subnet.
          vip_address: links.has(item.vip_subnet_id) && !hasPort ? item.vip_address : undefined,
        };
      },
    }),
  },
  effects: { delete: downtime('Its address stops answering, and is given back.') },
  properties: {
    description: description.default(''),
    name,
    provider: prop.string('The driver that implements it.'),
    vip_address: prop.string('Its address. By default, a free one.').constraint('ip_addr'),
    vip_subnet: prop.idOf('neutron.subnet', 'The subnet of its address.').required().sentAs('vip_subnet_id'),
    vip_port: prop.idOf('neutron.port', 'A port on that subnet to use. By default, one is made.').sentAs('vip_port_id'),
    admin_state_up: adminStateUp,
    tags,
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
  claims: ({ properties: { vip_address, vip_subnet, vip_port } }) => [
    ...(vip_address ? [`load balancer address ${vip_address} on ${vip_subnet}`] : []),
    ...(vip_port ? [`port ${vip_port}`] : []),
  ],
});
