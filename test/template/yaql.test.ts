import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ProblemError, pythonJson, Secret, UNKNOWN } from '../../src/template/index.js';
import { param, read, run, SEEDED } from './support.js';

const hosts = [
  { name: 'b', role: 'web', cpus: 2 },
  { name: 'c', role: 'db', cpus: 8 },
  { name: 'a', role: 'web', cpus: 2 },
];
const query = (expression, data = hosts) => run({ yaql: { expression, data: param('data') } }, { data });

test.each([
  ['[1 + 2 * 3, -7 / 2, -7 mod 3, 6 / 3.0, pow(2, 64)]', '[7, -4, 2, 2.0, 18446744073709551616]'],
  ['[round(2.5), round(2.675, 2), round(25, -1), int(-3.9), hex(255)]', '[2.0, 2.67, 20, -3, "0xff"]'],
  ["[not 1 = 2, '' or x, null < 1, 1 = 1.0, 1 = '1', a in [a]]", '[true, "x", true, true, false, true]'],
  ['$.data.where($.role = web).name', '["b", "a"]'],
  ['$.data.orderByDescending($.cpus).thenBy($.name).name', '["c", "a", "b"]'],
  ['$.data.groupBy($.role, $.cpus, $.sum())', '[["web", 4], ["db", 8]]'],
  ['$.data.toDict($.cpus, $.name)', '{"2": "a", "8": "c"}'],
  ['[$.data[0].get(x)?.len(), $.data.role.distinct().len()]', '[null, 2]'],
  ['sequence(1).select($ * $).skip(1).take(2)', '[4, 9]'],
  ['[[1, 2, 3].aggregate($1 * 10 + $2), [].sum(0), [1, [2, [3]]].flatten()]', '[123, 0, [1, 2, 3]]'],
  ['[[a, b].zipLongest([1], default => 0), range(5).slice(3)]', '[[["a", 1], ["b", 0]], [[0, 1, 2], [3, 4]]]'],
  ['[[a, b, c].delete(1), [a].insert(0, z), [a, b].replaceMany(0, [1, 2])]', '[["a", "c"], ["z", "a"], [1, 2, "b"]]'],
  ['generateMany(1, [$ * 2, $ * 2 + 1].where($ < 6), depthFirst => true)', '[1, 2, 4, 5, 3]'],
  ['{a => {l => [1]}, b => 1}.mergeWith({a => {l => [1, 2]}}).delete(b).set(c, 3)', '{"a": {"l": [1, 2]}, "c": 3}'],
  ['[set(1, 2) - set(1), set(1) < set(1, 2)]', '[[2], true]'],
  ["['a.b.c'.rightSplit('.', 1), ' a  b '.split(), '😀ab'.substring(1, 1)]", '[["a.b", "c"], ["a", "b"], "a"]'],
  ["['{0:>3}{k}'.format(1, k => x), [1, null].join('-'), '-a-'.trim('-')]", '["  1x", "1-null", "a"]'],
  ["regex(`(?P<l>[a-z])(\\d+)`).searchAll('a1 b22', $l.value + $3.value)", '["a1", "b22"]'],
  ["['a1'.replace(regex(`(.)(.)`), `\\2\\1`), 'a\\n' =~ 'a$']", '["1a", true]'],
  ['let(a => 1) -> [2, 3].unpack(b, c) -> $a + $b * $c', '7'],
  ['def(f, switch($ < 2 => 1, true => $ * f($ - 1))) -> f(5)', '120'],
])('%s', (expression, json) => expect(pythonJson(query(expression))).toBe(json));

test.each([
  ['$.data[0].nmae', /no key "nmae"/],
  ['$.data.frobnicate()', /unknown function/],
  ["1 + 'a'", /cannot take an integer and a string/],
  ['1 / 0', /division by zero/],
  ['now()', /no dates and times/],
  ['sequence().len()', /limit of \d+ steps/],
  ["'a' * 1000000000", /characters of text/],
  ['range(99).aggregate($1 * $1, 3)', /digits/],
  ['def(f, f()) -> f()', /levels/],
])('refuses %s', { timeout: 20_000 }, (expression, message) => expect(() => query(expression)).toThrow(message));

test('a syntax error is found when the template is read', () => {
  const { errors } = read({ outputs: { o: { value: { yaql: { expression: '$.a.where(]' } } } } });
  expect(errors()).toEqual(['yaql: unexpected "]" at character 11 of the expression']);
});

test('only the marks of what is read count', () => {
  const data = { open: 1, unknown: UNKNOWN, secret: new Secret(2) };
  const results = ['open', 'unknown', 'secret', 'keys().len()'].map((key) => query(`$.data.${key} + 1`, data));
  expect(results).toEqual([2, UNKNOWN, new Secret(3), 4]);
});

test('any expression gives a value or an error of its own', () => {
  const unit = fc.constantFrom(
    ...'$ 1 a . ( ) [ ] { } , => -> + * not null len( .select( .split( "x" 2.5 ?.'.split(' '),
  );
  const check = (words) => {
    try {
      return query(words.join(' ')) !== undefined;
    } catch (error) {
      return error instanceof ProblemError && !/undefined|is not a/.test(error.message);
    }
  };
  fc.assert(fc.property(fc.array(unit, { maxLength: 7 }), check), { ...SEEDED, numRuns: 2000 });
});
