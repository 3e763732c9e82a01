// A secret is planted in every place that can hold one. The walk is over the route table, so it covers a new route too.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readingActions } from '../../src/api/cfn/reading-actions.js';
import { routes } from '../../src/api/routes.js';
import { startSandbox } from '../../src/testing/index.js';
import { databaseOf } from '../support/database.js';
import { hot, startWorld, value } from './support.js';

const SECRET = /planted|7654321|PRIVATE KEY|Signature=/;
const hidden = (more = {}) => ({ type: 'string', hidden: true, ...more });
const param = (name) => ({ get_param: name });
const os = (type, properties, more = {}) => ({ type: `OS::${type}`, properties, ...more });
const inScript = { str_replace: { template: 'login WORD', params: { WORD: param('given') } } };

const inner = hot(
  { inside: value(param('own')), literal: os('Barbican::Secret', { payload: 'planted-nested-literal' }) },
  { parameters: { own: hidden({ default: 'planted-nested-default' }), passed: { type: 'string', default: '' } } },
);
const resources = {
  deep: { ...value({ list: [{ word: param('fallback') }, param('number')] }), metadata: { a: [param('given')] } },
  net: os('Neutron::Net', { name: param('ofEnvironment') }),
  subnet: os('Neutron::Subnet', { network: { get_resource: 'net' }, cidr: '10.0.0.0/24' }),
  key: os('Nova::KeyPair', { name: param('keyName'), save_private_key: true }),
  server: os('Nova::Server', {
    image: 'cirros',
    flavor: 'm1.small',
    networks: [{ subnet: { get_resource: 'subnet' } }],
    key_name: { get_resource: 'key' },
    admin_pass: 'planted-literal',
    user_data_format: 'SOFTWARE_CONFIG',
  }),
  vault: os('Barbican::Secret', { payload: { get_file: 'payload.txt' } }),
  config: os('Heat::SoftwareConfig', { config: inScript, inputs: [{ name: 'x', default: param('given') }] }),
  handle: os('Heat::WaitConditionHandle', { signal_transport: 'CFN_SIGNAL' }),
  nested: { type: 'inner.yaml', properties: { passed: { get_resource: 'key' } } },
};
const outputs = {
  script: { value: inScript },
  key: { value: { get_attr: ['key', 'private_key'] } },
  id: { value: { get_resource: 'key' } },
  networks: { value: { get_attr: ['server', 'networks'] } },
  console: { value: { get_attr: ['server', 'console_urls'] } },
};
const parameters = {
  given: hidden(),
  ofEnvironment: hidden(),
  keyName: hidden({ default: 'planted-key-name' }),
  fallback: hidden({ default: 'planted-default', constraints: [{ allowed_values: ['planted-default'] }] }),
  number: hidden({ type: 'number', default: 7654321 }),
};
const template = JSON.stringify(hot(resources, { parameters, outputs }), null, 1);
const environment = { parameter_defaults: { ofEnvironment: 'planted-environment' } };
const files = { 'inner.yaml': JSON.stringify(inner, null, 1), 'payload.txt': 'planted-file' };

/** SQLite's files are read whole, with their free pages. Of PostgreSQL only the rows can be had. */
async function expectSealed({ folder, store }) {
  const db = databaseOf(store);
  for (const { schema, name } of await db.introspection.getTables()) {
    const rows = await db
      .selectFrom(schema ? `${schema}.${name}` : name)
      .selectAll()
      .execute();
    expect(rows.flatMap(Object.values).join().match(SECRET)?.[0], name).toBeUndefined();
  }
  if (process.env.CONVECT_TEST_POSTGRES) return;
  const state = readdirSync(folder).filter((name) => name.startsWith('convect.'));
  expect(state).toContain('convect.db');
  for (const name of state) expect(readFileSync(join(folder, name), 'latin1').match(SECRET)?.[0], name).toBeUndefined();
}

test('a reader gets no secret from any route and makes nothing, and none is in the log or the state', async () => {
  const { as, withRole, service, cloud, log } = await startWorld();
  const [member, reader] = [await as('demo'), await withRole('reader')];
  const path = await member.create('web', template, { files, environment, parameters: { given: 'planted-given' } });
  const post = async (at, body) => (await member.call('POST', at, body)).json;
  const snapshot = (await post(`${path}/snapshots`, {})).id;
  await member.settle(path, 'SNAPSHOT_COMPLETE');
  const config = (await post('/software_configs', { config: 'planted-config', options: { a: 'planted-option' } }))
    .software_config.id;
  const work = {
    input_values: { a: 'planted-input' },
    output_values: { a: 'planted-output' },
    status: 'FAILED',
    status_reason: 'planted-reason',
  };
  const deployment = (await post('/software_deployments', { server_id: 's', config_id: config, ...work }))
    .software_deployment.id;
  const published = { name: 'mine', type: 'Demo::Thing', scope: 'project', default: true, template: inner };
  expect((await (await withRole('admin')).call('POST', '/templates', published)).status).toBe(201);
  expect((await member.call('GET', `${path}/outputs/script`)).text).toContain('planted-given');

  const stacks = (await member.call('GET', '/stacks?show_nested=true')).json.stacks;
  const configs = (await member.call('GET', '/software_configs')).json.software_configs.map(({ id }) => id);
  const prying = hot({
    thing: { type: 'Demo::Thing' },
    copy: value({ get_file: '(published) project/mine/(template)' }),
  });
  const input = { template: 't', files: { t: JSON.stringify(prying) } };
  const leaks = [];
  let made = 0;
  onTestFinished(
    cloud.intercept((request, proceed) => {
      if (request.path.endsWith('/remote-consoles')) made++;
      return proceed();
    }),
  );
  const check = (label, text) =>
    SECRET.test(text) && leaks.push(`${label}: ${text.match(/.{0,40}(planted|7654321|PRIVATE|Signature=).{0,15}/)[0]}`);

  for (const { id, stack_name } of stacks) {
    const { events } = (await member.call('GET', `/stacks/${stack_name}/${id}/events`)).json;
    const names = [...new Set(events.map(({ resource_name }) => resource_name))];
    const choices = {
      name: [stack_name],
      id: [id],
      stack: [id],
      resource: names,
      key: Object.keys(outputs),
      snapshot: [snapshot],
      config: configs,
      deployment: [deployment],
      server: ['s'],
      template: ['mine'],
      type: ['Demo::Thing'],
      version: ['heat_template_version.wallaby'],
      input: [input],
      reveal: [true],
      operation: [1],
    };
    for (const route of routes.filter(({ role }) => role === 'reader')) {
      const isCommand = route.path.startsWith('/convect/');
      const wanted = isCommand
        ? Object.keys(route.body.properties).filter((name) => name in choices)
        : (route.path.match(/(?<=:)\w+/g) ?? []);
      const requests = wanted.includes('event')
        ? events.map((event) => ({ name: stack_name, id, resource: event.resource_name, event: event.id }))
        : wanted.reduce(
            (all, name) => all.flatMap((some) => choices[name].map((each) => ({ ...some, [name]: each }))),
            [{}],
          );
      const all = { with_detail: true, show_nested: true, nested_depth: 5, with_attr: 'console_urls' };
      const query = new URLSearchParams(
        Object.entries(all).filter(
          ([name]) => route.query?.includes(name) || (name === 'show_nested' && route.path === '/stacks/detail'),
        ),
      );
      for (const given of requests) {
        const body = isCommand
          ? { ...given, name: given.name && 'mine' }
          : route.body && { stack_name: 'new', template: prying };
        const at = route.path.replace(/:(\w+)/g, (_, name) => given[name]);
        const { status, text } = await reader.call(route.method, `${at}?${query}`, body);
        expect(status, `${at} ${text}`).toBeLessThan(500);
        check(`${route.path} ${given.resource ?? ''}`, text);
      }
    }
    for (const Action of Object.keys(readingActions)) {
      for (const LogicalResourceId of Action === 'DescribeStackResource' ? names : ['']) {
        const query = new URLSearchParams({ Action, StackName: id, LogicalResourceId });
        check(
          Action,
          await (await fetch(`${service.url}/?${query}`, { headers: { 'x-auth-token': reader.token } })).text(),
        );
      }
    }
  }
  expect(leaks).toEqual([]);
  expect(made).toBe(0);
  expect((await member.call('GET', `${path}/outputs/console`)).status).toBe(200);
  expect(made).toBeGreaterThan(0);
  expect(JSON.stringify(log)).not.toMatch(SECRET);
  await expectSealed(service.runtime);
});

test('no command prints a secret unless it is asked for', async () => {
  await using sandbox = await startSandbox();
  for (const [name, text] of Object.entries({ ...files, 't.yaml': template, 'e.yaml': environment }))
    sandbox.write(name, text);
  async function printed(line) {
    const { code, stdout, stderr } = await sandbox.spawn(...line.split(' ')).finished;
    expect(code, stderr).toBe(0);
    return stdout + stderr;
  }
  expect(await printed('up web t.yaml -e e.yaml -P given=planted-given')).not.toMatch(SECRET);
  const lines = [
    'show web --json',
    'outputs web',
    'resources web',
    'events web --json',
    'history web --json',
    'plan web t.yaml -P keyName=planted-other',
  ];
  for (const text of await Promise.all(lines.map(printed))) expect(text).not.toMatch(SECRET);
  expect(await printed('outputs web script')).toContain('planted-given');
  await expectSealed(sandbox.runtime);
});

test('an error hides a value that served as a type, a URL or a name', async () => {
  await using sandbox = await startSandbox();
  const uses = [
    os('Heat::ResourceGroup', { resource_def: { type: param('p') } }),
    { type: 'AWS::CloudFormation::Stack', properties: { TemplateURL: param('p') } },
    os('Nova::Server', { image: param('p'), flavor: 'm1.small' }),
  ];
  for (const use of uses) {
    const error = await sandbox
      .up('web', hot({ use }, { parameters: { p: hidden() } }), { parameters: { p: 'planted' } })
      .catch((refusal) => refusal);
    expect(error.message).toContain('******');
    expect(JSON.stringify([error.message, error.diagnostics])).not.toMatch(SECRET);
  }
});
