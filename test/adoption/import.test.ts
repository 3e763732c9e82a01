import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { loadPlugins } from '../../src/runtime/index.js';
import { startSandbox, useCloud } from '../../src/testing/index.js';
import { folderWith } from '../api/support.js';
import { hot, os, ref } from '../support/templates.js';
import { application, changingCalls, driftOf, FILES, handoversOf, idsOf, inventory } from './support.js';

const rule = (group, remote) =>
  os('Neutron::SecurityGroupRule', { security_group: ref(group), remote_group: ref(remote), protocol: 'udp' });
const SITE = hot({
  net: os('Neutron::Net', { name: 'Shop LAN', tags: ['shop'] }),
  sub: os('Neutron::Subnet', {
    name: 'yes',
    network: ref('net'),
    cidr: '10.70.0.0/24',
    dns_nameservers: ['10.70.0.53'],
  }),
  router: os('Neutron::Router', { name: 'edge', external_gateway_info: { network: 'public' } }),
  leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('sub') }),
  route: os(
    'Neutron::ExtraRoute',
    { router_id: ref('router'), destination: '10.9.0.0/16', nexthop: '10.70.0.9' },
    { depends_on: 'leg' },
  ),
  web: os('Neutron::SecurityGroup', {
    name: 'web',
    rules: [{ protocol: 'tcp', port_range_min: 80, port_range_max: 80 }, { remote_mode: 'remote_group_id' }],
  }),
  db: os('Neutron::SecurityGroup', { name: 'db' }),
  there: rule('web', 'db'),
  back: rule('db', 'web'),
  port: os('Neutron::Port', {
    name: 'db',
    network: ref('net'),
    security_groups: [ref('db')],
    allowed_address_pairs: [{ ip_address: '10.70.0.99' }],
  }),
  ip: os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') }),
  key: os('Nova::KeyPair', { name: 'ops' }),
  apart: os('Nova::ServerGroup', { name: 'apart', policies: ['soft-anti-affinity'] }),
  front: os('Nova::Server', {
    name: 'web',
    image: 'cirros',
    flavor: 'm1.tiny',
    key_name: ref('key'),
    networks: [{ network: ref('net') }],
    security_groups: [ref('web')],
    scheduler_hints: { group: ref('apart') },
    metadata: { mode: '0644', size: '1_000', on: 'no', at: '22:22' },
  }),
  frontIp: os('Nova::FloatingIP'),
  link: os('Nova::FloatingIPAssociation', { server_id: ref('front'), floating_ip: ref('frontIp') }),
  root: os('Cinder::Volume', { name: 'root', size: 1, image: 'cirros' }),
  store: os('Nova::Server', {
    name: 'db',
    flavor: 'm1.small',
    networks: [{ port: ref('port') }],
    block_device_mapping_v2: [{ volume_id: ref('root') }],
  }),
  data: os('Cinder::Volume', { name: 'data', size: 2, metadata: { tier: 'gold' } }),
  plug: os('Cinder::VolumeAttachment', { instance_uuid: ref('store'), volume_id: ref('data') }),
});

async function unmanaged(sandbox) {
  const made = await sandbox.up('site', SITE);
  expect(made.status, made.reason).toBe('CREATE_COMPLETE');
  await handoversOf(sandbox).abandon('site');
  return idsOf(made);
}

test('a Heat that cannot be asked stops the import, before anything is written or adopted', async () => {
  await using sandbox = await startSandbox();
  await unmanaged(sandbox);
  const flags = ['--out', 'shop', '--heat-url', `${sandbox.cloud.url}/no-heat`];
  const { code, stderr } = await sandbox.spawn('import', 'shop', ...flags).finished;
  expect([code, stderr]).toEqual([1, expect.stringContaining('--ignore-heat')]);
  expect(await sandbox.stacks.list()).toEqual([]);
});

test('what is imported has no plan and no drift, copies to another project, and deletes cleanly', async () => {
  await using sandbox = await startSandbox();
  const empty = await inventory(sandbox);
  const ids = await unmanaged(sandbox);
  const calls = changingCalls(sandbox);

  const chosen = [ids.front, ids.store].flatMap((id) => ['--id', id]);
  const { stdout, stderr } = await sandbox.spawn('import', 'shop', '--out', 'shop', '--json', ...chosen).finished;

  expect(JSON.parse(stdout), stderr).toMatchObject({ status: 'ADOPT_COMPLETE' });
  const template = readFileSync(join(sandbox.runtime.folder, 'shop/template.yaml'), 'utf8');
  expect(template).not.toMatch(/[0-9a-f]{8}-[0-9a-f]{4}-/);
  expect(load(template).resources.shop_lan).toEqual(os('Neutron::Net', { name: 'Shop LAN', tags: ['shop'] }));
  const { route: _, link: __, ...things } = ids;
  expect(Object.values(idsOf(await sandbox.show('shop')))).toEqual(expect.arrayContaining(Object.values(things)));
  expect([await sandbox.changes('shop', template), await driftOf(sandbox, 'shop'), calls]).toEqual([[], [], []]);

  await using other = await useCloud('sandbox-other', { env: sandbox.env });
  const before = await inventory(sandbox);
  const copy = await other.up('copy', template);
  expect([copy.status, await driftOf(other, 'copy')], copy.reason).toEqual(['CREATE_COMPLETE', []]);
  expect((await sandbox.list('floatingips')).filter(({ port_id }) => port_id)).toHaveLength(4);
  expect((await sandbox.down('shop')).status).toBe('DELETE_COMPLETE');
  expect((await inventory(sandbox)).filter((id) => before.includes(id))).toEqual(expect.arrayContaining(empty));
  expect((await inventory(sandbox)).filter((id) => Object.values(ids).includes(id))).toEqual([]);
});

test('it leaves out what stacks manage and what the cloud made, and says so', async () => {
  await using sandbox = await startSandbox();
  const managed = idsOf(await sandbox.up('app', application('app'), { files: FILES, parameters: { password: 'x' } }));
  const ids = await unmanaged(sandbox);

  const { resources, left_out } = await handoversOf(sandbox).findUnmanaged({
    managedElsewhere: { [ids.data]: 'old in Heat' },
  });

  const found = resources.map(({ physical_id }) => physical_id);
  expect(found).toContain(ids.front);
  expect(found.filter((id) => [...Object.values(managed), ids.data].includes(id))).toEqual([]);
  expect(left_out).toEqual(
    expect.arrayContaining(
      [
        { id: managed.server, reason: 'The stack app manages it.' },
        { name: 'server-port-0', reason: 'The stack app manages it.' },
        { id: ids.data, reason: 'The stack old in Heat manages it.' },
        { name: 'default', reason: expect.stringMatching(/each project/) },
        { kind: 'port', reason: expect.stringMatching(/The cloud made it/) },
      ].map((each) => expect.objectContaining(each)),
    ),
  );
  await expect(handoversOf(sandbox).findUnmanaged({ ids: [managed.net] })).rejects.toThrow('The stack app manages it');
  await expect(handoversOf(sandbox).findUnmanaged({ ids: ['nothing'] })).rejects.toThrow('with the id nothing');
  const tagged = await handoversOf(sandbox).findUnmanaged({ tags: ['shop'] });
  expect(tagged.resources.map(({ physical_id }) => physical_id)).toEqual([ids.net, ids.sub]);
});

test("a plugin's importer brings in things of its own", async () => {
  const plugin = `
    const thing = { type: 'OS::Swift::Container', physicalId: 'logs', noun: 'container', name: 'logs' };
    export default {
      importers: [{ service: 'object-store', list: async () => [{ ...thing, properties: () => ({ name: 'logs' }) }] }],
    };`;
  await using sandbox = await startSandbox({ plugins: await loadPlugins([folderWith({ 'swift.js': plugin })]) });

  const { resources } = await handoversOf(sandbox).findUnmanaged({ ids: ['logs'] });

  expect(resources).toMatchObject([{ type: 'OS::Swift::Container', physical_id: 'logs' }]);
});
