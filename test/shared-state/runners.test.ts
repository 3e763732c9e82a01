import { afterAll, beforeAll, expect, test } from 'vitest';
import { Refusal } from '../../src/engine/index.js';
import { LEASE_MS } from '../../src/store/index.js';
import { networkNamed, REAL, startWorld } from './world.js';

/** On the mock, the tests that go through each call take only every so many. */
const STRIDE = Number(process.env.CONVECT_TEST_STRIDE ?? (REAL ? 1 : 5));
const LONG = { timeout: 900_000 };

let world;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world.close());

/** A promise, and the function that resolves it. */
function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

const runners = (count, state) => Promise.all(Array.from({ length: count }, () => world.runner(state)));

async function expectOneOfEach(runner, name) {
  const stack = await runner.show(name);
  expect(stack.status, stack.reason).toMatch(/^(CREATE|UPDATE)_COMPLETE$/);
  expect(await world.named('networks', name)).toMatchObject([{ id: stack.resource('net').physicalId }]);
  expect(await world.named('subnets', name)).toMatchObject([{ id: stack.resource('subnet').physicalId }]);
}

async function withSlowWrites(work) {
  let count = 0;
  if (world.mock) world.mock.writeMs = () => (++count * 7) % 30;
  await work().finally(() => world.mock && Object.assign(world.mock, { writeMs: () => 0 }));
}

test('ten runners that create one name at once, in a new state, make one stack', () =>
  withSlowWrites(async () => {
    const state = world.newState();
    const all = await runners(10, state);
    const target = networkNamed('raced');
    const results = await Promise.allSettled(all.map((runner) => runner.up('raced', target)));
    await Promise.all(all.map((runner) => runner.close()));

    expect(results.filter(({ value }) => value?.status === 'CREATE_COMPLETE')).toHaveLength(1);
    for (const { reason } of results) if (reason) expect(reason).toBeInstanceOf(Refusal);
    await using reader = await world.runner(state);
    expect(await reader.stacks.list()).toHaveLength(1);
    await expectOneOfEach(reader, 'raced');
  }));

test('different stacks run side by side', () =>
  withSlowWrites(async () => {
    const state = world.newState();
    const count = 4;
    // No runner's subnet is made until every runner has asked for one.
    const waiting = [];
    const through = async ({ method, path }, proceed) => {
      if (method === 'POST' && path.endsWith('/subnets'))
        await new Promise((resolve) => waiting.push(resolve) === count && waiting.map((release) => release()));
      return proceed();
    };
    const names = Array.from({ length: count }, (_, n) => `side${n}`);
    await Promise.all(
      names.map(async (name) => {
        await using runner = await world.runner(state, { through });
        await runner.up(name, networkNamed(name));
      }),
    );

    await using reader = await world.runner(state);
    for (const name of names) await expectOneOfEach(reader, name);
  }));

/** Runs `work` on a runner that is cut off from the store and the cloud at this step. False if it never got that far. */
async function killedAt(step, state, work) {
  let steps = 0;
  const isDead = () => steps > step;
  // Each call that changes something is two steps: it is carried out, and its reply arrives.
  async function through({ isChange }, proceed) {
    if (isChange) steps++;
    if (isDead()) return undefined;
    const reply = await proceed();
    if (isChange) steps++;
    return isDead() ? undefined : reply;
  }
  try {
    await using victim = await world.runner(state, { through });
    await work(victim);
  } catch (error) {
    if (!isDead()) throw error;
  }
  world.ahead += LEASE_MS + 1000;
  return isDead();
}

test('a fresh runner finishes a create that was killed before or after any call', LONG, async () => {
  const state = world.newState();
  await (await world.runner(state)).close();
  let step = 0;
  for (let wasKilled = true; wasKilled; step += STRIDE) {
    const name = `made${step}`;
    wasKilled = await killedAt(step, state, (victim) => victim.up(name, networkNamed(name)));
    await using fresh = await world.runner(state);
    await fresh.up(name, networkNamed(name));
    await expectOneOfEach(fresh, name);
  }
  expect(step).toBeGreaterThan(30);
});

test('a fresh runner finishes a delete that was killed before or after any call', LONG, async () => {
  const state = world.newState();
  await using first = await world.runner(state);
  let step = 0;
  for (let wasKilled = true; wasKilled; step += STRIDE * 2 - 1) {
    const name = `gone${step}`;
    await first.up(name, networkNamed(name));
    wasKilled = await killedAt(step, state, (victim) => victim.down(name));
    await using fresh = await world.runner(state);
    if ((await fresh.stacks.list()).length > 0) expect((await fresh.down(name)).status).toBe('DELETE_COMPLETE');
    expect([...(await world.named('networks', name)), ...(await world.named('subnets', name))]).toEqual([]);
  }
  expect(step).toBeGreaterThan(20);
});

test('a state whose first runner was killed while it made the key still opens', LONG, async () => {
  for (let step = 0, wasKilled = true; wasKilled; step += STRIDE * 2 - 1) {
    const state = world.newState();
    wasKilled = await killedAt(step, state, () => {});
    await using fresh = await world.runner(state);
    expect((await fresh.up('empty', { heat_template_version: '2021-04-16' })).status).toBe('CREATE_COMPLETE');
  }
});

test("a runner waits out a dead holder's lease by itself, and a live holder is not displaced", async () => {
  const state = world.newState();
  const [reached, release] = [latch(), latch()];
  const through = async ({ method, path }, proceed) => {
    if (method === 'POST' && path.endsWith('/subnets')) {
      reached.open();
      await release.opened;
    }
    return proceed();
  };
  await using holder = await world.runner(state, { through });
  const held = holder.up('held', networkNamed('held'));
  await reached.opened;
  const hurried = {
    after(milliseconds, callback) {
      world.ahead += milliseconds;
      setTimeout(callback, 20);
    },
  };
  await using other = await world.runner(state, { clock: hurried });
  await other.runtime.supervisor.outwaitSilentHolder((await other.show('held')).id);
  await expect(other.up('held', networkNamed('held'))).rejects.toThrow(/holds it/);
  release.open();
  expect((await held).status).toBe('CREATE_COMPLETE');

  await killedAt(16, state, (victim) => victim.up('dead', networkNamed('dead')));
  world.ahead -= LEASE_MS + 1000;
  await using fresh = await world.runner(state, { clock: hurried });
  await expect(fresh.up('dead', networkNamed('dead'))).rejects.toThrow(/holds it/);
  await fresh.runtime.supervisor.outwaitSilentHolder((await fresh.show('dead')).id);
  await fresh.up('dead', networkNamed('dead'));
  await expectOneOfEach(fresh, 'dead');
});

test('a runner that froze at any call, and wakes after a takeover, changes nothing more', LONG, async () => {
  const state = world.newState();
  await (await world.runner(state)).close();
  let step = 0;
  for (let hasFrozen = true; hasFrozen; step += STRIDE) {
    const name = `frozen${step}`;
    let [steps, isAwake] = [0, false];
    const [frozen, woken, late] = [latch(), latch(), []];
    async function pass(isChange) {
      if (isChange) steps++;
      if (steps <= step) return;
      frozen.open(true);
      await woken.opened;
    }
    async function through(call, proceed) {
      const isLate = isAwake && call.isChange;
      // A call to the cloud that has left arrives. One to the store may also be held up on its way.
      if (call.side === 'store') await pass(call.isChange);
      const answer = await proceed();
      if (isLate && answer.reply.statusCode < 300) late.push(`${call.method} ${call.path}`);
      await pass(call.isChange);
      return answer;
    }
    const sleeper = await world.runner(state, { through });
    const ended = sleeper.up(name, networkNamed(name)).catch(() => {});
    hasFrozen = await Promise.race([frozen.opened, ended.then(() => false)]);

    world.ahead += LEASE_MS + 1000;
    await using taker = await world.runner(state);
    await taker.up(name, networkNamed(name));
    const events = await taker.stacks.events(name);
    isAwake = true;
    woken.open();
    await ended;
    await sleeper.close();

    expect(late, `step ${step}`).toEqual([]);
    await using reader = await world.runner(state);
    await expectOneOfEach(reader, name);
    expect(await reader.stacks.events(name)).toHaveLength(events.length);
  }
  expect(step).toBeGreaterThan(30);
});

test('a takeover by a runner whose clock is far ahead stops the owner, and loses nothing', async () => {
  const state = world.newState();

  async function through({ method, path }, proceed) {
    const answer = await proceed();
    if (method === 'POST' && path.endsWith('/networks')) await taker.up('skew', networkNamed('skew'));
    return answer;
  }
  await using owner = await world.runner(state, { through });
  let skew = 0;
  await using taker = await world.runner(state, { clock: { now: () => Date.now() + world.ahead + skew } });
  skew = 60_000;
  await owner.up('skew', networkNamed('skew'));

  await expectOneOfEach(taker, 'skew');
  expect(await owner.stacks.history('skew')).toHaveLength(1);
});
