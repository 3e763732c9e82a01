// Functions on text. Positions and lengths count code points, as in Python.
import { Fault } from '../diagnostics/fault.js';
import { pythonText, textLength } from '../values/python.js';
import { spendCharacters, spendSteps } from './budget.js';
import { type Data, isScalar, textOf } from './data.js';
import { variablesOf } from './interpreter.js';
import {
  any,
  dict,
  either,
  flag,
  func,
  int,
  items,
  method,
  nullable,
  type Overload,
  operator,
  optional,
  pairs,
  rest,
  text,
} from './signature.js';

const HAS_SURROGATES = /[\ud800-\udfff]/;

export function join(parts: readonly string[], separator = ''): string {
  spendCharacters(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function charactersOf(string: string): string[] {
  spendSteps(string.length);
  return [...string];
}

function slice(string: string, start: number, end?: number): string {
  return HAS_SURROGATES.test(string) ? charactersOf(string).slice(start, end).join('') : string.slice(start, end);
}

const reversed = (string: string): string => charactersOf(string).reverse().join('');

function split(string: string, separator: string | null, limit: number): string[] {
  if (separator === '') throw new Fault('the separator may not be empty');
  const parts: string[] = [];
  let remainder = separator === null ? string.trimStart() : string;
  while (parts.length !== limit) {
    const at = separator === null ? remainder.search(/\s/) : remainder.indexOf(separator);
    if (at < 0) break;
    spendSteps();
    parts.push(remainder.slice(0, at));
    remainder = separator === null ? remainder.slice(at).trimStart() : remainder.slice(at + separator.length);
  }
  return separator === null && remainder === '' ? parts : [...parts, remainder];
}

function replace(string: string, old: string, next: string, count: number): string {
  if (old !== '') return join(split(string, old, count), next);
  const parts = ['', ...charactersOf(string), ''];
  return count < 0 ? join(parts, next) : join(parts.slice(0, count + 1), next) + join(parts.slice(count + 1));
}

function trimLeft(string: string, chars: string | null): string {
  if (chars === null) return string.trimStart();
  const unwanted = new Set(charactersOf(chars));
  let start = 0;
  for (const character of string) {
    if (!unwanted.has(character)) break;
    start += character.length;
  }
  return string.slice(start);
}

const trimRight = (string: string, chars: string | null): string =>
  chars === null ? string.trimEnd() : reversed(trimLeft(reversed(string), chars));
const trim = (string: string, chars: string | null): string => trimRight(trimLeft(string, chars), chars);

function repeat(string: string, times: number): string {
  spendCharacters(string.length * Math.max(times, 0));
  return string.repeat(Math.max(times, 0));
}

const finder = (name: 'indexOf' | 'lastIndexOf'): Overload =>
  method(name, { string: text, sub: text, start: optional(int, 0), length: optional(int, -1) }, (args) => {
    const size = textLength(args.string);
    const start = args.start < 0 ? Math.max(args.start + size, 0) : args.start;
    const window = slice(args.string, start, args.length < 0 ? undefined : start + args.length);
    const at = window[name](args.sub);
    return at < 0 || start > size ? -1 : start + textLength(window.slice(0, at));
  });

function pad(value: string, specification: string): string {
  const parts = /^(?:(.)?([<>^]))?(\d*)(?:\.(\d+))?s?$/su.exec(specification);
  if (!parts) throw new Fault((quote) => `format() does not know the format ${quote(specification)}`);
  const [, fill = ' ', align, width, precision] = parts;
  const shown = precision === undefined ? value : slice(value, 0, Number(precision));
  const room = Math.max(Number(width) - textLength(shown), 0);
  const before = align === '>' ? room : align === '^' ? Math.floor(room / 2) : 0;
  return repeat(fill, before) + shown + repeat(fill, room - before);
}

function format(template: string, args: readonly Data[], named: ReadonlyMap<string, Data>): string {
  let next = 0;
  return template.replace(
    /\{\{|\}\}|\{([^{}:]*)(?::([^{}]*))?\}|[{}]/g,
    (found, field?: string, specification = '') => {
      if (field === undefined && found.length === 1) throw new Fault('format() found a single brace');
      if (field === undefined) return found.slice(1);
      const value = /^\d*$/.test(field) ? args[field === '' ? next++ : Number(field)] : named.get(field);
      if (value === undefined) throw new Fault((quote) => `format() has no value for ${quote(found)}`);
      spendSteps();
      return join([pad(named.has(field) && isScalar(value) ? pythonText(value) : textOf(value), specification)]);
    },
  );
}

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const CHARACTER_CLASSES = Object.entries({
  digits: /\d/,
  hexdigits: /[\da-f]/i,
  asciiLowercase: /[a-z]/,
  asciiUppercase: /[A-Z]/,
  asciiLetters: /[a-z]/i,
  letters: /[a-z]/i,
  octdigits: /[0-7]/,
  punctuation: /[!-/:-@[-`{-~]/,
  printable: /[\s!-~]/,
  lowercase: /[a-z]/,
  uppercase: /[A-Z]/,
  whitespace: /\s/,
});

const chars = optional(nullable(text), null);
const splitting = { string: text, separator: chars, maxSplits: optional(int, -1) };
const count = optional(int, -1);

export const strings: readonly Overload[] = [
  operator('+', text, text, (left, right) => join([left, right])),
  operator('*', text, int, repeat),
  operator('*', int, text, (times, string) => repeat(string, times)),
  operator('in', text, text, (part, string) => string.includes(part)),
  func('concat', { args: rest(text) }, ({ args }) => join(args)),
  func('str', { value: any }, ({ value }) => textOf(value)),
  func('isString', { arg: any }, ({ arg }) => typeof arg === 'string'),
  either('len', { string: text }, ({ string }) => textLength(string)),
  method('toUpper', { string: text }, ({ string }) => string.toUpperCase()),
  method('toLower', { string: text }, ({ string }) => string.toLowerCase()),
  method('toCharArray', { string: text }, ({ string }) => charactersOf(string)),
  method('split', splitting, ({ string, separator, maxSplits }) => split(string, separator, maxSplits)),
  method('rightSplit', splitting, ({ string, separator, maxSplits }) =>
    split(reversed(string), separator && reversed(separator), maxSplits)
      .map(reversed)
      .reverse(),
  ),
  method('join', { sequence: items, separator: text }, (args) =>
    join(Array.from(args.sequence, textOf), args.separator),
  ),
  method('join', { separator: text, sequence: items }, (args) =>
    join(Array.from(args.sequence, textOf), args.separator),
  ),
  method('trim', { string: text, chars }, ({ string, chars }) => trim(string, chars)),
  method('trimLeft', { string: text, chars }, ({ string, chars }) => trimLeft(string, chars)),
  method('trimRight', { string: text, chars }, ({ string, chars }) => trimRight(string, chars)),
  either('norm', { string: nullable(text), chars }, ({ string, chars }) => trim(string ?? '', chars) || null),
  either('isEmpty', { string: nullable(text), trim: optional(flag, true), chars }, (args) =>
    args.trim ? trim(args.string ?? '', args.chars) === '' : !args.string,
  ),
  method('replace', { string: text, old: text, new: text, count }, (args) =>
    replace(args.string, args.old, args.new, args.count),
  ),
  method('replace', { string: text, replacements: dict, count }, ({ string, replacements, count }) =>
    replacements.entries().reduce((result, [old, next]) => replace(result, textOf(old), textOf(next), count), string),
  ),
  method('substring', { string: text, start: int, length: count }, ({ string, start, length }) => {
    const size = textLength(string);
    const from = start < 0 ? start + size : start;
    return slice(string, from, from + (length < 0 ? size : length));
  }),
  finder('indexOf'),
  finder('lastIndexOf'),
  method('startsWith', { string: text, parts: rest(text) }, ({ string, parts }) =>
    parts.some((part) => string.startsWith(part)),
  ),
  method('endsWith', { string: text, parts: rest(text) }, ({ string, parts }) =>
    parts.some((part) => string.endsWith(part)),
  ),
  either('format', { template: text, args: rest(any), named: pairs }, ({ template, args, named }) =>
    format(template, args, new Map(variablesOf(named))),
  ),
  func('characters', Object.fromEntries(CHARACTER_CLASSES.map(([name]) => [name, optional(flag, false)])), (wanted) => {
    spendSteps(ASCII.length);
    return ASCII.filter((character) => CHARACTER_CLASSES.some(([name, form]) => wanted[name] && form.test(character)));
  }),
];
