import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { checkStack, startSandbox } from '../../src/testing/index.js';
import { runTestFile } from '../../src/testing/runner.js';
import { folderWith } from '../api/support.js';
import { attr, hot, os, param, ref, value } from '../support/templates.js';

const template = hot(
  { a: value(param('text')), db: { type: 'My::Db', properties: { size: param('text') } } },
  { text: attr('a', 'value'), db: [ref('db'), attr('db', 'host')] },
  { parameters: { text: { type: 'string', default: 'one' } } },
);
const STAND_IN = 'stand_ins: {My::Db: {id: the-id, attributes: {host: h}}}';

async function failuresOf(text, more = {}) {
  const folder = folderWith({ 'a.yaml': template, 'a.test.yaml': text, ...more });
  const failures = [];
  for await (const result of runTestFile(join(folder, 'a.test.yaml'))) failures.push(...result.failures);
  return failures.map(({ line, message }) => `${line}: ${message}`);
}

test('the examples pass', async () => {
  await using sandbox = await startSandbox();
  const { code, stdout } = await sandbox.spawn('test', fileURLToPath(new URL('../../examples', import.meta.url)))
    .finished;
  expect(code, stdout).toBe(0);
  expect(stdout).toMatch(/pass .*three-tier.test.ts.*pass .*three-tier.test.yaml.* 0 failed/s);
});

test('expectations that hold pass, over updates', async () => {
  const text = `${STAND_IN}
tests:
  - name: a
    expect: {plan: {'*': create, gone: absent}, outputs: {db: [the-id, {$matches: ^h$}]}}
    updates:
      - parameters: {text: 1.0}
        expect: {plan: {db: {action: update, properties: {size: '1.0'}}}}
      - expect: {plan: none, outputs: {text: '1.0'}}
      - template: bad.yaml
        expect: {error: {$matches: 'Nett.* not known'}, outputs: {text: '1.0'}}
  - name: b
    stand_ins: {My::Db: {fails: out of disks}}
    expect: {error: out of disks}
  - name: c
    stand_ins: {My::Db: db.yaml}
    expect: {plan: {db/inner: create}}`;
  const db = hot({ inner: value(1) }, { host: 'a' }, { parameters: { size: { type: 'string' } } });
  expect(await failuresOf(text, { 'bad.yaml': hot({ a: os('Neutron::Nett') }), 'db.yaml': db })).toEqual([]);
});

test('a stand-in replaces a built-in type, and a nested template', async () => {
  const resources = { server: os('Nova::Server', { image: 'none' }), part: { type: 'part.yaml' } };
  const outputs = { all: [attr('server', 'name'), attr('part', 'name')] };
  const text = `stand_ins: {OS::Nova::Server: {attributes: {name: a}}, part.yaml: {attributes: {name: b}}}
tests: [{name: a, expect: {outputs: {all: [a, b]}}}]`;
  expect(await failuresOf(text, { 'a.yaml': hot(resources, outputs), 'part.yaml': hot() })).toEqual([]);
});

test.each([
  ['expect: {outputs: {text: two}}', /^4: The output "text" is "one", but "two" was expected/],
  ['expect: {outputs: {txet: one}}', /no output "txet". Did you mean "text"/],
  ['expect: {outputs: {db: [the-id]}}', /is \["the-id", "h"\]/],
  ['expect: {plan: {a: update}}', /"a" is "create", but "update"/],
  ["expect: {plan: {a: create, '*': none}}", /"db" is "create", but "none"/],
  ['expect: {plan: {bd: none}}', /no resource "bd"/],
  ['expect: {plan: {a: {properties: {value: two}}}}', /"value" of "a" is "one"/],
  ['expect: {error: boom}', /It succeeded/],
  ['parameters: {nope: 1}', /nope/],
  ['updates: [{parameters: {text: two}, expect: {plan: none}}]', /Update 1: The action on "a"/],
  ['expcet: {}', /^4: Unknown key "expcet"/],
  ['expect: {plan: {}}', /"plan" takes/],
  ['expect: {plan: {a: created}}', /not an action/],
  ['expect: {outputs: {text: {$matches: (}}}', /regular expression/],
  ['expect: {error: a, error: b}', /error/],
  ['template: nowhere.yaml', /file that exists/],
])('%s fails', async (line, message) => {
  expect((await failuresOf(`${STAND_IN}\ntests:\n  - name: a\n    ${line}`))[0]).toMatch(message);
});

test('checkStack throws what was not met', async () => {
  const file = join(folderWith({ 'a.yaml': hot({}, { a: 1 }) }), 'a.yaml');
  await checkStack({ template: file, expect: { outputs: { a: 1 } } });
  await expect(checkStack({ template: file, expect: { outputs: { a: '1' } } })).rejects.toThrow('is 1, but "1"');
});

test.each(['yaml', 'ts'])('init starts a project in %s, whose test fails once it is changed', async (language) => {
  await using sandbox = await startSandbox();
  const run = (...words) => sandbox.spawn(...words).finished;
  expect((await run('test')).stderr).toContain('no tests');
  const { template } = JSON.parse((await run('init', 'new', '--language', language, '--json')).stdout);
  expect((await run('init', 'new', '--language', language)).stderr).toContain('Nothing was written');
  expect((await run('up', 'a', template)).stdout).toContain('http://10.10.0.10/');

  const file = join(sandbox.runtime.folder, `new/stack.test.${language}`);
  writeFileSync(file, readFileSync(file, 'utf8').replace('10.10.0.10', '<&>'));
  const { code, stdout } = await run('test', '--json', '--junit', 'results.xml');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { passed: 1, failed: 1, diagnostics: [{ line: language === 'ts' ? 6 : 5 }] },
  ]);
  expect(readFileSync(join(sandbox.runtime.folder, 'results.xml'), 'utf8')).toMatch(
    /<testsuites tests="2" failures="1".*<failure message=.*&lt;&amp;&gt;/s,
  );
});

test('a plan shows a flavor under its name, and a test may expect that', async () => {
  const server = os('Nova::Server', { image: 'cirros', flavor: param('flavor'), networks: [{ network: 'private' }] });
  const files = { 'a.yaml': hot({ server }, {}, { parameters: { flavor: { type: 'string', default: 'm1.tiny' } } }) };
  const expecting = (flavor) => `tests:
  - name: a
    updates: [{parameters: {flavor: m1.small}, expect: {plan: {server: {properties: {flavor: ${flavor}}}}}}]`;

  expect(await failuresOf(expecting('m1.small'), files)).toEqual([]);
  expect(await failuresOf(expecting('m1.large'), files)).toEqual([expect.stringContaining('is "m1.small", but')]);
});
