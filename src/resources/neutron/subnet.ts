import { isIP } from 'node:net';
import { attr, downtime, prop } from '../../plugin/index.js';
import { atMostOne, exactlyOne, isSet, known } from '../shared/checks.js';
import { whenItemLeaves, whenOff } from '../shared/effects.js';
import { subnets } from './api.js';
import { neutronResource, oneOf, tags, tenantId, valueSpecs } from './neutron-resource.js';
import { subnetOf } from './order.js';
import { canonicalIp } from './port-settings.js';

const IPV6_MODES = ['dhcpv6-stateful', 'dhcpv6-stateless', 'slaac'];

const pool = prop.object('A range of addresses.', {
  start: prop.string('The first address.').required().constraint('ip_addr'),
  end: prop.string('The last address.').required().constraint('ip_addr'),
});

const route = prop.object('A route.', {
  destination: prop.string('Where it leads.').required().constraint('net_cidr'),
  nexthop: prop.string('The address to go through.').required().constraint('ip_addr'),
});

export const subnet = neutronResource({
  type: 'OS::Neutron::Subnet',
  description: 'A block of addresses on a network.',
  api: subnets,
  effects: {
    delete: downtime('Its addresses stop working.'),
    update: {
      gateway_ip: downtime('Its hosts may lose their way out until they renew their leases.'),
      enable_dhcp: whenOff(downtime('Its hosts cannot renew their addresses.')),
      host_routes: whenItemLeaves(downtime('Its hosts lose a route.')),
    },
  },
  properties: {
    network_id: prop.string('An old name of "network".').replacedBy('network'),
    network: prop.idOf('neutron.network', 'The network that it is on.').required().sentAs('network_id'),
    subnetpool: prop.idOf('neutron.subnetpool', 'A pool to take the block from.').sentAs('subnetpool_id'),
    prefixlen: prop.integer('The length of the prefix to take from the pool.').range({ min: 0 }),
    cidr: prop.string('The block of addresses.').constraint('net_cidr'),
    value_specs: valueSpecs.updatable(),
    name: prop.string('Display name.').updatable(),
    ip_version: prop.integer('The version of IP.').default(4).oneOf(4, 6),
    dns_nameservers: prop.list('DNS servers for its hosts.').default([]).updatable(),
    gateway_ip: prop.string('The gateway. Null or "" means none; left out or "auto", Neutron picks one.').updatable(),
    enable_dhcp: prop.boolean('Whether DHCP serves it.').default(true).updatable(),
    allocation_pools: prop.list('The addresses that Neutron may hand out.', pool).updatable(),
    tenant_id: tenantId,
    host_routes: prop.list('Routes for its hosts.', route).updatable(),
    ipv6_ra_mode: prop.string('How routers advertise.').oneOf(...IPV6_MODES),
    ipv6_address_mode: prop.string('How hosts get addresses.').oneOf(...IPV6_MODES),
    segment: prop.idOf('neutron.segment', 'Its segment. It can be set only once.').sentAs('segment_id').updatable(),
    tags,
  },
  attributes: {
    ...attr.stable({
      network_id: ['string', 'The network that it is on.'],
      tenant_id: ['string', 'The project that owns it.'],
      ip_version: ['string', 'The version of IP.'],
      cidr: ['string', 'The block of addresses.'],
    }),
    ...attr.cached({
      name: ['string', 'Its name.'],
      allocation_pools: ['list', 'The addresses that Neutron may hand out.'],
      gateway_ip: ['string', 'The gateway.'],
      host_routes: ['list', 'Routes for its hosts.'],
      dns_nameservers: ['list', 'DNS servers for its hosts.'],
      enable_dhcp: ['string', 'Whether DHCP serves it.'],
    }),
  },
  // Elsewhere null means the same as leaving a property out.
  translate: (values) => (values.get('gateway_ip') === null ? new Map(values).set('gateway_ip', '') : values),
  check(context) {
    const { properties, report } = context;
    exactlyOne(context, 'subnetpool', 'cidr');
    atMostOne(context, 'cidr', 'prefixlen');
    const [advertised, assigned] = [known(properties.ipv6_ra_mode), known(properties.ipv6_address_mode)];
    if (properties.ip_version === 4 && (advertised || assigned)) {
      report.error(advertised ? 'ipv6_ra_mode' : 'ipv6_address_mode', 'This is only for IPv6.', 'Set ip_version to 6.');
    } else if (advertised && assigned && advertised !== assigned) {
      report.error('ipv6_address_mode', 'ipv6_ra_mode and ipv6_address_mode must be the same.');
    }
    const gateway = known(properties.gateway_ip);
    if (gateway && gateway !== 'auto' && gateway !== '~' && !isIP(gateway)) {
      report.error('gateway_ip', `"${gateway}" is not an IP address.`);
    }
  },
  order: ({ properties }) => ({ provides: [subnetOf(properties.network)] }),
  usage: oneOf('subnets'),
  drift({ gateway_ip, allocation_pools, ...found }, { properties: given }, document) {
    const wanted = given.gateway_ip === '~' ? '' : given.gateway_ip;
    const actual = String(document.gateway_ip ?? '');
    const isMoved = wanted !== undefined && wanted !== 'auto' && canonicalIp(wanted) !== actual;
    const gainedRoutes = !given.host_routes && !given.value_specs.host_routes && isSet(document.host_routes);
    return {
      ...found,
      ...(isMoved && { gateway_ip: actual }),
      ...(isSet(given.allocation_pools) && allocation_pools ? { allocation_pools } : {}),
      // Neutron itself gives routes to the subnets of a segmented network.
      ...(gainedRoutes && !document.segment_id && { host_routes: document.host_routes }),
    };
  },
  adjust({ gateway_ip, cidr, prefixlen, ...fields }, _context, update) {
    if (update && fields.segment_id === update.current.segment_id) delete fields.segment_id;
    const given = { ...fields, ...(cidr ? { cidr } : {}), ...(prefixlen ? { prefixlen } : {}) };
    if (gateway_ip === undefined || gateway_ip === 'auto') return given;
    return { ...given, gateway_ip: gateway_ip === '' || gateway_ip === '~' ? null : gateway_ip };
  },
});
