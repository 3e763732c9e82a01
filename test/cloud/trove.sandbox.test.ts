import { expect, test } from 'vitest';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { attr, hot, newSandboxStack, os, ref } from './support.js';

const mysql = { datastore_type: 'mysql', datastore_version: '8.0' };

test.skipIf(realCloud)('instances and a cluster are made, changed in place and deleted', async () => {
  const stack = await newSandboxStack({ delays: { database: 30 } });
  const member = { flavor: 'm1.small', volume_size: 1, networks: [{ network: 'private' }] };
  const template = (isFirst) =>
    hot(
      {
        db: os('Trove::Instance', {
          ...mysql,
          networks: member.networks,
          name: `db-${isFirst}`,
          flavor: isFirst ? 'm1.tiny' : 'm1.small',
          size: isFirst ? 1 : 2,
          databases: [{ name: 'shop' }, { name: isFirst ? 'old' : 'new' }],
          users: [
            { name: 'app', password: `pass_${isFirst}`, databases: [isFirst ? 'shop' : 'new'] },
            { name: isFirst ? 'ann' : 'bob', password: 'secret', host: '10.0.0.1', databases: ['shop'] },
          ],
        }),
        replicas: os('Trove::Instance', { flavor: 'm1.tiny', size: 1, replica_of: ref('db'), replica_count: 2 }),
        cluster: os('Trove::Cluster', { ...mysql, name: 'many', instances: [member, member] }),
      },
      { host: attr('db', 'hostname'), members: attr('cluster', 'instances') },
    );
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'database', {
    db: '/instances',
    cluster: '/clusters',
  });
  const { outputs } = await stack.up(template(true));
  expect(outputs).toEqual({ host: (await shown('db')).hostname, members: [expect.any(String), expect.any(String)] });
  const { flavor } = await shown('db');
  await api.post(`${pathOf('db')}/databases`, { databases: [{ name: 'by_hand' }] });

  expect((await stack.up(template(false))).replaced).toEqual([]);
  expect(await shown('db')).toMatchObject({ name: 'db-false', volume: { size: 2 }, status: 'ACTIVE' });
  expect((await shown('db')).flavor).not.toEqual(flavor);
  expect(stack.target.cloud.list('database_instances')).toHaveLength(5);
  expect(await api.list(`${pathOf('db')}/databases`, 'databases')).toMatchObject([
    { name: 'shop' },
    { name: 'by_hand' },
    { name: 'new' },
  ]);
  expect(await api.list(`${pathOf('db')}/users`, 'users')).toMatchObject([
    { name: 'app', databases: [{ name: 'new' }] },
    { name: 'bob' },
  ]);

  await api.delete(`${pathOf('db')}/databases/new`);
  expect(await stack.drift()).toEqual(['update db databases']);
  await stack.repair();
  await expectAllDeleted();
  expect(stack.target.cloud.list('database_instances')).toEqual([]);
});

test.skipIf(realCloud)('an unknown version or database is refused before anything is made', async () => {
  const stack = await newSandboxStack();
  const users = [{ name: 'app', password: 'secret', databases: ['shop'] }];
  const errors = await stack.errors(
    hot({ db: os('Trove::Instance', { ...mysql, datastore_version: '1', flavor: 'm1.tiny', size: 1, users }) }),
  );
  expect(errors.join()).toContain('It has: 8.0, 5.7');
  expect(errors.join()).toContain('"shop" is not among');
});
