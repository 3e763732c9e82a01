// A rollback returns to all that an update has not really deleted yet.
import { expect, test } from 'vitest';
import { testInput } from '../../src/testing/cloud.js';
import { attr, hot, network, newSandboxStack, os, port, ref, routed, server, volume } from '../cloud/support.js';
import { thing } from '../support/templates.js';

function refuseOneDelete({ target }, pattern) {
  const stop = target.cloud.intercept(({ method, path }) => {
    if (method !== 'DELETE' || !pattern.test(path)) return undefined;
    stop();
    return { status: 403, body: { forbidden: { code: 403, message: 'Not now.' } } };
  });
}

const idsOf = ({ target }, kind) => target.cloud.list(kind).map(({ id }) => id);

async function rollBack({ target, name }) {
  const { approval } = await target.stacks.plan(name, { rollbackTo: null });
  const { status, reason } = await target.wait(await target.stacks.up(name, { rollbackTo: null }, { approval }));
  expect(status, reason).toBe('ROLLBACK_COMPLETE');
}

async function replaceDisk({ target, name }, template) {
  return target.wait(await target.stacks.up(name, { input: testInput(template), replace: ['disk'] }));
}

const base = { ...routed(), port: port() };

test.for([
  ['volumes', {}, volume()],
  ['servers', {}, server()],
  ['shares', {}, os('Manila::Share', { share_protocol: 'NFS', size: 1 })],
  ['networks', {}, os('Neutron::Net')],
  ['subnets', { net: network().net }, network().subnet],
  ['ports', network(), port()],
  ['floatingips', base, os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') })],
])('a refused delete of one of the %s is called off', async ([kind, others, it]) => {
  const stack = await newSandboxStack();
  await stack.up(hot({ ...others, it }));
  const before = idsOf(stack, kind);
  refuseOneDelete(stack, new RegExp(`/${kind}/`));
  expect((await stack.attempt(hot(others), { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect(idsOf(stack, kind)).toEqual(before);
  expect(await stack.target.changes(stack.name, hot({ ...others, it }))).toEqual([]);
  expect(await stack.drift()).toEqual([]);
});

const database = os('Trove::Instance', { flavor: 'm1.tiny', size: 1 });
const image = os('Glance::UploadedImage', {
  disk_format: 'raw',
  container_format: 'bare',
  data: 'b25l',
  os_distro: 'lab',
});
const kind = os('Magnum::ClusterTemplate', {
  coe: 'kubernetes',
  image: ref('image'),
  flavor: 'm1.small',
  master_flavor: 'm1.small',
  external_network: 'public',
});
const cluster = os('Magnum::Cluster', { cluster_template: ref('kind') });
const bucket = os('Swift::Container');

test.for(
  [
    [{}, database],
    [
      {},
      os('Trove::Cluster', {
        datastore_type: 'mysql',
        datastore_version: '8.0',
        instances: [{ flavor: 'm1.tiny', volume_size: 1 }],
      }),
    ],
    [{ database }, os('Trove::Database', { instance: ref('database'), name: 'shop' })],
    [{ image, kind }, cluster],
    [{ image, kind, cluster }, os('Magnum::NodeGroup', { cluster: ref('cluster'), name: 'batch' })],
    [{}, image],
    [{}, bucket],
    [{ bucket }, os('Swift::Object', { container: ref('bucket'), name: 'note', content: 'one' })],
    [{}, os('Barbican::Secret', { payload: 'planted' })],
    [{}, os('Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 128 })],
    [{}, os('Designate::Zone', { name: 'example.org.', email: 'dns@example.org' })],
    [{}, os('Nova::KeyPair', { name: 'key', save_private_key: true })],
    ...['Domain', 'Project', 'User', 'ApplicationCredential', 'EC2Credential'].map((name) => [
      {},
      os(`Keystone::${name}`),
    ]),
  ].map(([others, it]) => [it.type, others, it]),
)('a rollback after a refused delete loses no data of an %s', async ([, others, it]) => {
  const stack = await newSandboxStack({ user: 'admin' });
  await stack.up(hot({ ...others, it }));
  const id = stack.id('it');
  refuseOneDelete(stack, /./);
  expect((await stack.attempt(hot(others))).status).toBe('UPDATE_FAILED');
  expect(await stack.target.changes(stack.name, hot({ ...others, it }))).toMatchObject([
    { path: 'it', action: 'update' },
  ]);
  await rollBack(stack);
  expect((await stack.target.show(stack.name)).resource('it').physicalId).toBe(id);
  expect(await stack.drift()).toEqual([]);
});

test('a database is made again if Trove has accepted its delete, though it is still listed', async () => {
  const stack = await newSandboxStack();
  const template = hot({ database, it: os('Trove::Database', { instance: ref('database'), name: 'shop' }) });
  await stack.up(template);
  let isAccepted = false;
  const stop = stack.target.cloud.intercept(({ method }) => {
    if (method === 'DELETE') isAccepted = true;
    if (!isAccepted) return undefined;
    return method === 'DELETE' ? { status: 202 } : { status: 403, body: {} };
  });
  expect((await stack.attempt(hot({ database }))).status).toBe('UPDATE_FAILED');
  stop();
  const changes = await stack.target.changes(stack.name, template);
  expect(changes.map(({ action }) => action)).toContain('create');
  await stack.up(template);
});

test("a group's member keeps its server and its volume if its delete gets no further than a detach", async () => {
  const stack = await newSandboxStack();
  const attachment = os('Cinder::VolumeAttachment', { instance_uuid: ref('db'), volume_id: ref('disk') });
  const files = { 'member.yaml': hot({ db: server(), disk: volume(), attachment }) };
  const template = (count) =>
    hot({ group: os('Heat::ResourceGroup', { count, resource_def: { type: 'member.yaml' } }) });
  await stack.up(template(2), { files });
  refuseOneDelete(stack, /os-volume_attachments/);
  expect((await stack.attempt(template(1), { files })).status).toBe('UPDATE_FAILED');
  const changes = await stack.target.changes(stack.name, template(2), { files });
  expect(changes.filter(({ impact }) => impact === 'data')).toEqual([]);
  expect((await stack.up(template(2), { files })).replaced).toEqual([]);
  expect(stack.target.cloud.list('volumes')).toMatchObject([{ status: 'in-use' }, { status: 'in-use' }]);
});

test('a server that was stopped to be deleted first runs again', async () => {
  const stack = await newSandboxStack();
  const disk = volume({ image: 'cirros' });
  const boots = { image: undefined, block_device_mapping_v2: [{ volume_id: ref('disk') }] };
  const template = (user_data) => hot({ disk, db: server({ ...boots, user_data }) });
  await stack.up(template('one'));
  const id = stack.id('db');
  refuseOneDelete(stack, /servers/);
  expect((await stack.attempt(template('two'), { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect(stack.target.cloud.list('servers')).toMatchObject([{ id, status: 'ACTIVE' }]);
});

test.for([
  ['volumes', 'volume', volume()],
  ['servers', 'server', server()],
])('a delete that the cloud has accepted for one of the %s is not called off', async ([kind, delay, it]) => {
  const delays = {};
  const stack = await newSandboxStack({ delays });
  await stack.up(hot({ it }));
  delays[delay] = 1500;
  const held = stack.target.holdReply('DELETE', stack.id('it'));
  const command = stack.target.spawn('up', stack.name, stack.target.write('empty.yaml', hot({})), '--yes');
  await held;
  await command.kill('SIGKILL');
  delays[delay] = 0;
  expect((await stack.up(hot({ it }))).replaced).toEqual(['it']);
  expect(idsOf(stack, kind)).toEqual([stack.id('it')]);
});

test('a volume whose delete has taken its snapshot is made again', async () => {
  const stack = await newSandboxStack();
  const template = hot({ it: { ...volume(), deletion_policy: 'Snapshot' } });
  await stack.up(template);
  refuseOneDelete(stack, /volumes/);
  await stack.attempt(hot({}));
  expect((await stack.target.changes(stack.name, template)).map(({ action }) => action).sort()).toEqual([
    'create',
    'delete',
  ]);
});

test('a rollback takes back an unfinished --replace, and stays with the template that the stack had', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ disk: volume() }));
  const template = hot({ disk: volume(), later: volume() });
  await stack.up(template);
  const before = idsOf(stack, 'volumes');
  refuseOneDelete(stack, /volumes/);
  expect((await replaceDisk(stack, template)).status).toBe('UPDATE_FAILED');
  await rollBack(stack);
  expect(idsOf(stack, 'volumes')).toEqual(before);
});

test('an automatic rollback keeps the replacement that an earlier update made', async () => {
  const stack = await newSandboxStack();
  const template = hot({ disk: volume() });
  await stack.up(template);
  refuseOneDelete(stack, /volumes/);
  const { physicalId } = (await replaceDisk(stack, template)).resource('disk');
  const failing = hot({ disk: volume(), last: thing({ fail: true }) });
  expect((await stack.attempt(failing, { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect(idsOf(stack, 'volumes')).toEqual([physicalId]);
});

test('a generated password outlives a rollback that comes before its record is dropped', async () => {
  const stack = await newSandboxStack();
  const { target, name } = stack;
  const environment = { resource_registry: { resources: { it: { hooks: 'post-delete' } } } };
  const outputs = { password: { value: attr('it', 'value') } };
  const before = await stack.up(hot({ it: os('Heat::RandomString') }, { outputs }), { environment });
  await target.stacks.up(name, { input: testInput(hot({})) });
  await expect.poll(() => target.stacks.hooks(name), { timeout: 60_000 }).toHaveLength(1);
  const after = await target.wait(await target.stacks.cancel(name, { rollback: true }));
  expect([after.status, after.outputs]).toEqual(['ROLLBACK_COMPLETE', before.outputs]);
  await stack.up(hot({ it: os('Heat::RandomString') }), { environment: {} });
});
