import { expect, test } from 'vitest';
import { databaseOf } from '../support/database.js';
import { client, endless, eventually, hot, network, pausedAt, startWorld, value } from './support.js';

const ids = (cloud, collection) => cloud.list(collection).map(({ id }) => id);
const twoSteps = hot({ first: network('first'), second: network('second', { depends_on: 'first' }) });
const ownerOf = (cloud, name) => cloud.list('networks').find((each) => each.name === name)?.project_id;

test('a token is checked once, and never trusted past the cache', async () => {
  const { as, cloud, serve } = await startWorld();
  const demo = await as('demo');
  const checks = () =>
    cloud.calls.filter(({ method, path }) => method === 'GET' && path.endsWith('/auth/tokens')).length;
  await Promise.all([1, 2, 3].map(() => demo.call('GET', '/stacks')));
  await demo.call('GET', '/stacks');
  expect(checks()).toBe(1);

  const uncached = client((await serve({ keystone: { cache_seconds: 0 } })).url, demo.token);
  expect((await uncached.call('GET', '/stacks')).status).toBe(200);
  await demo.revoke();
  const refused = await uncached.call('GET', '/stacks');
  expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, `Keystone uri="${cloud.authUrl}"`]);
  expect((await demo.call('POST', '/stacks', { stack_name: 'late', template: hot() })).status).toBe(401);
});

test('a cached token ends when it expires', async () => {
  const demo = await (await startWorld({ keystone: { cache_seconds: 3600 } }, {}, { tokenSeconds: 3 })).as('demo');
  const status = async () => (await demo.call('GET', '/stacks')).status;
  expect(await status()).toBe(200);
  await eventually(status).toBe(401);
});

test("roles go by the operator's names, and other roles give nothing", async () => {
  const { withRole } = await startWorld({ keystone: { roles: { member: ['Deployer'] } } });
  await (await withRole('deployer')).create('web', hot());
  expect((await (await withRole('bystander')).call('GET', '/stacks')).status).toBe(403);
});

test('a stack keeps one trust: reused, then superseded, then deleted', async () => {
  const { as, cloud } = await startWorld();
  const [demo, colleague] = [await as('demo'), await as('colleague')];
  const path = await demo.create('web', hot({ net: network('one') }));
  const first = ids(cloud, 'trusts');
  await demo.update(path, hot({ net: network('two') }));
  expect([first.length, ids(cloud, 'trusts')]).toEqual([1, first]);

  const trustors = () => cloud.list('trusts').map((trust) => trust.trustor_user_id);
  expect((await colleague.call('POST', `${path}/actions`, { resume: null })).status).toBe(400);
  await eventually(trustors).toEqual([demo.userId]);
  await colleague.update(path, hot());
  await eventually(trustors).toEqual([colleague.userId]);
  await demo.remove(path);
  await eventually(trustors).toEqual([]);
});

test('neither a deleted trust nor a vanished user blocks a stack', async () => {
  const { as, cloud, service } = await startWorld();
  const [demo, colleague, admin] = [await as('demo'), await as('colleague'), await as('admin')];
  const path = await colleague.create('web', hot({ net: network('one') }));
  await colleague.keystone.delete(`/OS-TRUST/trusts/${ids(cloud, 'trusts')[0]}`);
  await colleague.update(path, hot({ net: network('two') }));
  await admin.keystone.delete(`/users/${colleague.userId}`);
  await demo.remove(path);
  expect(ownerOf(cloud, 'two')).toBeUndefined();
  await eventually(() => databaseOf(service.runtime.store).selectFrom('grants').selectAll().execute()).toEqual([]);
});

test("an admin works on another project's stack in that project, or not at all", async () => {
  const { as, cloud, grant } = await startWorld();
  const [demo, admin] = [await as('demo'), await as('admin')];
  const path = await demo.create('web', hot());
  await admin.update(path, hot({ net: network('by-admin') }));
  expect(ownerOf(cloud, 'by-admin')).toBe(demo.projectId);
  expect((await admin.call('GET', '/stacks?global_tenant=true')).json.stacks).toMatchObject([
    { project: demo.projectId },
  ]);

  const other = await as('other');
  const visiting = await as('admin', { project: other.projectId });
  const template = hot({ net: network('visit') });
  expect((await visiting.call('POST', '/stacks', { stack_name: 'visit', template })).status).toBe(403);
  await grant(admin.userId, other.projectId, 'member');
  await visiting.create('visit', template);
  expect(ownerOf(cloud, 'visit')).toBe(other.projectId);
});

test('with no account of its own, the service uses an application credential and deletes it', async () => {
  const { as, cloud, serve } = await startWorld();
  const { url } = await serve({ cloud: undefined, keystone: { auth_url: cloud.authUrl } });
  const starter = await as('demo');
  const path = await client(url, starter.token).start('web', twoSteps, { environment: pausedAt('second') });
  const api = client(url, (await as('demo')).token);
  await api.paused(path);
  await starter.revoke();
  await api.proceed(path, 'second');
  await api.settle(path, 'CREATE_COMPLETE');
  await api.update(path, twoSteps);
  expect([ids(cloud, 'trusts').length, ids(cloud, 'application_credentials').length]).toEqual([0, 1]);
  await api.remove(path);
  await eventually(() => ids(cloud, 'application_credentials')).toEqual([]);
});

async function restrictedCaller({ as, cloud, userOf }) {
  const { keystone, userId } = await as('demo');
  const { application_credential: made } = await keystone.post(`/users/${userId}/application_credentials`, {
    application_credential: { name: 'ci' },
  });
  const auth = {
    auth_url: cloud.authUrl,
    application_credential_id: made.id,
    application_credential_secret: made.secret,
  };
  return { ...made, logIn: (headers) => userOf({ auth }, { headers }) };
}

test('a caller who can be granted nothing may hand a credential over', async () => {
  const world = await startWorld();
  const { id, secret, logIn } = await restrictedCaller(world);
  const handing = (given) => logIn({ 'x-application-credential-id': id, 'x-application-credential-secret': given });
  expect((await (await handing('wrong')).call('POST', '/stacks', { stack_name: 'web', template: hot() })).status).toBe(
    400,
  );

  const [starter, later] = [await handing(secret), await logIn()];
  const path = await starter.start('web', twoSteps, { environment: pausedAt('second') });
  await later.paused(path);
  await starter.revoke();
  await later.proceed(path, 'second');
  await later.settle(path, 'CREATE_COMPLETE');
  await later.remove(path);
  await world.service.close();
  expect(ids(world.cloud, 'application_credentials')).toEqual([id]);
});

test('an operation that has only a token stops when it ends, says why, and can be repeated', async () => {
  const world = await startWorld();
  const { logIn } = await restrictedCaller(world);
  const [starter, later] = [await logIn(), await logIn()];
  const path = await starter.start('web', twoSteps, { environment: pausedAt('second'), disable_rollback: false });
  await later.paused(path);
  await starter.revoke();
  await later.proceed(path, 'second');
  expect((await later.settle(path, 'CREATE_FAILED')).stack_status_reason).toMatch(/token, which has ended/);
  await later.update(path, twoSteps);
  expect(world.cloud.list('networks').filter(({ name }) => /first|second/.test(name))).toHaveLength(2);
});

test('limits hold for each project apart, and a refusal leaves no trust', async () => {
  const limits = { stacks_per_project: 2, resources_per_stack: 2, operations_per_project: 1 };
  const { as, cloud } = await startWorld({ limits });
  const demo = await as('demo');
  const refusal = async (template) => (await demo.call('POST', '/stacks', { stack_name: 'more', template })).json.error;
  expect(await refusal(hot({ a: value(), b: value(), c: value() }))).toMatchObject({ type: 'RequestLimitExceeded' });
  const busy = await demo.start('busy', hot({ endless }));
  expect((await refusal(hot())).message).toMatch(/1 operations at once/);
  await (await as('other')).create('free', hot());
  await demo.call('POST', `${busy}/actions`, { cancel_update: null });
  await demo.settle(busy, 'ROLLBACK_COMPLETE');
  await demo.create('second', hot());
  expect((await refusal(hot())).message).toMatch(/2 stacks/);
  expect(cloud.list('trusts')).toHaveLength(3);
});

test("a stack that belongs to another cloud's project is refused", async () => {
  const { as, serve, service } = await startWorld({ auth: 'none', cloud: 'sandbox-other' });
  const { projectId, token } = await as('demo');
  const path = await client(service.url, undefined, { project: projectId }).create('web', hot());
  await service.close();
  const reply = await client((await serve({ auth: 'keystone', state: service.runtime.folder })).url, token).call(
    'DELETE',
    path,
  );
  expect([reply.status, reply.json.error.message]).toEqual([403, expect.stringMatching(/belongs to/)]);
});

test("files_container reads Swift with the caller's token", async () => {
  const { as } = await startWorld({ limits: { body_bytes: 2000 } });
  const demo = await as('demo');
  const swift = demo.session.service('object-store');
  await swift.request('PUT', '/files');
  await swift.request('PUT', '/files/notes/a%20b', { body: 'from Swift' });
  const template = hot({}, { outputs: { note: { value: { get_file: 'notes/a b' } } } });
  const path = await demo.create('web', template, { files_container: 'files' });
  expect((await demo.call('GET', `${path}/outputs/note`)).json.output.output_value).toBe('from Swift');

  const body = { template, files_container: 'files' };
  expect((await (await as('other')).call('POST', '/validate', body)).status).toBe(404);
  await swift.request('PUT', '/files/large', { body: 'x'.repeat(2000) });
  expect((await demo.call('POST', '/validate', body)).json.error.type).toBe('RequestLimitExceeded');
});
