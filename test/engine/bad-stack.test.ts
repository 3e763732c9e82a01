import { expect, test } from 'vitest';
import { defineResource } from '../../src/plugin/index.js';
import { MAX_FAILURES } from '../../src/store/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { eventually } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { hot, os, thing } from '../support/templates.js';

const rows = (sandbox) => databaseOf(sandbox.runtime.store);
const statusOf = async ({ stacks }, name) => (await stacks.show(name, { outputs: false })).status;
const endless = hot({ slow: thing({ action_wait_secs: { update: -1 } }) });

/** Leaves the stack as an owner does that dies in the middle of an update. */
async function orphan(sandbox, name, root = {}) {
  const { id } = await sandbox.up(name, endless);
  const db = rows(sandbox);
  await db.updateTable('operations').set({ status: 'IN_PROGRESS' }).where('rootId', '=', id).execute();
  await db.updateTable('stacks').set({ status: 'IN_PROGRESS' }).where('id', '=', id).execute();
  const holder = JSON.stringify({ pid: 1, space: 'another machine' });
  await db
    .updateTable('roots')
    .set({ holder, leaseExpiresAt: 1, ...root })
    .where('id', '=', id)
    .execute();
  return id;
}

test('a stack whose owners keep dying is marked as failed, and can be deleted', async () => {
  await using sandbox = await startSandbox();
  const { supervisor } = sandbox.runtime;
  await orphan(sandbox, 'killer', { failures: MAX_FAILURES - 1 });
  await orphan(sandbox, 'bystander');
  await supervisor.resumeUnattended();
  await eventually(() => statusOf(sandbox, 'killer')).toBe('CREATE_FAILED');
  await eventually(() => statusOf(sandbox, 'bystander')).toBe('CREATE_COMPLETE');
  expect((await sandbox.show('killer')).reason).toContain('5 processes in a row died');
  expect(await supervisor.unattended()).toEqual([]);
  expect((await sandbox.down('killer')).status).toBe('DELETE_COMPLETE');
});

test('a stack that fails its owner is taken again ever later, and then fails with the cause', async () => {
  await using sandbox = await startSandbox();
  const { supervisor } = sandbox.runtime;
  supervisor.retryPolicy = { pausesMs: [], inFlightMs: 0 };
  const id = await orphan(sandbox, 'bad');
  await rows(sandbox).updateTable('operations').set({ request: 'damaged' }).execute();
  const pauses = [];
  while ((await statusOf(sandbox, 'bad')) === 'CREATE_IN_PROGRESS') {
    const before = Date.now();
    await supervisor.takeOver(id);
    await supervisor.released(id);
    pauses.push(Math.max(0, (await sandbox.runtime.store.tree(id).root()).retakeAt - before));
  }
  expect(pauses).toHaveLength(MAX_FAILURES - 1);
  for (const [index, least] of [1000, 2000, 4000].entries()) expect(pauses[index]).toBeGreaterThanOrEqual(least);
  expect((await sandbox.show('bad')).reason).toContain('The state is damaged');
  expect((await sandbox.down('bad')).status).toBe('DELETE_COMPLETE');
});

test('a stack is not taken before its backoff ends, and a cancel does not wait for that', async () => {
  await using sandbox = await startSandbox();
  await orphan(sandbox, 'bad', { failures: 2, retakeAt: Date.now() + 60_000 });
  expect(await sandbox.runtime.supervisor.unattended()).toEqual([]);
  expect(await sandbox.wait(await sandbox.stacks.cancel('bad'))).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringMatching(/^Cancelled/),
  });
});

test.each(['damaged', 'aes1:damaged'])('with the row "%s", a stack is not updated, but can go', async (state) => {
  await using sandbox = await startSandbox();
  const template = hot({
    plain: os('Neutron::Net', { name: 'plain' }),
    kept: os('Neutron::Net', { name: 'kept' }, { deletion_policy: 'Retain' }),
  });
  for (const name of ['deleted', 'abandoned']) await sandbox.up(name, template);
  await rows(sandbox).updateTable('resources').set({ state }).execute();
  await rows(sandbox)
    .updateTable('roots')
    .set((root) => ({ fence: root('fence', '+', 1) }))
    .execute();
  await expect(sandbox.up('deleted', template)).rejects.toThrow(/cannot be read/);
  // A mark would write over what is left of the row.
  await expect(sandbox.stacks.markHealth('deleted', 'plain', true)).rejects.toThrow(/cannot be read/);
  expect((await sandbox.down('deleted')).status).toBe('DELETE_COMPLETE');
  const { resources } = JSON.parse((await sandbox.stacks.abandon('abandoned')).document);
  const left = sandbox.cloud.list('networks').filter(({ name }) => ['plain', 'kept'].includes(name));
  expect(left.map(({ name }) => name).sort()).toEqual(['kept', 'kept', 'plain']);
  expect(left.map(({ id }) => id)).toContain(resources.plain.resource_id);
});

test("a type whose `claims` has begun to throw does not keep its resource's stack", async () => {
  let isBroken = false;
  const type = defineResource({
    type: 'Acme::Thing',
    description: 'A thing.',
    properties: {},
    claims() {
      if (isBroken) throw new Error('The plugin is broken.');
      return [];
    },
  });
  await using sandbox = await startSandbox({ plugins: [{ types: [type] }] });
  await sandbox.up('app', hot({ thing: { type: 'Acme::Thing' } }));
  await rows(sandbox).updateTable('resources').set({ current: 0 }).execute();
  await rows(sandbox).updateTable('roots').set({ fence: 100 }).execute();
  isBroken = true;
  expect((await sandbox.down('app')).status).toBe('DELETE_COMPLETE');
});

test('a second `up` is refused while the first waits for a worker', async () => {
  await using sandbox = await startSandbox();
  await orphan(sandbox, 'app', { holder: null, leaseExpiresAt: 0 });
  sandbox.runtime.supervisor.isInCluster = true;
  await expect(sandbox.up('app', hot({}))).rejects.toThrow(/waits for a worker/);
});
