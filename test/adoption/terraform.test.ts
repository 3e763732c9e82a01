import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { readState } from '../../src/terraform/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { hot, os, ref } from '../support/templates.js';
import { changingCalls, driftOf, handoversOf, idsOf } from './support.js';

const SITE = hot({
  theirs: os('Neutron::Net', { name: 'shared by hand' }),
  subnet: os('Neutron::Subnet', { network: ref('theirs'), cidr: '10.70.0.0/24' }),
  router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
  leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
  group: os('Neutron::SecurityGroup', { rules: [{ protocol: 'icmp' }] }),
  port: os('Neutron::Port', { name: 'web', network: ref('theirs'), security_groups: [ref('group')] }),
  ip: os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') }),
  server: os('Nova::Server', {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ port: ref('port') }],
    metadata: { token: 'planted token' },
  }),
  volume: os('Cinder::Volume', { size: 1 }),
  plug: os('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('volume') }),
});

function stateOf(ids, address) {
  const managed = (type, name, attributes, instance = {}, module = undefined) => ({
    module,
    mode: 'managed',
    type,
    name,
    instances: [{ attributes, ...instance }],
  });
  const token = [
    { type: 'get_attr', value: 'metadata' },
    { type: 'index', value: { value: 'token', type: 'string' } },
  ];
  return {
    version: 4,
    outputs: {
      address: { value: address },
      ids: { value: [ids.volume] },
      key: { value: 'planted key', sensitive: true },
    },
    resources: [
      { ...managed('openstack_networking_network_v2', 'shared', { id: ids.theirs }), mode: 'data' },
      managed('openstack_networking_router_v2', 'edge', { id: ids.router }),
      managed('openstack_networking_router_interface_v2', 'leg', { router_id: ids.router, subnet_id: ids.subnet }),
      managed('openstack_networking_secgroup_v2', 'open', { id: ids.group }),
      managed('openstack_networking_secgroup_rule_v2', 'ping', { security_group_id: ids.group }),
      managed('openstack_networking_port_v2', 'nic', { id: ids.port }, { index_key: 0 }),
      managed('openstack_networking_floatingip_v2', 'ip', { id: ids.ip, address }),
      managed(
        'openstack_compute_instance_v2',
        'web',
        { id: ids.server, metadata: { token: 'planted token' } },
        { index_key: "it's a", sensitive_attributes: [token] },
        'module.app',
      ),
      managed('openstack_blockstorage_volume_v3', 'data', { id: ids.volume }),
      managed('openstack_compute_volume_attach_v2', 'plug', { instance_id: ids.server, volume_id: ids.volume }),
      managed('openstack_dns_zone_v2', 'zone', { id: 'z' }),
      managed('random_password', 'key', { id: 'none' }),
    ],
  };
}

async function deployed(sandbox) {
  const ids = idsOf(await sandbox.up('site', SITE));
  await handoversOf(sandbox).abandon('site');
  const [{ floating_ip_address: address }] = await sandbox.list('floatingips');
  const file = join(sandbox.runtime.folder, 'shop/template.yaml');
  function adopt(state) {
    writeFileSync(join(sandbox.runtime.folder, 'state.json'), `\ufeff${JSON.stringify(state)}\r\n`);
    return sandbox.spawn('adopt', 'shop', '--from-terraform', 'state.json', '--out', 'shop').finished;
  }
  return { ids, address, file, adopt };
}

test('exactly what a state manages is adopted, under its names and without its secrets', async () => {
  await using sandbox = await startSandbox();
  const { ids, address, file, adopt } = await deployed(sandbox);
  const calls = changingCalls(sandbox);
  const { code, stdout, stderr } = await adopt(stateOf(ids, address));
  expect(code, stderr).toBe(0);
  expect(stderr).toContain(`'module.app.openstack_compute_instance_v2.web["it'\\''s a"]'`);
  expect(stderr.match(/Left to Terraform: \w+/g)).toHaveLength(2);
  const template = readFileSync(file, 'utf8');
  expect(template + stdout + stderr).not.toContain('planted');
  const { resources, outputs } = load(template);
  expect(Object.keys(resources).sort()).toEqual('app_web_it_s_a data edge ip leg nic_0 open plug'.split(' '));
  expect(outputs).toMatchObject({
    address: { value: { get_attr: ['ip', expect.any(String)] } },
    ids: { value: [ref('data')] },
  });
  expect((await sandbox.show('shop')).outputs).toEqual({ address, ids: [ids.volume], key: 'planted key' });
  expect([await sandbox.changes('shop', template), await driftOf(sandbox, 'shop'), calls]).toEqual([[], [], []]);

  expect(await sandbox.down('shop')).toMatchObject({ status: 'DELETE_COMPLETE' });
  expect(await sandbox.list('servers')).toEqual([]);
  expect((await sandbox.list('subnets')).map(({ id }) => id)).toContain(ids.subnet);
});

test('a state that is out of date adopts nothing', async () => {
  await using sandbox = await startSandbox();
  const { ids, address, file, adopt } = await deployed(sandbox);
  const { code, stderr } = await adopt(stateOf({ ...ids, ip: 'gone' }, address));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/openstack_networking_floatingip_v2\.ip.*out of date/)]);
  expect([existsSync(file), await sandbox.stacks.list()]).toEqual([false, []]);
});

test.each([
  ['{"password": "planted', /^It is not JSON(?!.*planted)/],
  ['null', 'format 4'],
  ['{"version": 3, "modules": []}', 'format 4'],
  ['{"encrypted_data": "x", "encryption_version": "v0"}', 'encrypted'],
  ['{"format_version": "1.2", "planned_values": {}}', 'a plan'],
  ['{"version": 4, "resources": [{"mode": "managed"}]}', '/resources/0'],
])('%s is refused', (text, cause) => expect(() => readState(text)).toThrow(cause));

test('"show -json" gives the resources of all modules, and what is sensitive in them', () => {
  const resource = { address: 'module.a.x.y', mode: 'managed', type: 'x', values: { list: ['open', 'shut'] } };
  const child_modules = [{ resources: [{ ...resource, sensitive_values: { list: [false, true] } }] }];
  const { resources } = readState(
    JSON.stringify({ format_version: '1.0', values: { root_module: { child_modules } } }),
  );
  expect(resources).toMatchObject([{ address: 'module.a.x.y', sensitive: ['shut'] }]);
});
