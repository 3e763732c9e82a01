// Pairs of valid templates from a seed. A design says what the cloud should have, and in which form the template says it.
import fc from 'fast-check';
import { attr, group, hot, os, ref } from '../support/templates.js';

const RULES = [
  { protocol: 'tcp', port_range_min: 80, port_range_max: 80 },
  { protocol: 'tcp', port_range_min: 81, port_range_max: 81 },
  { protocol: 'tcp', port_range_min: 82, port_range_max: 82 },
];

/** By theme, what a design may choose. A pair has one theme, which keeps its stacks small. */
const THEMES = {
  rules: {
    rules: [[], [0], [1], [0, 1], [1, 2], [2, 1], [1, 0], [0, 1, 2]],
    ruleForm: ['inside', 'beside', 'renamed', 'group', 'keyed', 'switched'],
    prefix: [undefined, undefined, '0.0.0.0/0', '198.51.100.0/24'],
    firewall: ['firewall', 'firewall', 'wall'],
  },
  routing: {
    cidr: ['10.1.0.0/24', '10.1.0.0/24', '10.1.0.0/23', '10.2.0.0/24'],
    subnet: ['subnet', 'subnet', 'block'],
    router: ['router', 'router', 'edge'],
    leg: ['leg', 'link', undefined],
    gateway: ['inside', 'beside', undefined],
    floating: ['inside', 'beside', 'deprecated', 'loose', undefined],
    host: [undefined, 'subnet', 10, 20],
    route: [undefined, undefined, 'one', 'set'],
  },
  servers: {
    cidr: ['10.1.0.0/24', '10.1.0.0/24', '10.1.0.0/23', '10.2.0.0/24'],
    server: ['server', 'server', 'machine'],
    data: ['one', 'two'],
    title: [undefined, 'web'],
    nics: [['port'], ['network'], ['subnet'], ['port', 'network'], ['network', 'port']],
    host: [undefined, 10, 20],
    groups: ['a', 'b', undefined],
    disk: [undefined, 'root', 'mapped', 'attached', 'renamed'],
  },
  balancing: {
    family: ['Octavia', 'Octavia', 'Neutron::LBaaS'],
    listener: ['listener', 'listener', 'front'],
    protocol: ['HTTP', 'HTTP', 'TCP'],
    pool: ['pool', 'pool', 'backends'],
    poolForm: ['listener', 'default_pool'],
    members: [[], [1], [1, 2], [2, 1], [2, 3]],
    memberForm: ['beside', 'group', 'keyed'],
    policies: [[], [], [1, 2], [2, 1], [3, 1, 2]],
  },
};

/** Rules that leave the end of an update as it is. Each applies to all of a template's resources. */
const LIFECYCLES = [undefined, undefined, { replace: 'delete_first' }, { protect: false, ignore: [] }];

const keyed = (member, members) => ({
  type: 'Convect::KeyedGroup',
  properties: { resource_def: member, members: Object.fromEntries(members) },
  update_policy: { rolling_update: { max_batch_size: 2 } },
});

const address = (cidr, host) => cidr.replace(/0\/\d+$/, host);

function rules({ rules: chosen, ruleForm, prefix, firewall }) {
  const listed = chosen.map((index) => ({ ...RULES[index], remote_ip_prefix: prefix }));
  const rule = (properties, more) =>
    os('Neutron::SecurityGroupRule', { security_group: ref(firewall), ...properties }, more);
  const named = (start) => Object.fromEntries(listed.map((each, index) => [`${start}${index}`, rule(each)]));
  const port = `8${chosen[0] ? '1' : ''}%index%`;
  const forms = {
    inside: {},
    beside: named('rule'),
    renamed: named('allow'),
    keyed: {
      many: keyed(
        rule({}),
        listed.map((each) => [`port${each.port_range_min}`, each]),
      ),
    },
    group: {
      many: group(listed.length, rule({ remote_ip_prefix: prefix, port_range_min: port, port_range_max: port })),
    },
    switched: Object.fromEntries(
      RULES.map((each, index) => [
        `rule${index}`,
        rule({ ...each, remote_ip_prefix: prefix }, { condition: chosen.includes(index) }),
      ]),
    ),
  };
  return {
    [firewall]: os('Neutron::SecurityGroup', { rules: ruleForm === 'inside' ? listed : [] }),
    ...forms[ruleForm],
  };
}

function network({ cidr = '10.1.0.0/24', subnet = 'subnet' }) {
  return {
    net: os('Neutron::Net'),
    [subnet]: os('Neutron::Subnet', { network: ref('net'), cidr, enable_dhcp: false }),
  };
}

function port({ cidr, subnet = 'subnet', host }) {
  const ip_address = typeof host === 'number' ? address(cidr, host) : undefined;
  return os('Neutron::Port', { network: ref('net'), fixed_ips: host && [{ subnet: ref(subnet), ip_address }] });
}

function routing(design) {
  const { cidr, subnet, router, leg, gateway, floating, route } = design;
  const isLinked = leg && gateway && floating && floating !== 'loose';
  const hop = { destination: '172.16.0.0/24', nexthop: address(cidr, 9) };
  const ip = { floating_network: 'public', port_id: isLinked && floating === 'inside' ? ref('port') : undefined };
  const after = { depends_on: gateway === 'beside' ? 'gateway' : router };
  return {
    ...network(design),
    port: port(design),
    [router]: os('Neutron::Router', gateway === 'inside' ? { external_gateway_info: { network: 'public' } } : {}),
    gateway: gateway === 'beside' && os('Neutron::RouterGateway', { router_id: ref(router), network: 'public' }),
    [leg]: leg && os('Neutron::RouterInterface', { router: ref(router), subnet: ref(subnet) }),
    ip:
      floating &&
      (floating === 'deprecated' ? os('Nova::FloatingIP', { pool: 'public' }) : os('Neutron::FloatingIP', ip)),
    tie:
      isLinked &&
      floating !== 'inside' &&
      os('Neutron::FloatingIPAssociation', { floatingip_id: ref('ip'), port_id: ref('port') }, after),
    route: leg && route === 'one' && os('Neutron::ExtraRoute', { router_id: ref(router), ...hop }),
    routes: leg && route === 'set' && os('Neutron::ExtraRouteSet', { router: ref(router), routes: [hop] }),
  };
}

function servers(design) {
  const { server, data, title, nics, groups, disk } = design;
  const targets = { port: 'port', network: 'net', subnet: 'subnet' };
  const isMapped = disk === 'root' || disk === 'mapped';
  return {
    ...network(design),
    port: port(design),
    a: groups && os('Neutron::SecurityGroup'),
    b: groups === 'b' && os('Neutron::SecurityGroup'),
    volume: disk && os('Cinder::Volume', { size: 1, image: 'cirros' }),
    [server]: os('Nova::Server', {
      name: title,
      flavor: 'm1.tiny',
      image: disk === 'root' ? undefined : 'cirros',
      user_data: data,
      user_data_format: 'RAW',
      networks: nics.map((kind) => ({ [kind]: ref(targets[kind]) })),
      security_groups: groups && !nics.includes('port') ? [ref(groups)] : [],
      block_device_mapping_v2: isMapped
        ? [{ volume_id: ref('volume'), boot_index: disk === 'root' ? 0 : -1, delete_on_termination: true }]
        : undefined,
    }),
    [disk]:
      disk && !isMapped && os('Cinder::VolumeAttachment', { instance_uuid: ref(server), volume_id: ref('volume') }),
    reader: os('Heat::Value', { value: attr(server, 'networks', ref('net')) }),
  };
}

function balancing({ family, listener, protocol, pool, poolForm, members, memberForm, policies }) {
  const part = (type, properties) => os(`${family}::${type}`, properties);
  const member = (host) => part('PoolMember', { pool: ref(pool), address: `10.1.0.${host}`, protocol_port: 80 });
  const policy = (position, index) =>
    part('L7Policy', { listener: ref(listener), action: 'REJECT', position, name: `p${index}` });
  const isDefault = poolForm === 'default_pool';
  return {
    ...network({}),
    balancer: part('LoadBalancer', { vip_subnet: ref('subnet') }),
    [listener]: part('Listener', {
      loadbalancer: ref('balancer'),
      protocol,
      protocol_port: 80,
      default_pool: isDefault ? ref(pool) : undefined,
    }),
    [pool]: part('Pool', {
      protocol,
      lb_algorithm: 'ROUND_ROBIN',
      ...(isDefault ? { loadbalancer: ref('balancer') } : { listener: ref(listener) }),
    }),
    ...(memberForm === 'group'
      ? { members: group(members.length, member('1%index%')) }
      : memberForm === 'keyed'
        ? {
            members: keyed(
              member('1%key%'),
              members.map((host) => [host - 1, {}]),
            ),
          }
        : Object.fromEntries(members.map((host, index) => [`member${index}`, member(9 + host)]))),
    ...Object.fromEntries(
      (protocol === 'HTTP' ? policies : []).map((each, index) => [`policy${index}`, policy(each, index)]),
    ),
  };
}

const BUILDERS = { rules, routing, servers, balancing };

function templateOf(theme, design) {
  const { lifecycle } = design;
  const wanted = Object.entries(BUILDERS[theme](design)).filter(([, resource]) => resource);
  const resources = Object.fromEntries(wanted.map(([name, resource]) => [name, { ...resource, lifecycle }]));
  return hot(resources, resources.reader ? { addresses: attr('reader', 'value') } : {});
}

export function pairOf(seed) {
  const theme = Object.keys(THEMES)[seed % 4];
  const choices = Object.entries({ ...THEMES[theme], lifecycle: LIFECYCLES });
  const design = fc.record(Object.fromEntries(choices.map(([name, all]) => [name, fc.constantFrom(...all)])));
  const edited = fc.subarray(
    choices.map(([name]) => name),
    { minLength: 1 },
  );
  const [[first, other, names]] = fc.sample(fc.noBias(fc.tuple(design, design, edited)), { seed, numRuns: 1 });
  const second = { ...first, ...Object.fromEntries(names.map((name) => [name, other[name]])) };
  return {
    story: `Seed ${seed}: ${JSON.stringify(first)} to ${JSON.stringify(second)}`,
    a: templateOf(theme, first),
    b: templateOf(theme, second),
  };
}
