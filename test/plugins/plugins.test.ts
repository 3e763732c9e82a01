import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { loadPlugins, validate } from '../../src/runtime/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith, hot } from '../api/support.js';

const server = (flavor, more = {}) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'cirros', flavor, networks: [{ network: 'private' }] },
  ...more,
});
const errors = (plan) => plan.diagnostics.filter(({ severity }) => severity === 'error');

const sandboxWith = async (files) =>
  startSandbox({ plugins: await loadPlugins([folderWith(files)], { limits: { readMs: 300, graceMs: 50 } }) });

test.each([
  ['a plain server', (flavor) => server(flavor)],
  ['a server inside a provider', (flavor) => ({ type: 'inner.yaml', properties: { flavor } })],
  ['provider: builtin', (flavor) => server(flavor, { provider: 'builtin' })],
  [
    'AWS::EC2::Instance',
    (InstanceType) => ({ type: 'AWS::EC2::Instance', properties: { ImageId: 'cirros', InstanceType } }),
  ],
  [
    'a member of a group',
    (flavor) => ({ type: 'OS::Heat::ResourceGroup', properties: { resource_def: server(flavor) } }),
  ],
])('the quota example refuses a large flavor as %s, and lets a small one up', async (_, resourceOf) => {
  await using sandbox = await startSandbox();
  sandbox.write(
    'inner.yaml',
    hot({ it: server({ get_param: 'flavor' }) }, { parameters: { flavor: { type: 'string' } } }),
  );
  const up = (flavor) =>
    sandbox.spawnUp('web', hot({ web: resourceOf(flavor) }), '--plugins', resolve('examples/plugins')).finished;

  expect(await up('m1.large')).toMatchObject({ code: 1, stderr: expect.stringContaining('over the quota of 2') });
  expect(await sandbox.list('servers')).toEqual([]);
  expect(await up('m1.small')).toMatchObject({ code: 0 });
  expect(await sandbox.list('servers')).toHaveLength(1);
});

test('a rule that a plan cannot decide is held at the apply', async () => {
  const plugins = await loadPlugins(['examples/plugins']);
  await using sandbox = await startSandbox({ plugins });
  const template = hot({
    size: { type: 'OS::Heat::TestResource', properties: { value: 'm1.large' } },
    web: server({ get_attr: ['size', 'output'] }),
  });
  expect(await sandbox.up('web', template)).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringContaining('quota'),
  });
  expect(await sandbox.list('servers')).toEqual([]);

  const files = { 'web.yaml': JSON.stringify(hot({ web: server('m1.large') })) };
  expect(await validate({ template: 'web.yaml', files }, plugins)).toMatchObject({ valid: true });
});

const GREETING = `
import { defineResource, prop } from 'convect/plugin';
export default defineResource({
  type: 'Acme::Greeting',
  description: 'Greets.',
  properties: { name: prop.string('Who.').required() },
  create: (context) => context.record({ physicalId: 'hello-' + context.properties.name }),
});`;

test.each(['greeting.ts', 'greeting.js', 'greeting.mjs'])(
  '%s adds a type, also as an editor on Windows saves it',
  async (name) => {
    await using sandbox = await sandboxWith({ [name]: `\uFEFF${GREETING.replaceAll('\n', '\r\n')}`, 'notes.txt': '' });
    const stack = await sandbox.up('hi', hot({ hi: { type: 'Acme::Greeting', properties: { name: 'Zoë' } } }));
    expect(stack.resource('hi').physicalId).toBe('hello-Zoë');
  },
);

test('a plugin replaces a built-in type', async () => {
  await using sandbox = await sandboxWith({ 'net.ts': GREETING.replace('Acme::Greeting', 'OS::Neutron::Net') });
  const stack = await sandbox.up('hi', hot({ net: { type: 'OS::Neutron::Net', properties: { name: 'x' } } }));
  expect(stack.resource('net').physicalId).toBe('hello-x');
});

test('an extension adds a property, and calls on to the built-in', async () => {
  await using sandbox = await sandboxWith({
    'owner.ts': `
      import { extendResource, prop } from 'convect/plugin';
      export default extendResource('OS::Neutron::Net', {
        properties: { owner: prop.string('Who pays.').required() },
        async create(context, next) {
          await next();
          const network = { name: 'for ' + context.properties.owner };
          await context.cloud.service('network').put('/networks/' + context.physicalId, { network });
        },
      });`,
  });
  expect(errors(await sandbox.plan('net', hot({ net: { type: 'OS::Neutron::Net' } })))[0].message).toContain('owner');
  await sandbox.up('net', hot({ net: { type: 'OS::Neutron::Net', properties: { owner: 'ada' } } }));
  expect(await sandbox.list('networks')).toContainEqual(expect.objectContaining({ name: 'for ada' }));
});

test("a type's old name does not get round an extension", async () => {
  await using sandbox = await sandboxWith({
    'no.js': `
      import { extendResource } from 'convect/plugin';
      export default extendResource('OS::Octavia::LoadBalancer', { check: ({ report }) => report.error([], 'Not here.') });`,
  });
  const balancer = { type: 'OS::Neutron::LBaaS::LoadBalancer', properties: { vip_subnet: 'private-subnet' } };
  expect(errors(await sandbox.plan('lb', hot({ balancer })))).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('Not here.') }),
  );
});

test('a constraint and a policy refuse a plan, at the line', async () => {
  await using sandbox = await sandboxWith({
    'rules.ts': `
      import { defineConstraint, definePolicy } from 'convect/plugin';
      export default [
        defineConstraint('acme.team', (value: string) => (value.startsWith('team-') ? undefined : 'That is no team.')),
        definePolicy('one network', ({ resources, refuse }) => {
          const networks = resources.filter(({ type, action }) => type === 'OS::Neutron::Net' && action !== 'delete');
          for (const extra of networks.slice(1)) refuse('A stack has one network.', extra);
        }),
      ];`,
  });
  const template = (team, more = '') => `heat_template_version: 2021-04-16
parameters:
  team: {type: string, default: ${team}, constraints: [{custom_constraint: acme.team}]}
resources:
  a: {type: OS::Neutron::Net}
${more}`;
  expect(errors(await sandbox.plan('net', template('x')))).toMatchObject([
    { message: expect.stringContaining('no team'), line: 3 },
  ]);
  expect((await sandbox.up('net', template('team-a'))).status).toBe('CREATE_COMPLETE');

  const two = template('team-a', '  b: {type: OS::Neutron::Net}');
  expect(errors(await sandbox.plan('net', two))).toMatchObject([
    { message: expect.stringContaining('"one network" refuses b'), line: 6 },
  ]);
  await expect(sandbox.up('net', two)).rejects.toThrow('A stack has one network.');
});

test.each([
  ['export default {', 'did not load'],
  ['export default 5', 'Its default export must be'],
  ["import 'no-such-package'; export default {}", 'no-such-package'],
  ['export const contract = 99; export default { types: [] }', 'version 99'],
  ['export const contract = 1; export default { types: [] }', 'version 1 of the contract'],
  ["import { suggest } from 'convect/plugin'; export default suggest({})", 'suggest.* is not in version 2'],
])('the plugin "%s" stops the start, naming its file', async (text, cause) => {
  await expect(loadPlugins([folderWith({ 'broken.ts': text })])).rejects.toThrow(
    new RegExp(`(?=.*broken\\.ts).*${cause}`, 's'),
  );
});

test('an extension of no type stops the start', async () => {
  const typo = "import { extendResource } from 'convect/plugin'; export default extendResource('OS::Nova::Sever', {});";
  await expect(
    validate({ template: 'a', files: { a: '' } }, await loadPlugins([folderWith({ 'typo.ts': typo })])),
  ).rejects.toThrow(/typo\.ts.*OS::Nova::Server/);
});

const typeWith = (handlers) => ({
  'bad.js': `export default { type: 'Acme::Bad', description: '', properties: {}, ${handlers} };`,
});
const BAD = hot({ bad: { type: 'Acme::Bad' } });

test.each([
  ['check() { throw new Error("oops"); }', /bad\.js failed: oops/],
  ['check: () => new Promise(() => {})', /gave no answer/],
  ['check() { for (;;); }', /without a pause/],
])('%s is an error at that resource', async (handlers, message) => {
  await using sandbox = await sandboxWith(typeWith(handlers));
  expect(errors(await sandbox.plan('bad', BAD))).toMatchObject([{ message: expect.stringMatching(message) }]);
});

test('a create that throws fails its resource', async () => {
  await using sandbox = await sandboxWith(typeWith('create() { throw new Error("oops"); }'));
  expect((await sandbox.up('bad', BAD)).resource('bad')).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringContaining('oops'),
  });
});

test('a create that hangs is given up when its operation ends', async () => {
  await using sandbox = await sandboxWith(typeWith('create: () => new Promise(() => {})'));
  const up = sandbox.up('bad', BAD);
  await expect.poll(async () => (await sandbox.show('bad')).resource('bad').status).toBe('CREATE_IN_PROGRESS');
  await sandbox.stacks.cancel('bad');
  expect((await up).resource('bad').status).toBe('CREATE_FAILED');
  expect((await sandbox.down('bad')).status).toBe('DELETE_COMPLETE');
});

test('a stack whose plugin has gone says so, and loses nothing', async () => {
  await using sandbox = await startSandbox();
  const flags = ['--plugins', folderWith({ 'greeting.ts': GREETING })];
  await sandbox.spawnUp('hi', hot({ hi: { type: 'Acme::Greeting', properties: { name: 'x' } } }), ...flags).finished;

  expect(await sandbox.spawn('down', 'hi', '--yes').finished).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Load the plugin'),
  });
  expect((await sandbox.spawn('resources', 'hi').finished).stdout).toContain('hello-x');
  expect(await sandbox.spawn('down', 'hi', '--yes', ...flags).finished).toMatchObject({ code: 0 });
});
