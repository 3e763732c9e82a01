import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { client, eventually, folderWith, logIn, network, spawnService, startWorld } from '../api/support.js';
import { flood, policy, post, scalable, thing, watching } from './support.js';

async function start(template, more) {
  const world = await startWorld();
  const api = await world.as('demo');
  const path = await api.create('web', template, more);
  const group = watching(api, path);
  return { world, api, path, group, ...(await group.outputs()) };
}

const codes = (replies) => [...new Set(replies.map(({ status }) => status))].sort();

test('fifty POSTs at once grow a group by exactly fifty', async () => {
  const { group, up } = await start(scalable());
  expect(codes(await flood(up, 50))).toEqual([200]);
  await group.rests(51, 50);
});

test.each([
  ['policy', scalable({}, { up: policy(1, { cooldown: 600 }) })],
  ['group', scalable({ cooldown: 600 })],
])('with a cooldown on the %s, they grow it by one', async (_, template) => {
  const { group, up } = await start(template);
  expect(codes(await flood(up, 50))).toEqual([200]);
  await group.rests(2, 50);
});

test('an alarm that has ended does nothing, and any other body scales', async () => {
  const { group, up } = await start(scalable());
  const calm = [{ current: 'ok' }, { current: 'insufficient data' }, { status: 'resolved' }, { state: 'OK' }];
  expect(codes(await Promise.all(calm.map((body) => post(up, body))))).toEqual([200]);
  await group.rests(1, 4);
  const raised = [{ current: 'alarm', previous: 'ok' }, { status: 'firing' }, { state: 'CRITICAL' }, [], 'null', ''];
  expect(codes(await Promise.all(raised.map((body) => post(up, body))))).toEqual([200]);
  await group.rests(7, 10);
});

test('a flood is limited for each policy, and the group stays in its bounds', async () => {
  const { group, up, down } = await start(scalable({ max_size: 3 }));
  const replies = [];
  while (!codes(replies).includes(429)) replies.push(...(await flood(up, 100)));
  const accepted = replies.filter(({ status }) => status === 200).length;
  expect(codes(replies)).toEqual([200, 429]);
  expect(accepted).toBeGreaterThanOrEqual(200);
  expect(replies.find(({ status }) => status === 429).headers.get('retry-after')).toBe('1');
  await group.rests(3, accepted);
  expect(codes(await flood(down, 5))).toEqual([200]);
  await group.rests(1, accepted + 5);
});

test('signals during an update count once each, after it', async () => {
  const environment = { resource_registry: { resources: { extra: { hooks: 'pre-create' } } } };
  const { api, path, group, up } = await start(scalable());
  await api.call('PUT', path, { template: scalable({}, { extra: thing() }), environment });
  await api.paused(path);
  expect(codes(await flood(up, 5))).toEqual([200]);
  expect(await group.members()).toHaveLength(1);
  await api.proceed(path, 'extra');
  await api.settle(path, 'UPDATE_COMPLETE');
  await group.rests(6, 5);
});

test('a failed member goes before the oldest', async () => {
  const { api, path, group, down } = await start(scalable({ desired_capacity: 3 }));
  const { links } = (await api.call('GET', `${path}/resources/group`)).json.resource;
  const inner = links.find(({ rel }) => rel === 'nested').href.replace(/.*(?=\/stacks\/)/, '');
  expect((await api.call('PATCH', `${inner}/resources/2`, { mark_unhealthy: true })).status).toBe(200);
  await post(down);
  await group.rests(2, 1);
  await eventually(async () => (await api.call('GET', `${inner}/resources`)).json.resources).toHaveLength(2);
  expect(await group.members()).toEqual(['1', '3']);
  await post(down);
  await group.rests(1, 2);
  expect(await group.members()).toEqual(['3']);
});

test('a suspended stack refuses signals, and takes them again once resumed', async () => {
  const { api, path, group, up } = await start(scalable());
  await api.call('POST', `${path}/actions`, { suspend: null });
  await api.settle(path, 'SUSPEND_COMPLETE');
  expect(await post(up)).toMatchObject({ status: 400, text: expect.stringContaining('SUSPEND') });
  await api.call('POST', `${path}/actions`, { resume: null });
  await api.settle(path, 'RESUME_COMPLETE');
  await post(up);
  await group.rests(2, 1);
});

test("a group scales after its creator's token is revoked, and the URL dies with the stack", async () => {
  const { world, api, path, up } = await start(scalable({ resource: network('member') }));
  await api.revoke();
  await post(up);
  const colleague = await world.as('colleague');
  await watching(colleague, path).rests(2, 1);
  expect((await world.sandbox.list('networks')).filter(({ name }) => name === 'member')).toHaveLength(2);
  await colleague.remove(path);
  expect((await post(up)).status).toBe(403);
});

test('a crash in the middle of scaling loses no signal and doubles no member', async () => {
  await using sandbox = await startSandbox();
  const env = { PATH: process.env.PATH, OS_CLIENT_CONFIG_FILE: sandbox.env.OS_CLIENT_CONFIG_FILE };
  const flags = ['--listen', '127.0.0.1:0', '--auth', 'keystone', '--cloud', 'sandbox-admin', '--state', folderWith()];
  const { token } = await logIn(sandbox.cloud.cloudConfig());
  const first = await spawnService(flags, env);
  const api = client(first.url, token);
  const path = await api.create('web', scalable({ resource: network('member') }));
  const { up } = await watching(api, path).outputs();

  const held = sandbox.holdReply('POST', '/v2.0/networks');
  await post(up);
  await held;
  expect(codes(await flood(up, 3))).toEqual([200]);
  await first.kill('SIGKILL');

  const second = await spawnService(flags, env);
  await watching(client(second.url, token), path).rests(5, 4);
  expect((await sandbox.list('networks')).filter(({ name }) => name === 'member')).toHaveLength(5);
  await second.kill('SIGTERM');
});
