import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { loadSource } from '../../src/authoring/tosca/files.js';
import { readPrices } from '../../src/authoring/tosca/offer.js';
import { solveTosca } from '../../src/authoring/tosca/solve.js';
import { localAccess, Stacks } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith, hot, startWorld } from '../api/support.js';
import { bringUp, compute, service, software, sourceOf } from './support.js';

const sized = service({ s: compute({ num_cpus: { get_input: 'cpus' } }) }, { inputs: { cpus: { type: 'integer' } } });

test("an update keeps its inputs and choices, and counts the stack's own servers as room", async () => {
  await using sandbox = await startSandbox({ seed: { quotas: { compute: { cores: 4 } } } });
  const flavor = async () => (await sandbox.stacks.show('app')).parameters.tosca_solution.match(/m1\.\w+/)[0];
  await bringUp(sandbox, 'app', sourceOf(sized), { parameters: { cpus: '2' } });
  expect((await bringUp(sandbox, 'app', sourceOf(sized))).changes).toEqual([]);
  expect((await bringUp(sandbox, 'app', sourceOf(sized), { parameters: { cpus: '1' } })).changes).toEqual([]);
  expect(await flavor()).toBe('m1.medium');
  await bringUp(sandbox, 'app', sourceOf(sized), { parameters: { cpus: '4' } });
  expect(await flavor()).toBe('m1.large');
  await expect(bringUp(sandbox, 'app', sourceOf(sized), { unset: ['cpus'] })).rejects.toThrow('"cpus" needs a value');
  await expect(bringUp(sandbox, 'other', sourceOf(sized), { parameters: { cpus: '1' } })).rejects.toThrow(
    'room for 0 cores',
  );
});

test('a hidden input is kept, though the stack does not show it', async () => {
  await using sandbox = await startSandbox();
  const inputs = { word: { type: 'string', required: false, metadata: { hidden: true } } };
  const source = sourceOf(service({}, { inputs, outputs: { word: { value: { get_input: 'word' } } } }));
  await bringUp(sandbox, 'app', source, { parameters: { word: 'sesame' } });
  await bringUp(sandbox, 'app', source);
  expect((await bringUp(sandbox, 'app', source)).outputs).toEqual({ word: 'sesame' });
});

test("an environment's parameter_defaults are read afresh on each update", async () => {
  await using sandbox = await startSandbox();
  for (const cpus of [1, 2]) {
    const input = { environments: ['env.yaml'], files: { 'env.yaml': `parameter_defaults: {cpus: ${cpus}}` } };
    await bringUp(sandbox, 'app', { ...sourceOf(sized), input });
  }
  expect((await sandbox.stacks.show('app')).parameters.tosca_solution).toContain('m1.medium');
});

test('a published template stands in for a node of its type', async () => {
  await using sandbox = await startSandbox();
  const templates = new Stacks(sandbox.runtime, localAccess(sandbox.runtime, sandbox.cloudName));
  const provider = hot(
    {},
    {
      parameters: { name: { type: 'string' } },
      outputs: { url: { value: { list_join: ['/', ['queue:', { get_param: 'name' }]] } } },
    },
  );
  await templates.publish('managed', testInput(provider), { type: 'example.Queue' });
  const template = service(
    { jobs: { type: 'example.Queue', properties: { name: 'jobs' } } },
    { outputs: { url: { value: { get_attribute: ['jobs', 'url'] } } } },
    {
      node_types: {
        'example.Queue': { properties: { name: { type: 'string' } }, attributes: { url: { type: 'string' } } },
      },
    },
  );
  expect((await bringUp(sandbox, 'app', sourceOf(template), { templates })).outputs).toEqual({ url: 'queue:/jobs' });
});

test('the commands take TOSCA, also through a service, and errors point into it', async () => {
  const { sandbox, service: server } = await startWorld();
  const run = async (...given) => JSON.parse((await sandbox.spawn(...given, '--json').finished).stdout);
  const [file, values] = [sandbox.write('app.yaml', sized), sandbox.write('env.yaml', { parameters: { cpus: 2 } })];
  const wrong = sandbox.write('wrong.yaml', service({ net: { type: 'Network', properties: { cidr: 'nonsense' } } }));
  const [checked, refused, { resources }] = await Promise.all([
    run('validate', file),
    run('validate', wrong),
    run('tosca', 'solve', file, '-e', values),
  ]);
  expect(checked).toEqual({ valid: true, diagnostics: [] });
  expect(refused.diagnostics).toMatchObject([{ file: 'wrong.yaml', line: 8 }]);
  expect(resources.s.properties.flavor).toBe('m1.medium');

  expect(await run('up', 'app', file, '-P', 'cpus=2', '--server', server.url)).toMatchObject({
    status: 'CREATE_COMPLETE',
  });
  expect(await run('plan', 'app', file, '-P', 'cpus=1', '--server', server.url)).toMatchObject({
    changes: [],
    diagnostics: [],
  });
}, 120_000);

/** An archive in a fresh folder. `size` is what each entry claims to expand to. */
function archive(entries, size) {
  const numbers = (width, ...values) =>
    Buffer.concat(values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, width)));
  const [locals, directory] = [[], []];
  for (const [name, content] of Object.entries(entries)) {
    const bytes = Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
    const packed = deflateRawSync(bytes);
    const header = [
      numbers(2, 20, 0, 8, 0, 0),
      numbers(4, crc32(bytes), packed.length, size ?? bytes.length),
      numbers(2, name.length, 0),
    ];
    const offset = Buffer.concat(locals).length;
    directory.push(
      numbers(4, 0x02014b50),
      numbers(2, 20),
      ...header,
      numbers(2, 0, 0, 0),
      numbers(4, 0, offset),
      Buffer.from(name),
    );
    locals.push(numbers(4, 0x04034b50), ...header, Buffer.from(name), packed);
  }
  const [body, listing, count] = [Buffer.concat(locals), Buffer.concat(directory), Object.keys(entries).length];
  const end = [
    numbers(4, 0x06054b50, 0),
    numbers(2, count, count),
    numbers(4, listing.length, body.length),
    numbers(2, 0),
  ];
  const file = join(folderWith(), 'app.csar');
  writeFileSync(file, Buffer.concat([body, listing, ...end]));
  return file;
}

const draftOf = async (file) => solveTosca(await loadSource(file));

test('an archive gives its entry, imports and scripts', async () => {
  const { input, warnings } = await draftOf(
    archive({
      'TOSCA-Metadata/TOSCA.meta': 'CSAR-Version: 1.1\r\nEntry-Definitions: Definitions/app.yaml\r\n',
      'Definitions/app.yaml': service(
        { app: { ...software(undefined, { create: '../Scripts/make.sh' }), type: 'App' } },
        {},
        { imports: ['types.yaml'] },
      ),
      'Definitions/types.yaml': {
        tosca_definitions_version: 'tosca_simple_yaml_1_3',
        node_types: { App: { derived_from: 'WebServer' } },
      },
      'Scripts/make.sh': 'echo from the archive',
    }),
  );
  expect(warnings).toEqual([]);
  expect(input.files[input.template]).toContain('echo from the archive');
});

test.each([
  ['invalid relative path', { 'app.yaml': sized, '../out.sh': '' }],
  ['absolute path', { 'app.yaml': sized, '/out.sh': '' }],
  ['expands past the limit', { 'app.yaml': sized }, 2 ** 30],
  ['too many bytes', { 'app.yaml': sized }, 10],
  ['exactly one YAML file', { 'a.yaml': sized, 'b.yaml': sized }],
  ['not a file that may be read', { 'app.yaml': service({}, {}, { imports: ['../beside.yaml'] }) }],
])('a bad archive is refused: %s', async (message, entries, size) => {
  await expect(draftOf(archive(entries, size))).rejects.toThrow(message);
});

test('a price file is checked', async () => {
  const folder = folderWith({ good: 'flavors: {small: 0.5}\ngigabyte: 1', bad: 'flavors:\n  small: cheap' });
  expect(await readPrices(join(folder, 'good'))).toEqual({ flavors: new Map([['small', 0.5]]), gigabyte: 1 });
  await expect(readPrices(join(folder, 'bad'))).rejects.toMatchObject({ diagnostics: [{ line: 2 }] });
});
