// Functions on regular expressions.

import { compilePattern, type Match, Pattern } from '../constraints/pattern.js';
import { Fault } from '../diagnostics/fault.js';
import { textLength } from '../values/python.js';
import { spendCharacters, spendTime } from './budget.js';
import { type Data, Dict, kindOfData, type Lambda, Sequence } from './data.js';
import { escapedLetter } from './parser.js';
import { any, body, flag, func, int, method, type Overload, operator, optional, regex, text } from './signature.js';
import { join } from './strings.js';

const compile = (source: string, flags?: string): Pattern => spendTime(() => compilePattern(source, flags));

/** A count of 0 means all. */
const find = (pattern: Pattern, string: string, count: number): Match[] =>
  spendTime(() => pattern.matches(string, count || Infinity));

const groupText = (string: string, span: Match[number]): string | null => (span ? string.slice(...span) : null);

function occurs(string: string, pattern: Pattern | string): boolean {
  return find(typeof pattern === 'string' ? compile(pattern) : pattern, string, 1).length > 0;
}

/** Gives the selector the match as `$`, its groups as `$2` and on, and named groups by their names. */
function select(selector: Lambda | undefined, pattern: Pattern, string: string, match: Match): Data {
  if (!selector) return groupText(string, match[0]);
  const position = (offset: number | undefined): number => {
    spendCharacters(offset ?? 0);
    return offset === undefined ? -1 : textLength(string.slice(0, offset));
  };
  const groups = match.map(
    (span) =>
      new Dict([
        ['value', groupText(string, span)],
        ['start', () => position(span?.[0])],
        ['end', () => position(span?.[1])],
      ]),
  );
  const named = Array.from(pattern.names, ([name, group]) => [name, groups[group] ?? null] as const);
  return selector(groups, named);
}

/** The text between matches, with what `between` gives in place of each. */
function around<T>(pattern: Pattern, string: string, count: number, between: (match: Match) => T[]): (T | string)[] {
  const parts: (T | string)[] = [];
  let from = 0;
  for (const match of find(pattern, string, count)) {
    const [start, end] = match[0] ?? [from, from];
    parts.push(string.slice(from, start), ...between(match));
    from = end;
  }
  return [...parts, string.slice(from)];
}

function expand(template: string, pattern: Pattern, string: string, match: Match): string {
  spendCharacters(template.length);
  return template.replace(
    /\\(?:g<(\w+)>|([1-9]\d?)|(.))/gs,
    (found, name?: string, digits?: string, letter?: string) => {
      if (letter !== undefined) return letter === '\\' ? letter : (escapedLetter(letter) ?? found);
      const group = pattern.names.get(name ?? '') ?? Number(name ?? digits);
      if (!(group < match.length))
        throw new Fault((quote) => `the replacement names the unknown group ${quote(found)}`);
      return join([groupText(string, match[group]) ?? '']);
    },
  );
}

function split(args: { regexp: Pattern; string: string; maxSplit: number }): Data {
  const { regexp, string, maxSplit } = args;
  return around(regexp, string, maxSplit, (match) => match.slice(1).map((span) => groupText(string, span)));
}

function replace({
  regexp,
  string,
  repl,
  count,
}: {
  regexp: Pattern;
  string: string;
  repl: string;
  count: number;
}): Data {
  return join(around(regexp, string, count, (match) => [expand(repl, regexp, string, match)]));
}

function replaceBy({
  regexp,
  string,
  repl,
  count,
}: {
  regexp: Pattern;
  string: string;
  repl: Lambda;
  count: number;
}): Data {
  const replacementOf = (match: Match): string[] => {
    const replacement = select(repl, regexp, string, match) ?? '';
    if (typeof replacement === 'string') return [replacement];
    throw new Fault(`replaceBy() needs a string for each match, not ${kindOfData(replacement)}`);
  };
  return join(around(regexp, string, count, replacementOf));
}

const off = optional(flag, false);
const count = optional(int, 0);
const searching = { regexp: regex, string: text, selector: optional(body) };

export const regexes: readonly Overload[] = [
  func('regex', { pattern: text, ignoreCase: off, multiLine: off, dotAll: off }, (args) =>
    compile(args.pattern, (args.ignoreCase ? 'i' : '') + (args.multiLine ? 'm' : '') + (args.dotAll ? 's' : '')),
  ),
  func('isRegex', { value: any }, ({ value }) => value instanceof Pattern),
  func('escapeRegex', { string: text }, ({ string }) => string.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&')),
  operator('=~', text, text, occurs),
  operator('=~', text, regex, occurs),
  operator('!~', text, text, (string, pattern) => !occurs(string, pattern)),
  operator('!~', text, regex, (string, pattern) => !occurs(string, pattern)),
  method('matches', { regexp: regex, string: text }, ({ regexp, string }) => occurs(string, regexp)),
  method('matches', { string: text, regexp: text }, ({ regexp, string }) => occurs(string, regexp)),
  method('search', searching, ({ regexp, string, selector }) => {
    const [match] = find(regexp, string, 1);
    return match ? select(selector, regexp, string, match) : null;
  }),
  method('searchAll', searching, ({ regexp, string, selector }) => {
    return new Sequence(() => find(regexp, string, 0).map((match) => select(selector, regexp, string, match)));
  }),
  method('split', { regexp: regex, string: text, maxSplit: count }, split),
  method('split', { string: text, regexp: regex, maxSplit: count }, split),
  method('replace', { regexp: regex, string: text, repl: text, count }, replace),
  method('replace', { string: text, regexp: regex, repl: text, count }, replace),
  method('replaceBy', { regexp: regex, string: text, repl: body, count }, replaceBy),
  method('replaceBy', { string: text, regexp: regex, repl: body, count }, replaceBy),
];
