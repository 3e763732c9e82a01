// What a plan has read must not mislead its apply.
import { expect, onTestFinished, test, vi } from 'vitest';
import { attr, hot, newSandboxStack, os, ref, server, volume } from '../cloud/support.js';

const image = (file) =>
  os('Glance::WebImage', {
    name: 'own',
    disk_format: 'raw',
    container_format: 'bare',
    location: `http://127.0.0.1/${file}`,
  });

test('a server is checked against the flavor that has just taken the id of an old one', async () => {
  const stack = await newSandboxStack({ user: 'admin', seed: { images: [{ name: 'large', min_ram: 1024 }] } });
  const flavor = (ram) => os('Nova::Flavor', { flavorid: '42', ram, vcpus: 1, disk: 5 });
  const first = server({ flavor: ref('flavor') });
  await stack.up(hot({ flavor: flavor(512), first }));
  const second = server({ flavor: ref('flavor'), image: 'large' });
  const { status, reason } = await stack.attempt(hot({ flavor: flavor(2048), first, second }));
  expect(status, reason).toBe('UPDATE_COMPLETE');
});

test('a server is checked against the quota that its stack has just raised', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const quota = (metadata_items) => os('Nova::Quota', { project: 'admin', metadata_items });
  await stack.up(hot({ quota: quota(1) }));
  const metadata = { a: '1', b: ref('late') };
  const web = { ...server({ metadata: attr('labels', 'value') }), depends_on: 'quota' };
  const labels = os('Heat::Value', { type: 'json', value: { yaql: { expression: '$.data', data: metadata } } });
  const { status, reason } = await stack.attempt(hot({ quota: quota(5), late: os('Heat::RandomString'), labels, web }));
  expect(status, reason).toBe('UPDATE_COMPLETE');
});

test('a name that an apply comes to long after its plan is looked up again', async () => {
  const stack = await newSandboxStack();
  const glance = stack.service('image');
  const upload = async () => {
    const { id } = await glance.post('/images', { name: 'nightly', disk_format: 'raw', container_format: 'bare' });
    await glance.request('PUT', `/images/${id}/file`, {
      body: 'x',
      headers: { 'content-type': 'application/octet-stream' },
    });
    return id;
  };
  let id = await upload();
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  stack.target.cloud.intercept(async ({ method, path }) => {
    if (method !== 'POST' || !path.endsWith('/networks')) return;
    await glance.delete(`/images/${id}`);
    id = await upload();
    vi.setSystemTime(Date.now() + 31_000);
  });
  await stack.up(hot({ net: os('Neutron::Net'), web: { ...server({ image: 'nightly' }), depends_on: 'net' } }));
  expect((await stack.shown('web')).image.id).toBe(id);
});

test("the name of the stack's own image means the new one while that replaces the old", async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ image: image('one') }));
  await stack.up(hot({ image: image('two'), web: { ...server({ image: 'own' }), depends_on: 'image' } }));
  expect((await stack.shown('web')).image.id).toBe(stack.id('image'));
});

test("a plan sees that a floating IP on a server's own port changes that server's addresses", async () => {
  const stack = await newSandboxStack();
  const db = server({ networks: [{ network: 'private' }] });
  const web = server({ user_data: { list_join: [',', attr('db', 'networks', 'private')] } });
  await stack.up(hot({ db, web }));
  const ip = os('Neutron::FloatingIP', {
    floating_network: 'public',
    port_id: attr('db', 'addresses', 'private', 0, 'port'),
  });
  const changes = await stack.target.changes(stack.name, hot({ db, web, ip }));
  expect(changes.find(({ path }) => path === 'web')).toMatchObject({ action: 'replace', certain: false });
  expect((await stack.up(hot({ db, web, ip }))).replaced).toEqual(['web']);
});

const subnetOn = (network) => ({ ...os('Neutron::Subnet', { network, cidr: '10.9.0.0/24' }), depends_on: 'net' });

test('a network is not replaced under a subnet that names it, but takes along one that refers to it', async () => {
  const stack = await newSandboxStack();
  const own = os('Neutron::Net', { name: 'own' });
  await stack.up(hot({ net: own, subnet: subnetOn('own') }));
  const moved = os('Neutron::Net', { name: 'own', availability_zone_hints: ['nova'] });

  expect(await stack.errors(hot({ net: moved, subnet: subnetOn('own') }))).toEqual([
    expect.stringMatching(/"subnet" stays on "net", which this replaces.*get_resource/),
  ]);
  const byId = os('Neutron::Subnet', { network: stack.id('net'), cidr: '10.9.0.0/24' });
  expect(await stack.errors(hot({ subnet: byId }))).toEqual([
    expect.stringMatching(/"subnet" stays on "net", which this deletes/),
  ]);
  expect((await stack.up(hot({ net: moved, subnet: subnetOn(ref('net')) }))).replaced).toEqual(['net', 'subnet']);
});

test('a name that is new to a resource means the replacement, so a rollback can return to such a template', async () => {
  const stack = await newSandboxStack();
  const { target, name } = stack;
  const net = (availability_zone_hints) => os('Neutron::Net', { name: 'own', availability_zone_hints });
  await stack.up(hot({ net: net(undefined), subnet: subnetOn('own') }));
  await stack.up(hot({ net: net(['nova']), subnet: subnetOn(ref('net')) }));
  const { approval } = await target.stacks.plan(name, { rollbackTo: null });
  const back = await target.wait(await target.stacks.up(name, { rollbackTo: null }, { approval }));
  expect(back.status, back.reason).toBe('ROLLBACK_COMPLETE');
  const subnet = target.cloud.list('subnets').find(({ id }) => id === back.resource('subnet').physicalId);
  expect(subnet.network_id).toBe(back.resource('net').physicalId);
});

test('a server may go while a launch configuration that has copied it stays', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ model: server() }));
  const launch = { type: 'AWS::AutoScaling::LaunchConfiguration', properties: { InstanceId: stack.id('model') } };
  await stack.up(hot({ model: server(), launch }));
  expect((await stack.up(hot({ launch }))).replaced).toEqual([]);
});

test('a security group is not deleted under a port that names it', async () => {
  const stack = await newSandboxStack();
  const port = (security_groups) => os('Neutron::Port', { network: 'private', security_groups });
  const group = os('Neutron::SecurityGroup', { name: 'own' });
  await stack.up(hot({ group, port: { ...port(['own']), depends_on: 'group' } }));
  expect(await stack.errors(hot({ port: port(['own']) }))).toEqual([
    expect.stringContaining('"port" stays as it is, and uses "group"'),
  ]);
  await stack.up(hot({ port: port([]) }));
});

test('an image and a volume may go while what was made from them stays', async () => {
  const stack = await newSandboxStack();
  const [web, copy] = [server({ image: 'own' }), volume({ source_volid: 'original' })];
  const sources = { image: image('one'), original: volume({ name: 'original' }) };
  await stack.up(hot({ ...sources, web: { ...web, depends_on: 'image' }, copy: { ...copy, depends_on: 'original' } }));
  expect((await stack.up(hot({ web, copy }))).replaced).toEqual([]);
});

test('an attachment may go while another that names its volume stays', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const type = os('Cinder::VolumeType', { name: 'multi', metadata: { multiattach: '<is> True' } });
  const attached = (name) => os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref(name) });
  const staying = { type, disk: volume({ volume_type: ref('type') }), a: server(), b: server(), toA: attached('a') };
  await stack.up(hot({ ...staying, toB: attached('b') }));
  expect((await stack.up(hot(staying))).replaced).toEqual([]);
});
