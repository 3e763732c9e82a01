import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Cipher } from '../../src/store/cipher.js';
import { LEASE_MS, locateState, Store, StoreUnavailable } from '../../src/store/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { stateOfFormat } from '../store/support.js';
import { networkNamed, REAL, startWorld, valueStack } from './world.js';

let world;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world.close());

async function inRunner(state, work, options) {
  await using runner = await world.runner(state, options);
  return await work(runner);
}

test("another machine sees a stack's resources, events, history and earlier goals", async () => {
  const state = world.newState();
  const seenBy = async ({ stacks }) => [await stacks.resources('app'), await stacks.events('app')];
  const written = await inRunner(state, async (runner) => {
    // Enough for a checkpoint, and for some entries after it.
    for (let n = 0; n < 10; n++) await runner.up('app', valueStack(`take\0${n}`));
    return seenBy(runner);
  });

  await using other = await world.runner(state);
  expect(await seenBy(other)).toEqual(written);
  expect((await other.wait(await other.stacks.up('app', { rollbackTo: 2 }))).outputs.value).toBe('take\x001');
});

test("a project's rows, a signal and a snapshot reach the other runners", async () => {
  const state = world.newState();
  await using first = await world.runner(state);
  await using second = await world.runner(state);
  const resources = {
    config: { type: 'OS::Heat::SoftwareConfig', properties: { config: 'echo hello' } },
    gate: { type: 'OS::Heat::None' },
  };
  const environment = { resource_registry: { resources: { gate: { hooks: 'pre-create' } } } };
  const made = first.up('app', { heat_template_version: '2021-04-16', resources }, { environment });
  await expect.poll(() => second.stacks.hooks('app'), { timeout: 20_000 }).toHaveLength(1);
  await second.stacks.clearHook('app', 'gate', 'pre-create');
  const stack = await made;
  expect(stack.status).toBe('CREATE_COMPLETE');
  await first.wait(await first.stacks.takeSnapshot('app', 'one'));

  await using third = await world.runner(state);
  const { projectId } = await third.runtime.store.allProjects.stacks.get(stack.id);
  const configs = third.runtime.store.project(projectId).softwareConfigs;
  expect(await configs.get(stack.resource('config').physicalId)).toMatchObject({ config: 'echo hello' });
  await third.stacks.deleteSnapshot('app', 'one');
  expect(await inRunner(state, ({ stacks }) => stacks.snapshots('app'))).toEqual([]);
});

test('a move between stacks and a published template reach the other runners', async () => {
  const state = world.newState();
  await inRunner(state, async (runner) => {
    await runner.up('from', valueStack('moved'));
    await runner.up('to', { heat_template_version: '2021-04-16' });
  });
  await inRunner(state, async ({ stacks }) => {
    await stacks.move('from', 'value', 'value', 'to');
    await stacks.publish('saying', testInput(valueStack('published')), { type: 'Team::Saying', default: true });
  });

  await using other = await world.runner(state);
  expect(await other.stacks.resources('from')).toEqual([]);
  expect(await other.stacks.resources('to')).toMatchObject([{ path: 'value' }]);
  const resources = { saying: { type: 'Team::Saying' } };
  expect((await other.up('user', { heat_template_version: '2021-04-16', resources })).status).toBe('CREATE_COMPLETE');
});

test("an earlier release's state is copied in and out whole", async () => {
  const [state, folder, env] = [world.newState(), stateOfFormat(2), await world.machine()];
  const contents = (where) =>
    inRunner(where, async ({ stacks, runtime }) => {
      const all = [];
      for (const { id, goalId } of await runtime.store.allProjects.stacks.list()) {
        const goal = await runtime.store.tree(id).blobs.read(goalId);
        all.push(goal, await stacks.resources(id), await stacks.events(id), await stacks.history(id));
      }
      return [all, runtime.store.keys.derive('a guest')];
    });
  const original = await contents(folder);
  await using local = await Store.open(folder, { env });
  await local.copyTo(state);
  await expect(local.copyTo(state)).rejects.toThrow(/is not empty/);
  expect(await contents(state)).toEqual(original);

  const back = join(world.scratch, 'back');
  mkdirSync(back);
  await using shared = await Store.open(env.XDG_STATE_HOME, { db: state, env });
  await shared.copyTo(join(back, 'convect.db'));
  expect(await contents(back)).toEqual(original);
});

test('a store that goes down midway leaves the stack resumable', async () => {
  const state = world.newState();
  let isDown = false;
  const through = ({ side, method }, proceed) => {
    isDown ||= side === 'cloud' && method === 'POST';
    return side === 'store' && isDown ? undefined : proceed();
  };
  const up = (runner) => runner.up('outage', networkNamed('outage'));
  await expect(inRunner(state, up, { through })).rejects.toThrow(StoreUnavailable);
  expect(await world.named('subnets', 'outage')).toEqual([]);

  world.ahead += LEASE_MS + 1000;
  expect((await inRunner(state, up)).status).toBe('CREATE_COMPLETE');
  expect(await world.named('networks', 'outage')).toHaveLength(1);
});

test('old entries are tidied away, and a process that slept through that is stopped', async () => {
  const state = world.newState();
  const deleted = [];
  function through({ method, path }, proceed) {
    if (method === 'DELETE') deleted.push(path);
    return proceed();
  }
  const [early, now] = [{ ahead: -2 * 24 * 3_600_000 }, () => Date.now() + early.ahead];
  await using sleeper = await world.runner(state, { clock: { now } });
  await inRunner(
    state,
    async (runner) => {
      for (let n = 0; n < 16; n++) {
        if (n === 8) early.ahead = 0;
        await runner.up('app', valueStack(n));
      }
    },
    { through, clock: { now } },
  );

  expect(deleted.filter((path) => /log\/\d+$/.test(path))).toHaveLength(16);
  expect((await inRunner(state, (runner) => runner.show('app'))).outputs.value).toBe(15);
  await expect(sleeper.up('other', valueStack(1))).rejects.toThrow(/for too long/);
});

test.each(['gs://bucket', 'swift:/container', 's3:bucket', 'postgres://u:secret@host/db'])(
  '%s is no state',
  (state) => {
    expect(() => locateState({ state }, {})).toThrow(/^The state is a folder, swift:(?!.*secret)/);
  },
);

test('text that should be sealed, and is not, is refused', () => {
  const cipher = new Cipher(Buffer.alloc(32));
  for (const text of ['{"kind": "cancel"}', 'aes1:', `${cipher.seal('text').slice(0, -8)}AAAAAAA=`])
    expect(() => cipher.open(text)).toThrow(/The state is damaged/);
});

describe.skipIf(REAL)('the objects', () => {
  const state = 's3://bucket/team';
  const entry = (n) => `team/log/${String(n).padStart(12, '0')}`;
  let objects, whole, home;
  beforeAll(async () => {
    ({ objects } = world.mock);
    home = join(world.scratch, 'home');
    const template = { ...networkNamed('payroll'), parameters: { password: { type: 'string', hidden: true } } };
    const updates = async (runner) => {
      for (let n = 0; n < 10; n++) await runner.up('payroll', template, { parameters: { password: `hunter${n}` } });
    };
    await inRunner(state, updates, { env: { XDG_STATE_HOME: home } });
    whole = new Map(objects);
  });

  /** Opening must fail with this message, and change nothing. */
  async function expectRefusal(tamper, message, options) {
    objects.clear();
    for (const [name, body] of whole) objects.set(name, body);
    tamper();
    const before = new Map(objects);
    const plan = ({ stacks }) => stacks.plan('payroll', { repair: true });
    await expect(inRunner(options?.state ?? state, plan, options)).rejects.toThrow(message);
    expect([...objects].filter(([name, body]) => before.get(name) !== body)).toEqual([]);
  }
  const remove = (pattern) => () => [...objects.keys()].map((name) => pattern.test(name) && objects.delete(name));
  const flip = (name) => () => objects.set(name, Buffer.from(objects.get(name).map((byte, n) => byte ^ (n === 40))));

  test('show no name, project or secret, and neither does the disk', async () => {
    const { projectId } = await (await world.sandbox.session()).identity();
    const files = readdirSync(join(home, 'convect')).map((name) => readFileSync(join(home, 'convect', name), 'utf8'));
    expect(files).toEqual(['20']);
    for (const [name, body] of whole)
      expect(name + body.toString('latin1')).not.toMatch(new RegExp(`payroll|hunter|Neutron|${projectId}`));
  });

  test('open with the passphrase as a file may hold it', async () => {
    const env = { CONVECT_KEY: 'correct horse battery staple\u0301\r\n' };
    expect(await inRunner(state, ({ stacks }) => stacks.list(), { env })).toHaveLength(1);
  });

  test.each([
    ['a wrong passphrase', () => {}, /CONVECT_KEY is not the passphrase/, { env: { CONVECT_KEY: 'guess' } }],
    ['no passphrase', () => {}, /Set CONVECT_KEY/, { env: { CONVECT_KEY: '' } }],
    ['no login', () => {}, /Set AWS_ACCESS_KEY_ID/, { env: { AWS_ACCESS_KEY_ID: '' } }],
    ['no bucket', () => {}, /NoSuchBucket/, { state: 's3://other' }],
    ['a path that leads elsewhere', () => {}, /hold only letters/, { state: 's3://bucket/../team' }],
    ['a damaged entry', flip(entry(18)), /log\/0+18 is damaged/],
    ['a damaged checkpoint', flip('team/checkpoint'), /checkpoint is damaged/],
    ['a swapped entry', () => objects.set(entry(18), objects.get(entry(17))), /18 is damaged, or was copied/],
    ['a missing entry', remove(/log\/0+18/), /log\/0+18 is missing/],
    ['a missing key', remove(/team\/key/), /key is missing/],
    ['a missing template', remove(/files\//), /files\/\S+ is missing/],
  ])('are refused with %s', (_, ...rest) => expectRefusal(...rest));

  test('are refused if they are older than this machine has seen them', () =>
    expectRefusal(remove(/log\/0+(19|20)/), /put back to an older version/, { env: { XDG_STATE_HOME: home } }));

  test('are not written to a store that ignores If-None-Match', async () => {
    world.mock.ignoresConditions = true;
    await expectRefusal(() => {}, /cannot do create-only writes/, { state: 's3://bucket/new' });
    const up = (runner) => runner.up('second', networkNamed('second'));
    await expect(inRunner(state, up)).rejects.toThrow(/cannot do create-only writes/);
    expect(await world.named('networks', 'second')).toEqual([]);
    world.mock.ignoresConditions = false;
  });
});
