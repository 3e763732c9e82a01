// What a plan has read must not mislead its apply.
import { expect, onTestFinished, test, vi } from 'vitest';
import { attr, hot, newSandboxStack, os, ref, server } from '../cloud/support.js';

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
