import { expect, test } from 'vitest';
import { Float, fromPlain, parameterText, pseudoParameters, Secret, UNKNOWN } from '../../src/template/index.js';
import { bind, read } from './support.js';

const LIST = 'comma_delimited_list';
const one = (definition, p, more) => bind({ parameters: { p: definition } }, { p }, more);

test.each([
  ['string', true, 'True'],
  ['number', '2.0', new Float(2)],
  ['number', ' 007 ', 7],
  ['boolean', 'OFF', false],
  [LIST, 'a, b', ['a', ' b']],
  [LIST, ['a,b', 1, new Secret(2), UNKNOWN], ['a,b', '1', new Secret('2'), UNKNOWN]],
  ['json', '{"a": 1.0}', { a: new Float(1) }],
  ['number', new Secret('5'), new Secret(5)],
  ['number', UNKNOWN, UNKNOWN],
])('a %s parameter takes %o', (type, given, value) => {
  expect(one({ type }, given).values.get('p')).toEqual(fromPlain(value));
});

test.each([
  [LIST, ['a,b', null], ['a', 'b', '']],
  [LIST, [{ N: 'a' }], ['.member.0.N=a']],
  ['string', null, ''],
  ['string', 1.5, UNKNOWN],
  ['boolean', 'yes', UNKNOWN],
  ['json', [{ port: 80 }], [{ port: 80 }]],
])("a provider's %s property takes %j", (type, given, value) => {
  const { values, errors } = one({ type }, given, { asProperties: true });
  expect(values.get('p')).toEqual(fromPlain(value));
  expect(errors()).toEqual(value === UNKNOWN ? [expect.stringMatching(/^Property "p"/)] : []);
});

const pattern = (allowed_pattern) => ['string', { allowed_pattern }];
const custom = (custom_constraint) => ['string', { custom_constraint }];

test.each([
  ['number', { range: { min: 0 } }, 0, -0.5],
  ['number', { modulo: { step: 3, offset: 1 } }, -2, 3],
  ['string', { length: { max: 2 } }, '😀😀', 'abc'],
  ['string', { allowed_values: [80] }, '80', '81'],
  [LIST, { allowed_values: ['a', 'b'] }, 'b,a', 'a,c'],
  [...pattern('a|ab'), 'a', 'ab'],
  [...pattern('(?i)(?P<w>[a-z]+)-(?P=w)\\Z'), 'Ab-ab', 'a-b'],
  [...pattern('(?x) \\w{,2} # short'), 'éa', 'abc'],
  [...pattern('(?=.*\\d)[]\\w\\-]+'), 'a]-1', 'a]-'],
  [...pattern('(a+)+$'), 'aaa', `${'a'.repeat(100)}!`],
  [...custom('ip_addr'), '::1', '010.0.0.1'],
  [...custom('net_cidr'), '10.0.0.0/8', '10.0.0.0'],
  [...custom('ip_or_cidr'), '10.0.0.0', '10.0.0.0/33'],
  [...custom('mac_addr'), 'FA-16-3E-00-00-01', 'fa:16:3e:00'],
  [...custom('dns_name'), 'a.example.', '-a.example'],
  [...custom('rel_dns_name'), 'a', 'a.'],
  [...custom('dns_domain'), 'a.', 'a'],
  [...custom('iso_8601'), '2024-02-29T12:30:00.5+02:00', '2023-02-29'],
  [...custom('expiration'), '2999-01-01', '1999-01-01'],
  [...custom('cron_expression'), '*/15 0-6 * * mon-fri', '61 * * * *'],
  [...custom('timezone'), 'Europe/Paris', 'Mars/Olympus'],
  [...custom('json_string'), '[1]', '[1'],
])('a %s with %j', (type, constraint, good, bad) => {
  const definition = { type, constraints: [constraint] };
  expect(one(definition, good).errors()).toEqual([]);
  expect(one(definition, bad).errors()).toHaveLength(1);
});

test('a pattern that backtracks without end is stopped', { timeout: 20_000 }, () => {
  const { errors } = one({ type: 'string', constraints: [{ allowed_pattern: '(?=a)(a+)+$' }] }, `${'a'.repeat(60)}!`);
  expect(errors()).toEqual([expect.stringMatching(/passes the limit/)]);
});

test.each([
  [{ type: 'string', constraints: [{ allowed_pattern: '(' }] }, /Invalid pattern/],
  [{ type: 'string', constraints: [{ range: { min: 1 } }] }, /cannot have a constraint/],
  [{ type: 'number', default: 9, constraints: [{ range: { max: 1 }, description: 'Too many' }] }, /Too many/],
])('the definition %j is refused', (p, message) => {
  expect(read({ parameters: { p } }).errors()).toEqual([expect.stringMatching(message)]);
});

test('a given value beats parameter_defaults, which beat the default, and null gives nothing', () => {
  const definition = { type: 'string', default: 'template' };
  const parameters = { a: definition, b: definition, c: definition };
  const { values } = bind(
    { parameters },
    { a: 'given', b: null },
    { defaults: fromPlain({ a: 'env', b: 'env', c: null }) },
  );
  expect([...values.values()]).toEqual(['given', 'env', 'template']);
});

test('unknown and missing parameters have codes', () => {
  const sections = { parameters: { size: { type: 'string' } } };
  expect(bind(sections, { sise: 1 }).problems).toMatchObject([
    { code: 'unknown-parameter', suggestion: 'Did you mean "size"?' },
    { code: 'missing-parameter' },
  ]);
  expect(bind(sections, {}, { missing: 'unknown' })).toMatchObject({
    problems: [],
    values: fromPlain({ size: UNKNOWN }),
  });
});

test('a hidden parameter is secret in its value, its lookups, its errors and its text', () => {
  const definition = { type: 'string', hidden: true, constraints: [{ custom_constraint: 'nova.keypair' }] };
  const { values, lookups, template } = one(definition, 'hunter2');
  expect(values.get('p')).toEqual(new Secret('hunter2'));
  expect(lookups).toMatchObject([{ kind: 'nova.keypair', value: 'hunter2', secret: true }]);
  expect(parameterText(template.parameters.get('p'), 'hunter2')).toBe('******');
  expect(one({ type: 'number', hidden: true }, 'hunter2').errors()).toEqual([expect.not.stringContaining('hunter2')]);
});

test('each style has its own pseudo parameters', () => {
  const stack = { id: 'i', name: 'n', projectId: 'p' };
  expect(pseudoParameters(read({}).template, stack).get('OS::stack_id')).toBe('i');
  const { template } = read({ AWSTemplateFormatVersion: '2010-09-09' });
  expect(pseudoParameters(template, stack).get('AWS::StackId')).toBe('arn:openstack:heat::p:stacks/n/i');
});
