// The service where the catalog points, with a real Keystone and the real `openstack` command. One file, since there is one port.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';
import {
  client,
  endless,
  eventually,
  folderWith,
  hot,
  logIn,
  network,
  pausedAt,
  spawnService,
  value,
} from '../api/support.js';
import { survivalTests } from '../api/survival.js';
import { realCloud } from '../support/target.js';

const LISTEN = ['--listen', '127.0.0.1:8004'];
const flags = ['--cloud', `${realCloud}-admin`, ...LISTEN];
const user = findCloudConfig({ name: realCloud, env: process.env });

/** Runs many commands in one process, since each start takes seconds. */
const SHELL = `
import contextlib, io, json, sys
from openstackclient.shell import OpenStackShell
for line in sys.stdin:
    text = io.StringIO()
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
        try:
            code = OpenStackShell().run(json.loads(line))
        except SystemExit as stop:
            code = stop.code
    print(json.dumps([code or 0, text.getvalue()]), flush=True)
`;

function openstackIn(cwd, { token, authUrl, projectId }) {
  const cloud = { OS_AUTH_TYPE: 'token', OS_TOKEN: token, OS_AUTH_URL: authUrl, OS_PROJECT_ID: projectId };
  const child = spawn('/usr/bin/python3', ['-W', 'ignore', '-c', SHELL], { cwd, env: { ...process.env, ...cloud } });
  onTestFinished(() => void child.kill());
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (line) => {
    child.stdin.write(`${JSON.stringify(line.split(' '))}\n`);
    const [code, text] = JSON.parse((await replies.next()).value);
    expect(code, `${line}\n${text}`).toBe(0);
    return text;
  };
}

survivalTests(() => ({ flags, user }));

test('with only an auth URL, the service uses an application credential and deletes it', async () => {
  const { url } = await spawnService(['--auth', 'keystone', '--state', folderWith(), ...LISTEN], {
    OS_AUTH_URL: user.auth.auth_url,
  });
  const [starter, later] = [await logIn(user), await logIn(user)];
  const [name, api] = [`own-${randomUUID()}`, client(url, later.token)];
  const path = await client(url, starter.token).start(name, hot({ net: network(name) }), {
    environment: pausedAt('net'),
  });
  const credentials = async () =>
    JSON.stringify(await later.keystone.get(`/users/${later.userId}/application_credentials`));
  await api.paused(path);
  await starter.revoke();
  await api.proceed(path, 'net');
  await api.settle(path, 'CREATE_COMPLETE');
  expect(await credentials()).toContain(path.slice(-36));
  await api.remove(path);
  await eventually(credentials).not.toContain(path.slice(-36));
});

test('every openstack stack and orchestration command works', { timeout: 300_000 }, async () => {
  const { url, kill } = await spawnService(['--auth', 'keystone', '--state', folderWith(), ...flags]);
  const resources = {
    a: { ...value({ get_param: 'word' }), metadata: { note: 'noted' } },
    inner: { type: 'inner.yaml' },
  };
  const about = { parameters: { word: { type: 'string' } }, outputs: { out: { value: { get_attr: ['a', 'value'] } } } };
  const folder = folderWith({
    'web.yaml': hot(resources, about),
    'slow.yaml': hot({ ...resources, endless }, about),
    'broken.yaml': hot({ bad: { type: 'OS::Heat::TestResource', properties: { fail: true } } }),
    'inner.yaml': hot({ deep: value() }),
    'env.yaml': { parameters: { word: 'first' } },
    'hook.yaml': pausedAt('a'),
  });
  const login = await logIn(user);
  const api = client(url, login.token);
  // After a failure too, so that no trust stays behind.
  onTestFinished(async () => {
    for (const { stack_name, id } of (await api.call('GET', '/stacks')).json.stacks)
      await api.remove(`/stacks/${stack_name}/${id}`);
    await kill('SIGTERM');
  });
  const run = openstackIn(folder, login);
  const shows = async (line, text) => expect(await run(line), line).toMatch(text);
  const json = async (line) => JSON.parse(await run(`${line} -f json`));
  const pathOf = async (name) => `/stacks/${name}/${(await api.call('GET', `/stacks?name=${name}`)).json.stacks[0].id}`;

  await shows('orchestration build info', 'revision');
  await shows('orchestration resource type list --filter name=OS::Heat::V --long', 'OS::Heat::Value');
  await shows('orchestration resource type show OS::Heat::RandomString', 'length');
  await shows('orchestration resource type show OS::Heat::RandomString --template-type hot', 'get_param');
  await shows('orchestration template version list', 'wallaby');
  await shows('orchestration template function list heat_template_version.wallaby --with_conditions', 'equals');
  await shows('orchestration template validate -t web.yaml --show-nested', 'NestedParameters');
  await shows('stack create web -t web.yaml -e env.yaml --dry-run', 'OS::Heat::Value');
  await shows('stack create web -t web.yaml -e env.yaml --tags x,y --timeout 9 --wait', 'CREATE_COMPLETE');
  const web = await pathOf('web');
  async function leadsTo(line, status, path = web) {
    await run(line);
    await api.settle(path, status);
  }

  await shows('stack list --tags x --nested --sort stack_name', 'web');
  await shows('stack show web', 'first');
  await shows('stack template show web', 'inner.yaml');
  await shows('stack environment show web', 'word: first');
  await shows('stack file list web', 'deep');
  await shows('stack export web', 'resources');
  await shows('stack output list web', 'out');
  await shows('stack output show web --all', 'first');
  await shows('stack resource list web -n 2 --long', 'deep');
  await shows('stack resource show web a', 'first');
  await shows('stack resource metadata web a', 'noted');
  await shows('stack event list web --nested-depth 2', 'deep');
  await shows(`stack event show web a ${(await json('stack event list web --resource a'))[0].id}`, 'OS::Heat::Value');

  await run('stack snapshot create web --name kept');
  await api.settle(web, 'SNAPSHOT_COMPLETE');
  const [{ id: snapshot }] = await json('stack snapshot list web');
  await shows(`stack snapshot show web ${snapshot}`, 'kept');
  await shows('stack update web --existing --parameter word=second --dry-run --show-nested', 'deep');
  await leadsTo('stack update web --existing --parameter word=second', 'UPDATE_COMPLETE');
  await leadsTo(`stack snapshot restore web ${snapshot}`, 'RESTORE_COMPLETE');
  await shows('stack output show web out', 'first');
  await run(`stack snapshot delete web ${snapshot} -y`);
  for (const action of ['suspend', 'resume', 'check'])
    await leadsTo(`stack ${action} web`, `${action.toUpperCase()}_COMPLETE`);
  await run('stack resource mark unhealthy web a sick');
  expect((await api.call('GET', `${web}/resources/a`)).json.resource.resource_status).toBe('CHECK_FAILED');
  await run('stack update web -t slow.yaml -e env.yaml');
  await leadsTo('stack cancel web', 'ROLLBACK_COMPLETE');

  for (const [name, clearing] of [
    ['hooked', 'stack hook clear hooked --pre-create a'],
    ['signalled', 'stack resource signal signalled a --data {"unset_hook":"pre-create"}'],
  ]) {
    await run(`stack create ${name} -t web.yaml -e env.yaml -e hook.yaml`);
    await api.paused(await pathOf(name));
    await shows(`stack hook poll ${name}`, 'pre-create');
    await leadsTo(clearing, 'CREATE_COMPLETE', await pathOf(name));
  }
  await run('stack create broken -t broken.yaml');
  await api.settle(await pathOf('broken'), 'CREATE_FAILED');
  await shows('stack failures list broken', 'broken.bad');

  const { id: config } = await json('software config create note --config env.yaml --group script');
  await shows('software config list', config);
  await shows(`software config show ${config} --config-only`, 'first');
  await run(`software config delete ${config}`);

  const admin = openstackIn(folder, await logIn(findCloudConfig({ name: `${realCloud}-admin`, env: process.env })));
  expect(await admin('orchestration service list')).toMatch('up');
  expect(await admin('stack list --all-projects --long')).toMatch(login.projectId);
  await run('stack delete web hooked signalled broken -y --wait');
  expect(await json('stack list')).toEqual([]);
  await shows('stack list --deleted', 'DELETE_COMPLETE');
});
