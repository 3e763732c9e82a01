// What an unquoted word means in YAML 1.1, as Heat reads it: dates, `y` and `n` are text.
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { readFloat } from '../values/python-number.js';
import { Float, integer, type Value } from '../values/value.js';

const spellings = (value: Value, ...words: string[]): [string, Value][] =>
  words
    .flatMap((word) => [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())])
    .map((word) => [word, value]);

const WORDS = new Map([
  ...spellings(true, 'true', 'yes', 'on'),
  ...spellings(false, 'false', 'no', 'off'),
  ...spellings(null, 'null', '~', ''),
]);
const INTEGER = /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

function yamlInteger(text: string): Value {
  if (!INTEGER.test(text) || /^[-+]?0[bx]_*$/.test(text)) throw new Fault('this is not a valid integer');
  if (text.length > limits.integerDigits)
    throw new Fault(`a number passes the limit of ${limits.integerDigits} digits`);
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=\d)/, '0o');
  const size = digits.split(':').reduce((total, part) => total * 60n + BigInt(part), 0n);
  return integer(text.startsWith('-') ? -size : size);
}

function yamlFloat(text: string): Value {
  const parts = text.replace(/^[-+]|_|\.(?=inf|nan)/gi, '').split(':');
  let size = 0;
  for (const [power, part] of parts.reverse().entries()) {
    const float = readFloat(part);
    if (!float) throw new Fault('this is not a valid floating-point number');
    size += float.value * 60 ** power;
  }
  return new Float(text.startsWith('-') ? -size : size);
}

export function plainScalar(text: string): Value {
  // Numbers start with a digit, a sign or a dot, all of which sort before the letters.
  if (text.charCodeAt(0) <= 0x39) {
    if (INTEGER.test(text)) return yamlInteger(text);
    return FLOAT.test(text) ? yamlFloat(text) : text;
  }
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  return word === undefined ? text : word;
}

function yamlBoolean(text: string): Value {
  const value = WORDS.get(text.toLowerCase());
  if (typeof value !== 'boolean') throw new Fault('this is not a valid boolean');
  return value;
}

/** Readers for `!!int` and its like. */
export const scalarTags = new Map<string, (text: string) => Value>([
  ['str', (text) => text],
  ['timestamp', (text) => text],
  ['null', () => null],
  ['bool', yamlBoolean],
  ['int', yamlInteger],
  ['float', yamlFloat],
  ['binary', (text) => Buffer.from(text, 'base64').toString()],
]);

/** Why an unquoted number may not be what its author meant. */
export function doubtAboutNumber(text: string): string | undefined {
  if (text.includes(':')) return 'YAML reads digits with colons as a number in base 60';
  if (/^[-+]?0\d+$/.test(text)) return 'YAML reads digits after a leading zero as an octal number';
  return /^[1-9]\d*\.\d+0$/.test(text) ? 'YAML reads this as a number, and so drops its last zero' : undefined;
}
