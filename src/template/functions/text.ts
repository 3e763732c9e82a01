// Functions that join, split and digest text.
import { createHash, getHashes } from 'node:crypto';
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import type { TemplateFunction } from '../model.js';
import { joinText, splitText, weigh } from '../size.js';
import { pythonJson } from '../values/json-text.js';
import { isTruthy, pythonText } from '../values/python.js';
import { toInteger } from '../values/python-number.js';
import { isMap, type Value } from '../values/value.js';
import { asList, asText, listOf, whole } from './arguments.js';

export const joinOne: TemplateFunction = {
  description: 'Joins a list of strings with a separator.',
  check: listOf('[separator, list]', 2),
  apply: whole((argument) => {
    const [separator, items] = asList(argument);
    const parts = asList(items ?? [], 'what to join').map((item) => asText(item ?? '', 'each item'));
    return joinText(parts, asText(separator, 'the separator'));
  }),
};

function joinable(item: Value): string {
  if (item === null || typeof item === 'string') return item ?? '';
  if (Array.isArray(item) || isMap(item)) return pythonJson(item, { sortKeys: true });
  throw wrongKind('each item', 'a string, a list or a map', item);
}

export const joinMany: TemplateFunction = {
  description: 'Joins the items of one or more lists with a separator. Lists and maps among them become JSON.',
  check: listOf('[separator, list, ...]', 2, Infinity),
  apply: whole((argument) => {
    weigh(argument);
    const [separator, ...lists] = asList(argument);
    const items = lists.filter(isTruthy).flatMap((list) => asList(list, 'what to join'));
    return joinText(items.map(joinable), asText(separator, 'the separator'));
  }),
};

function split(separator: Value | undefined, text: Value | undefined): string[] {
  if (separator === '') throw new Fault('the separator may not be empty');
  const source = asText(text, 'what to split');
  if (separator === null) return splitText(source, /\s+/).filter(Boolean);
  return splitText(source, asText(separator, 'the separator'));
}

export const strSplit: TemplateFunction = {
  description: 'Splits a string into a list, or gives one item of that list.',
  check: listOf('[separator, text] or [separator, text, index]', 2, Infinity),
  apply: whole((argument) => {
    const [separator, text, position] = asList(argument);
    if (text === null) return null;
    const parts = split(separator, text);
    if (position === undefined) return parts;
    const index = toInteger(position);
    if (index === undefined) throw wrongKind('the index', 'an integer', position);
    const part = parts.at(Number(index));
    if (part !== undefined) return part;
    throw new Fault((quote) => `the index ${quote(index)} is not between 0 and ${quote(parts.length - 1)}`);
  }),
};

export const cfnSplit: TemplateFunction = {
  description: 'Splits a string into a list.',
  check: listOf('[separator, text]', 2),
  apply: whole((argument) => {
    const [separator, text] = asList(argument);
    return split(separator, text);
  }),
};

export const base64: TemplateFunction = {
  description: 'Gives its text unchanged, because user data is encoded when it is sent.',
  apply: whole((argument) => asText(argument, 'the argument')),
};

/** What `Fn::Sub` compiles to. */
export const concatenate: TemplateFunction = {
  description: 'Fills ${Name} and ${Resource.Attribute} into a text.',
  apply: whole((argument) => {
    const parts = asList(argument).map((part) => {
      if (Array.isArray(part) || isMap(part)) throw wrongKind('each variable', 'a string or a number', part);
      return pythonText(part ?? '');
    });
    return joinText(parts, '');
  }),
};

/** Python's names for algorithms, where OpenSSL has others. */
const ALGORITHMS = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

export const digest: TemplateFunction = {
  description: 'Gives the hash of a string, in hexadecimal.',
  check: listOf('[algorithm, text]', 2),
  apply: whole((argument) => {
    const [first, second] = asList(argument);
    const name = asText(first, 'the algorithm').toLowerCase();
    const algorithm = ALGORITHMS.get(name) ?? name.replace('_', '-');
    if (!getHashes().includes(algorithm)) {
      throw new Fault((quote) => `unknown algorithm ${quote(name)}`, suggest(name, getHashes()));
    }
    const text = asText(second, 'what to digest');
    if (/[\u0100-\uffff]/.test(text)) throw new Fault('the text may hold only Latin-1 characters');
    return createHash(algorithm).update(text, 'latin1').digest('hex');
  }),
};
