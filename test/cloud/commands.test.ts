// The command line and the service, as several users of one cloud meet them.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';
import { COMMAND, client, folderWith, logIn, spawnService } from '../api/support.js';
import { realCloud } from '../support/target.js';
import { hot, network, newStack, os, port, unique } from './support.js';

const cloud = realCloud ?? 'sandbox';
const envOf = ({ target }) => ({ ...process.env, ...target.env });

test('"drift" exits with 3 for a deleted port and an edited group, and with 0 after --fix', async () => {
  const stack = await newStack();
  const convect = (...words) =>
    new Promise((resolve) => {
      const flags = ['--json', '--cloud', cloud, '--state', stack.target.runtime.folder];
      execFile(process.execPath, [COMMAND, ...words, ...flags], { env: envOf(stack) }, (error, stdout) =>
        resolve({ code: error?.code ?? 0, ...JSON.parse(stdout) }),
      );
    });
  await stack.up(hot({ ...network(), port: port(), group: os('Neutron::SecurityGroup') }));
  const neutron = stack.service('network');
  await neutron.delete(`/ports/${stack.id('port')}`);
  await neutron.post('/security-group-rules', {
    security_group_rule: { security_group_id: stack.id('group'), direction: 'ingress' },
  });

  const { code, changes } = await convect('drift', stack.name);
  expect([code, changes.map(({ path }) => path).sort()]).toEqual([3, ['group', 'port']]);
  expect(await convect('drift', stack.name, '--fix', '--yes')).toMatchObject({ code: 0 });
  expect(await convect('drift', stack.name)).toMatchObject({ code: 0, changes: [] });
});

test('each user sees, uses and removes only the templates that the scopes allow', async () => {
  const env = envOf(await newStack());
  const flags = ['--auth', 'keystone', '--cloud', `${cloud}-admin`, '--listen', '127.0.0.1:0', '--state', folderWith()];
  const { url } = await spawnService(flags, env);
  async function userOf(name, auth) {
    const config = findCloudConfig({ name, env });
    const login = await logIn({ ...config, auth: { ...config.auth, ...auth } });
    return { ...login, ...client(url, login.token) };
  }
  const [demo, colleague] = [await userOf(cloud), await userOf(cloud, { username: 'colleague' })];
  const [other, admin] = [await userOf(`${cloud}-other`), await userOf(`${cloud}-admin`)];
  const publish = async (user, name, scope) =>
    (await user.call('POST', '/templates', { name, scope, type: 'Demo::Thing', template: hot({}) })).status;

  expect([await publish(demo, 'shared', 'project'), await publish(demo, 'open', 'public')]).toEqual([403, 403]);
  const [role] = await admin.keystone.list('/roles', 'roles', { query: { name: 'admin' } });
  const login = { username: unique(), password: randomUUID() };
  const { user: chief } = await admin.keystone.post('/users', {
    user: { name: login.username, password: login.password },
  });
  onTestFinished(() => admin.keystone.delete(`/users/${chief.id}`));
  await admin.keystone.put(`/projects/${demo.projectId}/users/${chief.id}/roles/${role.id}`);
  const shared = await publish(await userOf(cloud, login), 'shared', 'project');
  expect([shared, await publish(demo, 'mine', 'private'), await publish(admin, 'open', 'public')]).toEqual([
    201, 201, 201,
  ]);

  for (const [user, visible] of [
    [demo, ['mine', 'shared', 'open']],
    [colleague, ['shared', 'open']],
    [other, ['open']],
  ]) {
    expect((await user.call('GET', '/templates')).json.templates.map(({ name }) => name)).toEqual(visible);
    for (const name of ['mine', 'shared', 'open']) {
      const template = hot({ thing: { type: 'Demo::Thing', provider: name } });
      const shown = await user.call('GET', `/templates/${name}`);
      const used = await user.call('POST', '/stacks/preview', { stack_name: 'try', template });
      expect([shown.status, used.status], name).toEqual(visible.includes(name) ? [200, 200] : [404, 400]);
    }
  }
  const remove = async (user, name) => (await user.call('DELETE', `/templates/${name}`)).status;
  expect([await remove(colleague, 'mine'), await remove(colleague, 'shared'), await remove(other, 'open')]).toEqual([
    404, 403, 403,
  ]);
  expect(await remove(demo, 'mine')).toBe(204);
});
