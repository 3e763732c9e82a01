import { isIP } from 'node:net';
import { attr, downtime, prop } from '../../plugin/index.js';
import { atMostOne, exactlyOne, isSet, known } from '../shared/checks.js';
import { whenItemLeaves, whenOff } from '../shared/effects.js';
import { driftedFields } from '../shared/observed.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { inventoryOf, subnets } from './api.js';
import { addressAt, blocksKey, isWithin, portBlockers, positionOf, type Route, rangeOf } from './keys.js';
import { neutronResource, oneOf, tags, tenantId, valueSpecs } from './neutron-resource.js';
import { subnetOf } from './order.js';
import { canonicalIp } from './port-settings.js';

import { hostRouteKey, routesApart } from './subnet-route.js';

const IPV6_MODES = ['dhcpv6-stateful', 'dhcpv6-stateless', 'slaac'];

const pool = prop.object('A range of addresses.', {
  start: prop.string('The first address.').required().constraint('ip_addr'),
  end: prop.string('The last address.').required().constraint('ip_addr'),
});

const route = prop.object('A route.', {
  destination: prop.string('Where it leads.').required().constraint('net_cidr'),
  nexthop: prop.string('The address to go through.').required().constraint('ip_addr'),
});

const hostRoutes = prop.list('Routes for its hosts.', route).updatable();

/** The pools that Neutron would give a new subnet with this gateway. */
function poolsAround(cidr: string, gateway: string): { start: string; end: string }[] {
  const [[network, broadcast], at] = [rangeOf(cidr) ?? [0n, 0n], positionOf(gateway)];
  const [first, last] = [network + 1n, isIP(gateway) === 4 ? broadcast - 1n : broadcast];
  const ranges: [bigint, bigint][] = isWithin(gateway, [first, last])
    ? [
        [first, at - 1n],
        [at + 1n, last],
      ]
    : [[first, last]];
  return ranges
    .filter(([start, end]) => start <= end)
    .map(([start, end]) => ({ start: addressAt(start), end: addressAt(end) }));
}

export const subnet = neutronResource({
  type: 'OS::Neutron::Subnet',
  description: 'A block of addresses on a network.',
  api: subnets,
  isWhole: isWholeIn(subnets),
  inventory: inventoryOf('subnet', subnets),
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
    host_routes: hostRoutes,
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
      name: ['string', 'Its name.', ['name', 'value_specs']],
      allocation_pools: [
        'list',
        'The addresses that Neutron may hand out.',
        ['allocation_pools', 'gateway_ip', 'value_specs'],
      ],
      gateway_ip: ['string', 'The gateway.', ['gateway_ip', 'value_specs']],
      host_routes: ['list', 'Routes for its hosts.', ['host_routes', 'segment', 'value_specs']],
      dns_nameservers: ['list', 'DNS servers for its hosts.', ['dns_nameservers', 'value_specs']],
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
  claims({ properties: { network, cidr } }) {
    const range = rangeOf(cidr);
    return range
      ? [{ key: blocksKey(network), range, what: 'a block of addresses that overlaps another on their network' }]
      : [];
  },
  footprint: ({ physicalId, properties: { network, cidr, gateway_ip, allocation_pools, host_routes = [] } }) => ({
    has: { host_routes: physicalId === undefined ? [] : host_routes.map((each) => hostRouteKey(physicalId, each)) },
    // An update cannot return a gateway or pools to Neutron's choice.
    is: cidr && `subnet ${network} ${cidr} ${gateway_ip} ${JSON.stringify(allocation_pools)}`,
    keys: [blocksKey(network)],
  }),
  async blockers({ cloud, physicalId, properties: given }, step) {
    const isStateless = [given.ipv6_address_mode, given.ipv6_ra_mode].some((mode) =>
      /slaac|stateless/.test(mode ?? ''),
    );
    const movesGateway = step.kind === 'update' && step.changed.has('gateway_ip') && step.next.gateway_ip !== 'auto';
    if (step.kind !== 'delete' && !movesGateway) return [];
    const all = await portBlockers(cloud, given.network, physicalId);
    const interfaces = all.filter(({ claim }) => !claim);
    if (step.kind !== 'update') return isStateless ? interfaces : all;
    const next = step.next.gateway_ip;
    const held = (await new RestItem(subnets, cloud, String(physicalId)).read())?.gateway_ip;
    if (typeof next === 'string' && canonicalIp(next) === held) return [];
    // With no gateway, an interface has nothing to come back to.
    const needs = next && next !== '~' ? undefined : [];
    return interfaces.map(({ what, heldBy }) => ({ what: needs && what, heldBy: heldBy.slice(0, 1), needs }));
  },
  affects: ({ physicalId }, changed) => (changed ? [['settings', physicalId]] : []),
  async drift({ gateway_ip, allocation_pools, host_routes: stated, ...found }, context, document) {
    const given = context.properties;
    const apart = await routesApart(context, document, given.host_routes);
    const routes = { host_routes: (document.host_routes as Route[]).filter((each) => !apart.includes(each)) };
    const wanted = given.gateway_ip === '~' ? '' : given.gateway_ip;
    const actual = String(document.gateway_ip ?? '');
    const isMoved = wanted !== undefined && wanted !== 'auto' && canonicalIp(wanted) !== actual;
    const servers = document.dns_nameservers as string[];
    const gainedRoutes = !given.host_routes && !given.value_specs.host_routes && isSet(routes.host_routes);
    return {
      ...found,
      ...(stated ? driftedFields({ host_routes: hostRoutes }, given, routes, () => true) : {}),
      ...(isMoved && { gateway_ip: actual }),
      // Hosts ask their DNS servers in order.
      ...(servers.map(canonicalIp).join() !== given.dns_nameservers.map((each) => canonicalIp(String(each))).join() &&
        !given.value_specs.dns_nameservers && { dns_nameservers: servers }),
      ...(isSet(given.allocation_pools) && allocation_pools ? { allocation_pools } : {}),
      // Neutron itself gives routes to the subnets of a segmented network.
      ...(gainedRoutes && !document.segment_id && routes),
    };
  },
  async adjust({ gateway_ip, cidr, prefixlen, ...fields }, context, update) {
    const { properties } = context;
    if (update && fields.host_routes)
      fields.host_routes = [
        ...(fields.host_routes as Route[]),
        ...(await routesApart(context, update.current, properties.host_routes)),
      ];
    if (update && isIP(String(gateway_ip)) && !isSet(properties.allocation_pools))
      fields.allocation_pools = poolsAround(String(update.current.cidr), String(gateway_ip));
    if (update && fields.segment_id === update.current.segment_id) delete fields.segment_id;
    const given = { ...fields, ...(cidr ? { cidr } : {}), ...(prefixlen ? { prefixlen } : {}) };
    if (gateway_ip === undefined || gateway_ip === 'auto') return given;
    return { ...given, gateway_ip: gateway_ip === '' || gateway_ip === '~' ? null : gateway_ip };
  },
});
