// For each property that a type compares: a change by hand shows as drift, and a repair ends it.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot, os, ref } from '../support/templates.js';

const net = { net: os('Neutron::Net'), subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24' }) };
const balancer = { ...net, balancer: os('Octavia::LoadBalancer', { vip_subnet: ref('subnet') }) };
const listener = {
  ...balancer,
  listener: os('Octavia::Listener', { loadbalancer: ref('balancer'), protocol: 'HTTP', protocol_port: 80 }),
};
const pool = {
  ...listener,
  pool: os('Octavia::Pool', { listener: ref('listener'), protocol: 'HTTP', lb_algorithm: 'SOURCE_IP' }),
};
const policy = { ...listener, policy: os('Octavia::L7Policy', { listener: ref('listener'), action: 'REJECT' }) };
const [name, description, admin_state_up, tags] = [
  ['one', 'two'],
  ['one', 'two'],
  [true, false],
  [['a'], ['b']],
];
const flag = [true, false];

/** The type, its path in the cloud, what it needs, its other properties, and by property the stated value and another. */
const CASES = [
  [
    'Neutron::Net',
    'network networks',
    {},
    {},
    {
      name,
      admin_state_up,
      tags,
      shared: [false, true],
      port_security_enabled: flag,
      dns_domain: ['a.example.', 'b.example.'],
    },
  ],
  [
    'Neutron::Subnet',
    'network subnets',
    net,
    { network: ref('net'), cidr: '10.2.0.0/24' },
    {
      name,
      tags,
      enable_dhcp: flag,
      gateway_ip: ['10.2.0.1', '10.2.0.2'],
      dns_nameservers: [
        ['192.0.2.1', '192.0.2.2'],
        ['192.0.2.2', '192.0.2.1'],
      ],
      allocation_pools: [[{ start: '10.2.0.10', end: '10.2.0.20' }], [{ start: '10.2.0.10', end: '10.2.0.30' }]],
      host_routes: [[{ destination: '172.16.0.0/24', nexthop: '10.2.0.5' }], []],
    },
  ],
  [
    'Neutron::Port',
    'network ports',
    net,
    { network: ref('net') },
    {
      name,
      admin_state_up,
      tags,
      device_id: name,
      device_owner: name,
      dns_name: name,
      security_groups: [['default'], []],
      fixed_ips: [[{ ip_address: '10.1.0.5' }], [{ ip_address: '10.1.0.6' }]],
      'binding:vnic_type': ['normal', 'direct'],
      allowed_address_pairs: [[{ ip_address: '10.1.0.9' }], []],
      mac_address: ['fa:16:3e:00:00:01', 'fa:16:3e:00:00:02'],
    },
  ],
  [
    'Neutron::Router',
    'network routers',
    {},
    {},
    { name, admin_state_up, tags, ha: flag, external_gateway_info: [{ network: 'public' }, null] },
  ],
  ['Neutron::SecurityGroup', 'network security-groups', {}, {}, { name, description, stateful: flag }],
  ['Neutron::QoSPolicy', 'network qos/policies', {}, {}, { name, description, shared: [false, true] }],
  [
    'Neutron::SubnetPool',
    'network subnetpools',
    {},
    { prefixes: ['10.8.0.0/16'] },
    {
      name,
      tags,
      default_prefixlen: [24, 25],
      min_prefixlen: [20, 21],
      max_prefixlen: [28, 27],
      default_quota: [500, 600],
    },
  ],
  [
    'Cinder::Volume',
    'block-storage volumes',
    {},
    { size: 1 },
    { name, description, metadata: [{ a: '1' }, { a: '2' }] },
  ],
  [
    'Octavia::LoadBalancer',
    'load-balancer lbaas/loadbalancers',
    net,
    { vip_subnet: ref('subnet') },
    { name, description, admin_state_up },
  ],
  [
    'Octavia::Listener',
    'load-balancer lbaas/listeners',
    balancer,
    { loadbalancer: ref('balancer'), protocol: 'HTTP', protocol_port: 80 },
    { name, description, admin_state_up, connection_limit: [5, 6], allowed_cidrs: [['10.0.0.0/8'], []] },
  ],
  [
    'Octavia::Pool',
    'load-balancer lbaas/pools',
    balancer,
    { loadbalancer: ref('balancer'), protocol: 'HTTP' },
    {
      name,
      description,
      admin_state_up,
      tls_enabled: flag,
      lb_algorithm: ['SOURCE_IP', 'ROUND_ROBIN'],
      session_persistence: [{ type: 'SOURCE_IP' }, null],
    },
  ],
  [
    'Octavia::PoolMember',
    'load-balancer lbaas/pools/{pool}/members',
    pool,
    { pool: ref('pool'), address: '10.1.0.9', protocol_port: 80 },
    { admin_state_up, tags, weight: [2, 3], monitor_port: [81, 82], monitor_address: ['10.1.0.7', '10.1.0.8'] },
  ],
  [
    'Octavia::HealthMonitor',
    'load-balancer lbaas/healthmonitors',
    pool,
    { pool: ref('pool'), type: 'HTTP' },
    {
      admin_state_up,
      delay: [5, 6],
      timeout: [2, 3],
      max_retries: [2, 3],
      url_path: ['/a', '/b'],
      http_method: ['GET', 'HEAD'],
      expected_codes: ['200', '204'],
    },
  ],
  [
    'Octavia::L7Policy',
    'load-balancer lbaas/l7policies',
    policy,
    { listener: ref('listener'), action: 'REDIRECT_TO_URL' },
    { name, description, admin_state_up, position: [1, 2], redirect_url: ['http://a.example/', 'http://b.example/'] },
  ],
  [
    'Octavia::L7Rule',
    'load-balancer lbaas/l7policies/{policy}/rules',
    policy,
    { l7policy: ref('policy') },
    {
      admin_state_up,
      invert: flag,
      type: ['HEADER', 'COOKIE'],
      key: name,
      value: name,
      compare_type: ['EQUAL_TO', 'CONTAINS'],
    },
  ],
];

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ user: 'admin' });
});
afterAll(() => sandbox.close());

async function driftOf(stack) {
  const { changes } = await sandbox.stacks.plan(stack, { repair: true });
  return changes.flatMap(({ path, properties }) => properties.map((each) => `${path} ${each.name}`));
}

async function repair(stack) {
  const { approval } = await sandbox.stacks.plan(stack, { repair: true });
  const { status, reason } = await sandbox.wait(await sandbox.stacks.up(stack, { repair: true }, { approval }));
  expect(`${status}: ${reason}`).toMatch(/_COMPLETE/);
  expect(await driftOf(stack)).toEqual([]);
}

test.for(CASES)(
  '%s: each property that is changed by hand is drift, and is repaired',
  async ([type, place, needs, others, compared]) => {
    const [stack, [service, collection]] = [type.replaceAll(':', '-'), place.split(' ')];
    const stated = Object.fromEntries(Object.entries(compared).map(([property, [value]]) => [property, value]));
    await sandbox.up(stack, hot({ ...needs, it: os(type, { ...others, ...stated }) }));
    const api = (await sandbox.session()).service(service);
    for (const [property, [, other]] of Object.entries(compared)) {
      const shown = await sandbox.show(stack);
      const path = `/${collection}/{it}`.replace(/{(\w+)}/g, (_, resource) => shown.resource(resource).physicalId);
      const [item] = Object.keys(await api.get(path));
      if (property === 'tags' && service === 'network') await api.put(`${path}/tags`, { tags: other });
      else await api.put(path, { [item]: { [property]: other } });
      expect(await driftOf(stack)).toEqual([`it ${property}`]);
      await repair(stack);
    }
  },
);

test('Nova::Server: each property that is changed by hand is drift, and is repaired', async () => {
  const stated = {
    name: 'one',
    tags: ['a'],
    metadata: { a: '1' },
    flavor: 'm1.small',
    image: 'cirros',
    security_groups: [ref('group')],
  };
  const disks = [{ volume_id: ref('disk'), boot_index: -1 }];
  const it = os('Nova::Server', { ...stated, networks: [{ subnet: ref('subnet') }], block_device_mapping_v2: disks });
  const shown = await sandbox.up(
    'server',
    hot({ ...net, group: os('Neutron::SecurityGroup'), disk: os('Cinder::Volume', { size: 1 }), it }),
  );
  const [nova, path] = [(await sandbox.session()).service('compute'), `/servers/${shown.resource('it').physicalId}`];
  const act = (action) => nova.post(`${path}/action`, action);
  const idOf = (kind, name) => sandbox.cloud.list(kind).find((each) => each.name === name).id;
  const byHand = {
    name: () => nova.put(path, { server: { name: 'two' } }),
    tags: () => nova.put(`${path}/tags`, { tags: ['b'] }),
    metadata: () => nova.put(`${path}/metadata`, { metadata: {} }),
    flavor: () => act({ resize: { flavorRef: idOf('flavors', 'm1.medium') } }).then(() => act({ confirmResize: null })),
    image: () => act({ rebuild: { imageRef: idOf('images', 'debian') } }),
    security_groups: () => act({ addSecurityGroup: { name: 'default' } }),
    networks: async () =>
      nova.delete(`${path}/os-interface/${(await nova.get(`${path}/os-interface`)).interfaceAttachments[0].port_id}`),
    block_device_mapping_v2: () => nova.delete(`${path}/os-volume_attachments/${shown.resource('disk').physicalId}`),
  };
  for (const [property, change] of Object.entries(byHand)) {
    await change();
    expect(await driftOf('server')).toEqual([`it ${property}`]);
    await repair('server');
  }
});
