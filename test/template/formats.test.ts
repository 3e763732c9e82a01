import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  decodeValue,
  dumpYaml,
  encodeValue,
  Float,
  fromPlain,
  integer,
  parseDocument,
  parseJson,
  pythonJson,
  pythonText,
  Secret,
  stringifyJson,
  UNKNOWN,
} from '../../src/template/index.js';
import { collector, SEEDED } from './support.js';

const awkward = [
  'yes',
  '~',
  '10',
  '2',
  '0644',
  '1:30',
  '<<',
  '=',
  '!float',
  '$a',
  '__proto__',
  'a: b',
  'a\n b\n',
  'NaN',
];
const text = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('a', ' ', '\n', '#', ':', '-', '\t') }),
  fc.constantFrom(...awkward),
);
const valuesWith = (...more) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, false),
      text,
      fc.bigInt().map(integer),
      fc.integer(),
      fc.double({ noNaN: true }).map((number) => new Float(number)),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.array(fc.tuple(text, tie('value')), { maxLength: 4 }).map((entries) => new Map(entries)),
      ...more.map((make) => make(tie('value'))),
    ),
  })).value;

function parse(source) {
  const seen = collector();
  const value = parseDocument(source, 'f', seen.report);
  return { ...seen, json: value === undefined ? undefined : pythonJson(value) };
}

describe('round trips keep kinds, digits and the order of keys', () => {
  test.each([
    ['compact JSON', (value) => parseJson(stringifyJson(value))],
    ["Python's JSON", (value) => parseJson(pythonJson(value))],
    ['YAML', (value) => parseDocument(dumpYaml(value), 'f', () => {})],
  ])('%s', (_, trip) => {
    fc.assert(
      fc.property(valuesWith(), (value) => pythonJson(trip(value)) === pythonJson(value)),
      SEEDED,
    );
  });

  test('the stored form keeps marks too', () => {
    const marked = valuesWith(
      (inner) => inner.map((value) => new Secret(value)),
      () => fc.constant(UNKNOWN),
    );
    const check = (value) => {
      const back = decodeValue(encodeValue(value));
      expect(back).toEqual(value);
      expect(pythonJson(back)).toBe(pythonJson(value));
    };
    fc.assert(fc.property(marked, check), SEEDED);
  });
});

test('the stored form never changes', () => {
  const value = new Map([
    ['b', [new Float(1), 2n ** 64n]],
    ['1', new Secret('s')],
    ['!', UNKNOWN],
  ]);
  expect(encodeValue(value)).toBe(
    '{"b":[{"!float":"1"},{"!integer":"18446744073709551616"}],"$1":{"!secret":"s"},"$!":{"!unknown":true}}',
  );
});

test('any text is either read or reported, and never throws', () => {
  const unit = fc.constantFrom(...'ab1 \n\t:-,[]{}"\'#?|>&*!<\\'.split(''), ': ', '- ', '&a ', '*a', '<<: ', '!!int ');
  const check = (source) => {
    const { json, errors } = parse(source);
    return (json === undefined) === (errors().length === 1);
  };
  fc.assert(fc.property(fc.string({ unit, maxLength: 20, size: 'max' }), check), { ...SEEDED, numRuns: 3000 });
});

test.each([
  ['[yes, Off, y, ~, 2016-10-14, 1e3]', '[true, false, "y", null, "2016-10-14", "1e3"]'],
  ['[0644, 0x1F, 089, 1_000, 22:22, 80:80]', '[420, 31, "089", 1000, 1342, "80:80"]'],
  ['[1.0, .5, 1.0e+16, 0.00001, 9007199254740993, x]', '[1.0, 0.5, 1e+16, 1e-05, 9007199254740993, "x"]'],
  ['{10: a, "2": b, on: c, 1.5: d, ~: e}', '{"10": "a", "2": "b", "true": "c", "1.5": "d", "null": "e"}'],
  ['[-, {a, b: }, k: v, !!str 1, !!float 3]', '["-", {"a": null, "b": null}, {"k": "v"}, "1", 3.0]'],
  ['- &a {x: 1}\n- &b {x: 2, y: 2}\n- {z: 3, <<: [*a, *b]}', '[{"x": 1}, {"x": 2, "y": 2}, {"x": 1, "y": 2, "z": 3}]'],
  ['-\n- a:\n  b: 1\n- ? k\n  : v\n- ""', '[null, {"a": null, "b": 1}, {"k": "v"}, ""]'],
  ['\ufeff---\r\na: |\r\n  one\r\n...\r\n', '{"a": "one\\n"}'],
  ['{"a":\t[1e3, -0]}', '{"a": [1000.0, 0]}'],
  ['# nothing', 'null'],
])('reads %j', (source, json) => expect(parse(source).json).toBe(json));

test.each([
  ['a: 1\na: 2', /"a" is given twice/],
  ['{"a": 1, "a": 2}', /"a" is given twice/],
  ['mode: 0644', /octal/],
  ['ports: 22:22', /base 60/],
  ['version: 1.10', /last zero/],
  ['on: 1', /this key as "true"/],
])('warns of %j', (source, message) => expect(parse(source).warnings()).toEqual([expect.stringMatching(message)]));

const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');

test.each([
  ['aliases that multiply', `a0: &a0 x\n${bomb}`, /aliases expand past the limit/],
  ['an alias in its own anchor', 'a: &a [*a]', /its own anchor/],
  ['deep nesting', '['.repeat(100_000), /limit of 200 levels/],
  ['a short tag outside CloudFormation', 'a: !Ref b', /only in CloudFormation/],
  ['an unknown tag', 'a: !mine b', /tag is unknown/],
  ['two documents', 'a: 1\n---\nb: 2', /single document/],
])('refuses %s', (_, source, message) => expect(parse(source).errors()).toEqual([expect.stringMatching(message)]));

test('a syntax error has its position', () => {
  expect(parse('a: 1\nb: *none').problems[0].position.line).toBe(2);
  expect(() => parseJson('{"a": 1,}')).toThrow(
    new SyntaxError('Expected a key in double quotes at position 8').message,
  );
});

test('values are spelt as Python spells them', () => {
  const value = fromPlain({ b: [true, null, 1.5], a: "é'\n" });
  expect(pythonText(value)).toBe(`{'b': [True, None, 1.5], 'a': "é'\\n"}`);
  expect(pythonJson(value, { sortKeys: true })).toBe(`{"a": "\\u00e9'\\n", "b": [true, null, 1.5]}`);
});

test('replies mix plain data and values', () => {
  const reply = { a: undefined, b: [new Secret(new Float(1)), UNKNOWN, 0.5], c: new Map([['k', 2n ** 64n]]) };
  expect(stringifyJson(reply)).toBe('{"b":[1.0,null,0.5],"c":{"k":18446744073709551616}}');
});
