import { expect, test } from 'vitest';
import { dumpYaml, fromPlain } from '../../src/template/index.js';
import { client, hot, startWorld, value } from './support.js';

const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`r${n}`, make(n)]));
const grown = (text, times) => ({ str_replace: { template: '@'.repeat(times), params: { '@': text } } });
const yaql = (expression, data = {}) => ({ yaql: { expression, data } });
const open = async () => client((await startWorld({ auth: 'none' })).service.url);

test('work that is suspended or moved to a thread gives the same values, secrets and faults', async () => {
  const api = await open();
  const numbers = yaql('range(0, 300).select(str($))');
  const sum = 'range(0, 60000).select($ * 2).sum()';
  const template = hot(
    { sum: value(yaql(sum)), off: { ...value(), condition: 'never' } },
    {
      description: 'x'.repeat(200_000),
      parameters: { key: { type: 'string', hidden: true, default: 'swordfish' } },
      conditions: { never: { equals: [yaql(sum), 0] } },
      outputs: {
        sum: { value: { get_attr: ['sum', 'value'] } },
        last: { value: yaql('$.data.last()', { repeat: { for_each: { A: numbers, B: numbers }, template: 'A-B' } }) },
        broken: { value: yaql(`[${sum}, int($.data)]`, { get_param: 'key' }) },
      },
    },
  );
  const stack = await api.create('web', dumpYaml(fromPlain(template)));
  const { outputs } = (await api.call('GET', stack)).json.stack;
  expect(outputs.map(({ output_value }) => output_value)).toEqual([3_599_940_000, '299-299', null]);
  expect(outputs[2].output_error).toMatch(/^(?!.*swordfish).*yaql/);
  expect((await api.call('GET', `${stack}/resources`)).json.resources).toHaveLength(1);
});

test('a fault in a long file is told with its line', async () => {
  const api = await open();
  const template = `heat_template_version: wallaby\ndescription: ${'x'.repeat(200_000)}\nresources:\n  a: {type: Nothing}\n`;
  const { status, json } = await api.call('POST', '/stacks', { stack_name: 'web', template });
  expect([status, json.diagnostics[0].line]).toEqual([400, 4]);
});

test('values that are legal one by one are refused together', async () => {
  const api = await open();
  const large = grown(grown('x'.repeat(1000), 1000), 25);
  const refusal = async (resources) =>
    (await api.call('POST', '/validate', { template: hot(resources) })).json.explanation;
  expect(await refusal(many(20, () => value(large)))).toContain("the stack's values pass the limit of 150 MB");
  expect(await refusal({ one: value(Array(20).fill(large)) })).toContain('limit of 250 MB');
});

test('a service refuses a resource that is too large to write without a stall, and names its setting', async () => {
  const api = await open();
  const template = hot({ large: value(grown('x'.repeat(1000), 4100)) });
  const { status, json } = await api.call('POST', '/stacks', { stack_name: 'web', template });
  expect([status, json.error.message]).toEqual([400, expect.stringContaining('limits.resource_bytes')]);
});

test('a long output arrives whole, wherever its characters fall', async () => {
  const api = await open();
  const stack = await api.create('web', hot({}, { outputs: { long: { value: grown('"😀', 150_000) } } }));
  expect((await api.call('GET', stack)).json.stack.outputs[0].output_value).toBe('"😀'.repeat(150_000));
});

test('a stack whose values only the apply can know fails with the name of the limit, and can be deleted', async () => {
  const api = await open();
  const large = grown(grown({ get_attr: ['seed', 'value'] }, 1000), 39);
  const seed = { type: 'OS::Heat::RandomString', properties: { length: 100 } };
  const stack = await api.start('web', hot({ seed, ...many(50, () => value(large)) }));
  expect((await api.settle(stack, 'CREATE_FAILED')).stack_status_reason).toContain('limit of 150 MB');
  await api.remove(stack);
});
