import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilePattern } from '../../src/template/constraints/pattern.js';
import { Fault } from '../../src/template/diagnostics/fault.js';
import {
  fromPlain,
  jsonPieces,
  locate,
  parseDocument,
  parseJson,
  readTemplate,
  stringifyJson,
  toPlain,
} from '../../src/template/index.js';
import { identical } from '../../src/template/values/identical.js';
import { pack, unpack } from '../../src/template/work/parcel.js';
import { atOnce } from '../../src/template/work/slices.js';
import { evaluateYaql } from '../../src/template/yaql/index.js';
import { fuzz, soupOf, TIMEOUT } from './support.js';

const words = (text) => text.split(/\s+/);

/** A `Fault` is a clear refusal. Any other error is a crash. */
function refusesClearly(work) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
  }
}

const YAML = [
  ...words(
    `[ ] { } , " ' | > # ? = << ~ 0x1F 1e3 1:30 0o7 .inf 2001-01-01 yes a b *a *b \\ % --- ... get_param repeat`,
  ),
  ...[
    '\n',
    '\r\n',
    '\t',
    ' ',
    '  ',
    ': ',
    '- ',
    '&a ',
    '&b ',
    '<<: ',
    '!!int ',
    '!!map ',
    '!!binary ',
    '!Ref ',
    '\ufeff',
    '\u00a0',
  ],
  ...['resources:\n  ', 'parameters:\n  ', 'outputs:\n  ', 'conditions:\n  ', 'r: {type: ', 'hidden: true', '[*a, *a]'],
];

test(
  'any text is read or reported, its problems are located, and its value survives a parcel',
  { timeout: TIMEOUT },
  () =>
    fuzz(fc.tuple(fc.constantFrom('', 'heat_template_version: wallaby\n'), soupOf(YAML, 12)), 1500, (parts) => {
      const text = parts.join('');
      const problems = [];
      const document = parseDocument(text, 'f', (problem) => problems.push(problem));
      if (document === undefined) expect(problems).not.toEqual([]);
      else {
        expect(identical(atOnce(unpack(atOnce(pack(document)))), document)).toBe(true);
        readTemplate(document, 'f', (problem) => problems.push(problem));
      }
      locate(problems, new Map([['f', text]]));
    }),
);

test('JSON is read as JSON.parse reads it', { timeout: TIMEOUT }, () =>
  fuzz(fc.oneof(fc.json(), soupOf(words('[ ] { } , : "a" 1 null'), 7)), 1000, (text) => {
    const outcome = (read) => {
      try {
        return JSON.stringify(read(text));
      } catch (error) {
        expect(error).toBeInstanceOf(SyntaxError);
      }
    };
    const ours = outcome((given) => toPlain(parseJson(given)));
    if (ours) expect([...jsonPieces(parseJson(text))].join('')).toBe(stringifyJson(parseJson(text)));
    if (!/\d{16}|__proto__/.test(text) && text.length < 200) expect(ours).toBe(outcome(JSON.parse));
  }),
);

const METHODS = words(`select where selectMany len sum distinct orderBy groupBy join split toList toSet toDict flatten
  aggregate accumulate take skip zip reverse replace matches searchAll repeat cycle concat indexOf keys values items
  mergeWith set get first last max min slice sliceWhere trim toUpper substring insert delete append contains format`);
const FUNCTIONS = words(
  'range list dict set str int float pow round regex sequence generate let switch coalesce shiftBitsLeft len',
);
const { expression } = fc.letrec((tie) => {
  const some = fc.array(tie('expression'), { maxLength: 2 });
  return {
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(
        ...words(`$ $1 $2 $.data $.data.list $.data.text 0 -1 2 1000 999999999 1.5 null true 'a' '' '(a+)+$' [] {}`),
      ),
      fc
        .tuple(tie('expression'), fc.constantFrom(...METHODS), some)
        .map(([of, name, given]) => `${of}.${name}(${given})`),
      fc.tuple(fc.constantFrom(...FUNCTIONS), some).map(([name, given]) => `${name}(${given})`),
      fc
        .tuple(tie('expression'), fc.constantFrom(...words('+ - * / mod = < in and =~ -> =>')), tie('expression'))
        .map((parts) => `(${parts.join(' ')})`),
    ),
  };
});
const DATA = fromPlain({ list: [1, 'b', [2], { k: null }], text: 'a b,c' });

test('a yaql expression gives a value or a clear refusal', { timeout: TIMEOUT }, () =>
  fuzz(
    fc.oneof({ arbitrary: expression, weight: 4 }, soupOf(words(`( ) [ ] { } . ?. $ , ' " - not 1 a => \\`))),
    500,
    (text) => refusesClearly(() => evaluateYaql(text, DATA)),
  ),
);

const PATTERN = words(
  String.raw`a b . * + ? | ( ) (a+) (?: (?= (?<! (?P<n> (?P=n) (?i) (?x) [ ] [^ - ^ $ \1 \b \d \w \Z \x4 \u \ {2} {1,1000} {9,2} {`,
);

test('a pattern gives a verdict or a clear refusal', { timeout: TIMEOUT }, () =>
  fuzz(fc.tuple(soupOf(PATTERN, 7), soupOf(['a', 'b', '\n', 'é', '1'], 5)), 500, ([source, text]) =>
    refusesClearly(() => compilePattern(source).spans(text)),
  ),
);
