import { expect, test } from 'vitest';
import { readEnvironment, toPlain } from '../../src/template/index.js';
import { read } from './support.js';

const parameters = { text: { type: 'string' }, list: { type: 'comma_delimited_list' }, map: { type: 'json' } };
const child = JSON.stringify({
  heat_template_version: 'rocky',
  parameters: { deep: { type: 'comma_delimited_list' } },
});

function environmentOf(...documents) {
  const seen = read({ parameters });
  const files = new Map(documents.map((document, index) => [`env${index}`, JSON.stringify(document)]));
  const links = new Map([['env0', new Map([['a.yaml', 'lib/a.yaml']])]]);
  const bundle = {
    template: 'main.yaml',
    environments: [...files.keys()],
    files: files.set('child.yaml', child),
    links,
  };
  return { ...seen, ...readEnvironment(bundle, seen.template, seen.report) };
}

const registryOf = (...sections) =>
  environmentOf(...sections.map((resource_registry) => ({ resource_registry }))).registry;

test.each([
  [undefined, { text: 'b', list: [2], map: { k: { y: [2] } }, deep: 'b' }],
  ['merge', { text: 'ab', list: [1, 2], map: { first: 1, k: { y: [2] } }, deep: 'a,b' }],
  ['deep_merge', { text: 'ab', list: [1, 2], map: { first: 1, k: { x: 1, y: [1, 2] } }, deep: 'a,b' }],
])('the strategy %s', (strategy, merged) => {
  const { parameterDefaults, placeOf } = environmentOf(
    {
      parameter_merge_strategies: { default: strategy },
      parameter_defaults: { text: 'a', list: ['1'], map: { first: 1, k: { x: 1, y: [1] } }, deep: 'a' },
    },
    { parameter_defaults: { text: 'b', list: ['2'], map: { k: { y: [2] } }, deep: 'b' } },
  );
  expect(toPlain(parameterDefaults)).toEqual({ ...merged, list: merged.list.map(String) });
  expect(placeOf('text')).toEqual({ file: 'env1', path: ['parameter_defaults', 'text'] });
});

test('faults in environments are reported together', () => {
  const { errors } = environmentOf(
    { parameter: {}, parameters: { text: 'a' }, resource_registry: { resources: { r: { hooks: 'pre-creat' } } } },
    { parameters: { text: 'b' }, parameter_merge_strategies: { text: 'merge' } },
  );
  expect(errors()).toEqual(
    [/section "parameter"/, /hook "pre-creat"/, /merge strategy/].map((form) => expect.stringMatching(form)),
  );
});

test("a resource's entry comes before the type's, and that before a wildcard", () => {
  const registry = registryOf({ 'My::*': 'OS::*', 'My::A': 'a.yaml', resources: { r: { 'My::A': 'Own' } } });
  const skip = new Set();
  const steps = Array.from({ length: 4 }, () => {
    const mapping = registry.mapping('My::A', 'r', skip);
    skip.add(mapping?.key);
    return mapping && [mapping.target, mapping.isFile];
  });
  expect(steps).toEqual([['Own', false], ['lib/a.yaml', true], ['OS::A', false], undefined]);
});

test('null removes a mapping or a family, and base_url places files', () => {
  const registry = registryOf(
    { A: 'x', 'B::1': 'x', C: 'c.yaml', base_url: 'https://a.example/lib/' },
    { A: null, 'B::*': null },
  );
  const targets = ['A', 'B::1', 'C'].map((type) => registry.mapping(type, 'r')?.target);
  expect(targets).toEqual([undefined, undefined, 'https://a.example/lib/c.yaml']);
});

test('hooks, restrictions and nested entries follow patterns', () => {
  const resources = {
    'web[0-9]*': { hooks: 'pre-create', inner: { T: 'Inner', hooks: ['post-delete'] } },
    web1: { hooks: ['pre-update'], restricted_actions: 'replace' },
  };
  const registry = registryOf({ T: 'Outer', resources });
  expect([registry.hooks('web1'), registry.hooks('webx')]).toEqual([['pre-create', 'pre-update'], []]);
  expect(registry.restrictedActions('web1')).toEqual(['replace']);
  expect(registry.within('web2').hooks('inner')).toEqual(['post-delete']);
  expect(['web2', 'db'].map((name) => registry.within(name).mapping('T', 'inner').target)).toEqual(['Inner', 'Outer']);
});
