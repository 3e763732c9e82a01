import { expect, test } from 'vitest';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { eventually, network, startWorld } from '../api/support.js';
import { scalable, thing, watching } from './support.js';

const empty = (resource, more) => scalable({ min_size: 0, resource }, more);
const history = async ({ stacks }) => (await stacks.history('web')).map(({ status }) => status);
const status = async ({ stacks }) => (await stacks.show('web', { outputs: false })).status;

/** Starts a scale-out whose member waits for the cloud until the result is called. */
async function scaleSlowly(sandbox) {
  let release;
  const stop = sandbox.cloud.intercept(async ({ method, path }, proceed) => {
    if (method !== 'POST' || !path.endsWith('/networks')) return undefined;
    stop();
    await new Promise((resolve) => (release = resolve));
    return proceed();
  });
  await sandbox.stacks.signal('web', 'up');
  await eventually(() => release).toBeDefined();
  return release;
}

test('scaling shows as busy, leaves a plan good, and is waited for', async () => {
  await using sandbox = await startSandbox();
  const { stacks } = sandbox;
  await sandbox.up('web', empty(network('member')));
  const target = { input: testInput(empty(network('member'), { extra: thing() })) };
  const { approval } = await stacks.plan('web', target);
  const release = await scaleSlowly(sandbox);
  expect([await status(sandbox), (await stacks.list())[0].status]).toEqual(['SCALE_IN_PROGRESS', 'SCALE_IN_PROGRESS']);
  await expect(stacks.abandon('web')).rejects.toThrow(/SCALE_IN_PROGRESS/);
  const started = await stacks.up('web', target, { approval });
  expect(await history(sandbox)).toEqual(['CREATE_COMPLETE', 'SCALE_IN_PROGRESS', 'UPDATE_IN_PROGRESS']);
  release();
  await sandbox.wait(started);
  expect(await history(sandbox)).toEqual(['CREATE_COMPLETE', 'SCALE_COMPLETE', 'UPDATE_COMPLETE']);

  await stacks.signal('web', 'up');
  await sandbox.runtime.idle(started.id);
  expect((await stacks.timing('web')).steps.map(({ path }) => path)).toEqual(['group', 'group/2']);
  const { changes } = await stacks.plan('web', { rollbackTo: null });
  expect(changes.map(({ path, action }) => `${action} ${path}`)).toEqual(['delete extra']);
});

test('a failure to scale shows on the stack', async () => {
  await using sandbox = await startSandbox();
  const { id } = await sandbox.up('web', empty(thing({ fail: true })));
  await sandbox.stacks.signal('web', 'up');
  await sandbox.runtime.idle(id);
  expect(await sandbox.stacks.show('web')).toMatchObject({
    status: 'SCALE_FAILED',
    reason: expect.stringContaining('resources.group.resources.1'),
  });
});

test('scaling can be cancelled, and a delete supersedes it', async () => {
  await using sandbox = await startSandbox();
  const { stacks } = sandbox;
  const { id } = await sandbox.up('web', empty(thing({ action_wait_secs: { create: -1 } })));
  const grow = async () => {
    await stacks.signal('web', 'up');
    await eventually(async () => (await stacks.resources('web')).map((each) => each.status)).toContain(
      'CREATE_IN_PROGRESS',
    );
  };
  await grow();
  await stacks.cancel('web');
  await sandbox.runtime.idle(id);
  await grow();
  expect((await sandbox.down('web')).status).toBe('DELETE_COMPLETE');
  expect((await stacks.history(id)).map(({ reason }) => reason).slice(1, 3)).toEqual([
    'Stack SCALE cancelled.',
    'Superseded by DELETE',
  ]);
});

test("a signal that is repeated with its key counts once, and Heat's routes show no scaling of the root", async () => {
  const world = await startWorld();
  const api = await world.as('demo');
  const path = await api.create('web', scalable());
  const group = watching(api, path);
  const { up } = await group.outputs();
  const send = (key) => fetch(up, { method: 'POST', headers: { 'idempotency-key': key } });
  const replies = await Promise.all(['a', 'a', 'b', 'a', 'k'.repeat(256)].map(send));
  expect(replies.map((reply) => reply.status)).toEqual([200, 200, 200, 200, 400]);
  const user = await world.as('demo', { headers: { 'idempotency-key': 'c' } });
  for (const _ of [1, 2]) expect((await user.call('POST', `${path}/resources/up/signal`)).status).toBe(200);
  await group.rests(4, 3);
  await api.settle(path, 'CREATE_COMPLETE');
  expect((await api.call('GET', `${path}/events`)).text).not.toContain('SCALE');
});
