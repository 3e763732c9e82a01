import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bindings, convert } from '../../src/authoring/convert.js';
import { loadInput } from '../../src/runtime/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith } from '../api/support.js';
import { hot, param, value } from '../support/templates.js';
import { compilerSettings, roundTrip } from './round-trip.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const PROVIDER = join(root, 'examples/providers/database-hosted.yaml');

/** The compiler fails on a directive whose next line has no error. */
const TYPE_TESTS = `
import { component, fn, OS, parameter, script, transform } from 'convect/dsl';
import { DatabaseHosted } from './database.js';
const server = OS.Nova.Server('a', { flavor: parameter.string('a'), networks: [{ network: OS.Neutron.Net('b') }] });
OS.Cinder.Volume('a', { size: fn.if('a', 1, parameter.number('a')), name: server.attr.networks.at('a', 0) });
// @ts-expect-error
OS.Nova.Server('a', { flavor: 'a', imgae: 'b' });
// @ts-expect-error
OS.Nova.Server('a', { flavor: 'a', networks: [{ netwrk: 'b' }] });
// @ts-expect-error
OS.Nova.Server('a', { image: 'b' });
// @ts-expect-error
OS.Nova.Server('a', { flavor: 'a', user_data_format: 'raw' });
// @ts-expect-error
server.attr.first_adress;
// @ts-expect-error
OS.Cinder.Volume('a', { size: 'big' });
// @ts-expect-error
OS.Cinder.Volume('a', { size: server.attr.name });
// @ts-expect-error
OS.Cinder.Volume('a', { size: fn.if('a', 1, 'big') });
// @ts-expect-error
OS.Cinder.Volume('a', { name: server.attr.tags });
// @ts-expect-error
parameter.list('a').map(String);
// @ts-expect-error
parameter.number('a', { default: 'b' });
// @ts-expect-error
script('a', { server, run: '', outputs: ['url'] }).attr.uri;
// @ts-expect-error
component((inputs: { size: number }) => inputs)('a', { size: 'big' });
// @ts-expect-error
transform(OS.Nova.Server, ({ properties }) => properties.tag);
DatabaseHosted('a', { name: 'a', password: 'b' }).attr.host;
// @ts-expect-error
DatabaseHosted('a', { name: 'a', password: 'b' }).attr.port;
// @ts-expect-error
DatabaseHosted('a', { name: 'a' });
`;

test('converted templates keep their meaning and compile, as do the examples; mistakes do not compile', async () => {
  const settings = {
    ...compilerSettings(root),
    include: ['*.ts', join(root, 'examples')],
    exclude: [join(root, 'examples/plugins')],
  };
  const folder = folderWith({ 'tsconfig.json': settings, 'types.ts': TYPE_TESTS });
  writeFileSync(join(folder, 'database.ts'), await bindings(PROVIDER, join(folder, 'database.ts'), []));
  const web = await roundTrip(join(root, 'examples/web.yaml'), join(folder, 'web.ts'));
  expect(web).toContain("const subnet = OS.Neutron.Subnet('subnet', { network, cidr");
  expect(web).toContain('echo "${greeting}"');
  await roundTrip(join(root, 'test/dsl/odd.yaml'), join(folder, 'odd.ts'));
  await roundTrip(join(root, 'templates/load-balancer.yaml'), join(folder, 'balancer.ts'));
  const { stdout, status } = spawnSync(join(root, 'node_modules/.bin/tsc'), { cwd: folder, encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
});

test('any data and any text survive', async () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'`${}\\\n\r\'" <p>:,#') }));
  const values = fc.sample(fc.oneof(fc.jsonValue(), text, fc.dictionary(text, text)), { seed: 9, numRuns: 300 });
  const texts = fc.sample(fc.tuple(text, text), { seed: 9, numRuns: 200 });
  const replaced = texts.map((parts) => ({
    str_replace: { template: parts.join('%P'), params: { '%P': param('p') } },
  }));
  const paths = texts.map((parts) => ({ get_param: ['p', ...parts] }));
  const template = hot({ all: value([values, replaced, paths]) }, {}, { parameters: { p: { type: 'json' } } });
  const folder = folderWith({ 'a.json': template });
  expect(await roundTrip(join(folder, 'a.json'), join(folder, 'a.ts'))).not.toContain('fn.call');
});

test('what is not valid HOT is refused', async () => {
  const folder = folderWith({ 'cfn.json': { AWSTemplateFormatVersion: '2010-09-09' }, 'bad.yaml': hot({ a: {} }) });
  await expect(convert(join(folder, 'cfn.json'), 'a.ts')).rejects.toThrow('only HOT');
  await expect(convert(join(folder, 'bad.yaml'), 'a.ts')).rejects.toThrow('needs "type"');
});

test('a program uses a YAML provider through its bindings', async () => {
  const use = "output('host', DatabaseHosted('db', { name: 'shop', password: 'a' }).attr.host)";
  const imports = "import { output, stack } from 'convect/dsl';\nimport { DatabaseHosted } from './db.js';";
  const folder = folderWith({
    'database hosted.yaml': readFileSync(PROVIDER, 'utf8'),
    'app.ts': `${imports}\nexport default stack(() => ${use});`,
  });
  writeFileSync(join(folder, 'db.ts'), await bindings(join(folder, 'database hosted.yaml'), join(folder, 'db.ts'), []));
  await using sandbox = await startSandbox();
  const { outputs } = await sandbox.wait(
    await sandbox.stacks.up('a', { input: await loadInput(join(folder, 'app.ts')) }),
  );
  expect(outputs).toEqual({ host: 'shop.db.example.org' });
});
