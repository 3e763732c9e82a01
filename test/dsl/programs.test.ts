import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { publishConfigured } from '../../src/app/index.js';
import { quoted } from '../../src/authoring/quote.js';
import { loadInput, validate } from '../../src/runtime/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith, startWorld } from '../api/support.js';

const program = (body) => `import { component, fn, OS, output, parameter, stack } from 'convect/dsl';
export default stack(() => {
${body}
});`;
const saved = (text, more = {}) => join(folderWith({ 'app.ts': text, ...more }), 'app.ts');

test.each([
  ['a throw', program("  const n: number = 1;\n  throw new Error('no zones');"), 4, 'no zones'],
  ['a mistake', program('\n\n  missing();'), 5, 'missing is not defined'],
  ['a fault of syntax', program('  const = ;'), 3, 'Unexpected token'],
  ['a missing module', `\nimport './nowhere.js';\n${program('')}`, 2, 'nowhere.js'],
  ['a value that is needed too early', program("\n  parameter.list('a').map(String);"), 4, 'fn.each'],
  ['a value that no template can hold', program("\n  output('a', () => 1);"), 4, 'a Function'],
  ['no stack', 'export const a = 1;', 1, 'default export'],
])('%s shows its line', async (_, text, line, message) => {
  const file = saved(text);
  const { diagnostics } = await loadInput(file).catch((error) => error);
  const source = text.split('\n')[line - 1];
  expect(diagnostics.map(quoted)).toMatchObject([{ file, line, source, message: expect.stringContaining(message) }]);
});

test("the engine's errors point at the property in the program, also in a nested component of another file", async () => {
  const part = `import { component, OS } from 'convect/dsl';
export const part = component(() => {
  OS.Neutron.Net('net', {
    name: 'a',
    shard: true,
  });
});`;
  const text = `import { part } from './part.js';\n${program("  part('in', {}, { nested: true });\n  OS.Neutron.Port('port', {});")}`;
  const file = saved(text, { 'part.ts': part });
  expect((await validate(await loadInput(file))).diagnostics).toMatchObject([
    { file, line: 5, column: 3, message: expect.stringContaining('network') },
    { file: join(file, '../part.ts'), line: 5, column: 5, suggestion: 'Did you mean "shared"?' },
  ]);
});

test('a package of components needs no copy of Convect, and brings its files', async () => {
  const file = saved(`import { motd } from 'parts';\n${program("  output('a', motd('m', {}));")}`);
  const folder = join(file, '../node_modules/parts');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"type": "module", "exports": "./index.js"}');
  writeFileSync(join(folder, 'motd.txt'), 'Hello');
  const code = "export const motd = component(() => fn.getFile(new URL('motd.txt', import.meta.url)));";
  writeFileSync(join(folder, 'index.js'), `import { component, fn } from 'convect/dsl';\n${code}`);
  await using sandbox = await startSandbox();
  const { outputs } = await sandbox.wait(await sandbox.stacks.up('a', { input: await loadInput(file) }));
  expect(outputs).toEqual({ a: 'Hello' });
});

test('a fault at apply time names the line, and the program is not among the files', async () => {
  const body =
    "  const key = OS.Heat.RandomString('key');\n  OS.Heat.Value('part', { value: fn.strSplit(',', key.attr.value, 5) });";
  const input = await loadInput(saved(program(body)));
  expect(JSON.stringify(input)).not.toContain('strSplit');
  await using sandbox = await startSandbox();
  expect((await sandbox.wait(await sandbox.stacks.up('a', { input }))).reason).toContain('app.ts:4:3');
});

test('synth writes the same bytes each time, and with --out what a program needs from anywhere', async () => {
  await using sandbox = await startSandbox();
  const body =
    "  console.log('noise');\n  output('a', component(() => OS.Heat.Value('v', { value: fn.getFile('a.txt') }))('in', {}, { nested: true }).attr.value);";
  const file = saved(program(body), { 'a.txt': 'A' });
  const out = join(file, '../out/app.yaml');
  const [printed, again] = await Promise.all([1, 2].map(() => sandbox.spawn('synth', file).finished));
  expect(printed.stdout).toMatch(/^heat_template_version.*\{get_attr: \[in, v_value\]\}\n$/s);
  expect([again.stdout, again.stderr]).toEqual([printed.stdout, expect.stringContaining('in.nested.yaml')]);
  await sandbox.spawn('synth', file, '--out', out).finished;
  expect((await sandbox.wait(await sandbox.stacks.up('a', { input: await loadInput(out) }))).outputs).toEqual({
    a: 'A',
  });
});

test('a service runs no program, however it is named', async () => {
  const trace = join(folderWith(), 'ran');
  const file = saved(
    `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(trace)}, '');\n${program('')}`,
  );
  const code = readFileSync(file, 'utf8');
  const { as, sandbox } = await startWorld();
  const { call } = await as('demo');
  const nested = { heat_template_version: '2021-04-16', resources: { a: { type: file } } };
  const input = { template: file, files: { [file]: code } };
  const replies = [
    await call('POST', '/stacks', { stack_name: 'a', template: code }),
    await call('POST', '/stacks', { stack_name: 'a', template_url: `file://${file}` }),
    await call('POST', '/stacks', { stack_name: 'a', template: nested, files: input.files }),
    await call('POST', '/convect/up', { stack: 'a', target: { input } }),
    await call('POST', '/convect/publish', { name: 'a', input, type: 'My::Type' }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400]);
  const listed = publishConfigured(sandbox.runtime, [{ name: 'a', type: 'My::Type', file }]);
  await expect(listed).rejects.toThrow('is a program');
  expect(existsSync(trace)).toBe(false);
});

test('a program is never fetched', async () => {
  await expect(loadInput('http://127.0.0.1/app.ts', [], () => expect.fail('fetched'))).rejects.toThrow('not fetched');
});
