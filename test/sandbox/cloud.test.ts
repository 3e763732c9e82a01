import { mkdtempSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect, login, send, start } from './client.js';

function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'state', 'sandbox.db');
}

const names = (docs) => docs.map((doc) => doc.name);

test('it starts with images, flavors and a routed network', async () => {
  const { image, compute, network } = await connect();
  expect(names(await image.read('/images'))).toEqual(['debian', 'cirros']);
  expect(names(await compute.read('/flavors'))).toEqual(['m1.tiny', 'm1.small', 'm1.medium', 'm1.large']);
  expect(names(await network.read('/networks?router:external=true'))).toEqual(['public']);
  expect((await network.read('/routers'))[0].external_gateway_info.external_fixed_ips).toHaveLength(1);
});

test('sandboxes on one file share things and tokens, and each links to itself', async () => {
  const file = scratchFile();
  const [first, second] = await Promise.all([start({ file }), start({ file })]);
  const { network, token, projectId } = await login(first);
  const { id } = await network.make('/networks', 'network', { name: 'kept' });

  const page = await send('GET', `${second.url}/network/v2.0/networks?name=kept&limit=1`, undefined, {
    'x-auth-token': token,
  });
  expect(page.body.networks).toMatchObject([{ id }]);
  expect(page.body.networks_links[0].href).toContain(second.url);

  await Promise.all([first.close(), second.close()]);
  const later = await start({ file });
  expect(names(later.list('networks'))).toEqual(['public', 'private', 'kept']);
  expect((await login(later)).projectId).toBe(projectId);
});

test('a seed can be applied twice, and changed', async () => {
  const seed = {
    images: [{ name: 'ubuntu', min_disk: 5, os_distro: 'ubuntu' }],
    flavors: [{ name: 'big', vcpus: 16, ram: 65536, disk: 100, extra_specs: { 'hw:numa_nodes': '2' } }],
    networks: [{ name: 'ext', external: true, subnets: [{ cidr: '198.51.100.0/24' }, { cidr: '2001:db8::/64' }] }],
    quotas: { compute: { cores: 8 } },
  };
  const { sandbox, compute, image, network } = await connect({ seed });
  const ids = () => ['images', 'flavors', 'networks', 'subnets'].map((kind) => sandbox.list(kind).map(({ id }) => id));
  const before = ids();
  sandbox.seed({ ...seed, images: [{ name: 'ubuntu', min_disk: 6 }] });

  expect(ids()).toEqual(before);
  expect(await image.read('/images?os_distro=ubuntu')).toMatchObject([{ min_disk: 6, status: 'active' }]);
  expect((await network.read('/networks?name=ext'))[0].subnets).toHaveLength(2);
  expect((await compute.read('/limits')).absolute.maxTotalCores).toBe(8);
});

test.each([
  [{ flavours: [] }, /flavours/],
  [{ images: [{}] }, /images\[0\].*name/],
  [{ flavors: [{ name: 'x', vcpus: 1, ram: 1 }] }, /flavors\[0\].*disk/],
  [{ networks: [{ name: 'x', subnets: [{ cidr: '10.0.0/8' }] }] }, /networks\[0\]\.subnets\[0\].*10\.0\.0\/8/],
  [{ quotas: { nova: {} } }, /quotas\.nova.*compute/],
  [{ quotas: { compute: { corse: 1 } } }, /quotas\.compute.*corse/],
])('the bad seed %j is refused whole', async (seed, message) => {
  const sandbox = await start();
  expect(() => sandbox.seed(seed)).toThrow(message);
  expect(sandbox.list('networks')).toHaveLength(2);
});

test('an interceptor can answer for the cloud, or lose its reply', async () => {
  const { sandbox, network } = await connect();
  const stop = sandbox.intercept(async ({ body }, proceed) => {
    if (body?.network.name === 'refused') return { status: 503 };
    await proceed();
    return body?.network.name === 'lost' ? 'drop' : undefined;
  });
  const create = (name) => network.post('/networks', { network: { name } });

  expect((await create('refused')).status).toBe(503);
  await expect(create('lost')).rejects.toThrow();
  await create('plain');
  stop();
  await create('refused');

  expect(names(sandbox.list('networks')).slice(2)).toEqual(['lost', 'plain', 'refused']);
  expect(sandbox.calls.slice(1)).toEqual(
    [503, 0, 201, 201].map((status) => ({ method: 'POST', path: '/network/v2.0/networks', status })),
  );
});

test('every service pages, in its own way', async () => {
  const { compute, image, network } = await connect({ pageSize: 1 });
  const { body: flavors } = await compute.get('/flavors');
  expect(names(await compute.read(`/flavors${new URL(flavors.flavors_links[0].href).search}`))).toEqual(['m1.small']);
  const { body: images } = await image.get('/images');
  expect(names(await image.read(images.next.replace('/v2', '')))).toEqual(['cirros']);
  const [first] = await network.read('/networks?sort_key=name&sort_dir=asc');
  expect(names(await network.read(`/networks?sort_key=name&sort_dir=asc&marker=${first.id}`))).toEqual(['public']);
  expect((await compute.get('/flavors?marker=gone')).status).toBe(400);
});

test('on loopback it answers only to its own address', async () => {
  const { url } = await start();
  const statusFor = (host) =>
    new Promise((resolve) =>
      get(`${url}/identity/v3`, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)),
    );
  expect(await statusFor(`localhost:${new URL(url).port}`)).toBe(200);
  expect(await statusFor(`sandbox.example:${new URL(url).port}`)).toBe(403);
});
