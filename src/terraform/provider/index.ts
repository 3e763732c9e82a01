// What each resource and data source of terraform-provider-openstack becomes, by its name without `openstack_`.
import { type Counterpart, type Counterparts, notAdopted } from '../counterpart.js';
import { compute } from './compute.js';
import { data } from './data.js';
import { networking } from './networking.js';

const forAdmins = (...types: string[]): Counterpart => notAdopted('It takes an administrator.', ...types);
const RETIRED = notAdopted('Neutron has removed its API.');

const others: Counterparts = {
  bgpvpn_v2: forAdmins(),
  blockstorage_qos_association_v3: forAdmins('OS::Cinder::QoSAssociation'),
  blockstorage_qos_v3: forAdmins('OS::Cinder::QoSSpecs'),
  blockstorage_quotaset_v2: forAdmins('OS::Cinder::Quota'),
  blockstorage_quotaset_v3: forAdmins('OS::Cinder::Quota'),
  blockstorage_volume_attach_v2: forAdmins(),
  blockstorage_volume_attach_v3: forAdmins(),
  blockstorage_volume_type_access_v3: forAdmins('OS::Cinder::VolumeType'),
  blockstorage_volume_type_v3: forAdmins('OS::Cinder::VolumeType'),
  compute_aggregate_v2: forAdmins('OS::Nova::HostAggregate'),
  compute_flavor_access_v2: forAdmins('OS::Nova::Flavor'),
  compute_flavor_v2: forAdmins('OS::Nova::Flavor'),
  compute_quotaset_v2: forAdmins('OS::Nova::Quota'),
  dns_quota_v2: forAdmins(),
  identity_endpoint_v3: forAdmins('OS::Keystone::Endpoint'),
  identity_group_v3: forAdmins('OS::Keystone::Group'),
  identity_inherit_role_assignment_v3: forAdmins(),
  identity_limit_v3: forAdmins(),
  identity_project_v3: forAdmins('OS::Keystone::Project'),
  identity_registered_limit_v3: forAdmins(),
  identity_role_assignment_v3: forAdmins('OS::Keystone::UserRoleAssignment', 'OS::Keystone::GroupRoleAssignment'),
  identity_role_v3: forAdmins('OS::Keystone::Role'),
  identity_service_v3: forAdmins('OS::Keystone::Service'),
  identity_user_membership_v3: forAdmins('OS::Keystone::User'),
  identity_user_v3: forAdmins('OS::Keystone::User'),
  lb_flavor_v2: forAdmins('OS::Octavia::Flavor'),
  lb_flavorprofile_v2: forAdmins('OS::Octavia::FlavorProfile'),
  lb_quota_v2: forAdmins('OS::Octavia::Quota'),
  networking_bgp_peer_v2: forAdmins(),
  networking_bgp_speaker_v2: forAdmins(),
  networking_quota_v2: forAdmins('OS::Neutron::Quota'),
  networking_segment_v2: forAdmins('OS::Neutron::Segment'),

  fw_firewall_v1: RETIRED,
  fw_policy_v1: RETIRED,
  fw_rule_v1: RETIRED,
  lb_member_v1: RETIRED,
  lb_monitor_v1: RETIRED,
  lb_pool_v1: RETIRED,
  lb_vip_v1: RETIRED,
};

const prefixed = <T>(table: Readonly<Record<string, T>>): ReadonlyMap<string, T> =>
  new Map(Object.entries(table).map(([name, each]) => [`openstack_${name}`, each]));

export const COUNTERPARTS = prefixed({ ...networking, ...compute, ...data, ...others });

/** By data source, the `kind` of its look-up. */
export const LOOKUP_KINDS = prefixed({
  blockstorage_snapshot_v2: 'volume_snapshot',
  blockstorage_snapshot_v3: 'volume_snapshot',
  blockstorage_volume_v2: 'volume',
  blockstorage_volume_v3: 'volume',
  compute_flavor_v2: 'flavor',
  compute_instance_v2: 'server',
  compute_keypair_v2: 'key_pair',
  compute_servergroup_v2: 'server_group',
  containerinfra_cluster_v1: 'cluster',
  containerinfra_clustertemplate_v1: 'cluster_template',
  dns_zone_v2: 'dns_zone',
  fw_policy_v2: 'firewall_policy',
  fw_rule_v2: 'firewall_rule',
  images_image_v2: 'image',
  keymanager_container_v1: 'secret_container',
  keymanager_secret_v1: 'secret',
  lb_listener_v2: 'listener',
  lb_loadbalancer_v2: 'load_balancer',
  lb_pool_v2: 'pool',
  networking_addressscope_v2: 'address_scope',
  networking_floatingip_v2: 'floating_ip',
  networking_network_v2: 'network',
  networking_port_v2: 'port',
  networking_qos_policy_v2: 'qos_policy',
  networking_router_v2: 'router',
  networking_secgroup_v2: 'security_group',
  networking_subnet_v2: 'subnet',
  networking_subnetpool_v2: 'subnet_pool',
  networking_trunk_v2: 'trunk',
  sharedfilesystem_share_v2: 'share',
  sharedfilesystem_sharenetwork_v2: 'share_network',
});
