import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { databaseOf } from '../support/database.js';
import { hot, os } from '../support/templates.js';

const script = (word) => `echo "${word} é \\" $& \\\\"\n`.repeat(1000);
const configs = (word, more) =>
  hot({
    group: os('Heat::ResourceGroup', { count: 10, resource_def: os('Heat::SoftwareConfig', { config: script(word) }) }),
    own: os('Heat::SoftwareConfig', { config: script(word) }, more),
  });
const rowsOf = ({ runtime }, table) => databaseOf(runtime.store).selectFrom(table).selectAll().execute();

test('a long text is stored once, is read whole, and lasts as long as a config that has it', async () => {
  await using sandbox = await startSandbox();
  const { store } = sandbox.runtime;
  const stack = await sandbox.up('app', configs('one', { deletion_policy: 'Retain' }));
  for (const table of ['stacks', 'resources', 'events', 'softwareConfigs'])
    for (const row of await rowsOf(sandbox, table)) expect(JSON.stringify(row).length).toBeLessThan(5000);

  const tree = store.tree(stack.id);
  const [{ sequence }] = await tree.events({ names: ['own'] });
  expect(JSON.parse(await tree.eventProperties(sequence)).config).toBe(script('one'));
  await databaseOf(store).updateTable('roots').set({ fence: 100 }).execute();
  expect(await sandbox.changes('app', configs('one', { deletion_policy: 'Retain' }))).toEqual([]);

  const { softwareConfigs } = store.project((await tree.stacks.get(stack.id)).projectId);
  const { physicalId } = stack.resource('own');
  await sandbox.down('app');
  await store.purgeDeletedStacks(Date.now() + 1);
  expect((await softwareConfigs.get(physicalId)).config).toBe(script('one'));
  expect(await rowsOf(sandbox, 'blobs')).toHaveLength(1);
  await softwareConfigs.delete(physicalId);
  await store.purgeDeletedStacks(0);
  expect(await rowsOf(sandbox, 'blobs')).toEqual([]);
});

test('a long history loses its oldest entries, with what only they need', async () => {
  await using sandbox = await startSandbox();
  const db = databaseOf(sandbox.runtime.store);
  await sandbox.up('app', configs('one'));
  const blobsOfOneGoal = (await rowsOf(sandbox, 'blobs')).length;
  await sandbox.up('app', configs('two'));
  const newest = { ...(await rowsOf(sandbox, 'operations')).at(-1), requestedAt: Date.now() + 1 };
  await db
    .insertInto('operations')
    .values(Array.from({ length: 517 }, (_, index) => ({ ...newest, number: index + 3 })))
    .execute();
  await db.updateTable('roots').set({ operation: 519 }).execute();

  await sandbox.wait(await sandbox.stacks.act('app', 'CHECK'));
  expect(await sandbox.stacks.history('app')).toHaveLength(501);
  expect(await rowsOf(sandbox, 'blobs')).toHaveLength(blobsOfOneGoal);
  await db.updateTable('roots').set({ fence: 100 }).execute();
  expect(await sandbox.changes('app', configs('two'))).toEqual([]);
});
