// SQLite answers one request after another, so these find most on PostgreSQL. Each holds in whatever order they come.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { hot, network, pausedAt, startWorld, value } from './support.js';

const ROUNDS = [0, 1, 2, 3, 4, 5, 6, 7];

async function open() {
  const world = await startWorld();
  const api = await world.as('demo');
  const command = (name, input) => api.call('POST', `/convect/${name}`, input);
  const resources = async (path) => (await api.call('GET', `${path}/resources`)).json.resources;
  const names = async (path) => (await resources(path)).map(({ resource_name }) => resource_name);
  return { ...world, api, command, resources, names };
}

const networks = (...names) => hot(Object.fromEntries(names.map((name) => [name, network(name)])));
const refusals = (replies) => replies.filter(({ status }) => status >= 300).map(({ text }) => text);

test('marks and a protection all take effect', async () => {
  const { api, command, resources } = await open();
  const path = await api.create('web', networks('a', 'b', 'c', 'd'));
  const mark = (name) => api.call('PATCH', `${path}/resources/${name}`, { mark_unhealthy: true });
  const { physical_resource_id } = (await resources(path)).find(({ resource_name }) => resource_name === 'c');

  const marks = ['a', 'b', physical_resource_id].map(mark);
  expect(refusals(await Promise.all([...marks, command('protect', { stack: 'web', isProtected: true })]))).toEqual([]);

  const failed = (await resources(path)).filter(({ resource_status }) => resource_status === 'CHECK_FAILED');
  expect(failed.map(({ resource_name }) => resource_name)).toEqual(['a', 'b', 'c']);
  expect((await api.call('DELETE', path)).text).toContain('protected');
});

test('moves and forgets of different resources all take effect', async () => {
  const { api, command, names } = await open();
  const [left, right] = [await api.create('left', networks('a', 'b', 'c')), await api.create('right', networks('d'))];
  const replies = await Promise.all([
    command('move', { stack: 'left', resource: 'a', to: 'a', toStack: 'right' }),
    command('move', { stack: 'right', resource: 'd', to: 'd', toStack: 'left' }),
    command('forget', { stack: 'left', resource: 'b' }),
    command('forget', { stack: 'left', resource: 'c' }),
  ]);
  expect(refusals(replies)).toEqual([]);
  expect([await names(left), await names(right)]).toEqual([['d'], ['a']]);
});

test('ten patches of different parameters all take effect', async () => {
  const { api } = await open();
  const names = [...'abcdefghij'];
  const parameters = Object.fromEntries(names.map((name) => [name, { type: 'string', default: 'old' }]));
  const path = await api.create('web', hot({ it: value() }, { parameters }));
  const patches = names.map((name) => api.call('PATCH', path, { parameters: { [name]: 'new' } }));
  expect(refusals(await Promise.all(patches))).toEqual([]);
  const stack = await api.settle(path, 'UPDATE_COMPLETE');
  expect(names.filter((name) => stack.parameters[name] !== 'new')).toEqual([]);
});

test('a protection that is accepted follows a move', async () => {
  const { api, command } = await open();
  for (const round of [...ROUNDS, ...ROUNDS].keys()) {
    const [stack, toStack] = [`from${round}`, `to${round}`];
    const [, target] = await Promise.all([api.create(stack, hot({ a: value() })), api.create(toStack, hot())]);
    const [moved, guarded] = await Promise.all([
      command('move', { stack, resource: 'a', to: 'a', toStack }),
      sleep(round * 2).then(() => command('protect', { stack, resources: ['a'], isProtected: true })),
    ]);
    const deleted = await api.call('DELETE', target);
    expect(moved.status).toBe(200);
    expect(`${guarded.status} ${deleted.status}`).toMatch(/^(200 409|404 204)$/);
  }
});

test('only one of two stacks imports a network', async () => {
  const { api, command } = await open();
  const stacks = ['one', 'two'];
  for (const stack of stacks) await api.create(stack, hot());
  for (const round of ROUNDS) {
    const { id } = (await api.session.service('network').post('/networks', { network: {} })).network;
    const replies = await Promise.all(stacks.map((stack) => command('importOne', { stack, id, path: `net${round}` })));
    expect(refusals(replies)).toEqual([expect.stringContaining('cannot be imported')]);
  }
});

test('a deployment keeps both of two changes, stays deleted, and keeps its config', async () => {
  const { api } = await open();
  const newConfig = async () => (await api.call('POST', '/software_configs', { name: 'it' })).json.software_config.id;
  const deploy = (config_id) => api.call('POST', '/software_deployments', { server_id: 'web', config_id });
  for (const _ of ROUNDS) {
    const path = `/software_deployments/${(await deploy(await newConfig())).json.software_deployment.id}`;
    const changes = [{ output_values: { out: 1 } }, { input_values: { in: 1 } }];
    await Promise.all(changes.map((change) => api.call('PUT', path, change)));
    expect((await api.call('GET', path)).json.software_deployment).toMatchObject(Object.assign({}, ...changes));

    await Promise.all([api.call('PUT', path, { status: 'FAILED' }), api.call('DELETE', path)]);
    expect((await api.call('GET', path)).status).toBe(404);

    const id = await newConfig();
    expect(refusals(await Promise.all([deploy(id), api.call('DELETE', `/software_configs/${id}`)]))).toHaveLength(1);
  }
});

test('a stack fails if the one that it reads is deleted during the reading', async () => {
  const { api, cloud } = await open();
  const outputs = { status: { value: { get_attr: ['net', 'status'] } } };
  const environment = { resource_registry: { resources: { net: { hooks: 'pre-delete' } } } };
  const base = await api.create('base', hot({ net: network('base') }, { outputs }), { environment });
  const lookUp = { type: 'Convect::Lookup', properties: { kind: 'stack', filters: { name: 'base' } } };
  const reader = await api.start('reader', hot({ lookUp }), { environment: pausedAt('lookUp') });
  await api.paused(reader);

  const deleted = [];
  const stop = cloud.intercept(async ({ path }) => {
    if (!path.includes('/networks')) return;
    stop();
    deleted.push((await api.call('DELETE', base)).status);
  });
  await api.proceed(reader, 'lookUp');

  const { stack_status_reason } = await api.settle(reader, 'CREATE_FAILED');
  expect([deleted, stack_status_reason]).toEqual([[204], expect.stringContaining('base was deleted while')]);
});

test('a restore is refused plainly if its snapshot is deleted while it is planned', async () => {
  const { api, cloud } = await open();
  const path = await api.create('web', hot({ disk: { type: 'OS::Cinder::Volume', properties: { size: 1 } } }));
  const snapshot = `${path}/snapshots/${(await api.call('POST', `${path}/snapshots`, {})).json.id}`;
  await api.settle(path, 'SNAPSHOT_COMPLETE');
  const stop = cloud.intercept(async (call) => {
    if (!call.path.includes('/backups')) return;
    stop();
    await api.call('DELETE', snapshot);
  });
  expect((await api.call('POST', `${snapshot}/restore`)).status).toBe(409);
});
