import { expect, test } from 'vitest';
import { authenticate, connect, login, send } from './client.js';

const tokenOf = (reply) => reply.headers.get('x-subject-token');
const works = async (sandbox, token) =>
  (await send('GET', `${sandbox.url}/network/v2.0/networks`, undefined, { 'x-auth-token': token })).status === 200;

test('a wrong password, or a project without a role, gives 401', async () => {
  const { sandbox, userId: id, idOf } = await connect();
  expect((await authenticate(sandbox, 'password', { user: { id, password: 'wrong' } })).status).toBe(401);
  const scope = { project: { id: idOf('projects', 'other') } };
  expect((await authenticate(sandbox, 'password', { user: { id, password: 'sandbox' } }, scope)).status).toBe(401);
});

test('tokens can be validated, revoked and expired', async () => {
  const { sandbox, identity, token } = await connect();
  const admin = await login(sandbox, 'admin');
  const subject = { 'x-subject-token': token };
  const { body } = await admin.identity.get('/auth/tokens', undefined, subject);
  expect(body.token.roles.map(({ name }) => name).sort()).toEqual(['creator', 'member', 'reader']);
  expect((await identity.get('/auth/tokens', undefined, { 'x-subject-token': admin.token })).status).toBe(403);

  await identity.delete('/auth/tokens', undefined, subject);
  expect((await admin.identity.get('/auth/tokens', undefined, subject)).status).toBe(404);
  expect(await works(sandbox, admin.token)).toBe(true);
  sandbox.expireTokens();
  expect(await works(sandbox, admin.token)).toBe(false);
});

test('a trust lends roles to its trustee until it is deleted', async () => {
  const { sandbox, identity, userId, projectId } = await connect();
  const other = await login(sandbox, 'other');
  const input = { trustor_user_id: userId, trustee_user_id: other.userId, project_id: projectId, impersonation: true };
  expect((await identity.post('/OS-TRUST/trusts', { trust: { ...input, roles: [{ name: 'admin' }] } })).status).toBe(
    404,
  );
  const { id } = await identity.make('/OS-TRUST/trusts', 'trust', { ...input, roles: [{ name: 'member' }] });

  const reply = await authenticate(sandbox, 'token', { id: other.token }, { 'OS-TRUST:trust': { id } });
  expect(reply.body.token).toMatchObject({ user: { id: userId }, project: { id: projectId } });
  expect(await works(sandbox, tokenOf(reply))).toBe(true);
  await identity.delete(`/OS-TRUST/trusts/${id}`);
  expect(await works(sandbox, tokenOf(reply))).toBe(false);
});

test('an application credential logs in, but makes no trust or other credential', async () => {
  const { sandbox, identity, userId, projectId } = await connect();
  const path = `/users/${userId}/application_credentials`;
  const { id, secret } = await identity.make(path, 'application_credential', { name: 'ci' });
  expect(await identity.read(`${path}/${id}`)).not.toHaveProperty('secret');
  expect((await authenticate(sandbox, 'application_credential', { id, secret: 'wrong' })).status).toBe(401);

  const reply = await authenticate(sandbox, 'application_credential', { id, secret });
  const headers = { 'x-auth-token': tokenOf(reply) };
  const trust = { trustor_user_id: userId, trustee_user_id: userId, impersonation: true };
  expect(reply.body.token.project.id).toBe(projectId);
  expect((await identity.post('/OS-TRUST/trusts', { trust }, headers)).status).toBe(403);
  expect((await identity.post(path, { application_credential: { name: 'more' } }, headers)).status).toBe(403);
});

test("a new user gets a group's roles, and only an administrator arranges that", async () => {
  const { sandbox, identity: plain, idOf } = await connect();
  const { identity } = await login(sandbox, 'admin');
  const project = await identity.make('/projects', 'project', { name: 'team' });
  const group = await identity.make('/groups', 'group', { name: 'team' });
  const user = await identity.make('/users', 'user', { name: 'ann', password: 'secret' });
  const grant = `/projects/${project.id}/groups/${group.id}/roles/${idOf('roles', 'member')}`;
  const tryLogin = async () =>
    (
      await authenticate(
        sandbox,
        'password',
        { user: { id: user.id, password: 'secret' } },
        { project: { id: project.id } },
      )
    ).status;

  expect((await plain.put(grant)).status).toBe(403);
  expect((await identity.post('/users', { user: { name: 'ann' } })).status).toBe(409);
  await identity.put(grant);
  await identity.put(`/groups/${group.id}/users/${user.id}`);
  expect(await tryLogin()).toBe(201);
  expect(await identity.read(`/role_assignments?effective&user.id=${user.id}`)).toHaveLength(2);
  await identity.delete(`/groups/${group.id}`);
  expect(await tryLogin()).toBe(401);
});

test('a registered endpoint appears in the catalog', async () => {
  const { sandbox, identity: plain, projectId } = await connect();
  const { identity } = await login(sandbox, 'admin');
  const service = await identity.make('/services', 'service', { type: 'orchestration' });
  const url = 'http://heat.example/v1/%(project_id)s';
  await identity.make('/endpoints', 'endpoint', {
    service_id: service.id,
    interface: 'public',
    region_id: 'RegionOne',
    url,
  });
  expect((await plain.read('/auth/catalog')).at(-1).endpoints[0].url).toBe(`http://heat.example/v1/${projectId}`);
});
