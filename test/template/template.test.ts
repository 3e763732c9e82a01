import { expect, test } from 'vitest';
import { checkConditions, evaluate, isEnabled, referencesOf, toPlain, UNKNOWN } from '../../src/template/index.js';
import { collector, param, read, run, scopeOf } from './support.js';

const propertiesOf = (template) => template.resources.get('r').properties;

test('every fault of shape is reported, and the template is still given', () => {
  const { template, problems } = read({
    resource: {},
    parameters: { p: { type: 'strng' } },
    resources: {
      a: { propertes: {} },
      b: { type: 'T', depends_on: ['a', 'aa'], deletion_policy: 'Keep', metadata: [] },
    },
    outputs: { o: { value: { list_join: 'x' } } },
  });
  expect(problems.map(({ path }) => path.join('.')).sort()).toEqual([
    'outputs.o.value.list_join',
    'parameters.p.type',
    'resource',
    'resources.a',
    'resources.a.propertes',
    'resources.b.deletion_policy',
    'resources.b.depends_on.1',
    'resources.b.metadata',
  ]);
  expect(template.resources.get('b').dependsOn).toEqual(['a']);
  expect(template.version).toBe('2021-04-16');
});

test('a fault in a branch or in a conditional resource counts only when it is reached', () => {
  const broken = { list_join: 'x' };
  const resources = { r: { type: 'T', condition: false, properties: broken } };
  expect(read({ resources, outputs: { o: { value: { if: [true, 1, broken] } } } }).problems).toEqual([]);
  expect(() => run({ if: [false, 1, broken] })).toThrow(/list_join: the argument must be a list/);
});

test('with a report, evaluation goes on past each failing call', () => {
  const properties = { a: param('stag'), b: { get_attr: ['r', 'x'] }, c: param('stage') };
  const { template } = read({ resources: { r: { type: 'T', properties } } });
  const attribute = () => {
    throw Object.assign(new Error('no such attribute'), { suggestion: 'Try y.' });
  };
  const { report, problems } = collector();
  const value = evaluate(propertiesOf(template), scopeOf(template, { stage: 1 }, { attribute }), report);
  expect(toPlain(value)).toEqual({ a: UNKNOWN, b: UNKNOWN, c: 1 });
  expect(problems).toMatchObject([
    { path: ['resources', 'r', 'properties', 'a', 'get_param'], suggestion: 'Did you mean "stage"?' },
    { message: 'get_attr: no such attribute', suggestion: 'Try y.' },
  ]);
});

test('references follow taken branches and computed names, and read no resource', () => {
  const properties = {
    taken: { if: [true, { get_resource: 'a' }, { get_resource: 'never' }] },
    undecided: { if: [param('unknown'), { get_resource: 'b' }, 1] },
    computed: { get_attr: [param('name'), 'ip', { get_attr: ['a', param('unknown')] }] },
    unnamed: { get_resource: param('unknown') },
    wrong: { get_resource: 'servr' },
  };
  const { template } = read({ resources: { a: { type: 'T' }, server: { type: 'T' }, r: { type: 'T', properties } } });
  const scope = scopeOf(template, { unknown: UNKNOWN, name: 'server' }, { attribute: undefined, reference: undefined });
  const { report, problems } = collector();
  const found = referencesOf(propertiesOf(template), scope, report).map(({ resource, attribute }) => [
    resource,
    attribute,
  ]);
  expect(found).toEqual([
    ['a', undefined],
    ['a', undefined],
    ['server', 'ip'],
  ]);
  expect(problems).toMatchObject([{ suggestion: 'Did you mean "server"?' }]);
});

test('conditions are lazy, and a circle is an error only where it is used', () => {
  const conditions = { on: { or: [{ equals: [param('n'), 1] }, 'a'] }, a: { not: 'b' }, b: { not: 'a' } };
  const { template } = read({ conditions, resources: { r: { type: 'T', condition: 'on' } } });
  const { condition } = template.resources.get('r');
  expect(isEnabled(condition, scopeOf(template, { n: 1 }))).toBe(true);
  expect(() => isEnabled(condition, scopeOf(template, { n: 2 }))).toThrow(/depends on itself/);
  const { report, errors, warnings } = collector();
  checkConditions(scopeOf(template, { n: 1 }), report);
  expect([errors(), warnings()[0]]).toEqual([[], expect.stringMatching(/depends on itself/)]);
});

test('a condition may not read a resource, nor be text', () => {
  const { errors } = read({ conditions: { a: { not: { get_resource: 'r' } }, b: 'a' } });
  expect(errors()).toEqual([
    expect.stringMatching(/cannot be used in a condition/),
    expect.stringMatching(/must be a boolean/),
  ]);
});

test('a very long chain of conditions is refused', () => {
  const conditions = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`c${n}`, { not: `c${n + 1}` }]));
  expect(() => run({ if: ['c0', 1, 2] }, {}, { conditions })).toThrow(/limit of 200 levels/);
});

test('a deletion policy gets its usual spelling', () => {
  const { template } = read({ resources: { r: { type: 'T', deletion_policy: param('p') } } });
  expect(evaluate(template.resources.get('r').deletionPolicy, scopeOf(template, { p: 'retain' }))).toBe('Retain');
});
