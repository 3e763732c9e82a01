// What each resource of terraform-provider-openstack becomes.
import type { Attributes, State, StateResource } from './state.js';

/** An object that becomes a resource. It has one of `physicalIds`. */
export interface Wanted {
  readonly address: string;
  readonly name: string;
  readonly type: string;
  readonly physicalIds: string[];
}

export interface Sorted {
  readonly wanted: readonly Wanted[];
  /** The addresses of all that passes to the stack, as a resource or as part of one. */
  readonly taken: readonly string[];
  readonly left: readonly { readonly address: string; readonly reason: string }[];
}

const byId = ({ id }: Attributes): unknown[] => [id];

/** By Terraform's type, without `openstack_` and the API's version. */
const RESOURCES = new Map<string, readonly [type: string, idsOf: (attributes: Attributes) => unknown[]]>([
  ['networking_network', ['OS::Neutron::Net', byId]],
  ['networking_subnet', ['OS::Neutron::Subnet', byId]],
  ['networking_router', ['OS::Neutron::Router', byId]],
  [
    'networking_router_interface',
    [
      'OS::Neutron::RouterInterface',
      ({ id, router_id, subnet_id }) => [`${router_id}:subnet_id=${subnet_id}`, `${router_id}:port_id=${id}`],
    ],
  ],
  ['networking_port', ['OS::Neutron::Port', byId]],
  ['networking_secgroup', ['OS::Neutron::SecurityGroup', byId]],
  ['compute_secgroup', ['OS::Neutron::SecurityGroup', byId]],
  ['networking_floatingip', ['OS::Neutron::FloatingIP', byId]],
  ['compute_floatingip', ['OS::Neutron::FloatingIP', byId]],
  ['compute_instance', ['OS::Nova::Server', byId]],
  ['compute_keypair', ['OS::Nova::KeyPair', ({ name }) => [name]]],
  ['compute_servergroup', ['OS::Nova::ServerGroup', byId]],
  ['compute_volume_attach', ['OS::Cinder::VolumeAttachment', ({ volume_id }) => [volume_id]]],
  ['blockstorage_volume', ['OS::Cinder::Volume', byId]],
]);

/** What becomes part of another resource, with the attributes that must name resources of the same state. */
const PARTS = new Map([
  ['networking_secgroup_rule', ['security_group_id']],
  ['networking_router_route', ['router_id']],
  ['networking_router_routes', ['router_id']],
  ['networking_subnet_route', ['subnet_id']],
  ['networking_port_secgroup_associate', ['port_id']],
  ['networking_floatingip_associate', ['floating_ip']],
  ['compute_floatingip_associate', ['floating_ip', 'instance_id']],
  ['compute_interface_attach', ['instance_id']],
]);

const kindOf = ({ type }: StateResource): string => /^openstack_(.*)_v\d$/.exec(type)?.[1] ?? '';

/** The words of an address that its author chose: those of its modules, its name and its key. */
const nameOf = ({ address, type }: StateResource): string =>
  address.replace(/(^|\.)module\./g, ' ').replace(`${type}.`, '');

export function sorted({ resources }: State): Sorted {
  const whole = resources.filter((each) => !each.isDeposed && RESOURCES.has(kindOf(each)));
  const wanted = whole.flatMap((each): Wanted[] => {
    const [type, idsOf] = RESOURCES.get(kindOf(each)) ?? [];
    const physicalIds = idsOf?.(each.attributes).map(String) ?? [];
    return type ? [{ address: each.address, name: nameOf(each), type, physicalIds }] : [];
  });
  // An association names its floating IP by its address.
  const held = new Set(whole.flatMap(({ attributes: { id, address } }) => [id, address ?? id]));
  function reasonToLeave(resource: StateResource): string | undefined {
    if (resource.isDeposed) return 'It is an old copy, which Terraform has yet to destroy. Apply once more first.';
    if (!resource.type.startsWith('openstack_')) return 'It belongs to another provider.';
    if (RESOURCES.has(kindOf(resource))) return undefined;
    const owners = PARTS.get(kindOf(resource));
    if (!owners) return 'Convect cannot adopt this type.';
    const isHeld = owners.every((name) => held.has(resource.attributes[name]));
    return isHeld ? undefined : 'It is part of something that this state does not manage.';
  }
  const verdicts = resources.map((each) => ({ address: each.address, reason: reasonToLeave(each) }));
  return {
    wanted,
    taken: verdicts.flatMap(({ address, reason }) => (reason ? [] : address)),
    left: verdicts.flatMap(({ address, reason }) => (reason ? { address, reason } : [])),
  };
}
