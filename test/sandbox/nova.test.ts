import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from './client.js';

async function withServers(options = {}) {
  const cloud = await connect(options);
  const { compute, idOf } = cloud;
  const base = {
    name: 'web',
    imageRef: idOf('images', 'cirros'),
    flavorRef: idOf('flavors', 'm1.tiny'),
    networks: 'auto',
  };
  const request = (more = {}) => compute.post('/servers', { server: { ...base, ...more } });
  const boot = async (more = {}) => `/servers/${(await compute.make('/servers', 'server', { ...base, ...more })).id}`;
  return { ...cloud, request, boot };
}

test("deleting a server deletes the ports that Nova made, and frees the user's", async () => {
  const { compute, network, boot, idOf } = await withServers();
  const uuid = idOf('networks', 'private');
  const port = await network.make('/ports', 'port', { network_id: uuid });
  const server = await boot({ networks: [{ uuid, fixed_ip: '192.0.2.9' }, { port: port.id }] });
  const { status, addresses } = await compute.read(server);
  expect(status).toBe('ACTIVE');
  expect(addresses.private.map(({ addr }) => addr)).toEqual(['192.0.2.9', port.fixed_ips[0].ip_address]);

  await compute.delete(server);
  expect((await compute.get(server)).body.itemNotFound.code).toBe(404);
  expect(await network.read('/ports?status=DOWN&device_owner=')).toMatchObject([{ id: port.id, device_id: '' }]);
  expect(await network.read('/ports?fixed_ips=ip_address=192.0.2.9')).toEqual([]);
});

test('an attached interface shows among the addresses until it is detached', async () => {
  const { compute, boot, idOf } = await withServers();
  const server = await boot({ networks: 'none' });
  const { port_id } = await compute.make(`${server}/os-interface`, 'interfaceAttachment', {
    net_id: idOf('networks', 'private'),
  });
  expect((await compute.read(server)).addresses.private).toHaveLength(1);
  await compute.delete(`${server}/os-interface/${port_id}`);
  expect((await compute.read(server)).addresses).toEqual({});
});

test('a status takes the time that was asked for', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { compute, boot } = await withServers({ delays: { server: 60_000 } });
  const server = await boot();
  expect((await compute.read(server)).status).toBe('BUILD');
  expect((await compute.post(`${server}/action`, { suspend: null })).status).toBe(409);
  vi.advanceTimersByTime(60_000);
  expect((await compute.read(server)).status).toBe('ACTIVE');
});

test('an ordered failure hits one server', async () => {
  const { sandbox, compute, boot } = await withServers();
  sandbox.failNext('server', 'No valid host was found.');
  expect(await compute.read(await boot())).toMatchObject({
    status: 'ERROR',
    fault: { message: 'No valid host was found.' },
  });
  expect((await compute.read(await boot())).status).toBe('ACTIVE');
});

test('actions follow the states, and a lock stops them', async () => {
  const { compute, boot, idOf } = await withServers();
  const server = await boot();
  const steps = [
    [{ resize: { flavorRef: idOf('flavors', 'm1.medium') } }, 202, 'VERIFY_RESIZE'],
    [{ confirmResize: null }, 204, 'ACTIVE'],
    [{ resume: null }, 409, 'ACTIVE'],
    [{ suspend: null }, 202, 'SUSPENDED'],
    [{ resume: null }, 202, 'ACTIVE'],
    [{ lock: null }, 202, 'ACTIVE'],
    [{ 'os-stop': null }, 409, 'ACTIVE'],
    [{ unlock: null }, 202, 'ACTIVE'],
    [{ 'os-stop': null }, 202, 'SHUTOFF'],
    [{ rebuild: { imageRef: idOf('images', 'debian') } }, 202, 'SHUTOFF'],
  ];
  for (const [action, code, status] of steps) {
    expect([
      action,
      (await compute.post(`${server}/action`, action)).status,
      (await compute.read(server)).status,
    ]).toEqual([action, code, status]);
  }
  expect(await compute.read(server)).toMatchObject({
    flavor: { original_name: 'm1.medium' },
    image: { id: idOf('images', 'debian') },
  });
  expect((await compute.read('/limits')).absolute.totalCoresUsed).toBe(2);
});

test('volumes follow their server', async () => {
  const { compute, volume, boot, idOf } = await withServers();
  const root = {
    source_type: 'image',
    uuid: idOf('images', 'cirros'),
    destination_type: 'volume',
    volume_size: 1,
    boot_index: 0,
  };
  const server = await boot({ imageRef: '', block_device_mapping_v2: [{ ...root, delete_on_termination: true }] });
  const { id } = await volume.make('/volumes', 'volume', { size: 1 });
  await compute.make(`${server}/os-volume_attachments`, 'volumeAttachment', { volumeId: id });
  expect(await volume.read('/volumes/detail')).toMatchObject([
    { status: 'in-use', attachments: [{ device: '/dev/sdb' }] },
    { status: 'in-use', bootable: 'true' },
  ]);
  expect((await volume.delete(`/volumes/${id}`)).status).toBe(400);

  await compute.delete(server);
  expect(await volume.read('/volumes/detail')).toMatchObject([{ id, status: 'available', attachments: [] }]);
});

test.each([
  [{ key_name: 'gone' }, 400, /key_name/],
  [{ flavorRef: 'gone' }, 400, /Flavor gone/],
  [{ availability_zone: 'gone' }, 400, /zone/],
  [{ security_groups: [{ name: 'gone' }] }, 400, /gone/],
  [{ metadata: { port: 80 } }, 400, /metadata/],
  [{ user_data: 'A'.repeat(65_536) }, 400, /user_data/],
  [{ personality: [] }, 400, /personality/],
  [{}, 403, /Quota exceeded for instances/],
])('bad server %# is refused', async (more, status, message) => {
  const quotas = { compute: { instances: status === 403 ? 0 : 1 } };
  const { sandbox, request } = await withServers({ seed: { quotas } });
  const reply = await request(more);
  expect([reply.status, JSON.stringify(reply.body)]).toEqual([status, expect.stringMatching(message)]);
  expect(sandbox.list('servers')).toEqual([]);
});

test('microversions change what is taken and shown', async () => {
  const { compute, boot, idOf } = await withServers();
  const at = (version) => ({ 'openstack-api-version': `compute ${version}` });
  expect((await compute.get(await boot(), undefined, at('2.3'))).body.server.flavor.id).toBe(
    idOf('flavors', 'm1.tiny'),
  );
  expect((await compute.get('/servers', undefined, at('2.94'))).status).toBe(406);
  expect((await compute.post('/os-keypairs', { keypair: { name: 'made' } })).status).toBe(400);

  const { public_key, fingerprint } = (await compute.post('/os-keypairs', { keypair: { name: 'made' } }, at('2.20')))
    .body.keypair;
  expect(await compute.make('/os-keypairs', 'keypair', { name: 'given', public_key })).toMatchObject({ fingerprint });
  expect((await compute.post('/os-keypairs', { keypair: { name: 'given', public_key } })).status).toBe(409);
});
