import { expect, test } from 'vitest';
import {
  component,
  condition,
  fn,
  OS,
  output,
  parameter,
  provider,
  puppet,
  resource,
  script,
  stack,
  synth,
  transform,
  unchecked,
} from '../../src/dsl/index.js';
import { loadInput, validate } from '../../src/runtime/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, brief, param, ref } from '../support/templates.js';

const made = (body, settings = {}) => synth(stack(settings, body)).template;
const server = (name, more = {}) =>
  OS.Nova.Server(name, { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...more });

test('references become functions, and a template literal becomes str_replace with placeholders of its own', () => {
  const { resources, outputs } = made(() => {
    const host = parameter.string('host');
    const network = OS.Neutron.Net('net');
    const port = OS.Neutron.Port('port', { network, name: undefined });
    output('text', `<host> ${host} ${port.attr.fixed_ips.at(0)} ${port.attr.fixed_ips.at(0)}`);
  });
  expect(resources.port).toEqual({ type: 'OS::Neutron::Port', properties: { network: ref('net') } });
  expect(outputs.text.value.str_replace).toEqual({
    template: '<host> <host_2> <port_fixed_ips_0> <port_fixed_ips_0>',
    params: { '<host_2>': param('host'), '<port_fixed_ips_0>': attr('port', 'fixed_ips', 0) },
  });
});

test.each([
  ['2013-05-23', () => output('o', `${server('s').attr.first_address} ${parameter.number('n')}`)],
  ['2013-05-23', () => output('o', fn.listJoin(',', parameter.list('l')))],
  ['2014-10-16', () => output('o', server('s').attr.networks.at('private'))],
  [
    '2015-04-30',
    () =>
      output(
        'o',
        fn.each(parameter.list('l'), (item) => `${item}!`),
      ),
  ],
  ['2015-10-15', () => output('o', `${server('s').attr.networks}`)],
  ['2015-10-15', () => output('o', fn.listJoin(',', ['a'], ['b']))],
  ['2016-04-08', () => output('o', fn.mapMerge({}, {}))],
  [
    '2016-10-14',
    () =>
      output(
        'o',
        fn.each({ a: 1 }, (key) => key),
      ),
  ],
  ['2016-10-14', () => OS.Heat.None('n', {}, { condition: parameter.boolean('b') })],
  ['2016-10-14', () => output('o', fn.equals(1, parameter.number('n')))],
  ['2017-02-24', () => parameter.number('n', { constraints: [{ modulo: { step: 2, offset: 1 } }] })],
  ['2017-09-01', () => condition('c', fn.yaql('$.data > 1', parameter.number('n')))],
  ['2018-03-02', () => parameter.string('s', { tags: ['a'] })],
  ['2021-04-16', () => output('o', [fn.if(parameter.boolean('b'), 1)])],
])('the oldest version that serves: %s (%#)', async (version, body) => {
  expect(made(body).heat_template_version).toBe(version);
  expect((await validate(await loadInput(stack(body)))).diagnostics).toEqual([]);
});

const list = () => unchecked(parameter.list('zones'));
const loop = {};
loop.self = loop;

test.each([
  [/"zones" is only known at apply time.*fn.each/, () => list().map((zone) => zone)],
  [/fn.each/, () => [...list()]],
  [/fn.yaql/, () => list().length],
  [/fn.equals/, () => list() > 2],
  [/template literal/, () => 1 + list()],
  [/template literal/, () => JSON.stringify({ zones: list() })],
  [/fn.mapMerge/, () => ({ ...list() })],
  [/\.at\('0'\)/, () => list()[0]],
  [/\.attr\.first_address/, () => unchecked(server('s')).first_address],
  [/cannot be part of a name/, () => OS.Heat.None(`${list()}-a`)],
  [/cannot be a key/, () => output('o', { [list()]: 1 })],
  [/only a constant/, () => parameter.string('s', { default: `${list()}` })],
  [/text was changed/, () => output('o', `${list()}`.toUpperCase())],
  [/text was changed/, () => output('o', encodeURIComponent(list()))],
  [/object was put into a text/, () => output('o', `${{ zones: list() }}`)],
  [/compares only parameters/, () => condition('c', fn.equals(server('s'), 1))],
  [/cannot hold a Date/, () => output('o', unchecked(new Date()))],
  [/cannot hold undefined/, () => output('o', unchecked([undefined]))],
  [/holds itself/, () => output('o', loop)],
  [/Two resources are named "s".*synth.test.ts:\d+/, () => [server('s'), server('s')]],
  [/Two resources are named "a-b"/, () => [server('a-b'), component(() => server('b'))('a', {})]],
  [/cannot be async/, async () => {}],
])('it refuses with %s', (message, body) => {
  expect(() => made(body)).toThrow(message);
});

test('a declaration outside a stack, a reference to another stack, and a function newer than the version are refused', () => {
  expect(() => server('s')).toThrow('stack()');
  let leaked;
  made(() => {
    leaked = server('s');
  });
  expect(() => made(() => output('o', leaked))).toThrow('belongs to another stack');
  expect(() => made(() => output('o', fn.yaql('1', 1)), { version: '2015-10-15' })).toThrow('has no yaql');
  expect(() => made(() => {}, { version: '2000' })).toThrow('Unknown version');
});

const pair = component(({ text, items, extra }) => {
  const inner = OS.Heat.Value('text', { value: text });
  const maybe = OS.Heat.Value('maybe', { value: items }, { condition: extra });
  return { inner, text: `${inner.attr.value}!`, items: fn.if(extra ?? true, maybe.attr.value, null) };
});

test.each([false, true])('a component gives the same outputs with nested: %s', async (nested) => {
  const outer = component((inputs) => pair('inner', inputs, { nested }));
  const program = stack(() => {
    const extra = condition('extra', fn.not(parameter.boolean('plain', { default: false })));
    const items = parameter.json('items', { default: [1, 'a,b', { c: null }] });
    const first = outer('first', { text: parameter.string('text', { default: 'hi' }), items, extra }, { nested });
    const second = pair('second', { text: first.text, items: items.at(1), extra }, { nested, depends_on: first.inner });
    output('all', [first.items, second.text, second.items]);
  });
  await using sandbox = await startSandbox();
  const { outputs, resources } = await sandbox.up('a', program);
  expect(outputs.all).toEqual([[1, 'a,b', { c: null }], 'hi!!', 'a,b']);
  expect(resources.map(({ path }) => path)).toContain(nested ? 'first/inner/text' : 'first-inner-text');
  expect(synth(program).template.resources[nested ? 'second' : 'second-text'].depends_on).toBe(
    nested ? 'first' : 'first-inner-text',
  );
  expect((await sandbox.up('a', program, { parameters: { plain: true } })).outputs.all).toEqual([null, 'hi!!', null]);
});

test('what is hidden stays so in a nested component', () => {
  const program = stack(() => {
    const text = `${parameter.string('pin', { hidden: true })}${OS.Heat.RandomString('key').attr.value}`;
    pair('a', { text, items: 1 }, { nested: true });
  });
  const hidden = { type: 'string', hidden: true };
  expect(synth(program).nested['a.nested.yaml'].parameters).toEqual({ pin: hidden, key_value: hidden });
});

test('reordering and adding code replaces nothing', async () => {
  const host = component((text) => server('server', { user_data_format: 'RAW', user_data: `echo ${text}` }));
  const hosts = (...names) =>
    stack(() => {
      const text = parameter.string('text', { default: 'a' });
      for (const name of names) host(name, text);
    });
  await using sandbox = await startSandbox();
  await sandbox.up('a', hosts('one', 'two'));
  expect(brief(await sandbox.changes('a', hosts('new', 'two', 'one')))).toEqual(['create new-server']);
});

test('a condition on a flattened component joins those of its resources', () => {
  const { resources } = made(() => pair('a', { text: 'a', items: 1, extra: 'inner' }, { condition: 'outer' }));
  expect([resources['a-text'].condition, resources['a-maybe'].condition]).toEqual([
    'outer',
    { and: ['outer', 'inner'] },
  ]);
});

test('a transform reaches each resource of its scope once, wherever it is declared', () => {
  const tags = ['own'];
  const inner = component(() => {
    server('server', { tags });
    transform(OS.Nova.Server, ({ properties }) => properties.tags.push('inner'));
  });
  const { template, nested } = synth(
    stack(() => {
      server('early', { tags });
      transform(OS.Nova.Server, ({ properties }) => properties.tags.push('all'));
      transform((draft) => {
        draft.options.deletion_policy = 'Retain';
      });
      resource('other', 'My::Type');
      inner('in', {}, { nested: true });
    }),
  );
  expect(template.resources.early.properties.tags).toEqual(['own', 'all']);
  expect(template.resources.other).toEqual({ type: 'My::Type', deletion_policy: 'Retain' });
  expect(nested['in.nested.yaml'].resources.server.properties.tags).toEqual(['own', 'inner', 'all']);
});

test('a provider has its inputs as parameters and its results as outputs', () => {
  const greeter = component(({ name }) => ({ text: OS.Heat.Value('text', { value: name }).attr.value }));
  expect(synth(provider(greeter, () => ({ name: parameter.string('name') }))).template).toMatchObject({
    parameters: { name: { type: 'string' } },
    outputs: { text: { value: attr('text', 'value') } },
  });
});

test('software steps become configs and deployments, in order, and pass outputs on', async () => {
  const software = (user_data_format) =>
    stack(() => {
      const host = server('host', { user_data_format });
      const first = script('first', { server: host, run: '#!/bin/sh\n', outputs: ['token'] });
      const second = puppet('second', {
        server: host,
        manifest: 'notice(1)',
        inputs: { token: first.attr.token, ports: [1] },
      });
      script('third', { server: host, run: '#!/bin/sh\n', after: [second] });
    });
  expect(synth(software('SOFTWARE_CONFIG')).template.resources).toMatchObject({
    'first-config': { properties: { group: 'script', outputs: [{ name: 'token' }] } },
    'second-config': { properties: { group: 'puppet', inputs: [{ name: 'token' }, { name: 'ports', type: 'Json' }] } },
    second: {
      properties: {
        server: ref('host'),
        config: ref('second-config'),
        input_values: { token: attr('first', 'token') },
      },
    },
    third: { depends_on: ['second'] },
  });
  await using sandbox = await startSandbox();
  expect((await sandbox.up('a', software('SOFTWARE_CONFIG'))).status).toBe('CREATE_COMPLETE');
  await expect(sandbox.up('b', software('RAW'))).rejects.toThrow('SOFTWARE_CONFIG');
});
