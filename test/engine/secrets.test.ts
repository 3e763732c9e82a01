import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { balanced } from '../scaling/balanced.js';
import { attr, group, hot, os, param, thing, value } from '../support/templates.js';

const SECRET = 'swordfish_9f2c';
const parameters = { password: { type: 'string', hidden: true } };
const derived = { list_join: [':', ['user', param('password')]] };
const storedBytes = ({ runtime: { folder } }) =>
  readdirSync(folder)
    .filter((name) => name.startsWith('convect.db'))
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();

test('a hidden parameter and all that derives from it are encrypted at rest, masked in plans and events, and plain in outputs', async () => {
  await using sandbox = await startSandbox();
  const files = {
    'child.yaml': hot(
      { leaf: thing({ value: param('text') }) },
      { text: attr('leaf', 'output') },
      { parameters: { text: { type: 'string' } } },
    ),
  };
  const resources = {
    nest: { type: 'child.yaml', properties: { text: derived } },
    members: group(1, value({ yaql: { expression: '$.data.toLower()', data: attr('nest', 'text') } })),
    server: os(
      'Nova::Server',
      { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], name: derived },
      { metadata: { key: derived } },
    ),
    echo: value(attr('server', 'name')),
    random: os('Heat::RandomString'),
  };
  const template = hot(
    resources,
    {
      all: [attr('members', 'value', 0), attr('echo', 'value'), attr('members', 'value')],
      random: attr('random', 'value'),
    },
    { parameters },
  );
  const plan = await sandbox.plan('app', template, { files, parameters: { password: SECRET } });
  const stack = await sandbox.up('app', template, { files, parameters: { password: SECRET } });
  expect(stack.outputs.all.slice(1)).toEqual([`user:${SECRET}`, [`user:${SECRET}`]]);

  const next = await sandbox.plan('app', template, { files, parameters: { password: 'other' } });
  expect(next.changes.find(({ path }) => path === 'nest/leaf').properties).toMatchObject([
    { name: 'value', before: '******', after: '******' },
  ]);
  const { outputs: _, ...shown } = await sandbox.stacks.show('app');
  const seen =
    JSON.stringify([plan, next, shown, await sandbox.stacks.events('app'), await sandbox.stacks.history('app')]) +
    storedBytes(sandbox);
  expect(seen).toContain('app-random-');
  expect([SECRET, stack.outputs.random].filter((secret) => seen.includes(secret))).toEqual([]);
});

function expectOnlySecretMasked(sandbox, plan) {
  // On PostgreSQL the folder holds no database.
  const stored = process.env.CONVECT_TEST_POSTGRES ? [] : [storedBytes(sandbox)];
  for (const seen of [JSON.stringify(plan), ...stored]) {
    expect(seen).toContain('plain-name');
    expect(seen).not.toContain(SECRET);
  }
}

const given = { password: SECRET, user: 'plain-name' };
const member = { type: 'child.yaml', properties: given };

test.each([
  ['a provider', member],
  ['a resource group', group(2, member)],
  ['a scaling group', os('Heat::AutoScalingGroup', { min_size: 1, max_size: 1, resource: member })],
  ['a chain', os('Heat::ResourceChain', { resources: ['child.yaml'], resource_properties: given })],
  [
    'a keyed group',
    { type: 'Convect::KeyedGroup', properties: { resource_def: { type: 'child.yaml' }, members: { a: given } } },
  ],
  [
    'a CloudFormation stack',
    { type: 'AWS::CloudFormation::Stack', properties: { TemplateURL: 'child.yaml', Parameters: given } },
  ],
])(
  "a literal that %s gives to a nested template's hidden parameter is a secret from the start",
  async (_, resource) => {
    await using sandbox = await startSandbox();
    const child = hot({ leaf: value(derived) }, {}, { parameters: { ...parameters, user: { type: 'string' } } });
    const files = { 'child.yaml': child };
    const template = hot({ resource });
    const plan = await sandbox.plan('app', template, { files });
    expect((await sandbox.up('app', template, { files })).status).toBe('CREATE_COMPLETE');

    expectOnlySecretMasked(sandbox, plan);
    expect((await sandbox.plan('app', template, { files })).changes).toEqual([]);
  },
);

const keyed = (resource_def, a) => ({ type: 'Convect::KeyedGroup', properties: { resource_def, members: { a } } });
const payload = os('Barbican::Secret', { payload: SECRET, payload_content_type: 'text/plain', name: 'plain-name' });
const database = os('Trove::Instance', {
  flavor: 'm1.tiny',
  size: 1,
  name: 'plain-name',
  databases: [{ name: 'db' }],
  users: [{ name: 'app', password: SECRET, databases: ['db'] }],
});

test.each([
  ['a group', group(1, payload)],
  ['a group of groups', group(1, os('Heat::AutoScalingGroup', { min_size: 1, max_size: 1, resource: payload }))],
  ['a list in a group', group(1, database)],
  [
    'a keyed group of groups',
    keyed(
      { type: 'OS::Heat::ResourceChain', properties: { resources: [payload.type] } },
      { resource_properties: payload.properties },
    ),
  ],
  [
    'a keyed group whose members name the type',
    keyed(
      { type: 'OS::Heat::ResourceChain', properties: { resource_properties: payload.properties } },
      { resources: [payload.type] },
    ),
  ],
  ['a group with no members', group(0, payload)],
  ['a group whose type the registry maps', group(1, { ...payload, type: 'My::Secret' })],
  ['a group with one member that the registry maps', group(1, { type: 'OS::Heat::None', properties: given })],
])('a secret property in the definition of %s is masked and encrypted', async (_, resource) => {
  await using sandbox = await startSandbox();
  const files = { 'child.yaml': hot({}, {}, { parameters: { ...parameters, user: { type: 'string' } } }) };
  const resources = { resource: { 0: { 'OS::Heat::None': 'child.yaml' } } };
  const options = { files, environment: { resource_registry: { 'My::Secret': payload.type, resources } } };
  const plan = await sandbox.plan('app', hot({ resource }), options);
  expect((await sandbox.up('app', hot({ resource }), options)).status).toBe('CREATE_COMPLETE');
  expectOnlySecretMasked(sandbox, plan);
});

test("a name that one template hides masks nothing of another type, nor a group's key", async () => {
  await using sandbox = await startSandbox();
  const declared = { value: { type: 'string', hidden: true, default: '' }, size: { type: 'string', default: 'small' } };
  const files = { 'child.yaml': hot({}, { size: param('size') }, { parameters: declared }) };
  const members = { value: { size: null } };
  const named = { type: 'Convect::KeyedGroup', properties: { resource_def: { type: 'child.yaml' }, members } };
  const template = hot({ named, plain: group(1, value('in-sight')) }, { sizes: attr('named', 'size') });
  const environment = { resource_registry: { resources: { plain: { 0: { 'My::Other': 'child.yaml' } } } } };
  expect(JSON.stringify(await sandbox.plan('app', template, { files, environment }))).not.toContain('******');
  expect((await sandbox.up('app', template, { files })).outputs.sizes).toEqual(['small']);
});

test("a group still feeds a provider's list that is hidden", async () => {
  await using sandbox = await startSandbox();
  const declared = { Instances: { type: 'comma_delimited_list', hidden: true } };
  const files = { 'child.yaml': hot({}, { all: param('Instances') }, { parameters: declared }) };
  const { launch, group: fleet } = balanced().resources;
  const balancer = { type: 'child.yaml', properties: { Instances: ['own'] } };
  const template = hot({ launch, group: fleet, balancer }, { all: attr('balancer', 'all') });
  const { outputs } = await sandbox.up('app', template, { files });
  expect(outputs.all).toEqual(['own', expect.any(String), expect.any(String)]);
});

test('a broken template is no fault in a group that has no members', async () => {
  await using sandbox = await startSandbox();
  const files = { 'child.yaml': { ...hot({}), resourcez: {} } };
  const isValid = async (count) =>
    (await sandbox.plan('app', hot({ g: group(count, { type: 'child.yaml' }) }), { files })).valid;
  expect([await isValid(0), await isValid(1)]).toEqual([true, false]);
});

test('the plan that hides a parameter does not show its value', async () => {
  await using sandbox = await startSandbox();
  const template = (hidden, size) =>
    hot({ v: value({ size, derived }) }, { derived }, { parameters: { password: { type: 'string', hidden } } });
  await sandbox.up('app', template(false, 1), { parameters: { password: SECRET } });
  const plan = await sandbox.plan('app', template(true, 2));
  expect(plan.stack_changes).toMatchObject([{ name: 'password' }, { name: 'derived' }]);
  expect(plan.changes[0].properties).toMatchObject([{ before: { size: 1 }, after: { size: 2 } }]);
  expect(JSON.stringify(plan)).not.toContain(SECRET);
});

test('a secret that the cloud quotes in a refusal is masked, and a huge reason is cut short', async () => {
  await using sandbox = await startSandbox();
  sandbox.cloud.failNext(
    'server',
    `bad name user:${SECRET} ${Buffer.from(SECRET.repeat(9)).toString('base64')} ${'and so on '.repeat(10_000)}`,
  );
  const server = os('Nova::Server', {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ network: 'private' }],
    name: derived,
  });
  const { status, reason } = await sandbox.up('app', hot({ server }, {}, { parameters }), {
    parameters: { password: SECRET },
  });

  expect(status).toBe('CREATE_FAILED');
  expect(reason).toContain('bad name ****** ****** and so on');
  expect(reason.length).toBeLessThan(3000);
  expect((await sandbox.down('app')).status).toBe('DELETE_COMPLETE');
});
