// Each resource of the provider that can be adopted, with the ids and attributes that its version 3.4 keeps in a state.
// A row has the resource's name, its type in Terraform, what makes it here, and its attributes from the ids of all rows.
import { attr, os, ref } from '../support/templates.js';

const route = { destination: '172.16.0.0/24', nexthop: '10.70.0.9' };
const hop = { destination_cidr: route.destination, next_hop: route.nexthop };
const mysql = [{ type: 'mysql', version: '8.0' }];
const uuidIn = (url) => url.split('/').at(-1);
const port = (more) => os('Neutron::Port', { network: ref('lan'), fixed_ips: [{ subnet: ref('range') }], ...more });
const server = (more) => os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', ...more });
const image = { disk_format: 'raw', container_format: 'bare', visibility: 'shared' };

/** What the state uses and does not manage. */
export const OUTSIDE = {
  theirs: os('Neutron::Net', { name: 'theirs' }),
  theirRange: os('Neutron::Subnet', { network: ref('theirs'), cidr: '10.71.0.0/24' }),
  theirRouter: os('Neutron::Router'),
  theirLeg: os('Neutron::RouterInterface', { router: ref('theirRouter'), subnet: ref('theirRange') }),
  theirServer: server({ networks: [{ allocate_network: 'none' }] }),
  theirIp: os('Neutron::FloatingIP', { floating_network: 'public' }),
};

export const FORMS = [
  ['lan', 'networking_network_v2', os('Neutron::Net', { name: 'lan' }), () => ({ name: 'lan' })],
  ['scope', 'networking_addressscope_v2', os('Neutron::AddressScope')],
  [
    'blocks',
    'networking_subnetpool_v2',
    os('Neutron::SubnetPool', { prefixes: ['10.99.0.0/16'], address_scope: ref('scope') }),
  ],
  ['range', 'networking_subnet_v2', os('Neutron::Subnet', { network: ref('lan'), cidr: '10.70.0.0/24' })],
  [
    'hint',
    'networking_subnet_route_v2',
    os('Neutron::SubnetRoute', { subnet: ref('theirRange'), ...route }),
    (ids) => ({ ...hop, id: `${ids.theirRange}-route-x`, subnet_id: ids.theirRange }),
  ],
  ['edge', 'networking_router_v2', os('Neutron::Router', { external_gateway_info: { network: 'public' } })],
  [
    'leg',
    'networking_router_interface_v2',
    os('Neutron::RouterInterface', { router: ref('edge'), subnet: ref('range') }),
    (ids) => ({ id: 'its port', router_id: ids.edge, subnet_id: ids.range }),
  ],
  [
    'ways',
    'networking_router_routes_v2',
    os('Neutron::ExtraRouteSet', { router: ref('edge'), routes: [route] }),
    (ids) => ({ router_id: ids.edge, routes: [hop] }),
  ],
  [
    'way',
    'networking_router_route_v2',
    os('Neutron::ExtraRoute', { router_id: ref('theirRouter'), ...route, nexthop: '10.71.0.9' }),
    (ids) => ({ ...hop, next_hop: '10.71.0.9', router_id: ids.theirRouter }),
  ],
  ['offices', 'networking_address_group_v2', os('Neutron::AddressGroup', { addresses: ['192.0.2.0/24'] })],
  ['open', 'networking_secgroup_v2', os('Neutron::SecurityGroup')],
  [
    'staff',
    'networking_secgroup_rule_v2',
    os('Neutron::SecurityGroupRule', { security_group: ref('open'), remote_address_group: ref('offices') }),
  ],
  [
    'ping',
    'networking_secgroup_rule_v2',
    os('Neutron::SecurityGroupRule', { security_group: 'default', protocol: 'icmp' }),
  ],
  ['fair', 'networking_qos_policy_v2', os('Neutron::QoSPolicy')],
  [
    'most',
    'networking_qos_bandwidth_limit_rule_v2',
    os('Neutron::QoSBandwidthLimitRule', { policy: ref('fair'), max_kbps: 9 }),
    (ids) => ({ id: `${ids.fair}/${ids.most}` }),
  ],
  [
    'mark',
    'networking_qos_dscp_marking_rule_v2',
    os('Neutron::QoSDscpMarkingRule', { policy: ref('fair'), dscp_mark: 8 }),
    (ids) => ({ id: `${ids.fair}/${ids.mark}` }),
  ],
  [
    'least',
    'networking_qos_minimum_bandwidth_rule_v2',
    os('Neutron::QoSMinimumBandwidthRule', { policy: ref('fair'), min_kbps: 1 }),
    (ids) => ({ id: `${ids.fair}/${ids.least}` }),
  ],
  [
    'lend',
    'networking_rbac_policy_v2',
    os('Neutron::RBACPolicy', {
      object_type: 'qos_policy',
      object_id: ref('fair'),
      action: 'access_as_shared',
      target_tenant: 'a1',
    }),
    (ids) => ({ object_type: 'qos_policy', object_id: ids.fair, action: 'access_as_shared', target_tenant: 'a1' }),
  ],
  ...['nic', 'second', 'parent', 'inner'].map((name) => [name, 'networking_port_v2', port()]),
  ['guarded', 'networking_port_secgroup_associate_v2', undefined, (ids) => ({ id: ids.nic, port_id: ids.nic })],
  [
    'trunk',
    'networking_trunk_v2',
    os('Neutron::Trunk', {
      port: ref('parent'),
      sub_ports: [{ port: ref('inner'), segmentation_type: 'vlan', segmentation_id: 7 }],
    }),
  ],
  ['door', 'networking_floatingip_v2', os('Neutron::FloatingIP', { floating_network: 'public' })],
  [
    'ssh',
    'networking_portforwarding_v2',
    os('Neutron::FloatingIPPortForward', {
      floating_ip: ref('door'),
      internal_port: ref('parent'),
      internal_ip_address: attr('parent', 'fixed_ips', 0, 'ip_address'),
      external_port: 22,
      protocol: 'tcp',
    }),
  ],
  [
    'lent',
    'networking_floatingip_associate_v2',
    os('Neutron::FloatingIPAssociation', { floatingip_id: ref('theirIp'), port_id: ref('nic') }),
    (ids) => ({ id: ids.theirIp, floating_ip: '203.0.113.250', port_id: ids.nic }),
  ],

  [
    'web80',
    'fw_rule_v2',
    os('Neutron::FWaaS::FirewallRule', { protocol: 'tcp', destination_port: '80', action: 'allow' }),
  ],
  ['rules', 'fw_policy_v2', os('Neutron::FWaaS::FirewallPolicy', { firewall_rules: [ref('web80')] })],
  ['wall', 'fw_group_v2', os('Neutron::FWaaS::FirewallGroup', { ingress_policy: ref('rules'), ports: [ref('nic')] })],
  ['vpn', 'vpnaas_service_v2', os('Neutron::VPNService', { router: ref('edge') })],
  ['ike', 'vpnaas_ike_policy_v2', os('Neutron::IKEPolicy')],
  ['ipsec', 'vpnaas_ipsec_policy_v2', os('Neutron::IPsecPolicy')],
  ['near', 'vpnaas_endpoint_group_v2', os('Neutron::VPNEndpointGroup', { subnets: [ref('range')] })],
  ['far', 'vpnaas_endpoint_group_v2', os('Neutron::VPNEndpointGroup', { cidrs: ['10.8.0.0/24'] })],
  [
    'tunnel',
    'vpnaas_site_connection_v2',
    os('Neutron::IPsecSiteConnection', {
      peer_address: '198.51.100.7',
      peer_id: 'far',
      psk: 'planted psk',
      local_ep_group_id: ref('near'),
      peer_ep_group_id: ref('far'),
      vpnservice_id: ref('vpn'),
      ikepolicy_id: ref('ike'),
      ipsecpolicy_id: ref('ipsec'),
    }),
    () => ({ psk: 'planted psk' }),
  ],
  ...[
    ['network', 'lan', 'Network'],
    ['router', 'edge', 'Router'],
    ['port', 'nic', 'Port'],
  ].map(([kind, target, type]) => [
    `bgp${type}`,
    `bgpvpn_${kind}_associate_v2`,
    os(`Neutron::BGPVPN::${type}Association`, { bgpvpn: 'office', [kind]: ref(target) }),
    (ids) => ({ id: `${ids.office}/${ids[`bgp${type}`]}`, bgpvpn_id: ids.office, [`${kind}_id`]: ids[target] }),
  ]),
  [
    'mirror',
    'taas_tap_mirror_v2',
    os('Neutron::TaaS::TapMirror', {
      port: ref('nic'),
      mirror_type: 'gre',
      remote_ip: '192.0.2.9',
      directions: { in: 1 },
    }),
  ],

  ['front', 'lb_loadbalancer_v2', os('Octavia::LoadBalancer', { vip_subnet: ref('range'), vip_port: ref('vip') })],
  ['vip', 'networking_port_v2', port()],
  [
    'http',
    'lb_listener_v2',
    os('Octavia::Listener', { loadbalancer: ref('front'), protocol: 'HTTP', protocol_port: 80 }),
  ],
  ['pool', 'lb_pool_v2', os('Octavia::Pool', { listener: ref('http'), protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' })],
  ['one', 'lb_member_v2', os('Octavia::PoolMember', { pool: ref('pool'), address: '10.70.0.201', protocol_port: 80 })],
  [
    'many',
    'lb_members_v2',
    os('Octavia::PoolMember', { pool: ref('pool'), address: '10.70.0.202', protocol_port: 80 }),
    (ids) => ({ id: ids.pool, member: [{ id: ids.many, address: '10.70.0.202', protocol_port: 80 }] }),
  ],
  [
    'check',
    'lb_monitor_v2',
    os('Octavia::HealthMonitor', { pool: ref('pool'), type: 'TCP', delay: 5, timeout: 3, max_retries: 2 }),
  ],
  [
    'moved',
    'lb_l7policy_v2',
    os('Octavia::L7Policy', {
      listener: ref('http'),
      action: 'REDIRECT_PREFIX',
      redirect_prefix: 'https://example.org',
    }),
  ],
  [
    'old',
    'lb_l7rule_v2',
    os('Octavia::L7Rule', { l7policy: ref('moved'), type: 'PATH', compare_type: 'EQUAL_TO', value: '/' }),
  ],
  ['zone', 'dns_zone_v2', os('Designate::Zone', { name: 'example.org.', email: 'dns@example.org' })],
  [
    'www',
    'dns_recordset_v2',
    os('Designate::RecordSet', { zone: ref('zone'), name: 'www.example.org.', type: 'A', records: ['192.0.2.7'] }),
    (ids) => ({ id: `${ids.zone}/${ids.www}` }),
  ],
  [
    'partner',
    'dns_zone_share_v2',
    os('Designate::ZoneShare', { zone: ref('zone'), target_project: 'a1' }),
    (ids) => ({ zone_id: ids.zone, target_project_id: 'a1' }),
  ],

  [
    'ops',
    'compute_keypair_v2',
    os('Nova::KeyPair', { name: 'ops' }),
    () => ({ name: 'ops', private_key: 'planted private key' }),
  ],
  ['apart', 'compute_servergroup_v2', os('Nova::ServerGroup', { policies: ['soft-anti-affinity'] })],
  [
    'web',
    'compute_instance_v2',
    server({ key_name: ref('ops'), networks: [{ port: ref('nic') }] }),
    () => ({ user_data: '0'.repeat(40), admin_pass: 'planted password' }),
  ],
  [
    'plugged',
    'compute_interface_attach_v2',
    os('Nova::ServerInterface', { server: ref('theirServer'), port: ref('second') }),
    (ids) => ({ id: `${ids.theirServer}/${ids.second}`, instance_id: ids.theirServer }),
  ],
  ['disk', 'blockstorage_volume_v3', os('Cinder::Volume', { size: 1 }), () => ({ size: 1 })],
  [
    'mount',
    'compute_volume_attach_v2',
    os('Cinder::VolumeAttachment', { instance_uuid: ref('web'), volume_id: ref('disk') }),
    (ids) => ({ id: `${ids.web}/${ids.disk}`, instance_id: ids.web, volume_id: ids.disk }),
  ],
  [
    'fetched',
    'images_image_v2',
    os('Glance::WebImage', { ...image, location: 'http://images.invalid/a' }),
    () => ({ ...image, image_source_url: 'http://images.invalid/a', properties: { stores: 'file' } }),
  ],
  [
    'sent',
    'images_image_v2',
    os('Glance::UploadedImage', { ...image, data: 'ZGlzaw==' }),
    () => ({ ...image, image_source_url: null, local_file_path: 'disk.raw', tags: [] }),
  ],
  [
    'shown',
    'images_image_access_v2',
    os('Glance::ImageMember', { image: ref('sent'), member: 'a1' }),
    (ids) => ({ image_id: ids.sent, member_id: 'a1' }),
  ],
  [
    'thanks',
    'images_image_access_accept_v2',
    undefined,
    (ids) => ({ id: `${ids.gift}/${ids.project}`, image_id: ids.gift, member_id: ids.project, status: 'accepted' }),
  ],
  [
    'kind',
    'containerinfra_clustertemplate_v1',
    os('Magnum::ClusterTemplate', { coe: 'kubernetes', image: ref('sent'), external_network: 'public' }),
  ],
  ['kube', 'containerinfra_cluster_v1', os('Magnum::Cluster', { cluster_template: ref('kind') })],
  [
    'batch',
    'containerinfra_nodegroup_v1',
    os('Magnum::NodeGroup', { cluster: ref('kube'), node_count: 2 }),
    (ids) => ({ id: `${ids.kube}/${ids.batch}` }),
  ],

  [
    'bucket',
    'objectstorage_container_v1',
    os('Swift::Container', { name: 'bucket' }),
    () => ({ name: 'bucket', force_destroy: true }),
  ],
  [
    'page',
    'objectstorage_object_v1',
    os('Swift::Object', { container: ref('bucket'), name: 'a/b', content: 'text' }),
    () => ({
      container_name: 'bucket',
      name: 'a/b',
      content: 'text',
      content_type: 'application/octet-stream',
      content_encoding: '',
    }),
  ],
  [
    'ldap',
    'sharedfilesystem_securityservice_v2',
    os('Manila::SecurityService', { type: 'ldap', password: 'planted ldap' }),
    () => ({ password: 'planted ldap' }),
  ],
  [
    'served',
    'sharedfilesystem_sharenetwork_v2',
    os('Manila::ShareNetwork', { neutron_subnet: ref('range'), security_services: [ref('ldap')] }),
  ],
  [
    'files',
    'sharedfilesystem_share_v2',
    os('Manila::Share', {
      share_protocol: 'NFS',
      size: 1,
      access_rules: [{ access_type: 'ip', access_to: '10.70.0.0/24' }],
    }),
  ],
  ['mounts', 'sharedfilesystem_share_access_v2', undefined, (ids) => ({ id: 'a rule', share_id: ids.files })],
  [
    'tuning',
    'db_configuration_v1',
    os('Trove::Configuration', { name: 'tuning', datastore_type: 'mysql', values: { max_connections: 20 } }),
    () => ({
      name: 'tuning',
      datastore: mysql,
      configuration: [{ name: 'max_connections', value: '20', string_type: false }],
    }),
  ],
  [
    'db',
    'db_instance_v1',
    os('Trove::Instance', { name: 'db', flavor: 'm1.tiny', size: 1, configuration: ref('tuning') }),
    (ids) => ({
      name: 'db',
      size: 1,
      flavor_id: ids.tiny,
      datastore: mysql,
      configuration_id: ids.tuning,
      network: [{ uuid: ids.lan, port: '', fixed_ip_v4: '' }],
      user: [],
    }),
  ],
  [
    'shop',
    'db_database_v1',
    os('Trove::Database', { instance: ref('db'), name: 'shop' }),
    (ids) => ({ instance_id: ids.db, name: 'shop' }),
  ],
  [
    'app',
    'db_user_v1',
    os('Trove::User', { instance: ref('db'), name: 'app', password: 'planted db', databases: [ref('shop')] }),
    (ids) => ({
      id: `${ids.db}/app`,
      instance_id: ids.db,
      name: 'app',
      host: null,
      password: 'planted db',
      databases: ['shop'],
    }),
  ],
  [
    'token',
    'keymanager_secret_v1',
    os('Barbican::Secret', { payload: 'planted payload' }),
    (ids) => ({
      id: uuidIn(ids.token),
      secret_ref: ids.token,
      payload: 'planted payload',
      payload_content_type: 'text/plain',
    }),
  ],
  [
    'bundle',
    'keymanager_container_v1',
    os('Barbican::CertificateContainer', { certificate_ref: ref('token') }),
    (ids) => ({ id: uuidIn(ids.bundle), container_ref: ids.bundle, type: 'certificate' }),
  ],
  [
    'aes',
    'keymanager_order_v1',
    os('Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 256 }),
    (ids) => ({
      id: uuidIn(ids.aes),
      order_ref: ids.aes,
      type: 'key',
      meta: [{ algorithm: 'aes', bit_length: 256, name: '' }],
    }),
  ],
  [
    'robot',
    'identity_application_credential_v3',
    os('Keystone::ApplicationCredential', { name: 'robot', secret: 'planted secret' }),
    () => ({ name: 'robot', secret: 'planted secret', roles: ['member'], unrestricted: false }),
  ],
  [
    's3',
    'identity_ec2_credential_v3',
    os('Keystone::EC2Credential'),
    (ids) => ({ access: ids.s3, secret: 'planted s3' }),
  ],
];
