// `str_replace` and its relatives.
import { Fault, kindOf } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import type { TemplateFunction } from '../model.js';
import { checkParts, joinText, splitText } from '../size.js';
import { pythonJson } from '../values/json-text.js';
import { compareText, pythonText, textLength } from '../values/python.js';
import { hasSecret, hasUnknown, isMap, Secret, UNKNOWN, unwrap, type Value } from '../values/value.js';
import { asList, asMap, asText, listOf, mapOf, secretIf } from './arguments.js';

interface Rules {
  readonly writesJson?: boolean;
  readonly needsEveryKey?: boolean;
  readonly needsValues?: boolean;
}

/** Text still to search, or a replacement, which is never searched. */
type Piece = string | { readonly text: string };

export function checkSearch(characters: number): void {
  if (characters > limits.searchedCharacters) throw new Fault('there is too much text for so many placeholders');
}

function replacementText(key: string, marked: Value, rules: Rules): string {
  const value = unwrap(marked);
  if (value === UNKNOWN) return '';
  const isCollection = Array.isArray(value) || isMap(value);
  if (isCollection && !rules.writesJson) {
    throw new Fault((quote) => `in this version, the value of ${quote(key)} may not be ${kindOf(value)}`);
  }
  const text = isCollection ? pythonJson(value, { sortKeys: true }) : pythonText(value ?? '');
  if (rules.needsValues && (isCollection ? text.length === 2 : text === '')) {
    throw new Fault((quote) => `the value of ${quote(key)} is empty`);
  }
  return text;
}

function cut(pieces: readonly Piece[], key: string, replacement: Piece): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces) {
    if (typeof piece !== 'string') result.push(piece);
    else {
      for (const [index, part] of splitText(piece, key).entries()) {
        if (index > 0) result.push(replacement);
        if (part !== '') result.push(part);
      }
      checkParts(result.length);
    }
  }
  return result;
}

const longestFirst = (a: string, b: string): number => textLength(b) - textLength(a) || compareText(a, b);

/** A text cut where the placeholders would be replaced. Each `text` is a placeholder. */
export const piecesOf = (template: string, keys: readonly string[]): Piece[] =>
  keys.toSorted(longestFirst).reduce((pieces: Piece[], key) => cut(pieces, key, { text: key }), [template]);

function replace(template: Value | undefined, params: Value | undefined, rules: Rules): Value {
  if (template === UNKNOWN || params === UNKNOWN) return UNKNOWN;
  const text = asText(template, 'the template');
  const members = [...asMap(params, 'the params')];
  members.sort(([a], [b]) => longestFirst(a, b));
  let pieces: Piece[] = [text];
  let searched = 0;
  const used: Value[] = [];
  const unused: string[] = [];
  for (const [key, value] of members) {
    if (key === '') throw new Fault('a placeholder may not be empty');
    const replacement = { text: replacementText(key, value, rules) };
    searched += text.length + pieces.length * limits.memberWeight;
    checkSearch(searched);
    if (pieces.some((piece) => typeof piece === 'string' && piece.includes(key))) {
      pieces = cut(pieces, key, replacement);
      used.push(value);
    } else unused.push(key);
  }
  if (rules.needsEveryKey && unused.length > 0) {
    throw new Fault((quote) => `the template does not use ${unused.map(quote).join(', ')}`);
  }
  if (hasUnknown(used)) return UNKNOWN;
  const parts = pieces.map((piece) => (typeof piece === 'string' ? piece : piece.text));
  return secretIf(template instanceof Secret || hasSecret(used), joinText(parts, ''));
}

function replacer(description: string, rules: Rules): TemplateFunction {
  return {
    description,
    check: mapOf(['template', 'params']),
    apply(argument) {
      const members = asMap(argument);
      return replace(members.get('template'), members.get('params'), rules);
    },
  };
}

const REPLACES = 'Replaces placeholders in a text.';
export const replaceScalars = replacer(REPLACES, {});
export const replaceJson = replacer(REPLACES, { writesJson: true });
export const replaceStrict = replacer(`${REPLACES} Each must occur.`, { writesJson: true, needsEveryKey: true });
export const replaceVeryStrict = replacer(`${REPLACES} Each must occur and have a value that is not empty.`, {
  writesJson: true,
  needsEveryKey: true,
  needsValues: true,
});

export const cfnReplace: TemplateFunction = {
  description: REPLACES,
  check: listOf('[{placeholder: value, ...}, text]', 2),
  apply(argument) {
    const [params, template] = asList(argument);
    return replace(template, params, {});
  },
};
