// What the client's guarantees mean for whole stacks and commands.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../../src/openstack/index.js';
import { localAccess, Runtime } from '../../src/runtime/index.js';
import { startService } from '../../src/service/service.js';
import { TestCloud } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { client, folderWith } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { hot, os } from '../support/templates.js';

const net = hot({ net: os('Neutron::Net', { name: 'mine' }) });
const mine = (sandbox) => sandbox.cloud.list('networks').filter(({ name }) => name === 'mine');

/** Takes the region out of clouds.yaml. The result lists a second, empty region first in the catalog from then on. */
function withNoRegion(sandbox) {
  const file = sandbox.env.OS_CLIENT_CONFIG_FILE;
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('"region_name":"RegionOne",', ''));
  return () =>
    sandbox.cloud.intercept(async ({ path }, proceed) => {
      if (path.startsWith('/two'))
        return { status: 404, body: { NeutronError: { type: 'NetworkNotFound', message: 'No network x.' } } };
      const reply = await proceed();
      for (const { endpoints } of reply.body?.token?.catalog ?? [])
        endpoints.unshift({ interface: 'public', region_id: 'Two', url: new URL('/two', endpoints[0].url).href });
      return reply;
    });
}

/** Does some work as a new process would. */
async function anew(sandbox, work, variables = {}) {
  await using runtime = await Runtime.open({ state: sandbox.runtime.folder, env: { ...sandbox.env, ...variables } });
  return await work(new TestCloud(runtime, 'sandbox'));
}

test('a stack stays in the region that it used, though none was configured', async () => {
  await using sandbox = await startSandbox();
  const addRegion = withNoRegion(sandbox);
  await anew(sandbox, (cloud) => cloud.up('s', net));
  addRegion();
  await expect(anew(sandbox, (cloud) => cloud.down('s'), { OS_REGION_NAME: 'Two' })).rejects.toThrow(
    /RegionOne.*not to.*Two/,
  );
  await anew(sandbox, (cloud) => cloud.down('s'));
  expect(mine(sandbox)).toEqual([]);
});

test('an operation that another process resumes keeps its region', async () => {
  await using sandbox = await startSandbox();
  const addRegion = withNoRegion(sandbox);
  const stored = await anew(sandbox, async ({ runtime }) => (await localAccess(runtime).caller()).credential('id'));
  addRegion();
  const endpoint = async ({ runtime }) => (await runtime.clouds.forOperation(stored)).endpoint('network');
  expect(await anew(sandbox, endpoint, { OS_REGION_NAME: 'Two' })).toMatch(/\/network\/v2.0$/);
});

test('an operation of release 0.1 with no region is resumed only while there is one', async () => {
  await using sandbox = await startSandbox();
  const addRegion = withNoRegion(sandbox);
  const endpoint = async ({ runtime }) =>
    (await runtime.clouds.forOperation({ kind: 'named', name: 'sandbox' })).endpoint('network');
  expect(await anew(sandbox, endpoint)).toMatch(/\/network\/v2.0$/);
  addRegion();
  await expect(anew(sandbox, endpoint)).rejects.toThrow('has several');
});

test('a stack of release 0.1 with no region works while there is one, and stops when there are two', async () => {
  await using sandbox = await startSandbox();
  const addRegion = withNoRegion(sandbox);
  await anew(sandbox, (cloud) => cloud.up('s', net));
  const db = databaseOf(sandbox.runtime.store);
  const { cloud, isSandbox, projectId } = JSON.parse(
    (await db.selectFrom('roots').select('home').executeTakeFirst()).home,
  );
  await db
    .updateTable('roots')
    .set({ home: JSON.stringify({ cloud, isSandbox, projectId }) })
    .execute();
  expect(await anew(sandbox, (cloud) => cloud.changes('s', net))).toEqual([]);
  addRegion();
  await expect(anew(sandbox, (cloud) => cloud.down('s'))).rejects.toThrow('has several: Two, RegionOne');
  await anew(sandbox, (cloud) => cloud.down('s'), { OS_REGION_NAME: 'RegionOne' });
  expect(mine(sandbox)).toEqual([]);
});

test.each(['keystone', 'token', 'none'])('a service with --auth %s keeps a stack in its region', async (auth) => {
  await using sandbox = await startSandbox();
  const addRegion = withNoRegion(sandbox);
  const user = connect({ name: 'user', ...sandbox.cloud.cloudConfig() });
  const token = await user.token().finally(() => user.close());
  const settings = { listen: '127.0.0.1:0', auth, state: folderWith(), log_level: 'silent' };
  const env = { ...sandbox.env, ...(auth === 'token' && { CONVECT_TOKEN: token }) };
  async function serving(work) {
    await using service = await startService(settings, { env });
    return await work(client(service.url, token));
  }
  const path = await serving(async (api) => {
    const started = await api.start('s', net);
    await api.settle(started, 'CREATE_COMPLETE');
    return started;
  });
  addRegion();
  await serving(async (api) => {
    expect((await api.call('DELETE', path)).status).toBe(204);
    await api.settle(path, 'DELETE_COMPLETE');
  });
  expect(mine(sandbox)).toEqual([]);
});

test("a gateway's 404 neither forgets a volume nor marks it as damaged", async () => {
  await using sandbox = await startSandbox();
  const template = hot({ data: os('Cinder::Volume', { size: 1 }) });
  await sandbox.up('s', template);
  const remove = sandbox.cloud.intercept(({ path }) =>
    path.startsWith('/volume') ? { status: 404, body: '<h1>404 Not Found</h1>' } : undefined,
  );
  const repair = await sandbox.spawn('drift', 's', '--fix', '--yes').finished;
  expect([repair.code, repair.stdout + repair.stderr]).toEqual([1, expect.stringContaining('block-storage service')]);
  remove();
  expect(await sandbox.changes('s', template)).toEqual([]);
  expect(sandbox.cloud.list('volumes')).toHaveLength(1);
});

test('cloud check shows settings, login and services, and --debug each call, with no secret', async () => {
  await using sandbox = await startSandbox();
  const { code, stdout, stderr } = await sandbox.spawn('cloud', 'check', '--json', '--debug').finished;
  const report = JSON.parse(stdout);
  expect([code, report], stdout).toMatchObject([0, { user: { name: 'demo' }, region: 'RegionOne' }]);
  expect(report.settings).toContainEqual({
    name: 'auth.password',
    value: '******',
    source: sandbox.env.OS_CLIENT_CONFIG_FILE,
  });
  expect(report.services).toContainEqual(
    expect.objectContaining({ type: 'compute', microversion: expect.stringMatching(/^2\./) }),
  );
  expect(stderr).toMatch(/^debug: GET http:\S+\/networks\?limit=1 200 \d+ ms req-/m);
});
