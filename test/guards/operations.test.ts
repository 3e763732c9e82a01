// A plan has a base, and an operation has a handle.
import { expect, test } from 'vitest';
import { follow, localAccess, Runtime, Stacks } from '../../src/runtime/index.js';
import { attr, brief, hot, os, thing, value } from '../support/templates.js';
import { server, sharedSandbox, target, volume } from './support.js';

const { sandbox, stacks, newName, exists } = await sharedSandbox();
const goal = (given) => target(hot({ a: value(given) }, { a: attr('a', 'value') }));

/** Starts an operation in a runtime of its own, and closes that once the cloud has carried out the call that `isLast` picks. */
async function interrupt(start, isLast) {
  const runtime = await Runtime.open({ state: sandbox.runtime.folder, env: { ...sandbox.env } });
  const closed = new Promise((resolve) => {
    const stop = sandbox.cloud.intercept((request) => {
      if (!isLast(request)) return;
      stop();
      resolve(runtime.close());
    });
  });
  const started = await start(new Stacks(runtime, localAccess(runtime, 'sandbox')));
  await closed;
  return started;
}

test.for([
  ['another update', (name) => stacks.up(name, goal('theirs')).then((started) => sandbox.wait(started))],
  ['a mark', (name) => stacks.markHealth(name, 'a', true)],
  ['new protection', (name) => stacks.protect(name, [], true)],
  ['a delete and a new stack of that name', (name) => sandbox.down(name).then(() => sandbox.up(name, hot()))],
])('a plan is refused after %s', async ([, meanwhile]) => {
  const name = newName();
  await sandbox.wait(await stacks.up(name, goal('first')));
  const mine = goal('mine');
  const [{ approval }, deletion] = [await stacks.plan(name, mine), await stacks.plan(name, { delete: true })];
  await meanwhile(name);
  await expect(stacks.up(name, mine, { approval })).rejects.toMatchObject({ code: 'stale' });
  await expect(stacks.down(name, { approval: deletion.approval })).rejects.toThrow(/has changed since|protected/);
});

test('an approval is good only for the goal that was planned, and a create only while the name is free', async () => {
  const name = newName();
  const { approval } = await stacks.plan(name, goal('planned'));
  await expect(stacks.up(name, goal('other'), { approval })).rejects.toMatchObject({ code: 'stale' });
  await sandbox.wait(await stacks.up(name, goal('theirs')));
  await expect(stacks.up(name, goal('planned'), { approval })).rejects.toMatchObject({ code: 'stale' });
});

test('following an operation gives its own end, whatever the stack has done since', async () => {
  const name = newName();
  const failed = await stacks.up(name, target(hot({ a: thing({ fail: true }) })));
  await sandbox.wait(failed);
  await sandbox.wait(await stacks.up(name, goal('mended')));
  expect((await follow(stacks, failed)).status).toBe('CREATE_FAILED');
});

test('a repair applies only what its plan showed', async () => {
  const name = newName();
  const net = (label) => os('Neutron::Net', { name: label });
  const stack = await sandbox.up(name, hot({ shown: net('shown'), later: net('later'), data: volume() }));
  const [network, storage] = ['network', 'block-storage'].map(async (type) => (await sandbox.session()).service(type));
  const change = async (path, fields) =>
    (await network).put(`/networks/${stack.resource(path).physicalId}`, { network: fields });
  await change('shown', { name: 'by hand' });
  const repair = { repair: true };
  const { approval } = await stacks.plan(name, repair);
  await change('shown', { admin_state_up: false });
  await change('later', { name: 'by hand' });
  await (await storage).delete(`/volumes/${stack.resource('data').physicalId}`);

  expect((await sandbox.wait(await stacks.up(name, repair, { approval }))).status).toBe('UPDATE_COMPLETE');
  const { changes } = await stacks.plan(name, { repair: true });
  expect(brief(changes)).toEqual(['create data', 'update later', 'update shown']);
  expect(changes.find(({ path }) => path === 'shown').properties.map((each) => each.name)).toEqual(['admin_state_up']);
});

test.for(['SUSPEND', 'RESUME'])(
  'an interrupted %s, asked for again, is finished as the same operation',
  async (action) => {
    const name = newName();
    await sandbox.up(name, hot({ a: server(), b: server({}, { depends_on: 'a' }) }));
    if (action === 'RESUME') await sandbox.wait(await stacks.act(name, 'SUSPEND'));
    const first = await interrupt(
      (other) => other.act(name, action),
      ({ path }) => path.endsWith('/action'),
    );
    expect((await stacks.show(name, { outputs: false })).interrupted).toBe(true);

    const second = await stacks.act(name, action);
    expect([second.operation, (await sandbox.wait(second)).status]).toEqual([first.operation, `${action}_COMPLETE`]);
  },
);

test('a snapshot cannot be deleted while it is being restored', async () => {
  const name = newName();
  await sandbox.up(name, hot({ a: volume(), b: volume({}, { depends_on: 'a' }) }));
  await sandbox.wait(await stacks.takeSnapshot(name, 'saved'));
  await interrupt(
    (other) => other.up(name, { snapshot: 'saved' }),
    ({ path }) => path.endsWith('/restore'),
  );

  await expect(stacks.deleteSnapshot(name, 'saved')).rejects.toThrow('being restored');
  expect((await sandbox.wait(await stacks.up(name, { snapshot: 'saved' }))).status).toBe('RESTORE_COMPLETE');
  await stacks.deleteSnapshot(name, 'saved');
});

test('the rollback after a cancel needs consent only for data that was there before', async () => {
  const name = newName();
  await sandbox.up(name, hot());
  const failed = await sandbox.up(name, hot({ old: volume(), bad: thing({ fail: true }, { depends_on: 'old' }) }));
  await stacks.up(
    name,
    target(
      hot({
        old: volume(),
        fresh: volume(),
        slow: thing({ action_wait_secs: { create: 60 } }, { depends_on: 'fresh' }),
      }),
    ),
  );
  await expect
    .poll(async () => (await sandbox.show(name)).resource('slow').status, { timeout: 30_000 })
    .toBe('CREATE_IN_PROGRESS');

  const refused = await sandbox.spawn('cancel', name, '--rollback').finished;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('lose the data of old.')]);
  expect(exists('volumes', failed.resource('old').physicalId)).toBe(true);
  const { approval } = await stacks.plan(name, { undo: true });
  expect((await sandbox.wait(await stacks.cancel(name, { rollback: true, approval }))).status).toBe(
    'ROLLBACK_COMPLETE',
  );
});

test("rollback and drift --fix leave the stack's settings alone", async () => {
  const name = newName();
  const settings = { rollback: true, timeoutMinutes: 7, tags: ['prod'] };
  for (const given of ['one', 'two']) await sandbox.wait(await stacks.up(name, goal(given), settings));
  for (const command of [
    ['rollback', name],
    ['drift', name, '--fix'],
  ])
    expect((await sandbox.spawn(...command).finished).code).toBe(0);
  expect((await stacks.plan(name, goal('one'), settings)).stack_changes).toEqual([]);
});
