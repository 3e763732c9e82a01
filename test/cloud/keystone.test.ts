import { expect, test } from 'vitest';
import { inspector } from './services.js';
import { attr, hot, newStack, os, ref, unique } from './support.js';

async function grantsOf(api, filter) {
  const all = await api.list('/role_assignments', 'role_assignments', { query: filter });
  return all.map(({ role, scope }) => `${role.id} ${Object.keys(scope)}`).sort();
}

test('a directory and a catalog entry are made, changed in place and deleted', { timeout: 120_000 }, async () => {
  const stack = await newStack({ admin: true });
  const name = unique();
  const inProject = { role: ref('role'), project: ref('project') };
  const inDomain = { role: ref('role'), domain: ref('domain') };
  const template = (isFirst) =>
    hot(
      {
        domain: os('Keystone::Domain', { name, description: `first: ${isFirst}` }),
        project: os('Keystone::Project', {
          domain: ref('domain'),
          name: 'work',
          tags: isFirst ? ['a'] : [],
          enabled: isFirst,
        }),
        role: os('Keystone::Role', { name: `${name}-${isFirst}` }),
        group: os('Keystone::Group', {
          domain: ref('domain'),
          ...(isFirst ? { roles: [inProject] } : { name: 'staff' }),
        }),
        user: os('Keystone::User', {
          domain: ref('domain'),
          name: 'ann',
          password: `secret-${isFirst}`,
          ...(isFirst
            ? { groups: [ref('group')], default_project: ref('project') }
            : { email: 'ann@example.org', roles: [inProject] }),
        }),
        userGrant: os('Keystone::UserRoleAssignment', { user: ref('user'), roles: isFirst ? [] : [inDomain] }),
        groupGrant: os('Keystone::GroupRoleAssignment', { group: ref('group'), roles: isFirst ? [] : [inDomain] }),
        region: os('Keystone::Region', { id: name, description: `first: ${isFirst}` }),
        service: os('Keystone::Service', {
          name,
          type: name,
          enabled: false,
          ...(!isFirst && { description: 'ours' }),
        }),
        endpoint: os('Keystone::Endpoint', {
          service: ref('service'),
          region: ref('region'),
          interface: isFirst ? 'internal' : 'admin',
          url: 'http://service.invalid/',
        }),
      },
      { domain: attr('user', 'domain_id') },
    );
  const kinds = ['domain', 'project', 'role', 'group', 'user', 'region', 'service', 'endpoint'];
  const { shown, api, pathOf, expectAllDeleted } = inspector(
    stack,
    'identity',
    Object.fromEntries(kinds.map((kind) => [kind, `/${kind}s`])),
  );
  const groupsOfUser = async () => (await api.list(`${pathOf('user')}/groups`, 'groups')).map(({ id }) => id);

  expect((await stack.up(template(true))).outputs).toEqual({ domain: stack.id('domain') });
  expect(await groupsOfUser()).toEqual([stack.id('group')]);
  expect(await shown('project')).toMatchObject({ name: 'work', description: '', tags: ['a'] });
  const role = stack.id('role');
  expect(await grantsOf(api, { 'group.id': stack.id('group') })).toEqual([`${role} project`]);

  expect((await stack.up(template(false))).replaced).toEqual([]);
  expect(await shown('domain')).toMatchObject({ description: 'first: false' });
  expect(await shown('project')).toMatchObject({ tags: [], enabled: false });
  expect(await shown('role')).toMatchObject({ name: `${name}-false` });
  expect(await shown('group')).toMatchObject({ name: 'staff' });
  expect(await shown('user')).toMatchObject({ email: 'ann@example.org' });
  expect(await shown('region')).toMatchObject({ id: name, description: 'first: false' });
  expect(await shown('service')).toMatchObject({ description: 'ours' });
  expect(await shown('endpoint')).toMatchObject({ interface: 'admin', region_id: name });
  expect(await groupsOfUser()).toEqual([]);
  expect(await grantsOf(api, { 'group.id': stack.id('group') })).toEqual([`${role} domain`]);
  expect(await grantsOf(api, { 'user.id': stack.id('user') })).toEqual([`${role} domain`, `${role} project`]);

  await api.patch(pathOf('user'), { user: { email: 'eve@example.org' } });
  await api.delete(`${pathOf('domain')}${pathOf('group')}${pathOf('role')}`);
  expect(await stack.drift()).toEqual(['update groupGrant roles', 'update user email']);
  await stack.repair();

  const member = (user) => hot({ grant: os('Keystone::UserRoleAssignment', { user }) });
  expect(await stack.errors(member(`ann{${name}}`))).toEqual([]);
  expect(await stack.errors(member(`bob{${name}}`))).toEqual([expect.stringContaining('no user "bob"')]);
  await expectAllDeleted();
});

test('a role or an assignment that was there before is left alone', async () => {
  const [owner, other] = [await newStack({ admin: true }), await newStack({ admin: true })];
  const name = unique();
  const base = { role: os('Keystone::Role', { name }), project: os('Keystone::Project') };
  const roles = [{ role: ref('role'), project: ref('project') }];
  const group = os('Keystone::Group', { roles });
  await owner.up(hot({ ...base, group }));
  const again = os('Keystone::GroupRoleAssignment', { group: ref('group'), roles });
  await owner.up(hot({ ...base, group, again }));
  await owner.up(hot({ ...base, group }));
  expect(await grantsOf(owner.service('identity'), { 'group.id': owner.id('group') })).toHaveLength(1);

  const { role } = await other.service('identity').post('/roles', { role: { name: `${name}-by-hand` } });
  try {
    expect((await other.attempt(hot({ role: os('Keystone::Role', { name: role.name }) }))).reason).toMatch(/Duplicate/);
    await other.up(hot({}));
  } finally {
    await other.service('identity').delete(`/roles/${role.id}`);
  }
});
