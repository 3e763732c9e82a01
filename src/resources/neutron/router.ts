import { attr, type Document, downtime, isUnknown, prop } from '../../plugin/index.js';
import { atMostOne, known, mayBeSet } from '../shared/checks.js';
import { whenWasSet } from '../shared/effects.js';
import { covers } from '../shared/fields.js';
import { idOf } from '../shared/identity.js';
import { inventoryOf, routers } from './api.js';
import { gatewayBlockers, gatewayClaim, gatewayKey, wayOutKey } from './keys.js';
import { neutronResource, oneOf, refuseNewHints, setAgents, tags, tenantId, valueSpecs } from './neutron-resource.js';
import { ANY_NETWORK, gatewayTo, subnetOf } from './order.js';
import { canonicalIp, type FixedIp, keepingAddresses } from './port-settings.js';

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
  inventory: inventoryOf('router', routers),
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
      external_gateway_info: ['map', 'Its way out.', ['external_gateway_info', 'value_specs']],
      name: ['string', 'Its name.', ['name', 'value_specs']],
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
    refuseNewHints(context);
    if (!mayBeSet(context.properties.ha) && (known(context.properties.l3_agent_ids)?.length ?? 0) > 1) {
      context.report.error('l3_agent_ids', 'Only a router with "ha" can have several agents.');
    }
  },
  order({ properties }) {
    const network = properties.external_gateway_info?.network;
    return { provides: [gatewayTo(network), gatewayTo(network && ANY_NETWORK)], after: [subnetOf(network)] };
  },
  usage: oneOf('routers'),
  claims: ({ properties, physicalId }) =>
    properties.external_gateway_info && physicalId ? [gatewayClaim(physicalId)] : [],
  footprint({ properties, physicalId }) {
    const network = properties.external_gateway_info?.network;
    const parts = physicalId ? [gatewayKey(physicalId, network)] : [];
    return network ? { has: { external_gateway_info: parts }, keys: [wayOutKey(network)] } : {};
  },
  async blockers(context, step) {
    const network = context.properties.external_gateway_info?.network;
    if (step.kind !== 'update' || !network || isUnknown(step.next.external_gateway_info)) return [];
    const next = step.next.external_gateway_info?.network;
    if (next === network || isUnknown(next) || (await context.isWanted(gatewayKey(context.physicalId, network))))
      return [];
    return gatewayBlockers(context.cloud, idOf(context), network);
  },
  alsoCompared: ['distributed', 'ha'],
  // Neutron adds an address of each version of IP that the external network has.
  drift({ external_gateway_info: actual, ...found }, { properties: { external_gateway_info: wanted } }, document) {
    const held = document.external_gateway_info as Document | null;
    const isHeld = ({ subnet, ip_address }: { subnet?: string; ip_address?: string }): boolean =>
      ((held?.external_fixed_ips ?? []) as FixedIp[]).some(
        (each) =>
          (!subnet || subnet === each.subnet_id) && (!ip_address || canonicalIp(ip_address) === each.ip_address),
      );
    const isSame =
      held?.network_id === wanted?.network &&
      (wanted?.enable_snat ?? held?.enable_snat) === held?.enable_snat &&
      (wanted?.external_fixed_ips ?? []).every(isHeld);
    return !wanted || isSame ? found : { ...found, external_gateway_info: actual };
  },
  async adjust(fields, context, update) {
    const wanted = fields.external_gateway_info as Document | undefined;
    const current = update?.current.external_gateway_info as Document | null | undefined;
    if (wanted && current) {
      const isLent = !wanted.network_id && (await context.isWanted(gatewayKey(context.physicalId, current.network_id)));
      const isTaken = wanted.network_id && !update?.previous.external_gateway_info && covers(current, wanted);
      if (isLent || isTaken) return { ...fields, external_gateway_info: undefined };
    }
    if (!wanted?.external_fixed_ips) return fields;
    const held = (update?.current.external_gateway_info as Document | null)?.external_fixed_ips ?? [];
    const addresses = keepingAddresses(wanted.external_fixed_ips as FixedIp[], held as FixedIp[]);
    const external_fixed_ips = addresses.length > 0 ? addresses : undefined;
    return { ...fields, external_gateway_info: { ...wanted, external_fixed_ips } };
  },
  setters: { l3_agent_ids: (context, item) => setAgents(item, 'l3', context.properties.l3_agent_ids) },
});
