import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../src/api/config.js';
import { routes } from '../../src/api/routes.js';
import { databaseOf } from '../support/database.js';
import { client, eventually, folderWith, hot, spawnService, startWorld, value } from './support.js';

async function openWorld(settings) {
  const world = await startWorld({ auth: 'none', ...settings });
  return { ...world, url: world.service.url, api: client(world.service.url) };
}

/** Sends only the head of a request, with headers that `fetch` would not allow. */
function head(url, headers, method = 'GET') {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers }, (reply) => {
      resolve(reply.statusCode);
      sent.destroy();
    });
    sent.on('error', reject).flushHeaders();
  });
}

test('the configuration file names what is wrong with it, without quoting secrets', async () => {
  const read = (text) => readConfig(join(folderWith({ 'convect.yaml': text }), 'convect.yaml'));
  await expect(read('limits: {stacks_per_projet: 1}')).rejects.toThrow(/limits.*Did you mean "stacks_per_project"/);
  await expect(read('auth: ldap')).rejects.toThrow(/auth must be one of keystone, token, none/);
  await expect(read('tokens: [{token: "swordfish}')).rejects.toThrow(/^(?![\s\S]*swordfish).*not valid YAML/);
});

test('flags win over the file, whose paths start from its folder', async () => {
  const folder = folderWith({
    'convect.yaml': { listen: '127.0.0.1:0', auth: 'token', state: '.', public_url: 'https://heat.test/x/' },
  });
  const { url } = await spawnService(['--config', join(folder, 'convect.yaml'), '--auth', 'none'], {});
  const reply = await client(url).call('POST', '/stacks', { stack_name: 'web', template: hot() });
  expect(reply.headers.get('location')).toMatch('https://heat.test/x/v1/demo/stacks/web/');
});

test('a port that is taken, and --auth none beyond loopback, are refused at start', async () => {
  const { serve, url } = await openWorld();
  await expect(serve({ listen: new URL(url).host })).rejects.toThrow(/port is in use/);
  await expect(serve({ listen: '0.0.0.0:0' })).rejects.toThrow(/loopback only/);
});

test('--auth none refuses a foreign Host and what another site has a browser send', async () => {
  const { url } = await openWorld();
  const stacks = `${url}/v1/demo/stacks`;
  expect(await head(stacks, { host: 'rebound.test' })).toBe(403);
  expect(await head(stacks, { origin: 'https://elsewhere.test' }, 'POST')).toBe(403);
  expect(await head(stacks, { origin: url, 'sec-fetch-site': 'same-origin' })).toBe(200);
  for (const site of ['cross-site', 'same-site']) expect(await head(stacks, { 'sec-fetch-site': site })).toBe(403);
  expect(await head(`${url}/?Action=ListStacks`, { 'sec-fetch-site': 'none' })).toBe(403);
  expect(await head(`${url}/?Action=ListStacks`, {})).toBe(200);
});

test('--auth none takes no change from a GET that a page could have caused, even where browsers do not say so', async () => {
  const { url, api } = await openWorld({ public_url: 'http://heat.test' });
  const stack = await api.create('web', hot());
  const remove = `${url}/?Action=DeleteStack&StackName=web`;
  for (const headers of [{ host: 'heat.test' }, { 'user-agent': 'Mozilla/5.0' }, { referer: 'http://elsewhere.test/' }])
    for (const method of ['GET', 'HEAD']) expect(await head(remove, headers, method)).toBe(403);
  await api.settle(stack, 'CREATE_COMPLETE');
  expect(await head(remove, { host: 'heat.test', 'content-length': 0 }, 'POST')).toBe(200);
});

test('--auth token knows each token by name and role', async () => {
  const tokens = [
    { name: 'ana', token: 'a'.repeat(20) },
    { name: 'bo', token: 'b'.repeat(20), role: 'reader' },
  ];
  const { url } = await openWorld({ auth: 'token', cloud: 'sandbox', tokens });
  const [ana, bo] = tokens.map(({ token }) => client(url, token));
  const path = await ana.create('web', hot());
  expect((await bo.call('GET', path)).json.stack.stack_owner).toBe('ana');
  expect((await bo.call('DELETE', path)).status).toBe(403);
  expect((await client(url, 'a'.repeat(19)).call('GET', path)).status).toBe(401);
  expect((await client(url, tokens[0].token, { project: 'other' }).call('GET', path)).status).toBe(403);
});

test('strangers and oversized bodies are refused before the body is sent', async () => {
  const { service, as } = await startWorld({ limits: { body_bytes: 5000 } });
  const post = (headers) => head(`${service.url}/v1/-/stacks`, headers, 'POST');
  expect(await post({ 'content-length': 4000 })).toBe(401);
  expect(await post({ 'content-length': 6000, 'x-auth-token': (await as('demo')).token })).toBe(413);
});

test('with a certificate, the service speaks HTTPS', async () => {
  const cwd = folderWith();
  const words =
    'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', words.split(' '), { cwd, stdio: 'ignore' });
  const tls = { cert: join(cwd, 'cert'), key: join(cwd, 'key') };
  const { url } = await openWorld({ tls });
  const reply = await new Promise((resolve, reject) =>
    get(`${url}/healthz`, { ca: readFileSync(tls.cert) }, resolve).on('error', reject),
  );
  expect(reply.resume().statusCode).toBe(200);
});

test('forwarded headers count only from a trusted proxy', async () => {
  const { url, serve } = await openWorld();
  const headers = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'heat.test' };
  const link = async (at) => (await (await fetch(at, { headers })).json()).versions[0].links[0].href;
  expect(await link(url)).toBe(`${url}/v1/`);
  expect(await link((await serve({ trusted_proxies: ['127.0.0.1'] })).url)).toBe('https://heat.test/v1/');
});

test('logs and metrics tell of requests and operations, and hold no secret', async () => {
  const { as, log, service } = await startWorld({ log_level: 'debug' });
  const demo = await as('demo');
  const template = hot({}, { parameters: { key: { type: 'string', hidden: true } } });
  const path = await demo.create('web', template, { parameters: { key: 'swordfish' } });
  const request_id = (await demo.call('GET', `${path}?Signature=swordfish`)).headers.get('x-openstack-request-id');
  await eventually(() => log).toContainEqual(expect.objectContaining({ request_id, status: 200, user: 'demo' }));
  for (const secret of ['swordfish', demo.token]) expect(JSON.stringify(log)).not.toContain(secret);
  const metrics = await (await fetch(`${service.url}/metrics`)).text();
  expect(metrics).toContain('convect_operation_duration_seconds_count{action="CREATE",status="COMPLETE"} 1');
  expect(metrics).toContain('route="/v1/:project/stacks",status="201"');
  expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
});

test('URLs are fetched only under the allow-list, redirects included', async () => {
  const seen = [];
  const site = createServer(({ url }, reply) => {
    seen.push(url);
    if (url === '/ok/slow') return;
    const location = { '/ok/out': '/private/t.yaml', '/ok/in': 't.yaml', '/ok/loop': 'loop' }[url];
    reply.writeHead(location ? 302 : 200, location && { location });
    reply.end(JSON.stringify(hot({}, { description: url === '/ok/large' ? 'x'.repeat(3000) : 'fetched' })));
  });
  await new Promise((resolve) => site.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => site.close().closeAllConnections());
  const base = `http://127.0.0.1:${site.address().port}`;
  const { api } = await openWorld({ fetch: { allow: [`${base}/ok`], seconds: 2 }, limits: { body_bytes: 2000 } });
  const validate = async (template_url) => (await api.call('POST', '/validate', { template_url })).json;

  expect((await validate(`${base}/ok/in`)).Description).toBe('fetched');
  for (const path of ['/private/t', '/okay/t', '/ok/out', '/ok/../private/t', '/ok/..%2fprivate/t'])
    expect((await validate(base + path)).error.message).toMatch(/allow-list/);
  expect((await validate(`file://${folderWith({ t: hot() })}/t`)).error.message).toMatch(/allow-list/);
  for (const [path, why] of [
    ['large', /limit/],
    ['loop', /redirects more/],
    ['slow', /timeout/],
  ])
    expect((await validate(`${base}/ok/${path}`)).error.message).toMatch(why);
  const nested = await api.call('POST', '/validate', { template: hot({ a: { type: `${base}/private/t.yaml` } }) });
  expect(nested.status).toBe(400);
  expect(seen.filter((url) => !url.startsWith('/ok/'))).toEqual([]);
});

test("the global environment comes first in every goal, and stays out of the user's", async () => {
  const environment_dir = folderWith({
    'site.yaml': { resource_registry: { 'Site::Word': 'word.template' }, parameter_defaults: { word: 'global' } },
    'word.template': hot(
      {},
      { parameters: { word: { type: 'string' } }, outputs: { word: { value: { get_param: 'word' } } } },
    ),
  });
  const { api } = await openWorld({ environment_dir });
  const template = hot({ a: { type: 'Site::Word' } }, { outputs: { word: { value: { get_attr: ['a', 'word'] } } } });
  const word = async (path) => (await api.call('GET', `${path}/outputs/word`)).json.output.output_value;
  const path = await api.create('web', template);
  expect(await word(path)).toBe('global');
  expect((await api.call('GET', `${path}/files`)).json).toEqual({});
  expect((await api.call('GET', `${path}/environment`)).text).not.toContain('Site::Word');

  await api.call('PATCH', path, { environment: { parameter_defaults: { word: 'own' } } });
  await api.settle(path, 'UPDATE_COMPLETE');
  expect(await word(path)).toBe('own');
  const input = { template: 't', files: { t: JSON.stringify(template) } };
  expect((await api.call('POST', '/convect/plan', { stack: 'new', target: { input } })).json.result.valid).toBe(true);
});

test('purging removes every trace of deleted stacks, and old events, but no live stack', async () => {
  const { api, serve, service } = await openWorld();
  const group = { type: 'OS::Heat::ResourceGroup', properties: { count: 600, resource_def: value() } };
  const [live, gone] = [await api.create('live', hot({ a: value() })), await api.create('gone', hot({ group }))];
  await api.remove(gone);
  await service.close();
  const { url, runtime } = await serve({
    state: service.runtime.folder,
    purge: { deleted_stack_days: 0, event_days: 0 },
  });
  await eventually(async () => (await client(url).call('GET', `${live}/events`)).json.events).toEqual([]);
  for (const { name } of await databaseOf(runtime.store).introspection.getTables())
    expect(JSON.stringify(await databaseOf(runtime.store).selectFrom(name).selectAll().execute())).not.toContain(
      gone.slice(-36),
    );
  await client(url).update(live, hot({ a: value('two') }));
});

test('versions and methods are negotiated as in Heat', async () => {
  const { url } = await openWorld();
  const status = async (path, init) => (await fetch(url + path, init)).status;
  for (const path of ['/', '/versions', '/v2/demo/stacks', '/v1.1/demo/stacks']) expect(await status(path)).toBe(300);
  expect(await status('/v1.0/demo/stacks')).toBe(200);
  expect(await status('/demo/stacks', { headers: { accept: 'application/vnd.openstack.orchestration-v1' } })).toBe(200);
  expect(await status('/demo/stacks')).toBe(404);
  expect(await status('/v1/demo/stacks', { method: 'DELETE' })).toBe(405);
  expect((await fetch(`${url}/v1/demo/stacks`, { method: 'OPTIONS' })).headers.get('allow')).toBe('GET, POST');
});

test('the OpenAPI document has every route', async () => {
  const { paths } = await (await fetch(`${(await openWorld()).url}/openapi.json`)).json();
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(routes.length);
  const create = paths['/v1/{project}/stacks'].post;
  expect(create.requestBody.content['application/json'].schema.required).toEqual(['stack_name']);
  expect(Object.keys(create.responses)).toEqual(['201', 'default']);
});

test('types are filtered by a bounded pattern, and stacks by their settings', async () => {
  const { api } = await openWorld();
  const types = async (name) => (await api.call('GET', `/resource_types?${new URLSearchParams({ name })}`)).json;
  expect((await types('.*::(Value|None)$')).resource_types.sort()).toEqual(['OS::Heat::None', 'OS::Heat::Value']);
  for (const name of ['Heat', '(']) expect((await types(name)).resource_types).toEqual([]);
  expect((await types('(.*){900}')).code).toBe(400);

  await api.create('plain', hot());
  await api.create('timed', hot(), { timeout_mins: 5, disable_rollback: false });
  for (const query of ['timeout_mins=5', 'disable_rollback=false'])
    expect((await api.call('GET', `/stacks?${query}`)).json.stacks).toMatchObject([{ stack_name: 'timed' }]);
});

test.each(['hot', 'cfn'])('the %s template for a type is valid', async (format) => {
  const { api } = await openWorld();
  const { json: template } = await api.call(
    'GET',
    `/resource_types/OS::Heat::RandomString/template?template_type=${format}`,
  );
  const { status, text, json } = await api.call('POST', '/validate', { template });
  expect(status, text).toBe(200);
  expect(json.Parameters.length).toMatchObject({
    Type: 'Number',
    Default: 32,
  });
});

test('validate finds a service that the cloud lacks, unless told to ignore it', async () => {
  const { as } = await startWorld();
  const { keystone } = await as('admin');
  const [neutron] = await keystone.list('/services', 'services', { query: { type: 'network' } });
  await keystone.delete(`/services/${neutron.id}`);
  const demo = await as('demo');
  const body = { template: hot({ net: { type: 'OS::Neutron::Net' } }) };
  expect((await demo.call('POST', '/validate', body)).text).toContain('99001');
  expect((await demo.call('POST', '/validate?ignore_errors=99001', body)).status).toBe(200);
  expect((await demo.call('POST', '/validate?ignore_errors=1', body)).status).toBe(400);
});

test("validation, previews and outputs give the documents and sentences that Heat's clients expect", async () => {
  const { api } = await openWorld();
  const files = { 'inner.yaml': hot({}, { outputs: { out: { value: { get_param: 'gone' } } } }) };
  const template = hot({ a: { type: 'inner.yaml' } }, { outputs: { out: { value: { get_attr: ['a', 'out'] } } } });
  const validated = await api.call('POST', '/validate', { template, files });
  expect(validated.headers.get('content-type')).toBe('application/json');
  expect(validated.json.Environment).toEqual({
    parameters: {},
    parameter_defaults: {},
    event_sinks: [],
    resource_registry: { 'inner.yaml': 'inner.yaml', resources: {} },
  });

  const path = await api.create('web', template, { files });
  const { json } = await api.call('GET', `${path}?resolve_outputs=True&resolve_outputs=True`);
  expect(json.stack.outputs[0].output_error).toBe('Error in a output out: The Parameter (gone) was not provided.');
  const preview = async (wrong) =>
    (await api.call('POST', '/stacks/preview', { stack_name: 'p', template: wrong })).text;
  expect(await preview({ heat_template_version: 'next' })).toContain('The template version is invalid');
  expect(await preview(hot({ a: value({ get_param: 'gone' }) }))).toContain(
    'resources.a.properties.value: : The Parameter (gone)',
  );
});
