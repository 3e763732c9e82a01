import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../src/runtime/index.js';
import { scratchFolder } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { databaseOf } from '../support/database.js';
import { hot, os } from '../support/templates.js';

async function closedState() {
  const state = scratchFolder();
  onTestFinished(() => rmSync(state, { recursive: true }));
  await (await Runtime.open({ state })).close();
  return state;
}

const change = (state, statement) => {
  const db = new DatabaseSync(join(state, 'convect.db'));
  db.exec(`${statement}; pragma wal_checkpoint(truncate)`);
  db.close();
};

test.for([
  [
    'a wrong key',
    (state) => writeFileSync(join(state, 'convect.key'), randomBytes(32).toString('base64')),
    'not the one that this database was written with',
  ],
  ['a missing key', (state) => rmSync(join(state, 'convect.key')), 'is missing'],
  [
    'a newer format',
    (state) => change(state, "update settings set value = '999' where name = 'version'"),
    'Upgrade Convect',
  ],
])('state with %s is refused and left untouched', async ([, spoil, message]) => {
  const state = await closedState();
  spoil(state);
  const before = readFileSync(join(state, 'convect.db'));
  await expect(Runtime.open({ state })).rejects.toThrow(message);
  expect(readFileSync(join(state, 'convect.db')).equals(before)).toBe(true);
});

test('an owner that was frozen past its lease writes nothing when it wakes', async () => {
  await using sandbox = await startSandbox();
  const template = hot({ first: os('Neutron::Net'), second: os('Neutron::Net', {}, { depends_on: 'first' }) });
  const before = sandbox.cloud.list('networks').length;
  let frozen;
  const isFrozen = new Promise((resolve) => {
    const stop = sandbox.cloud.intercept(async ({ method, path }, proceed) => {
      if (method !== 'POST' || !path.endsWith('/networks')) return undefined;
      stop();
      const reply = await proceed();
      void frozen.kill('SIGSTOP');
      resolve();
      return reply;
    });
  });
  frozen = sandbox.spawnUp('app', template);
  await isFrozen;
  await expect(sandbox.up('app', template)).rejects.toThrow(/process \d+ on .* holds it/);

  await databaseOf(sandbox.runtime.store).updateTable('roots').set({ leaseExpiresAt: 1 }).execute();
  const stack = await sandbox.up('app', template);
  const events = await sandbox.stacks.events('app');
  await frozen.kill('SIGCONT');

  expect([stack.status, sandbox.cloud.list('networks').length]).toEqual(['CREATE_COMPLETE', before + 2]);
  expect([await sandbox.show('app').then(({ resources }) => resources), await sandbox.stacks.events('app')]).toEqual([
    stack.resources,
    events,
  ]);
});
