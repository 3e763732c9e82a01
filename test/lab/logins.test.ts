// Logins on a real Keystone, beside the `openstack` command.
import { execFileSync, spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CloudConfigError, CloudUnavailable, connect, findCloudConfig } from '../../src/openstack/index.js';
import { eventually, folderWith } from '../api/support.js';
import { realCloud } from '../support/target.js';

const configOf = (name) => findCloudConfig({ name, env: process.env });
const { auth_url, password } = configOf(realCloud).auth;

function sessionOf(config) {
  const session = connect(config);
  onTestFinished(() => session.close());
  return session;
}

test('Convect reaches what the openstack command does, or refuses with the reason', async () => {
  const other = await sessionOf(configOf(`${realCloud}-other`)).identity();
  const domains = { user_domain_id: 'default', project_domain_id: 'default' };
  const auth = { auth_url, username: 'demo', password, project_name: 'demo', ...domains };
  const without = (...names) => ({
    auth: Object.fromEntries(Object.entries(auth).filter(([name]) => !names.includes(name))),
  });
  const openrc = Object.fromEntries(Object.entries(auth).map(([name, value]) => [`OS_${name.toUpperCase()}`, value]));
  const entries = [
    [{ auth }],
    [without('password'), { auth: { password } }],
    [{ auth }, { auth: { username: 'colleague' }, interface: 'admin' }],
    [without('project_name')],
    [{ ...without('username', 'password'), regions: ['RegionOne'] }],
  ];
  const variables = [
    {},
    openrc,
    { OS_PASSWORD: password, OS_USERNAME: 'demo', OS_REGION_NAME: 'RegionOne' },
    { OS_PASSWORD: password, OS_USERNAME: 'other', OS_PROJECT_NAME: 'other' },
    { OS_PROJECT_ID: other.projectId },
    { OS_TENANT_NAME: 'demo', OS_INTERFACE: 'admin' },
    { OS_REGION_NAME: 'Nowhere' },
  ];
  const cases = entries.flatMap(([entry, secure = {}]) => {
    const folder = folderWith({ 'clouds.yaml': { clouds: { a: entry } }, 'secure.yaml': { clouds: { a: secure } } });
    const files = {
      OS_CLIENT_CONFIG_FILE: join(folder, 'clouds.yaml'),
      OS_CLIENT_SECURE_FILE: join(folder, 'secure.yaml'),
    };
    return variables.map((each) => ({ ...files, OS_CLOUD: 'a', ...each }));
  });
  cases.push(...variables.slice(2).map((each) => ({ ...openrc, ...each })));
  const script = join(import.meta.dirname, 'openstack-logins.py');
  const theirs = JSON.parse(
    execFileSync('/usr/bin/python3', [script], { input: JSON.stringify(cases), stdio: 'pipe' }),
  );

  const counts = { same: 0, bothRefuse: 0, conflicts: 0 };
  for (const [index, env] of cases.entries()) {
    const reach = async () => {
      const session = sessionOf(findCloudConfig({ env }));
      const { userId: user, projectId: project, region = (await session.regions())[0] } = await session.identity();
      return { user, project, region, endpoint: await session.endpoint('orchestration') };
    };
    const ours = await reach().catch((error) => error);
    const label = `case ${index}: ${JSON.stringify(env)}`;
    if (!(ours instanceof Error)) {
      expect.soft(ours, label).toEqual(theirs[index]);
      counts.same++;
    } else if (theirs[index]) {
      expect.soft(ours.message, label).toMatch(/OS_\w+ .*conflicts with/);
      counts.conflicts++;
    } else {
      expect(ours instanceof CloudConfigError || ours instanceof CloudUnavailable, label).toBe(true);
      counts.bothRefuse++;
    }
  }
  console.log(counts);
  expect(counts.same).toBeGreaterThan(12);
});

/** RFC 6238, for the secret of its own examples. */
const TOTP_SECRET = { text: '12345678901234567890', base32: 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ' };
function passcode() {
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000), 4);
  const digest = createHmac('sha1', TOTP_SECRET.text).update(counter).digest();
  return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

test('TOTP logs in alone, beside a password, and after a receipt', async () => {
  // The lab's Keystone has TOTP off, so a second process serves the same database with it on.
  const url = 'http://127.0.0.1:15055/v3';
  const env = {
    PATH: process.env.PATH,
    OS_AUTH__METHODS: 'external,password,token,oauth1,mapped,application_credential,totp',
  };
  const second = spawn(
    '/usr/bin/python3',
    ['/usr/bin/keystone-wsgi-public', '--host', '127.0.0.1', '--port', '15055'],
    { env, stdio: 'ignore' },
  );
  onTestFinished(() => void second.kill());
  const admin = sessionOf(configOf(`${realCloud}-admin`));
  const keystone = admin.service('identity');
  const { projectId } = await sessionOf(configOf(realCloud)).identity();
  const options = { multi_factor_auth_enabled: true, multi_factor_auth_rules: [['password', 'totp']] };
  const [role] = await keystone.list('/roles', 'roles', { query: { name: 'member' } });
  async function newUser(more) {
    const { user } = await keystone.post('/users', { user: { name: `totp-${randomUUID()}`, password, ...more } });
    onTestFinished(() => keystone.delete(`/users/${user.id}`));
    await keystone.put(`/projects/${projectId}/users/${user.id}/roles/${role.id}`);
    await keystone.post('/credentials', { credential: { type: 'totp', user_id: user.id, blob: TOTP_SECRET.base32 } });
    return user.id;
  }
  const [plain, strict] = [await newUser({}), await newUser({ options })];
  await eventually(() =>
    fetch(url).then(
      ({ ok }) => ok,
      () => false,
    ),
  ).toBe(true);
  const logIn = async (auth_type, auth) =>
    (await sessionOf({ name: 'totp', auth_type, auth: { auth_url: url, project_id: projectId, ...auth } }).identity())
      .userId;

  expect(await logIn('v3totp', { user_id: plain, passcode: passcode() })).toBe(plain);
  const factors = { user_id: strict, password, passcode: passcode() };
  expect(await logIn('v3multifactor', { ...factors, auth_methods: 'v3password,v3totp' })).toBe(strict);
  expect(await logIn('password', factors)).toBe(strict);
  await expect(logIn('password', { user_id: strict, password })).rejects.toThrow('has no passcode');
  await expect(logIn('v3totp', { user_id: plain, passcode: 'abcdef' })).rejects.toThrow('refused the login');
});

test('a login to the system has that scope, and can use it', async () => {
  const { auth, ...settings } = configOf(`${realCloud}-admin`);
  const session = sessionOf({ ...settings, auth: { ...auth, project_name: undefined, system_scope: 'all' } });
  expect((await session.login()).system).toEqual({ all: true });
  expect(await session.service('identity').list('/domains', 'domains')).not.toEqual([]);
});
