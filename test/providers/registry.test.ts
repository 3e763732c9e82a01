import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { localAccess, Stacks } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, brief, group, hot, param, ref, thing, value } from '../support/templates.js';

const TYPE = 'OS::Heat::TestResource';
const saying = (word) =>
  hot(
    { inner: thing({ value: word }) },
    { output: attr('inner', 'output') },
    { parameters: { value: { type: 'string', default: '' } } },
  );
const app = (more = {}) => hot({ db: thing({ value: 'built-in' }, more) }, { said: attr('db', 'output') });

const templatesOf = (sandbox, cloud = 'sandbox') => new Stacks(sandbox.runtime, localAccess(sandbox.runtime, cloud));

async function json(sandbox, ...args) {
  const { code, stdout, stderr } = await sandbox.spawn(...args, '--json').finished;
  expect(code, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

test('a default stands for its type in new stacks, and --use and provider: builtin each override it', async () => {
  await using sandbox = await startSandbox();
  const defaults = async () =>
    (await json(sandbox, 'template', 'list', '--type', TYPE)).map((each) => [each.name, each.scope, each.default]);
  const said = async (name, template, ...flags) =>
    (await json(sandbox, 'up', name, sandbox.write('app.yaml', template), '--yes', ...flags)).outputs.said;

  await json(sandbox, 'template', 'publish', 'mydb', sandbox.write('mydb.yaml', saying('mine')), '--type', TYPE);
  expect(await defaults()).toEqual([
    ['mydb', 'private', false],
    ['builtin', 'builtin', true],
  ]);
  await json(
    sandbox,
    'template',
    'publish',
    'defdb',
    sandbox.write('defdb.yaml', saying('default')),
    '--type',
    TYPE,
    '--default',
  );
  expect(await defaults()).toEqual([
    ['defdb', 'private', true],
    ['mydb', 'private', false],
    ['builtin', 'builtin', false],
  ]);

  expect(await said('plain', app())).toBe('default');
  expect(await said('pinned', app({ provider: 'builtin' }))).toBe('built-in');
  expect(await said('named', app({ provider: 'mydb' }))).toBe('default');
  expect((await json(sandbox, 'resources', 'named')).map(({ path }) => path)).toEqual([
    'db',
    'db/inner',
    'db/inner/inner',
  ]);
  await json(
    sandbox,
    'template',
    'publish',
    'mydb',
    sandbox.write('mydb.yaml', hot({}, { output: 'mine' }, { parameters: { value: { type: 'string', default: '' } } })),
    '--type',
    TYPE,
    '--replace',
  );
  expect(await said('chosen', app(), '--use', 'mydb')).toBe('mine');
  expect(await said('chosen', app())).toBe('mine');
  expect(await said('chosen', app(), '--unset', 'mydb')).toBe('default');
  expect((await json(sandbox, 'types', TYPE)).source).toBe('the published template "defdb" (private)');
});

test('a stack keeps what it pinned until --use or --unset, and publishing over a name needs a flag', async () => {
  await using sandbox = await startSandbox();
  const templates = templatesOf(sandbox);
  const planned = async (input) =>
    (await sandbox.stacks.plan('app', { input: { ...testInput(app()), ...input } })).changes;
  await sandbox.up('earlier', app());
  await templates.publish('db', testInput(saying('one')), { type: TYPE, default: true });
  await sandbox.up('app', app());
  expect(await sandbox.changes('earlier', app())).toEqual([]);

  const publishAgain = (more) =>
    templates.publish('db', testInput(saying('two')), { type: TYPE, default: true, ...more });
  await expect(publishAgain()).rejects.toThrow('--replace');
  await publishAgain({ replace: true });
  expect(await planned()).toEqual([]);
  expect(await planned({ use: ['db'] })).toMatchObject([
    { path: 'db/inner', action: 'update', origin: 'the published template "db" (private)' },
  ]);

  await templates.unpublish('db');
  expect((await sandbox.wait(await sandbox.stacks.up('app', { repair: true }))).outputs.said).toBe('one');
  expect(await planned()).toEqual([]);
  expect(brief(await planned({ unset: ['db'] }))).toEqual(['delete db/inner', 'replace db']);
});

test('a teammate updates a stack that is built on a private provider, and it stays', async () => {
  await using sandbox = await startSandbox();
  const colleague = templatesOf(sandbox, 'sandbox-colleague');
  await templatesOf(sandbox).publish('db', testInput(saying('mine')), { type: TYPE });
  await colleague.publish('db', testInput(saying('theirs')), { type: TYPE, default: true });
  await sandbox.up('app', app({ provider: 'db' }));
  expect((await colleague.plan('app', { input: testInput(app({ provider: 'db' })) })).changes).toEqual([]);
});

test('a default provider that is run as a stack is not wrapped in itself', async () => {
  await using sandbox = await startSandbox();
  await templatesOf(sandbox).publish('db', testInput(saying('one')), { type: TYPE, default: true });
  expect(brief(await sandbox.changes('alone', saying('one')))).toEqual(['create inner']);
});

test('each user sees their own, their project’s and the public templates, and the narrowest default wins', async () => {
  await using sandbox = await startSandbox();
  const [demo, colleague, other] = ['sandbox', 'sandbox-colleague', 'sandbox-other'].map((cloud) =>
    templatesOf(sandbox, cloud),
  );
  for (const scope of ['private', 'project', 'public'])
    await demo.publish(`in_${scope}`, testInput(saying(scope)), { type: TYPE, scope, default: true });
  const seen = async (templates) =>
    (await templates.listTemplates()).map(({ name, default: isDefault }) => name + (isDefault ? '*' : ''));

  expect(await seen(demo)).toEqual(['in_private*', 'in_project', 'in_public']);
  expect(await seen(colleague)).toEqual(['in_project*', 'in_public']);
  expect(await seen(other)).toEqual(['in_public*']);
  await expect(colleague.showTemplate('in_private')).rejects.toThrow('No template named');
  await expect(other.unpublish('in_project')).rejects.toThrow('No template named');
  expect((await other.validate(testInput(app({ provider: 'in_project' })))).diagnostics[0].message).toContain(
    'No template named "in_project"',
  );
});

test('a published template keeps its own files, whatever the stack’s are called', async () => {
  await using sandbox = await startSandbox();
  const provider = hot({ part: { type: 'part.yaml' } }, { text: attr('part', 'text') });
  const part = hot({}, { text: { get_file: 'note.txt' } });
  await templatesOf(sandbox).publish(
    'noted',
    testInput(provider, { files: { 'part.yaml': part, 'note.txt': 'theirs' } }),
    { type: 'My::Note', default: true },
  );

  const template = hot(
    { notes: group(1, { type: 'My::Note' }) },
    { theirs: attr('notes', 'text'), ours: { get_file: 'note.txt' } },
  );
  expect((await sandbox.up('app', template, { files: { 'note.txt': 'ours' } })).outputs).toEqual({
    theirs: ['theirs'],
    ours: 'ours',
  });
});

test.for([
  ['is invalid', hot({ a: thing({ valeu: 'x' }) }), TYPE, /template.yaml:\d+:\d+: .*valeu/],
  ['includes itself', hot({ again: { type: 'My::Loop' } }), 'My::Loop', /template.yaml:\d+:\d+: .*My::Loop/],
  ['lacks a required property', hot(), 'OS::Heat::Value', /no parameter for the required property "value"/],
  [
    'requires what its type lacks',
    hot({}, {}, { parameters: { colour: { type: 'string' } } }),
    TYPE,
    /template.yaml:\d+:\d+: .*requires "colour"/,
  ],
  [
    'has a parameter of another kind',
    hot({}, {}, { parameters: { fail: { type: 'number', default: 0 } } }),
    TYPE,
    /"fail" is a number/,
  ],
])('a provider that %s is refused when it is published', async ([, template, type, message]) => {
  await using sandbox = await startSandbox();
  await expect(templatesOf(sandbox).publish('bad', testInput(template), { type })).rejects.toThrow(message);
  expect(await templatesOf(sandbox).listTemplates()).toEqual([]);
});

test('a plan says which property and attribute a provider lacks, and how the file was reached', async () => {
  await using sandbox = await startSandbox();
  const files = {
    'db.yaml': hot({}, { host: 'h' }),
    'outer.yaml': hot(
      { db: { type: 'My::Db', provider: 'db.yaml', properties: { size: 1 } } },
      { port: attr('db', 'port') },
    ),
  };
  const { diagnostics } = await sandbox.plan('app', hot({ outer: { type: 'outer.yaml' } }), { files });
  expect(diagnostics).toMatchObject([
    { file: 'outer.yaml', via: ['outer'], message: expect.stringContaining('Unknown property "size"') },
    { file: 'outer.yaml', via: ['outer'], message: expect.stringContaining('no attribute "port"') },
  ]);
});

test('a template that includes itself without end is refused, however often it does so', async () => {
  await using sandbox = await startSandbox();
  const loop = hot(Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [name, { type: 'loop.yaml' }])));
  const { valid, diagnostics } = await sandbox.plan('app', hot({ top: { type: 'loop.yaml' } }), {
    files: { 'loop.yaml': loop },
  });
  expect(valid).toBe(false);
  expect(diagnostics.map(({ message }) => message).join()).toMatch('loop.yaml includes itself');
});

test('AWS::CloudFormation::Stack nests a template, and gives its outputs and its ARN', async () => {
  await using sandbox = await startSandbox();
  const child = hot(
    { v: value(param('n')) },
    { doubled: { yaql: { expression: '$.data * 2', data: attr('v', 'value') } } },
    { parameters: { n: { type: 'number' } } },
  );
  const nest = {
    type: 'AWS::CloudFormation::Stack',
    properties: { TemplateURL: 'child.template', Parameters: { n: '21' }, TimeoutInMinutes: 1 },
  };
  const { outputs } = await sandbox.up(
    'app',
    hot({ nest }, { answer: attr('nest', 'Outputs.doubled'), arn: ref('nest') }),
    { files: { 'child.template': child } },
  );
  expect(outputs).toEqual({ answer: 42, arn: expect.stringMatching(/^arn:openstack:heat::.*app-nest-/) });
});

test('the example switches its database by an environment file or by --use', async () => {
  await using sandbox = await startSandbox();
  cpSync(new URL('../../examples/providers', import.meta.url), sandbox.runtime.folder, { recursive: true });
  const host = async (...flags) =>
    (await json(sandbox, 'up', 'shop', 'app.yaml', '--yes', ...flags)).outputs.database_host;

  expect(await host('-e', 'on-server.env.yaml')).toMatch(/^192\.0\.2\./);
  expect(sandbox.cloud.list('servers')).toHaveLength(2);
  await json(sandbox, 'template', 'publish', 'hosted', 'database-hosted.yaml', '--type', 'Example::Database');
  expect(await host('--use', 'hosted', '--drop-environment')).toBe('shop.db.example.org');
  expect(sandbox.cloud.list('servers')).toHaveLength(1);
});
