import {
  attr,
  type BlockedStep,
  type Blocker,
  type Cloud,
  type Context,
  type Document,
  downtime,
  hasStatus,
  type Infer,
  LookupFailed,
  objectKey,
  prop,
  RECLAIMED,
  type ReadContext,
} from '../../plugin/index.js';
import { atMostOne, isSet, knownItems, mayBeSet } from '../shared/checks.js';
import { whenItemLeaves, whenWasSet } from '../shared/effects.js';
import { fieldsOf } from '../shared/fields.js';
import { idOf } from '../shared/identity.js';
import { driftedFields, sameSet } from '../shared/observed.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { inventoryOf, networks, ports, securityGroupIds } from './api.js';
import { floatingBlockers, listFloatingIps } from './keys.js';
import { neutronResource, oneOf, tags } from './neutron-resource.js';
import { subnetOf } from './order.js';
import { defaultAddresses, isAutomatic, regainingAddresses, subnetsOn } from './port-addresses.js';
import {
  addressClaim,
  canonicalIp,
  type FixedIp,
  type Port,
  pinKey,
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

export async function hasGroups(cloud: Cloud, held: readonly string[], wanted: readonly unknown[]): Promise<boolean> {
  try {
    return sameSet(held, await securityGroupIds(cloud, wanted));
  } catch (error) {
    // A group that was named is gone.
    if (error instanceof LookupFailed) return false;
    throw error;
  }
}

type Properties = Infer<typeof properties>;

/** A port moves off a subnet that is on its way out. One with a floating IP waits for the clean-up, which moves that too. */
async function withoutOutgoing(context: Context<Properties>, subnets: Document[]): Promise<Document[]> {
  const staying = subnets.filter(({ id }) => !context.holdersOf(objectKey(String(id))).some((each) => each.isOutgoing));
  if (staying.length === subnets.length || staying.length === 0) return subnets;
  return (await listFloatingIps(context.cloud, { port_id: idOf(context) })).length > 0 ? subnets : staying;
}

/** `former` are addresses that it has released, and should have again if they are still to be had. */
async function addressesFor(
  context: Context<Properties>,
  held: readonly FixedIp[],
  former: string[] = [],
): Promise<FixedIp[]> {
  const { cloud, properties: given } = context;
  const named = wantedAddresses(given);
  if (given.no_fixed_ips) return [];
  const all = named.length === 0 || former.length > 0 ? await subnetsOn(cloud, given.network) : [];
  const wanted = named.length > 0 ? named : defaultAddresses(await withoutOutgoing(context, all), held);
  return regainingAddresses(wanted, held, former, all);
}

async function release(context: Context<Properties>, keys: readonly string[]): Promise<void> {
  const item = new RestItem(ports, context.cloud, idOf(context));
  const held = (await item.read<Port>())?.fixed_ips ?? [];
  const kept = held.filter(({ ip_address }) => !keys.includes(addressClaim(ip_address)));
  if (kept.length === held.length) return;
  const former = [
    ...((context.data.former ?? []) as string[]),
    ...held.filter((each) => !kept.includes(each)).map(({ ip_address }) => ip_address),
  ];
  await context.record({ data: { former } });
  await item.change(context, { fixed_ips: kept });
}

async function reclaim(context: Context<Properties>): Promise<void> {
  const item = new RestItem(ports, context.cloud, idOf(context));
  const held = (await item.get<Port>()).fixed_ips;
  const former: string[] = [];
  for (const address of (context.data.former ?? []) as string[])
    if (!(await context.isWanted(pinKey(context.properties.network, address)))) former.push(address);
  await item.change(context, { fixed_ips: await addressesFor(context, held, former) }).catch(async (error) => {
    // Another port has been given a former address meanwhile.
    if (former.length === 0 || !hasStatus(error, 409)) throw error;
    await item.change(context, { fixed_ips: await addressesFor(context, held) });
  });
  await context.record({ data: { former: undefined } });
}

/** A floating IP does not follow its port to another address by itself. */
async function blockers(
  { cloud, physicalId }: ReadContext<Properties>,
  step: BlockedStep<Properties>,
): Promise<Blocker[]> {
  const isMoving = step.kind === 'update' && (step.changed.has('fixed_ips') || step.changed.has('no_fixed_ips'));
  const ips = isMoving || step.kind === 'release' ? await listFloatingIps(cloud, { port_id: physicalId }) : [];
  if (ips.length === 0) return [];
  const held = (await new RestItem(ports, cloud, String(physicalId)).get<Port>()).fixed_ips;
  const isLost = (address: unknown): boolean => {
    if (step.kind !== 'update') return step.kind === 'release' && step.keys.includes(addressClaim(String(address)));
    const entries = knownItems(step.next.fixed_ips).map(([each]) => each);
    const subnet = held.find(({ ip_address }) => ip_address === address)?.subnet_id;
    const keeps = entries.some((each) => (each.ip_address ? each.ip_address === address : each.subnet === subnet));
    return step.next.no_fixed_ips !== false || (mayBeSet(step.next.fixed_ips) && !keeps);
  };
  return floatingBlockers(ips, [], isLost).map(({ heldBy }) => ({ heldBy }));
}

const ADDRESSING = ['fixed_ips', 'no_fixed_ips', 'value_specs'];

const READDRESSED = downtime('Its addresses may change.');

const REPLUGGED = downtime('It is unplugged from the device that uses it.');

export const port = neutronResource({
  type: 'OS::Neutron::Port',
  description: 'A place on a network where a server or a router plugs in.',
  api: ports,
  isWhole: isWholeIn(ports),
  inventory: inventoryOf('port', ports),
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
      fixed_ips: ['list', 'Its addresses, each with ip_address and subnet_id.', ADDRESSING],
      mac_address: ['string', 'Its MAC address.', ['value_specs']],
      name: ['string', 'Its name.', ['name', 'value_specs']],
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
      dependsOn: ADDRESSING,
      follows: (kind) => kind === 'settings',
      fetch: async ({ cloud }, document) => subnetsOfPort(cloud, (await document()) as Port),
    },
    network: {
      kind: 'map',
      description: 'Its network, in full.',
      freshness: 'cached',
      dependsOn: [],
      follows: (kind) => kind === 'settings',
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
    const named = wantedAddresses(given);
    const moved = (fixed_ips: unknown): Document => ({
      ...driftedFields(properties, given, { fixed_ips }, (name) => name === 'fixed_ips' && named.length > 0),
      ...(given.no_fixed_ips && isSet(fixed_ips) && { no_fixed_ips: false }),
    });
    const isSuspect = Object.keys(moved(document.fixed_ips)).length > 0;
    const automatic = (isSuspect ? await subnetsOn(cloud, given.network) : []).filter(isAutomatic).map(({ id }) => id);
    const isAsked = ({ subnet_id }: FixedIp): boolean =>
      !automatic.includes(subnet_id) || named.some((each) => each.subnet_id === subnet_id);
    return {
      ...found,
      ...moved((document.fixed_ips as FixedIp[]).filter(isAsked)),
      ...(isRegrouped && { security_groups: groups }),
      ...(gainedPairs && { allowed_address_pairs: pairs }),
    };
  },

  alsoCompared: ['mac_address'],

  async adjust(fields, context, update) {
    const { cloud, properties: given } = context;
    const adjusted = { ...fields };
    if (update?.changed.has('port_security_enabled')) {
      const isSecured =
        given.port_security_enabled ?? (await new RestItem(networks, cloud, given.network).get()).port_security_enabled;
      // Neutron gives a port the default group, or none, only when it makes it.
      const groups = given.security_groups ?? (isSecured ? ['default'] : []);
      Object.assign(adjusted, {
        port_security_enabled: isSecured,
        security_groups: await securityGroupIds(cloud, groups),
      });
    }
    if (!adjusted.mac_address) delete adjusted.mac_address;
    if (fields.security_groups && !update?.changed.has('port_security_enabled')) {
      const fallback = (given.port_security_enabled ?? update?.current.port_security_enabled) ? ['default'] : [];
      adjusted.security_groups = await securityGroupIds(cloud, given.security_groups ?? fallback);
    }
    if (!update && (given.no_fixed_ips || wantedAddresses(given).length > 0))
      adjusted.fixed_ips = wantedAddresses(given);
    if (update && (update.changed.has('fixed_ips') || update.changed.has('no_fixed_ips'))) {
      const held = update.current.fixed_ips as Required<FixedIp>[];
      const taken: string[] = [];
      for (const address of namedAddresses(update.previous).filter((each) => !namedAddresses(given).includes(each)))
        if (await context.isWanted(pinKey(given.network, address))) taken.push(addressClaim(address));
      // Asked for any address on a subnet, Neutron would keep the one that another port is to have.
      if (taken.length > 0) await release(context, taken);
      adjusted.fixed_ips = await addressesFor(
        context,
        held.filter(({ ip_address }) => !taken.includes(addressClaim(ip_address))),
      );
    }
    return adjusted;
  },

  claims: (state) => namedAddresses(state.properties).map(addressClaim),
  footprint: ({ properties: given }) => ({ keys: namedAddresses(given).map((each) => pinKey(given.network, each)) }),
  affects: ({ physicalId }, changed) =>
    ['fixed_ips', 'no_fixed_ips', RECLAIMED].some((name) => changed?.has(name)) ? [['addresses', physicalId]] : [],
  blockers,
  release,
  reclaim,
});
