// The provider's resources for Neutron and its add-ons, and for Octavia and Designate.
import {
  blocks,
  type Counterpart,
  type Counterparts,
  id,
  lastPart,
  notAdopted,
  part,
  read,
  same,
  sensitive,
  stated,
} from '../counterpart.js';

const child = (type: string): Counterpart => read(type, (given) => ({ ids: [lastPart(given.id)] }));

const association = (type: string, kind: string, ...more: string[]): Counterpart =>
  stated(`OS::Neutron::BGPVPN::${type}`, (given) => ({
    physicalId: lastPart(given.id),
    properties: {
      bgpvpn: id(given.bgpvpn_id),
      [kind]: id(given[`${kind}_id`]),
      ...same(given, ...more),
      routes: routesOf(given.routes),
    },
  }));

const routesOf = (routes: unknown): unknown[] =>
  blocks(routes).map((route) => ({
    ...same(route, 'type', 'prefix', 'bgpvpn_id'),
    local_pref: route.local_pref || undefined,
  }));

const HANDOVER = 'It is a step in handing a zone to another project, which is done once and leaves nothing to manage.';

export const networking: Counterparts = {
  networking_network_v2: read('OS::Neutron::Net'),
  networking_subnet_v2: read('OS::Neutron::Subnet'),
  networking_subnet_route_v2: part(
    'subnet_id',
    'OS::Neutron::Subnet',
    stated('OS::Neutron::SubnetRoute', ({ subnet_id, destination_cidr, next_hop }) => ({
      physicalId: `${subnet_id}:${destination_cidr}:${next_hop}`,
      properties: { subnet: id(subnet_id), destination: destination_cidr, nexthop: next_hop },
    })),
  ),
  networking_subnetpool_v2: read('OS::Neutron::SubnetPool'),
  networking_addressscope_v2: read('OS::Neutron::AddressScope'),
  networking_address_group_v2: read('OS::Neutron::AddressGroup'),
  networking_port_v2: read('OS::Neutron::Port'),
  networking_port_secgroup_associate_v2: part('port_id', 'OS::Neutron::Port'),
  networking_trunk_v2: read('OS::Neutron::Trunk'),
  networking_router_v2: read('OS::Neutron::Router'),
  networking_router_interface_v2: read('OS::Neutron::RouterInterface', (given) => ({
    ids: [`${given.router_id}:subnet_id=${given.subnet_id}`, `${given.router_id}:port_id=${given.id}`],
  })),
  networking_router_route_v2: part(
    'router_id',
    'OS::Neutron::ExtraRouteSet',
    stated('OS::Neutron::ExtraRoute', ({ router_id, destination_cidr, next_hop }) => ({
      physicalId: `${router_id}:${destination_cidr}:${next_hop}`,
      properties: { router_id: id(router_id), destination: destination_cidr, nexthop: next_hop },
    })),
  ),
  networking_router_routes_v2: part(
    'router_id',
    'OS::Neutron::ExtraRouteSet',
    stated('OS::Neutron::ExtraRouteSet', ({ router_id, routes }) => ({
      physicalId: router_id,
      properties: {
        router: id(router_id),
        routes: blocks(routes).map((route) => ({ destination: route.destination_cidr, nexthop: route.next_hop })),
      },
    })),
  ),
  networking_secgroup_v2: read('OS::Neutron::SecurityGroup'),
  networking_secgroup_rule_v2: read('OS::Neutron::SecurityGroupRule'),
  networking_floatingip_v2: read('OS::Neutron::FloatingIP'),
  networking_floatingip_associate_v2: part(
    'floating_ip',
    'OS::Neutron::FloatingIP',
    stated('OS::Neutron::FloatingIPAssociation', (given) => ({
      physicalId: `${given.id}:${given.port_id}`,
      properties: { floatingip_id: id(given.id), port_id: id(given.port_id) },
    })),
  ),
  networking_portforwarding_v2: read('OS::Neutron::FloatingIPPortForward'),
  networking_qos_policy_v2: read('OS::Neutron::QoSPolicy'),
  networking_qos_bandwidth_limit_rule_v2: child('OS::Neutron::QoSBandwidthLimitRule'),
  networking_qos_dscp_marking_rule_v2: child('OS::Neutron::QoSDscpMarkingRule'),
  networking_qos_minimum_bandwidth_rule_v2: child('OS::Neutron::QoSMinimumBandwidthRule'),
  networking_rbac_policy_v2: stated('OS::Neutron::RBACPolicy', (given) => ({
    physicalId: given.id,
    properties: { ...same(given, 'object_type', 'action', 'target_tenant'), object_id: id(given.object_id) },
  })),

  fw_group_v2: read('OS::Neutron::FWaaS::FirewallGroup'),
  fw_policy_v2: read('OS::Neutron::FWaaS::FirewallPolicy'),
  fw_rule_v2: read('OS::Neutron::FWaaS::FirewallRule'),
  vpnaas_service_v2: read('OS::Neutron::VPNService'),
  vpnaas_ike_policy_v2: read('OS::Neutron::IKEPolicy'),
  vpnaas_ipsec_policy_v2: read('OS::Neutron::IPsecPolicy'),
  vpnaas_endpoint_group_v2: read('OS::Neutron::VPNEndpointGroup'),
  vpnaas_site_connection_v2: read('OS::Neutron::IPsecSiteConnection', ({ psk }) => ({ more: { psk: sensitive(psk) } })),
  bgpvpn_network_associate_v2: association('NetworkAssociation', 'network'),
  bgpvpn_router_associate_v2: association('RouterAssociation', 'router', 'advertise_extra_routes'),
  bgpvpn_port_associate_v2: association('PortAssociation', 'port', 'advertise_fixed_ips'),
  taas_tap_mirror_v2: read('OS::Neutron::TaaS::TapMirror'),

  lb_loadbalancer_v2: read('OS::Octavia::LoadBalancer'),
  lb_listener_v2: read('OS::Octavia::Listener'),
  lb_pool_v2: read('OS::Octavia::Pool'),
  lb_member_v2: read('OS::Octavia::PoolMember'),
  lb_members_v2: { ...read('OS::Octavia::PoolMember'), note: 'A group, with one member for each block.' },
  lb_monitor_v2: read('OS::Octavia::HealthMonitor'),
  lb_l7policy_v2: read('OS::Octavia::L7Policy'),
  lb_l7rule_v2: read('OS::Octavia::L7Rule'),

  dns_zone_v2: read('OS::Designate::Zone'),
  dns_recordset_v2: child('OS::Designate::RecordSet'),
  dns_zone_share_v2: stated('OS::Designate::ZoneShare', (given) => ({
    physicalId: lastPart(given.id),
    properties: { zone: id(given.zone_id), target_project: given.target_project_id },
  })),
  dns_transfer_request_v2: notAdopted(HANDOVER),
  dns_transfer_accept_v2: notAdopted(HANDOVER),
};
