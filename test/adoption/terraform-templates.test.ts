// How modules, counts and references of any shape are laid out. The templates run on the engine, which is the judge.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { stepsOf } from '../../src/terraform/address.js';
import { Reference } from '../../src/terraform/draft.js';
import { readState, writeTemplates } from '../../src/terraform/index.js';
import { startSandbox } from '../../src/testing/index.js';

const sandbox = await startSandbox();
afterAll(() => sandbox.close());

/** Each entry has an address, a text, and the indexes of earlier entries whose values it joins to that text. */
function draftOf(entries) {
  const resources = [];
  for (const [address, text, uses = []] of entries) {
    const value = { list_join: ['+', [text, ...uses.map((at) => new Reference(resources[at], ['value']))]] };
    const own = { type: 'OS::Heat::Value', noun: 'value', properties: { value: uses.length > 0 ? value : text } };
    resources.push({ ...own, steps: stepsOf(address), ignored: [], after: new Set(), earlier: new Set() });
  }
  return { resources, outputs: { all: resources.map((each) => new Reference(each, ['value'])) } };
}

const typesIn = (template) =>
  Object.fromEntries(Object.entries(template.resources).map(([name, { type }]) => [name, type]));

test('alike instances share a group and a template, and unlike ones or those in a circle do not', () => {
  const { templates } = writeTemplates(
    draftOf([
      ['t.disk[0]', 'disk-0-10'],
      ['t.disk[1]', 'disk-1-10'],
      ['t.chain[0]', 'a'],
      ['t.chain[1]', 'b', [2]],
      ['t.only[0]', 'c'],
      ['module.site["a.b/c"].t.x', 'one'],
      ['module.site["d"].t.x', 'two'],
      ['module.odd[0].t.x', 'd'],
      ['module.odd[1].t.y', 'e'],
      ['module.ping.t.first', 'f'],
      ['module.pong.t.second', 'g', [9]],
      ['module.ping.t.third', 'h', [10]],
    ]),
  );
  const root = templates.get('template.yaml');
  expect(typesIn(root)).toMatchObject({
    disk: 'OS::Heat::ResourceGroup',
    chain_1: 'OS::Heat::Value',
    only: 'OS::Heat::Value',
    site: 'Convect::KeyedGroup',
    odd_0: 'odd_0.yaml',
    odd_1: 'odd_1.yaml',
  });
  expect(root.resources.disk.properties).toMatchObject({
    count: 2,
    resource_def: { properties: { value: 'disk-%index%-10' } },
  });
  expect(root.resources.site.properties.members).toEqual({ a_b_c: { x_value: 'one' }, d: { x_value: 'two' } });
  expect([...templates.keys()].filter((file) => /p[io]ng/.test(file))).toHaveLength(1);
});

test('whatever the modules and references, the templates give each resource its own value', async () => {
  const modules = fc.constantFrom(
    '',
    'module.a.',
    'module.A.',
    'module.b[0].',
    'module.b[1].',
    'module.c["x.y"].',
    'module.c["x_y"].',
  );
  const names = fc.constantFrom('t.a', 'u.a', 't.n[0]', 't.n[1]', 't.k["é"]', 't.k["\\"]"]', 't.template');
  const address = fc.tuple(modules, modules, names).map((parts) => parts.join(''));
  const entry = fc.tuple(
    address,
    fc.constantFrom('0', '1', 'é', '%key%', '%index%'),
    fc.array(fc.nat(), { maxLength: 2 }),
  );
  const entries = fc.uniqueArray(entry, { selector: ([each]) => each, minLength: 4, maxLength: 14 });
  const property = fc.asyncProperty(entries, async (given) => {
    const all = given.map(([each, text, uses], at) => [each, text, at === 0 ? [] : uses.map((other) => other % at)]);
    const expected = [];
    for (const [, text, uses] of all) expected.push([text, ...uses.map((at) => expected[at])].join('+'));
    const files = Object.fromEntries(writeTemplates(draftOf(all)).templates);
    const { outputs, reason } = await sandbox.up('laid-out', files['template.yaml'], { files });
    await sandbox.down('laid-out');
    expect(outputs.all, reason).toEqual(expected);
  });
  await fc.assert(property, { seed: 24, numRuns: Number(process.env.CONVECT_TEST_RUNS ?? 15) });
});

test.each([
  ['{"password": "planted', /^It is not JSON(?!.*planted)/],
  ['null', 'format 4'],
  ['{"version": 3, "modules": []}', 'format 4'],
  ['{"encrypted_data": "x", "encryption_version": "v0"}', 'encrypted'],
  ['{"format_version": "1.2", "planned_values": {}}', 'a plan'],
  ['{"format_version": "2.0", "values": {}}', 'later format'],
  ['{"version": 4, "resources": [{"mode": "managed"}]}', '/resources/0'],
])('%s is refused', (text, cause) => expect(() => readState(text)).toThrow(cause));

test.each(['module.a.x.y[0]', 'x.y'])(
  '"show -json" with the address %s gives the whole one, and what is sensitive',
  (address) => {
    const resource = { address, index: 0, mode: 'managed', type: 'x', values: { list: ['open', 'shut'] } };
    const child_modules = [
      { address: 'module.a', resources: [{ ...resource, sensitive_values: { list: [false, true] } }] },
    ];
    const { resources } = readState(
      JSON.stringify({ format_version: '1.0', values: { root_module: { child_modules } } }),
    );
    expect(resources).toMatchObject([{ address: 'module.a.x.y[0]', sensitive: ['shut'] }]);
  },
);
