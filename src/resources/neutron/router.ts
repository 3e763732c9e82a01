import { attr, type Document, downtime, prop } from '../../plugin/index.js';
import { atMostOne, known, mayBeSet } from '../shared/checks.js';
import { whenWasSet } from '../shared/effects.js';
import { routers } from './api.js';
import { neutronResource, oneOf, setAgents, tags, tenantId, valueSpecs } from './neutron-resource.js';
import { ANY_NETWORK, gatewayTo, subnetOf } from './order.js';
import { type FixedIp, keepingAddresses } from './port-settings.js';

const externalIp = prop.object('An address, or a subnet to take one from.', {
  ip_address: prop.string('The address.').constraint('ip_addr'),
  subnet: prop.idOf('neutron.subnet', 'The subnet.').sentAs('subnet_id'),
});

const gateway = prop.object('Its way out.', {
  network: prop.idOf('neutron.network', 'The external network.').required().sentAs('network_id').updatable(),
  enable_snat: prop.boolean('Whether it translates source addresses.').updatable(),
  external_fixed_ips: prop.list('Its addresses on that network.', externalIp).updatable(),
});

export const router = neutronResource({
  type: 'OS::Neutron::Router',
  description: 'Routes between subnets, and to an external network.',
  api: routers,
  effects: {
    delete: downtime('Traffic through it stops.'),
    update: {
      external_gateway_info: whenWasSet(downtime('Traffic to and from the external network is interrupted.')),
      l3_agent_ids: downtime('Traffic through it stops while it moves to other agents.'),
    },
  },
  properties: {
    name: prop.string('Display name.').updatable(),
    external_gateway_info: gateway.updatable(),
    value_specs: valueSpecs.updatable(),
    admin_state_up: prop.boolean('Whether it forwards traffic.').default(true).updatable(),
    l3_agent_id: prop.string('The L3 agent that hosts it.').deprecated('Use "l3_agent_ids".').updatable(),
    l3_agent_ids: prop.list('The L3 agents that host it.', prop.string("An agent's id.")).updatable(),
    distributed: prop.boolean('Whether it runs on every compute node.'),
    ha: prop.boolean('Whether it has standby copies.'),
    availability_zone_hints: prop.list('Zones that may host it.').updatable(),
    tags,
    tenant_id: tenantId,
  },
  unsent: ['l3_agent_id'],
  attributes: {
    ...attr.stable({ tenant_id: ['string', 'The project that owns it.'] }),
    ...attr.cached({
      status: ['string', 'Its status.'],
      external_gateway_info: ['map', 'Its way out.'],
      name: ['string', 'Its name.'],
      admin_state_up: ['string', 'Whether it forwards traffic.'],
    }),
  },
  translate(values) {
    const agent = values.get('l3_agent_id');
    if (!agent || values.has('l3_agent_ids')) return values;
    return new Map([...values].filter(([name]) => name !== 'l3_agent_id')).set('l3_agent_ids', [agent]);
  },
  check(context) {
    atMostOne(context, 'l3_agent_ids', 'l3_agent_id');
    atMostOne(context, 'distributed', 'l3_agent_ids');
    atMostOne(context, 'distributed', 'ha');
    if (!mayBeSet(context.properties.ha) && (known(context.properties.l3_agent_ids)?.length ?? 0) > 1) {
      context.report.error('l3_agent_ids', 'Only a router with "ha" can have several agents.');
    }
  },
  order({ properties }) {
    const network = properties.external_gateway_info?.network;
    return { provides: [gatewayTo(network), gatewayTo(network && ANY_NETWORK)], after: [subnetOf(network)] };
  },
  usage: oneOf('routers'),
  adjust(fields, _context, update) {
    const wanted = fields.external_gateway_info as Document | undefined;
    if (!wanted?.external_fixed_ips) return fields;
    const held = (update?.current.external_gateway_info as Document | null)?.external_fixed_ips ?? [];
    const addresses = keepingAddresses(wanted.external_fixed_ips as FixedIp[], held as FixedIp[]);
    const external_fixed_ips = addresses.length > 0 ? addresses : undefined;
    return { ...fields, external_gateway_info: { ...wanted, external_fixed_ips } };
  },
  setters: { l3_agent_ids: (context, item) => setAgents(item, 'l3', context.properties.l3_agent_ids) },
});
