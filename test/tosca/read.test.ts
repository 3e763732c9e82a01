import { expect, test } from 'vitest';
import { compute, errorsOf, service, software, solved } from './support.js';

test('the version 20.10 is not 20.1, and "=" is text', async () => {
  const hot = await solved(`tosca_definitions_version: tosca_simple_yaml_1_2
topology_template:
  node_templates:
    s: {type: tosca:Compute, capabilities: {os: {properties: {version: 20.10}}}}
  outputs:
    part: {value: {token: [a=22:22, =, 1]}}
`);
  expect([hot.choices['s.image'], hot.outputs.part.value]).toEqual(['ubuntu-20.10', '22:22']);
});

test('inputs stay parameters unless a choice rests on them', async () => {
  const inputs = {
    cpus: { type: 'integer' },
    port: { type: 'PortDef', default: 80 },
    login: { type: 'Credential' },
  };
  const outputs = {
    url: { value: { concat: ['100%:', { get_input: 'port' }, '/', { get_input: ['login', 'user'] }] } },
  };
  const template = service({ s: compute({ num_cpus: { get_input: 'cpus' } }) }, { inputs, outputs });
  expect(await errorsOf(template)).toMatchObject([{ suggestion: 'Give -P cpus=VALUE.' }]);
  const hot = await solved(template, { inputs: { cpus: '2', login: '{"token": "hunter2"}' }, keepsValues: true });
  expect(hot.parameters).toMatchObject({
    cpus: { default: 2, constraints: [{ allowed_values: [2] }] },
    port: { type: 'number', constraints: [{ range: { min: 1, max: 65535 } }] },
    login: { type: 'json', hidden: true },
  });
  expect(hot.text).not.toContain('hunter2');
  expect(hot.outputs.url.value.str_replace).toEqual({
    template: '100%:%~1%~/%~2%~',
    params: { '%~1%~': { get_param: 'port' }, '%~2%~': { get_param: ['login', 'user'] } },
  });
});

test('2.0 has profiles, counts, validation, scalar types and conditions as filters', async () => {
  const profile = {
    tosca_definitions_version: 'tosca_2_0',
    profile: 'example.shop:1',
    imports: [{ profile: 'org.oasis-open.simple:2.0', namespace: 'base' }],
    data_types: {
      Mass: {
        derived_from: 'scalar',
        units: { g: 1 },
        prefixes: { k: 1000 },
        validation: { $less_than: ['$value', '2 kg'] },
      },
    },
    node_types: { Shop: { derived_from: 'base:SoftwareComponent', properties: { load: { type: 'Mass' } } } },
  };
  const node_filter = {
    $and: [{ $greater_than: [{ $get_property: ['SELF', 'CAPABILITY', 'num_cpus'] }, { $sum: [1, 1] }] }],
  };
  const create = { implementation: 'run.sh', inputs: { index: '$node_index', price: '$$5' } };
  const template = (load) => ({
    tosca_definitions_version: 'tosca_2_0',
    imports: [{ profile: 'example.shop:1', namespace: 'shop' }],
    service_template: {
      node_templates: {
        shop: {
          ...software({ node_filter }, { operations: { create } }),
          type: 'shop:Shop',
          count: 2,
          properties: { load },
        },
      },
    },
  });
  const files = { 'profile.yaml': profile };
  const { resources } = await solved(template('1500 g'), { files });
  expect(resources.shop_host.properties.flavor).toBe('large');
  expect(resources.shop_1_create_deploy.properties.input_values).toEqual({ index: 1, price: '$5' });
  expect(await errorsOf(template('2500 g'), { files })).toMatchObject([
    { message: expect.stringContaining('fails its validation') },
  ]);
});

const typed = (definition, value) =>
  service({ n: { type: 'T', properties: { p: value } } }, {}, { node_types: { T: { properties: { p: definition } } } });
const bomb = Array.from(
  { length: 9 },
  (_, level) => `  l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
).join('\n');

test.each([
  ['"Compoot" is not known', service({ s: { type: 'Compoot' } })],
  ['no property "cpus"', service({ s: compute({ cpus: 1 }) })],
  ['not a valid scalar-unit.size', service({ s: compute({ mem_size: 512 }) })],
  ['The key "requirments" is not supported', service({ s: { type: 'Compute', requirments: [] } })],
  ['no node or node type "sever"', service({ server: compute(), a: software('sever') })],
  ['"p" of "n" is required', typed({ type: 'string' })],
  [
    'breaks the constraint: less than 1 h',
    typed({ type: 'scalar-unit.time', constraints: [{ less_than: '1 h' }] }, '61 m'),
  ],
  ['breaks the constraint: pattern', typed({ type: 'string', constraints: [{ pattern: 'a|b' }] }, 'ax')],
  ['not a valid integer', typed({ type: 'list', entry_schema: 'integer' }, [1, 'two'])],
  ['depends on itself', typed({ type: 'string' }, { get_property: ['SELF', 'p'] })],
  ['Not supported: get_artifact that moves', typed({ type: 'string' }, { get_artifact: ['SELF', 'x', '/x'] })],
  [
    'derives from itself',
    service({ n: { type: 'A' } }, {}, { node_types: { A: { derived_from: 'B' }, B: { derived_from: 'A' } } }),
  ],
  ['Cannot read gone.yaml', service({}, {}, { imports: ['gone.yaml'] })],
  ['Not supported: imperative workflows', service({}, { workflows: { deploy: {} } })],
  ['Not supported: a policy of type Update', service({}, { policies: [{ p: { type: 'tosca.policies.Update' } }] })],
  [
    'Not supported: an operation that runs on the orchestrator',
    service({ n: { ...software(), type: 'tosca.nodes.Root' } }),
  ],
  ['needs a DBMS', service({ db: { type: 'Database' } })],
  [
    'may not form a cycle',
    service({
      s: compute(),
      a: software('s', undefined, { dependency: 'b' }),
      b: software('s', undefined, { dependency: 'a' }),
    }),
  ],
  ['with its aliases expanded', `tosca_definitions_version: tosca_2_0\ndsl_definitions:\n  l0: &l0 x\n${bomb}`],
])('bad input is refused: %s', async (message, template) => {
  expect(await errorsOf(template)).toMatchObject([{ message: expect.stringContaining(message), file: 'main.yaml' }]);
});
