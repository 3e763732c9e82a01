import { attr, type Cloud, type Document, downtime, LookupFailed, prop } from '../../plugin/index.js';
import { atMostOne, isSet } from '../shared/checks.js';
import { whenItemLeaves, whenWasSet } from '../shared/effects.js';
import { fieldsOf } from '../shared/fields.js';
import { idOf } from '../shared/identity.js';
import { driftedFields, sameSet } from '../shared/observed.js';
import { RestItem } from '../shared/rest-item.js';
import { networks, ports, securityGroupIds } from './api.js';
import { neutronResource, oneOf, tags } from './neutron-resource.js';
import { subnetOf } from './order.js';
import {
  addressClaim,
  canonicalIp,
  type FixedIp,
  keepingAddresses,
  type Port,
  portSettings,
  subnetsOfPort,
} from './port-settings.js';

const fixedIp = prop.object('An address, or a subnet to take one from.', {
  subnet_id: prop.string('An old name of "subnet".').replacedBy('subnet'),
  subnet: prop.idOf('neutron.subnet', 'The subnet.').sentAs('subnet_id'),
  ip_address: prop.string('The address.').constraint('ip_addr'),
});

const properties = {
  name: prop.string('Display name.').updatable(),
  network_id: prop.string('An old name of "network".').replacedBy('network'),
  network: prop.idOf('neutron.network', 'The network that it is on.').required().sentAs('network_id'),
  device_id: prop.string('The device that uses it.').default('').updatable(),
  device_owner: prop.string('The kind of device that uses it.').default('').updatable(),
  fixed_ips: prop.list('Its addresses.', fixedIp).updatable(),
  security_groups: prop.list('Its security groups, by name or id.').updatable(),
  replacement_policy: prop
    .string('REPLACE_ALWAYS replaces it on every update.')
    .default('AUTO')
    .oneOf('REPLACE_ALWAYS', 'AUTO')
    .updatable(),
  dns_name: prop.string('Its name in DNS.').constraint('dns_name').updatable(),
  tags,
  ...portSettings,
};

function wantedAddresses(given: Document): FixedIp[] {
  const entries = (fieldsOf(properties, given, (name) => name === 'fixed_ips').fixed_ips ?? []) as FixedIp[];
  return entries
    .map(({ subnet_id, ip_address }) => ({ subnet_id, ip_address: ip_address || undefined }))
    .filter(({ subnet_id, ip_address }) => subnet_id ?? ip_address);
}

const namedAddresses = (given: Document): string[] =>
  wantedAddresses(given).flatMap(({ ip_address }) => (ip_address ? [canonicalIp(ip_address)] : []));

async function hasGroups(cloud: Cloud, held: readonly string[], wanted: readonly unknown[]): Promise<boolean> {
  try {
    return sameSet(held, await securityGroupIds(cloud, wanted));
  } catch (error) {
    // A group that was named is gone.
    if (error instanceof LookupFailed) return false;
    throw error;
  }
}

const READDRESSED = downtime('Its addresses may change.');

const REPLUGGED = downtime('It is unplugged from the device that uses it.');

export const port = neutronResource({
  type: 'OS::Neutron::Port',
  description: 'A place on a network where a server or a router plugs in.',
  api: ports,
  effects: {
    delete: downtime('What is plugged in to it loses its connection and its addresses.'),
    update: {
      fixed_ips: (next, previous) => (previous ? whenItemLeaves(READDRESSED)(next, previous) : READDRESSED),
      no_fixed_ips: READDRESSED,
      device_id: whenWasSet(REPLUGGED),
      'binding:vnic_type': REPLUGGED,
      security_groups: (next, previous) =>
        whenItemLeaves(downtime('Traffic that only its former security groups allowed is cut off.'))(
          next,
          previous ?? ['default'],
        ),
      port_security_enabled: (next) =>
        next === false ? undefined : downtime('Traffic that its security groups do not allow is cut off.'),
      allowed_address_pairs: whenItemLeaves(downtime('It can no longer send from some addresses.')),
    },
  },
  properties,
  unsent: ['replacement_policy', 'no_fixed_ips', 'fixed_ips'],
  attributes: {
    ...attr.stable({
      network_id: ['string', 'The network that it is on.'],
      tenant_id: ['string', 'The project that owns it.'],
    }),
    ...attr.cached({
      admin_state_up: ['string', 'Whether it forwards traffic.'],
      device_id: ['string', 'The device that uses it.'],
      device_owner: ['string', 'The kind of device that uses it.'],
      fixed_ips: ['list', 'Its addresses, each with ip_address and subnet_id.'],
      mac_address: ['string', 'Its MAC address.'],
      name: ['string', 'Its name.'],
      security_groups: ['list', 'The ids of its security groups.'],
      status: ['string', 'Its status.'],
      allowed_address_pairs: ['list', 'More addresses that it may send from.'],
      port_security_enabled: ['boolean', 'Whether security groups and anti-spoofing apply.'],
      qos_policy_id: ['string', 'Its QoS policy.'],
      dns_assignment: ['map', 'Its names in DNS.'],
      propagate_uplink_status: ['boolean', "Whether a virtual function's link follows the physical one."],
    }),
    subnets: {
      kind: 'list',
      description: 'The subnet of each address, in full.',
      freshness: 'cached',
      fetch: async ({ cloud }, document) => subnetsOfPort(cloud, (await document()) as Port),
    },
    network: {
      kind: 'map',
      description: 'Its network, in full.',
      freshness: 'cached',
      fetch: (context) => new RestItem(networks, context.cloud, context.properties.network).get(),
    },
  },
  check: (context) => atMostOne(context, 'fixed_ips', 'no_fixed_ips'),
  order: (context) => ({ after: [subnetOf(context.properties.network)] }),
  usage: oneOf('ports'),
  replaceOn: (next) => (next.replacement_policy === 'REPLACE_ALWAYS' ? ['replacement_policy'] : []),

  async drift({ security_groups: _unresolved, ...found }, { cloud, properties: given }, document) {
    const [groups, pairs] = [document.security_groups as string[] | undefined, document.allowed_address_pairs];
    const isRegrouped = groups && given.security_groups && !(await hasGroups(cloud, groups, given.security_groups));
    const gainedPairs = !given.allowed_address_pairs && !given.value_specs.allowed_address_pairs && isSet(pairs);
    const namesAddresses = wantedAddresses(given).length > 0;
    return {
      ...found,
      ...driftedFields(properties, given, document, (name) => name === 'fixed_ips' && namesAddresses),
      ...(given.no_fixed_ips && isSet(document.fixed_ips) && { no_fixed_ips: false }),
      ...(isRegrouped && { security_groups: groups }),
      ...(gainedPairs && { allowed_address_pairs: pairs }),
    };
  },

  async adjust(fields, { cloud, properties: given }, update) {
    const adjusted = { ...fields };
    if (!adjusted.mac_address) delete adjusted.mac_address;
    if (fields.security_groups) {
      const fallback = (given.port_security_enabled ?? update?.current.port_security_enabled) ? ['default'] : [];
      adjusted.security_groups = await securityGroupIds(cloud, given.security_groups ?? fallback);
    }
    if (!update || update.changed.has('fixed_ips') || update.changed.has('no_fixed_ips')) {
      const wanted = keepingAddresses(wantedAddresses(given), (update?.current.fixed_ips ?? []) as FixedIp[]);
      if (wanted.length > 0 || given.no_fixed_ips) adjusted.fixed_ips = wanted;
    }
    return adjusted;
  },

  claims: (state) => namedAddresses(state.properties).map(addressClaim),
  async release(context) {
    const item = new RestItem(ports, context.cloud, idOf(context));
    const named = namedAddresses(context.properties);
    const held = (await item.read<Port>())?.fixed_ips ?? [];
    const kept = held.filter(({ ip_address }) => !named.includes(ip_address));
    if (kept.length < held.length) await item.change(context, { fixed_ips: kept });
  },
  async reclaim(context) {
    const item = new RestItem(ports, context.cloud, idOf(context));
    const held = (await item.get<Port>()).fixed_ips;
    await item.change(context, { fixed_ips: keepingAddresses(wantedAddresses(context.properties), held) });
  },
});
