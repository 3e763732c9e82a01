import { describe, expect, test } from 'vitest';
import {
  evaluate,
  Float,
  fromPlain,
  functionsOf,
  Secret,
  templateVersions,
  UNKNOWN,
} from '../../src/template/index.js';
import { param, plain, read, run, scopeOf } from './support.js';

const replace = (template, params) => ({ str_replace: { template, params } });
const repeat = (for_each, template, more) => ({ repeat: { for_each, template, ...more } });

test.each([
  [replace('$ip $ip6', { $ip: '$ip6', $ip6: '$&' }), '$ip6 $&'],
  [replace('A B C', { A: true, B: new Float(1), C: { z: 1, a: null } }), 'True 1.0 {"a": null, "z": 1}'],
  [{ list_join: ['-', ['a', null], null, [['b']]] }, 'a--["b"]'],
  [{ str_split: ['.', 'a.b.c', -1] }, 'c'],
  [{ digest: ['MD5', 'a'] }, '0cc175b9c0f1b6a831c399e269772661'],
  [repeat({ A: ['1', '2'], B: { x: 0, y: 0 } }, 'AB'), ['1x', '1y', '2x', '2y']],
  [repeat({ A: ['1', '2'], B: ['x', 'y'] }, { A: 'B' }, { permutations: false }), [{ 1: 'x' }, { 2: 'y' }]],
  [{ map_merge: [{ a: { x: 1 } }, null, { a: { y: 2 } }] }, { a: { y: 2 } }],
  [
    {
      map_replace: [
        { a: 'x', b: ['x'] },
        { keys: { a: 'c' }, values: { x: null } },
      ],
    },
    { c: null, b: ['x'] },
  ],
  [
    {
      list_concat_unique: [
        [1, '1'],
        [new Float(1), { a: 1, b: 2 }, { b: 2, a: 1 }],
      ],
    },
    [1, '1', { a: 1, b: 2 }],
  ],
  [
    {
      filter: [
        ['', null],
        ['a', '', null, 0],
      ],
    },
    ['a', 0],
  ],
  [{ contains: [[1], [[1]]] }, true],
  [
    { make_url: { scheme: 'http', password: '/', host: '::1', port: '80', path: 'é', query: { 'a b': '&/' } } },
    'http://:%2F@[::1]:80/%C3%A9?a+b=%26/',
  ],
  [
    ['a', { if: [false, 'b'] }, { k: { if: [false, 1] } }],
    ['a', {}],
  ],
  [{ if: [false, 1] }, null],
  [
    { get_param: 'p', other: 1 },
    { get_param: 'p', other: 1 },
  ],
])('%j', (call, result) => expect(plain(call)).toEqual(result));

test.each([
  [{ list_join: [',', [1]] }, /not an integer/],
  [{ str_replace_strict: { template: 'a', params: { b: 1 } } }, /does not use "b"/],
  [{ str_replace_vstrict: { template: 'a', params: { a: [] } } }, /is empty/],
  [{ map_replace: [{ a: 1, b: 2 }, { keys: { a: 'b' } }] }, /already taken/],
  [repeat({ A: ['1'], B: ['1', '2'] }, '', { permutations: false }), /one length/],
  [{ get_file: 'absent' }, /cannot find or read the file "absent"/],
  [{ resource_facade: 'metadata' }, /only in a nested template/],
])('refuses %j', (call, message) => expect(() => run(call)).toThrow(message));

test('what would grow without bound is refused', { timeout: 20_000 }, () => {
  const many = Array.from({ length: 200 }, String);
  expect(() => run(repeat({ A: many, B: many, C: many }, 'A'))).toThrow(/limit of 1000000 items/);
  const doubled = (times) => (times === 0 ? 'a' : replace(doubled(times - 1), { a: 'aa' }));
  expect(() => run(doubled(40))).toThrow(/limit of 1000000 parts/);
  const long = 'a'.repeat(10_000);
  expect(() => run(replace(long, { a: long }))).toThrow(/limit of \d+ characters/);
});

test('a missing path in a parameter gives empty text', () => {
  expect(plain([param('p', 'a', '0'), param('p', 'b')], { p: { a: [null] } })).toEqual([null, '']);
});

describe('marks', () => {
  const parameters = { unknown: UNKNOWN, secret: new Secret('hunter2'), map: new Secret(fromPlain({ k: 'v' })) };
  const [unknown, secret] = [param('unknown'), param('secret')];

  test.each([
    ['text from an unknown', { list_join: ['', ['a', unknown]] }, UNKNOWN],
    ['text from a secret', replace('<P>', { P: secret }), new Secret('<hunter2>')],
    ['params that are not used', replace('a', { P: secret, Q: unknown }), 'a'],
    ['a path', param('map', 'k'), new Secret('v')],
    ['list_concat', { list_concat: [[secret], ['a', unknown]] }, [parameters.secret, 'a', UNKNOWN]],
    ['map_merge', { map_merge: [{ a: 1 }, param('map')] }, { a: 1, k: new Secret('v') }],
    [
      'repeat',
      repeat({ X: ['a', secret, unknown] }, ['X', '-']),
      [
        ['a', '-'],
        [parameters.secret, '-'],
        [UNKNOWN, '-'],
      ],
    ],
    ['an unknown condition', { if: [{ equals: [unknown, 1] }, 1, 2] }, UNKNOWN],
    ['a condition that is decided anyway', { if: [{ and: [unknown, false] }, 1, 2] }, 2],
  ])('%s', (_, call, result) => expect(run(call, parameters)).toEqual(fromPlain(result)));

  test.each([
    [{ digest: [secret, 'a'] }],
    [{ get_param: secret }],
    [{ get_resource: secret }],
    [{ make_url: { port: secret } }],
    [{ if: [secret, 1, 2] }],
    [{ yaql: { expression: 'int($.data)', data: secret } }],
    [{ yaql: { expression: '{a => 1}[$.data]', data: secret } }],
  ])('the error of %j quotes no secret', (call) => {
    expect(() => run(call, parameters)).toThrow(/^(?!.*hunter2).*\*{6}/);
  });
});

describe('versions', () => {
  const within = (version, call) => plain(call, {}, { heat_template_version: version });

  test('a function that a version lacks is data, and one that it dropped is refused', () => {
    expect(within('2015-10-15', { map_merge: [] })).toEqual({ map_merge: [] });
    expect(within('2013-05-23', { 'Fn::Join': ['-', ['a', 'b']] })).toBe('a-b');
    expect(() => within('2014-10-16', { 'Fn::Join': ['-', []] })).toThrow(/not in version 2014-10-16/);
  });

  test('they are listed with their functions', () => {
    const names = (...args) => functionsOf(...args)?.map(({ name }) => name);
    const newton = {
      version: 'heat_template_version.2016-10-14',
      type: 'hot',
      aliases: ['heat_template_version.newton'],
    };
    expect(templateVersions).toContainEqual(newton);
    expect(names(newton.aliases[0], { conditions: true })).toEqual(expect.arrayContaining(['yaql', 'equals']));
    expect(names(newton.version)).not.toContain('Ref');
    expect(names('heat_template_version.never')).toBeUndefined();
  });
});

describe('CloudFormation style', () => {
  const sections = {
    AWSTemplateFormatVersion: '2010-09-09',
    Mappings: { M: { a: { b: 'c' } } },
    Resources: { R: { Type: 'T' } },
  };

  test.each([
    [{ 'Fn::FindInMap': ['M', { Ref: 'P' }, 'b'] }, 'c'],
    [{ 'Fn::Select': ['k', '{"k": [1]}'] }, [1]],
    [{ 'Fn::GetAtt': 'R.Outputs.Name' }, 'R/Outputs.Name'],
    [{ 'Fn::Sub': ['${P} ${R} ${R.Ip} ${!P} ${V}', { V: { Ref: 'P' } }] }, 'a id-of-R R/Ip ${P} a'],
    [{ 'Fn::Sub': 5 }, { 'Fn::Sub': 5 }],
    [{ 'Fn::Cidr': ['10.0.0.0/16', 2, 8] }, ['10.0.0.0/24', '10.0.1.0/24']],
    [{ 'Fn::Cidr': ['2001:db8::/56', 2, 64] }, ['2001:db8::/64', '2001:db8:0:1::/64']],
    [{ 'Fn::MemberListToMap': ['N', 'V', ['.member.0.N=a', '.member.0.V=x=y']] }, { a: 'x=y' }],
    [['a', { Ref: 'AWS::NoValue' }], ['a']],
  ])('%j', (call, result) => expect(plain(call, { P: 'a' }, sections)).toEqual(result));

  test('short tags are calls', () => {
    const { template, problems } = read(`AWSTemplateFormatVersion: 2010-09-09
Conditions:
  Same: !Equals [!Ref P, a]
  Other: !Not
    - !Condition Same
Outputs:
  O:
    Value: !If [Other, no, !Sub "is \${P}"]
`);
    expect(problems).toEqual([]);
    expect(evaluate(template.outputs.get('O').value, scopeOf(template, { P: 'a' }))).toBe('is a');
  });
});
