import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startLocalConsole } from '../../src/api/console/local.js';
import { Runtime } from '../../src/runtime/index.js';
import { client, endless, eventually, folderWith, hot, spawnService, startWorld, value } from './support.js';

function commandsAt(origin, secret) {
  async function run(command, input) {
    const { json } = await client(origin, secret).call('POST', `/convect/${command}`, input);
    if (json.error) throw new Error(json.error.message);
    return json.result;
  }
  const reaches = (status) => eventually(async () => (await run('show', { stack: 'web' })).status).toBe(status);
  return { run, reaches };
}

async function startLocal() {
  const runtime = await Runtime.open({ state: folderWith(), env: {} });
  onTestFinished(() => runtime.close());
  const served = await startLocalConsole(runtime, { host: '127.0.0.1', port: 0 }, 'sandbox');
  onTestFinished(() => served[Symbol.asyncDispose]());
  const { origin, hash } = new URL(served.url);
  const secret = hash.replace('#secret=', '');
  return { runtime, origin, secret, ...commandsAt(origin, secret) };
}

const statusOf = (url, headers) =>
  new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers }, (reply) => resolve(reply.resume().statusCode))
      .on('error', reject)
      .end('{}');
  });

test('the local console needs its secret, its own host and its own origin', async () => {
  const { runtime, origin, secret } = await startLocal();
  const [url, own] = [`${origin}/v1/-/convect/list`, { 'x-auth-token': secret }];
  expect(await statusOf(url, { ...own, origin })).toBe(200);
  expect(await statusOf(url, {})).toBe(401);
  expect(await statusOf(url, { ...own, host: 'rebound.example' })).toBe(403);
  for (const other of ['http://other.example', 'http://127.0.0.1:1', 'null'])
    expect(await statusOf(url, { ...own, origin: other })).toBe(403);
  expect((await fetch(`${origin}/metrics`)).status).toBe(404);
  await expect(startLocalConsole(runtime, { host: '0.0.0.0', port: 0 })).rejects.toThrow('loopback only');
});

test('"convect console" prints its address, serves the built page, and ends well on SIGINT', async () => {
  const { url, kill } = await spawnService(['--listen', '127.0.0.1:0', '--state', folderWith()], {}, 'console');
  expect(await (await fetch(url)).text()).toContain('main.js');
  const { origin, hash } = new URL(url);
  expect((await client(origin, hash.replace('#secret=', '')).call('GET', '/viewer')).json.role).toBe('admin');
  expect(await kill('SIGINT')).toBe(0);
});

test('"convect console --guest-listen" applies a stack that waits for a guest', async () => {
  const listening = ['--listen', '127.0.0.1:0', '--guest-listen', '127.0.0.1:0', '--guests', 'manual'];
  const { origin, hash } = new URL((await spawnService([...listening, '--state', folderWith()], {}, 'console')).url);
  const { run, reaches } = commandsAt(origin, hash.replace('#secret=', ''));
  const resources = {
    handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
    wait: {
      type: 'AWS::CloudFormation::WaitCondition',
      properties: { Handle: { get_resource: 'handle' }, Timeout: 600 },
    },
  };
  const t = JSON.stringify(hot(resources, { outputs: { url: { value: { get_resource: 'handle' } } } }));
  await run('up', { stack: 'web', target: { input: { template: 't', files: { t } } } });
  const signalUrl = async () => JSON.parse((await run('outputs', { stack: 'web', reveal: true }))[0].json);
  await eventually(signalUrl).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const body = JSON.stringify({ Status: 'SUCCESS', Reason: 'ready', UniqueId: '1', Data: '' });
  expect((await fetch(await signalUrl(), { method: 'PUT', body })).status).toBe(200);
  await reaches('CREATE_COMPLETE');
});

test('the service serves only the built files, under a strict policy, and logs in only at its own Keystone', async () => {
  const { service, cloud, log } = await startWorld();
  const page = await fetch(`${service.url}/console`);
  expect(page.url).toBe(`${service.url}/console/`);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
  expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|http|\*/);
  expect((await fetch(`${service.url}/console/..%2Fcli.js`)).status).toBe(404);

  const { username, password, project_name } = cloud.cloudConfig().auth;
  const login = { username, password, project_name, user_domain_name: 'Default', project_domain_name: 'Default' };
  const post = (body, type = 'application/json') =>
    fetch(`${service.url}/console/login`, {
      method: 'POST',
      headers: { 'content-type': type },
      body: JSON.stringify(body),
    });
  const { token } = await (await post(login)).json();
  expect((await client(service.url, token).call('GET', '/viewer')).json).toMatchObject({
    user: username,
    role: 'member',
  });
  expect((await post({ ...login, password: 'a wrong password' })).status).toBe(401);
  expect((await post({ ...login, auth_url: service.url })).status).toBe(400);
  expect((await post(login, 'text/plain')).status).toBe(400);
  expect(JSON.stringify(log)).not.toContain('a wrong password');
});

test('a form links the given files alone, shows no hidden value, and an update keeps what it leaves out', async () => {
  const { run, reaches } = await startLocal();
  const parameters = { password: { type: 'string', hidden: true, default: 'by default' }, size: { type: 'string' } };
  const outputs = { out: { value: { get_param: 'password' } } };
  const files = {
    'app/main.yaml': JSON.stringify(hot({ part: { type: '../parts/one.yaml' } }, { parameters, outputs })),
    'parts/one.yaml': JSON.stringify(hot({ one: value() })),
    openrc: 'export OS_PASSWORD=unused',
    'env.yaml': 'parameters: {password: from the environment, size: small}',
  };
  const input = { template: 'app/main.yaml', environments: ['env.yaml'], files };
  const form = await run('form', { input });
  expect(form.used).toEqual(['app/main.yaml', 'env.yaml', 'parts/one.yaml']);
  expect(form.links).toEqual({ 'app/main.yaml': { '../parts/one.yaml': 'parts/one.yaml' } });
  await run('up', { stack: 'web', target: { input: { ...input, links: form.links, parameters: { size: 'large' } } } });
  await reaches('CREATE_COMPLETE');
  await run('up', { stack: 'web', target: { present: { parameters: { password: 'typed in' } } } });
  await reaches('UPDATE_COMPLETE');

  const present = await run('form', { stack: 'web' });
  expect(present.groups[0].fields).toMatchObject([{ hidden: true, source: 'stack' }, { value: 'large' }]);
  expect(JSON.stringify([form, present, await run('maskedOutputs', { stack: 'web' })])).not.toMatch(
    /by default|from the env|typed in/,
  );
  await expect(run('form', { input: { template: 'a.ts', files: { 'a.ts': '' } } })).rejects.toThrow('is a program');
});

test('a fault in a property names the parameter that gave its value, through nested templates and groups', async () => {
  const { run } = await startLocal();
  const texts = (...names) => ({ parameters: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
  const server = (flavor) => ({ type: 'OS::Nova::Server', properties: { image: 'cirros', flavor } });
  const group = (resource_def) => ({ type: 'OS::Heat::ResourceGroup', properties: { count: 2, resource_def } });
  const part = (name) => ({ type: 'n.yaml', properties: { inner: { get_param: name } } });
  const names = ['direct', 'nested', 'member', 'nested_member', 'joined'];
  const resources = {
    a: server({ get_param: 'direct' }),
    b: part('nested'),
    c: group(server({ get_param: 'member' })),
    d: group(part('nested_member')),
    e: server({ list_join: ['', [{ get_param: 'joined' }]] }),
  };
  const files = {
    t: JSON.stringify(hot(resources, texts(...names))),
    'n.yaml': JSON.stringify(hot({ one: server({ get_param: 'inner' }) }, texts('inner'))),
  };
  const parameters = Object.fromEntries(names.map((name) => [name, `<${name}>`]));
  const { diagnostics } = await run('plan', { stack: 'web', target: { input: { template: 't', files, parameters } } });
  expect(
    Object.fromEntries(diagnostics.map((each) => [/<(\w+)>/.exec(each.message)[1], each.parameter])),
  ).toStrictEqual({
    ...Object.fromEntries(names.map((name) => [name, name])),
    joined: undefined,
  });
});

test('the order that types add is given for a nested stack, before its resources have started', async () => {
  const { run } = await startLocal();
  const on = { network: { get_resource: 'net' } };
  const inner = hot({
    net: { type: 'OS::Neutron::Net', depends_on: 'first' },
    first: endless,
    subnet: { type: 'OS::Neutron::Subnet', properties: { ...on, cidr: '10.1.0.0/24' } },
    port: { type: 'OS::Neutron::Port', properties: on },
  });
  const files = { t: JSON.stringify(hot({ part: { type: 'n.yaml' } })), 'n.yaml': JSON.stringify(inner) };
  await run('up', { stack: 'web', target: { input: { template: 't', files } } });
  await eventually(() => run('order', { stack: 'web', resource: 'part' })).toEqual([
    { earlier: ['subnet'], later: ['port'] },
  ]);
  expect(await run('order', { stack: 'web' })).toEqual([]);
});

test('a file stands only for its own path, or for one other if its folder is not known', async () => {
  const { run } = await startLocal();
  const reading = (...paths) => JSON.stringify(hot({ one: value(paths.map((path) => ({ get_file: path }))) }));
  const input = (...paths) => ({ template: 't', files: { t: reading(...paths), 'setup.sh': 'another' } });
  expect((await run('form', { input: input('scripts/setup.sh') })).used).toEqual(['t']);
  const loose = ['setup.sh', 't'];
  expect((await run('form', { input: input('scripts/setup.sh'), loose })).used).toEqual(loose);
  await expect(run('form', { input: input('scripts/setup.sh', 'setup.sh'), loose })).rejects.toThrow('their folder');
});

test('after a rollback the cause points into the nested template, and a later cancel has its own', async () => {
  const { run, reaches } = await startLocal();
  const testing = (properties) => ({ type: 'OS::Heat::TestResource', properties });
  const up = (inner, settings) => {
    const files = {
      t: JSON.stringify(hot(inner ? { part: { type: 'n.yaml' } } : {})),
      'n.yaml': JSON.stringify(hot(inner)),
    };
    return run('up', { stack: 'web', target: { input: { template: 't', files } }, ...settings });
  };
  await up();
  await reaches('CREATE_COMPLETE');
  await up({ broken: testing({ fail: true }) }, { rollback: true });
  await reaches('ROLLBACK_COMPLETE');
  expect(await run('failure', { stack: 'web' })).toMatchObject({ path: 'part/broken', source: { file: 'n.yaml' } });

  const { operation } = await up({ slow: testing({ action_wait_secs: { create: -1 } }) });
  await expect(run('cancel', { stack: 'web', operation: operation - 1 })).rejects.toThrow('Nothing was cancelled');
  await run('cancel', { stack: 'web', operation, rollback: true });
  await reaches('ROLLBACK_COMPLETE');
  expect((await run('failure', { stack: 'web' })).path).not.toContain('broken');
});

test('the cause of a failure outlasts a rollback, and its excerpt holds no hidden default', async () => {
  const { run, reaches } = await startLocal();
  const template = `heat_template_version: 2021-04-16
resources:
  broken: {type: OS::Heat::TestResource, properties: {fail: true}}
parameters:
  password: {type: string, hidden: true, default: open sesame}
`;
  await run('up', { stack: 'web', target: { input: { template: 't', files: { t: JSON.stringify(hot()) } } } });
  await reaches('CREATE_COMPLETE');
  expect(await run('failure', { stack: 'web' })).toBeNull();
  await run('up', { stack: 'web', target: { input: { template: 't', files: { t: template } } }, rollback: true });
  await reaches('ROLLBACK_COMPLETE');
  const failure = await run('failure', { stack: 'web' });
  expect(failure).toMatchObject({ path: 'broken', source: { file: 't', line: 3 } });
  expect(JSON.stringify(failure)).not.toContain('sesame');
});
