// Pairs of templates for the types beyond networks, servers and load balancers. Each theme has its choices and its resources.
import fc from 'fast-check';
import { hot, os, ref } from '../support/templates.js';

const ROUTES = [1, 2].map((number) => ({ destination: `172.16.${number}.0/24`, nexthop: '10.1.0.9' }));

const network = (subnet = {}) => ({
  net: os('Neutron::Net'),
  subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24', enable_dhcp: false, ...subnet }),
});
const routed = () => ({
  ...network(),
  router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
  leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
});
const port = (host) =>
  os('Neutron::Port', { network: ref('net'), fixed_ips: [{ subnet: ref('subnet'), ip_address: `10.1.0.${host}` }] });
const each = (items, make) => Object.fromEntries(items.map(make));

/** `it` names the theme's main resource, so that a pair may rename it. */
export const THEMES = {
  'subnet routes': [
    { inside: [[], [0], [0, 1]], beside: [[], [0], [1], [0, 1]] },
    ({ it, inside, beside }) => ({
      ...network({ host_routes: inside.length > 0 ? inside.map((at) => ROUTES[at]) : undefined }),
      ...each(
        beside.filter((at) => !inside.includes(at)),
        (at) => [`${it}${at}`, os('Neutron::SubnetRoute', { subnet: ref('subnet'), ...ROUTES[at] })],
      ),
    }),
  ],
  'address groups': [
    {
      addresses: [[], ['10.0.0.0/8'], ['10.0.0.0/8', '192.0.2.7/24'], ['192.0.2.0/24']],
      bare: [undefined, true],
      out: [false, true],
    },
    ({ it, addresses, bare, out }) => ({
      [it]: os('Neutron::AddressGroup', { addresses }),
      group: os('Neutron::SecurityGroup', { delete_default_rules: bare }),
      rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), remote_address_group: ref(it) }),
      out: out && os('Neutron::SecurityGroupRule', { security_group: ref('group'), direction: 'egress', protocol: '' }),
    }),
  ],
  firewalls: [
    {
      order: [[], ['a'], ['a', 'b'], ['b', 'a']],
      protocol: ['tcp', undefined],
      ports: [[], [10], [10, 20]],
      audited: [false, true],
      way: ['ingress', 'egress'],
    },
    ({ it, order, protocol, ports, audited, way }) => ({
      ...network(),
      ...each([10, 20], (host) => [`port${host}`, port(host)]),
      ...each(order, (name) => [
        name,
        os('Neutron::FWaaS::FirewallRule', { action: 'allow', protocol, destination_port: protocol && '80:90' }),
      ]),
      policy: os('Neutron::FWaaS::FirewallPolicy', { name: 'policy', audited, firewall_rules: order.map(ref) }),
      [it]: os('Neutron::FWaaS::FirewallGroup', {
        [`${way}_policy`]: ref('policy'),
        ports: ports.map((host) => ref(`port${host}`)),
      }),
    }),
  ],
  tunnels: [
    { cidrs: [['10.8.0.0/24'], ['10.8.0.0/24', '10.9.0.0/24']], name: [undefined, 'far'] },
    ({ it, cidrs, name }) => ({
      ...routed(),
      vpn: os('Neutron::VPNService', { router: ref('router') }),
      ike: os('Neutron::IKEPolicy'),
      ipsec: os('Neutron::IPsecPolicy', { auth_algorithm: 'sha256', pfs: 'group14' }),
      near: os('Neutron::VPNEndpointGroup', { subnets: [ref('subnet')] }),
      [it]: os('Neutron::VPNEndpointGroup', { name, cidrs }),
      tunnel: os('Neutron::IPsecSiteConnection', {
        peer_address: '198.51.100.7',
        peer_id: 'far',
        psk: 'planted key',
        local_ep_group_id: ref('near'),
        peer_ep_group_id: ref(it),
        vpnservice_id: ref('vpn'),
        ikepolicy_id: ref('ike'),
        ipsecpolicy_id: ref('ipsec'),
      }),
    }),
  ],
  'BGP VPNs and mirrors': [
    {
      kind: ['network', 'router'],
      advertises: [true, false],
      routes: [[], [{ type: 'prefix', prefix: '10.5.0.0/24' }]],
      session: [1, 2],
    },
    ({ it, kind, advertises, routes, session }) => ({
      ...routed(),
      port: port(10),
      [it]:
        kind === 'network'
          ? os('Neutron::BGPVPN::NetworkAssociation', { bgpvpn: 'office', network: ref('net') })
          : os('Neutron::BGPVPN::RouterAssociation', {
              bgpvpn: 'office',
              router: ref('router'),
              advertise_extra_routes: advertises,
            }),
      [`${it}Port`]: os('Neutron::BGPVPN::PortAssociation', {
        bgpvpn: 'office',
        port: ref('port'),
        advertise_fixed_ips: advertises,
        routes,
      }),
      [`${it}Mirror`]: os('Neutron::TaaS::TapMirror', {
        port: ref('port'),
        mirror_type: 'gre',
        remote_ip: '192.0.2.9',
        directions: { in: session },
      }),
    }),
  ],
  interfaces: [
    { host: [10, 20], form: ['inside', 'beside', 'beside', undefined], data: ['one', 'two'] },
    ({ it, host, form, data }) => ({
      ...network(),
      ...each([5, 10, 20], (number) => [`port${number}`, port(number)]),
      server: os('Nova::Server', {
        image: 'cirros',
        flavor: 'm1.tiny',
        user_data: data,
        user_data_format: 'RAW',
        networks: [5, ...(form === 'inside' ? [host] : [])].map((number) => ({ port: ref(`port${number}`) })),
      }),
      [it]: form === 'beside' && os('Nova::ServerInterface', { server: ref('server'), port: ref(`port${host}`) }),
    }),
  ],
  objects: [
    {
      name: ['a', 'folder/é b'],
      content: ['one', 'twö'],
      metadata: [{}, { owner: 'me' }],
      type: [undefined, 'text/plain'],
    },
    ({ it, name, content, metadata, type }) => ({
      bucket: os('Swift::Container', { name: 'pairs' }),
      [it]: os('Swift::Object', { container: ref('bucket'), name, content, metadata, content_type: type }),
    }),
  ],
  images: [
    { data: ['b25l', 'dHdv'], inside: [undefined, [], ['a1']], beside: [[], ['b2'], ['b2', 'c3']] },
    ({ it, data, inside, beside }) => ({
      image: os('Glance::UploadedImage', {
        data,
        disk_format: 'raw',
        container_format: 'bare',
        visibility: 'shared',
        members: inside,
      }),
      ...each(beside, (member) => [`${it}${member}`, os('Glance::ImageMember', { image: ref('image'), member })]),
    }),
  ],
  credentials: [
    { name: [undefined, 'robot'], description: [undefined, 'deploys'], keys: [false, true] },
    ({ it, name, description, keys }) => ({
      [it]: os('Keystone::ApplicationCredential', { name, description, roles: ['member'] }),
      keys: keys && os('Keystone::EC2Credential'),
    }),
  ],
  databases: [
    {
      form: ['inside', 'beside'],
      names: [['shop'], ['shop', 'blog']],
      password: ['one', 'two'],
      settings: [undefined, 'a', 'b'],
      limit: [10, 20],
    },
    ({ it, form, names, password, settings, limit }) => {
      const [isInside, user] = [form === 'inside', { name: 'app', password }];
      const instance = ref('db');
      return {
        ...each(['a', 'b'], (name) => [
          name,
          os('Trove::Configuration', { name, datastore_type: 'mysql', values: { max_connections: limit } }),
        ]),
        db: os('Trove::Instance', {
          flavor: 'm1.tiny',
          size: 1,
          configuration: settings && ref(settings),
          ...(isInside && { databases: names.map((name) => ({ name })), users: [{ ...user, databases: names }] }),
        }),
        ...(!isInside && {
          ...each(names, (name) => [
            `${it}${name}`,
            os('Trove::Database', { instance, name, character_set: 'utf8', collate: 'utf8_general_ci' }),
          ]),
          [it]: os('Trove::User', { ...user, instance, databases: names.map((name) => ref(`${it}${name}`)) }),
        }),
      };
    },
  ],
  clusters: [
    {
      workers: [1, 2],
      size: [undefined, [1, 1, 2], [4, 3, 5], [0, 0, undefined]],
      name: [undefined, 'batch'],
      driver: ['calico', 'flannel'],
    },
    ({ it, workers, size, name, driver }) => ({
      template: os('Magnum::ClusterTemplate', {
        coe: 'kubernetes',
        image: 'cirros',
        external_network: 'public',
        network_driver: driver,
      }),
      cluster: os('Magnum::Cluster', { cluster_template: ref('template'), node_count: workers }),
      [it]:
        size &&
        os('Magnum::NodeGroup', {
          cluster: ref('cluster'),
          name,
          node_count: size[0],
          min_node_count: size[1],
          max_node_count: size[2],
        }),
    }),
  ],
  zones: [
    { projects: [[], ['a1'], ['a1', 'b2']] },
    ({ it, projects }) => ({
      zone: os('Designate::Zone', { name: 'pairs.test.', email: 'dns@pairs.test' }),
      ...each(projects, (target_project) => [
        `${it}${target_project}`,
        os('Designate::ZoneShare', { zone: ref('zone'), target_project }),
      ]),
    }),
  ],
};

export function servicePairOf(theme, seed) {
  const [own, build] = THEMES[theme];
  const choices = Object.entries({ ...own, it: ['it', 'it', 'renamed'] });
  const design = fc.record(Object.fromEntries(choices.map(([name, all]) => [name, fc.constantFrom(...all)])));
  const [designs] = fc.sample(fc.noBias(fc.tuple(design, design)), { seed, numRuns: 1 });
  const [a, b] = designs.map((chosen) =>
    hot(Object.fromEntries(Object.entries(build(chosen)).filter(([, resource]) => resource))),
  );
  return { story: `${theme}, seed ${seed}: ${designs.map((chosen) => JSON.stringify(chosen)).join(' to ')}`, a, b };
}

const pick = (names) => (item) => Object.fromEntries(names.split(' ').map((name) => [name, item[name]]));

/** By collection of the sandbox, what to keep of each item. */
const KEPT = {
  subnets: pick('cidr host_routes'),
  address_groups: pick('addresses'),
  security_group_rules: pick('direction ethertype protocol remote_address_group_id'),
  firewall_rules: pick('action protocol destination_port'),
  firewall_policies: (policy) => ({ audited: policy.audited, rules: policy.firewall_rules.join() }),
  firewall_groups: pick('ports ingress_firewall_policy_id egress_firewall_policy_id'),
  endpoint_groups: pick('type endpoints'),
  ipsec_site_connections: pick('local_ep_group_id peer_ep_group_id'),
  network_associations: pick('network_id'),
  router_associations: pick('router_id advertise_extra_routes'),
  port_associations: pick('port_id advertise_fixed_ips routes'),
  tap_mirrors: pick('port_id directions'),
  ports: (item) => item.device_owner.startsWith('compute') && pick('id device_id')(item),
  swift_objects: pick('name headers _content'),
  images: pick('size checksum status'),
  image_members: pick('image_id member_id'),
  application_credentials: (credential) => ({
    description: credential.description,
    isNamed: credential.name === 'robot',
  }),
  credentials: pick('type'),
  configurations: pick('name values'),
  database_instances: pick('configuration databases users'),
  clustertemplates: pick('network_driver'),
  magnum_clusters: pick('cluster_template_id'),
  nodegroups: pick('cluster_id role is_default node_count min_node_count max_node_count'),
  shared_zones: pick('zone_id target_project_id'),
};

/** What the sandbox has of these services, with the stack's paths in place of ids, and lists in one order. */
export function servicePictureOf(cloud, resources = []) {
  const paths = new Map(resources.map(({ physicalId, path }) => [physicalId, path]));
  const all = Object.entries(KEPT).map(([collection, keep]) => [
    collection,
    cloud.list(collection).map(keep).filter(Boolean),
  ]);
  const text = JSON.stringify(Object.fromEntries(all)).replace(
    /[0-9a-f]{8}-[0-9a-f-]{27}/g,
    (id) => paths.get(id) ?? 'ID',
  );
  const inOrder = (value) =>
    Array.isArray(value) ? value.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b))) : value;
  return JSON.parse(text, (_, value) => inOrder(value));
}

const keyOf = (value) => JSON.stringify(typeof value === 'object' ? Object.entries(value).sort() : value);
