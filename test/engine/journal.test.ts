import { expect, onTestFinished, test, vi } from 'vitest';
import { SYSTEM_CLOCK } from '../../src/engine/model/clock.js';
import { newInstance, transition } from '../../src/engine/model/instance.js';
import { Tree } from '../../src/engine/model/tree.js';
import { newRootStack } from '../../src/engine/requests/submit.js';
import { Journal } from '../../src/engine/run/journal.js';
import { LEASE_MS, LeaseLost, Store } from '../../src/store/index.js';
import { folderWith } from '../api/support.js';

async function start() {
  const time = { now: 1000 };
  const clock = { ...SYSTEM_CLOCK, now: () => time.now };
  const store = await Store.open(folderWith(), { now: clock.now });
  onTestFinished(() => store.close());
  const stack = newRootStack(
    'id',
    'web',
    { projectId: 'p', userId: 'u', userName: 'u' },
    { goalId: 'g', description: '', parameters: {} },
    0,
  );
  await store.withStack('id', (transaction) => transaction.insert(stack, {}));
  const take = (id) => store.withStack('id', (transaction) => transaction.takeLease({ id, isDead: () => false }));
  const failures = [];
  const journal = new Journal({ store, clock }, await take('first'), (error) => failures.push(error));
  const { root } = await Tree.load(store.tree('id'));
  return {
    time,
    store,
    take,
    journal,
    failures,
    instance: (name) => newInstance(root, { name, type: 'T' }, 'T', 0),
    stored: async () =>
      [...(await Tree.load(store.tree('id'))).instances()].map(({ name, lifecycle }) => `${name} ${lifecycle.phase}`),
  };
}

test('all that changes in one turn is written in one transaction, in its last state', async () => {
  const { store, journal, instance, stored } = await start();
  const transactions = vi.spyOn(store, 'withLease');
  const [a, b, c] = ['a', 'b', 'c'].map(instance);
  const commits = [a, b, c].map((each) => {
    transition(journal, each, { kind: 'create-begun' });
    return journal.commit();
  });
  transition(journal, b, { kind: 'applied' });
  journal.forget(c);
  await Promise.all(commits);
  expect([transactions.mock.calls.length, await stored()]).toEqual([1, ['a creating', 'b live']]);
});

test('each write renews the lease, and once another process has taken it nothing more is written', async () => {
  const { time, take, journal, failures, instance, stored } = await start();
  time.now += LEASE_MS - 1;
  await journal.commit();
  time.now += LEASE_MS - 1;
  expect(await take('second')).toBeUndefined();
  time.now += 2;
  expect(await take('second')).toBeDefined();

  journal.touch(instance('late'));
  await expect(journal.commit()).rejects.toThrow(LeaseLost);
  await expect(journal.write()).rejects.toThrow(LeaseLost);
  expect([failures[0], await stored()]).toEqual([expect.any(LeaseLost), []]);
});

test('all that changes during a slow write shares the next one', async () => {
  const { journal, instance, stored, store } = await start();
  let release;
  const slow = journal.write(
    () =>
      new Promise((resolve) => {
        release = resolve;
      }),
  );
  await vi.waitUntil(() => release);
  const transactions = vi.spyOn(store, 'withLease');
  const commits = [];
  for (const name of ['a', 'b', 'c']) {
    transition(journal, instance(name), { kind: 'create-begun' });
    commits.push(journal.commit());
    await new Promise(setImmediate);
  }
  release();
  await Promise.all([slow, ...commits]);
  expect([transactions.mock.calls.length, (await stored()).length]).toEqual([1, 3]);
});
