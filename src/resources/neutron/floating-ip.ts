import { attr, prop } from '../../plugin/index.js';
import { isSet, mayBeSet } from '../shared/checks.js';
import { whenWasSet } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { driftedFields } from '../shared/observed.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { floatingIps, inventoryOf } from './api.js';
import {
  ADDRESS_RELEASED,
  associate,
  associationFields,
  DISSOCIATED,
  dissociate,
  floatingClaim,
  leadsTo,
  releaseLentLink,
  targetClaim,
} from './association.js';
import { linkKey } from './keys.js';
import { neutronResource, oneOf, valueSpecs } from './neutron-resource.js';
import { gatewayTo, routesNeeded, subnetOf } from './order.js';

const properties = {
  floating_network_id: prop.string('An old name of "floating_network".').replacedBy('floating_network'),
  floating_network: prop.idOf('neutron.network', 'The external network.').required().sentAs('floating_network_id'),
  floating_subnet: prop.idOf('neutron.subnet', 'The subnet to take the address from.').sentAs('subnet_id'),
  value_specs: valueSpecs,
  port_id: prop.idOf('neutron.port', 'The port that it leads to.').updatable(),
  fixed_ip_address: prop.string("Which of the port's addresses it leads to.").constraint('ip_addr').updatable(),
  floating_ip_address: prop.string('The address to ask for.').constraint('ip_addr'),
  // Neutron takes these two only in a create.
  dns_name: prop.string('Its name in DNS.').constraint('rel_dns_name'),
  dns_domain: prop.string('The domain of that name.').constraint('dns_domain'),
};

export const floatingIp = neutronResource({
  type: 'OS::Neutron::FloatingIP',
  description: 'An address on an external network that leads to a port.',
  api: floatingIps,
  isWhole: isWholeIn(floatingIps),
  inventory: inventoryOf('floating_ip', floatingIps),
  effects: {
    delete: ADDRESS_RELEASED,
    update: { port_id: whenWasSet(DISSOCIATED), fixed_ip_address: whenWasSet(DISSOCIATED) },
  },
  properties,
  unsent: ['port_id', 'fixed_ip_address'],
  attributes: {
    ...attr.stable({
      tenant_id: ['string', 'The project that owns it.'],
      floating_network_id: ['string', 'The external network.'],
      floating_ip_address: ['string', 'The address.'],
    }),
    ...attr.cached({ router_id: ['string', 'The router that translates it.'] }),
    ...attr.live({
      fixed_ip_address: ['string', 'The address that it leads to.'],
      port_id: ['string', 'The port that it leads to.'],
    }),
  },
  check({ properties, report }) {
    if (isSet(properties.fixed_ip_address) && !mayBeSet(properties.port_id)) {
      report.error('fixed_ip_address', '"fixed_ip_address" needs "port_id".');
    }
  },
  order(context) {
    const { floating_network: network, port_id: port } = context.properties;
    return { after: [gatewayTo(network), subnetOf(network), ...routesNeeded(context, { port })] };
  },
  usage: oneOf('floating IPs'),
  drift(found, { properties: given }, document) {
    const isLink = (name: string): boolean => name === 'port_id' || name === 'fixed_ip_address';
    return { ...found, ...driftedFields(properties, given, document, isLink) };
  },
  async adjust({ floating_ip_address, ...fields }, context, update) {
    const { port_id, fixed_ip_address } = context.properties;
    let isMoved = update ? update.changed.has('port_id') || update.changed.has('fixed_ip_address') : Boolean(port_id);
    if (isMoved && update?.current.port_id) {
      const isLent = !port_id && (await context.isWanted(linkKey(context.physicalId, update.current.port_id)));
      isMoved = !isLent && !(port_id && leadsTo(update.current, port_id, fixed_ip_address));
    }
    return {
      ...fields,
      ...(floating_ip_address ? { floating_ip_address } : {}),
      ...(isMoved && associationFields(port_id, fixed_ip_address)),
    };
  },
  claims: ({ properties: { port_id }, physicalId }) =>
    port_id ? [floatingClaim(port_id), ...(physicalId ? [targetClaim(physicalId)] : [])] : [],
  footprint: ({ properties: { port_id }, physicalId }) =>
    port_id && physicalId ? { has: { port_id: [linkKey(physicalId, port_id)] } } : {},
  affects: ({ properties: { port_id } }) => [['floating IP', port_id]],
  async inherit(context, wanted) {
    const held = await new RestItem(floatingIps, context.cloud, idOf(context)).read();
    const floating_ip_address = wanted.floating_ip_address && held?.floating_ip_address;
    return held && { floating_network: held.floating_network_id, floating_ip_address, value_specs: {} };
  },
  async release(context, keys) {
    const { port_id } = context.properties;
    await (port_id ? dissociate(context, idOf(context), port_id) : releaseLentLink(context, keys));
  },
  async reclaim(context) {
    const { port_id, fixed_ip_address } = context.properties;
    if (port_id) await associate(context, idOf(context), port_id, fixed_ip_address);
  },
});
