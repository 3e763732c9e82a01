// Functions on lists and maps. They keep the marks of members apart wherever the result allows it.
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import type { TemplateFunction } from '../model.js';
import { checkWeight } from '../size.js';
import { parseJson } from '../values/json.js';
import { keyText } from '../values/json-text.js';
import { equalityKey, isTruthy } from '../values/python.js';
import { toInteger } from '../values/python-number.js';
import {
  hasSecret,
  hasUnknown,
  isMap,
  Secret,
  selectPath,
  UNKNOWN,
  unwrap,
  type Value,
  type ValueMap,
} from '../values/value.js';
import { asList, asMap, asText, isNull, listOf, mapOf, secretIf, whole } from './arguments.js';

const mapOrEmpty = (value: Value | undefined, what: string): ValueMap =>
  isNull(value) ? new Map() : asMap(value, what);

export const mapMerge: TemplateFunction = {
  description: 'Merges maps at their top level. Later ones win.',
  apply(argument) {
    const items = asList(argument);
    const maps = items.filter((item) => item !== UNKNOWN).map((item) => mapOrEmpty(item, 'each item'));
    return maps.length < items.length ? UNKNOWN : new Map(maps.flatMap((map) => [...map]));
  },
};

function replacedValue(value: Value, replacements: ValueMap): Value {
  const bare = unwrap(value);
  const replacement = typeof bare === 'string' ? replacements.get(bare) : undefined;
  return replacement === undefined ? value : secretIf(value instanceof Secret, replacement);
}

export const mapReplace: TemplateFunction = {
  description: 'Replaces keys and values at the top level of a map.',
  check: listOf('[map, {keys: {...}, values: {...}}]', 2),
  apply(argument) {
    const [first, second] = asList(argument);
    if (first === UNKNOWN || second === UNKNOWN) return UNKNOWN;
    const input = mapOrEmpty(first, 'the first item');
    const rules = mapOrEmpty(second, 'the second item');
    mapOf([], ['keys', 'values'])(rules);
    if (hasUnknown(rules.get('keys') ?? null) || rules.get('values') === UNKNOWN) return UNKNOWN;
    const keys = mapOrEmpty(rules.get('keys'), '"keys"');
    const values = mapOrEmpty(rules.get('values'), '"values"');
    const result: ValueMap = new Map();
    let hidden = false;
    for (const [key, value] of input) {
      const renamed = keys.get(key) ?? null;
      const name = isNull(renamed) ? key : keyText(unwrap(renamed));
      if (name !== key && (input.has(name) || result.has(name))) {
        throw new Fault((quote) => `the new key ${quote(name)} is already taken`);
      }
      hidden ||= hasSecret(renamed);
      result.set(name, replacedValue(value, values));
    }
    return secretIf(hidden, result);
  },
};

function concatenated(argument: Value): Value[] | undefined {
  const items = asList(argument);
  const lists = items.filter((item) => item !== UNKNOWN && !isNull(item)).map((item) => asList(item, 'each item'));
  checkWeight(lists.reduce((count, list) => count + list.length, 0) * limits.memberWeight);
  return items.includes(UNKNOWN) ? undefined : lists.flat();
}

export const listConcat: TemplateFunction = {
  description: 'Joins lists into one.',
  apply: (argument) => concatenated(argument) ?? UNKNOWN,
};

export const listConcatUnique: TemplateFunction = {
  description: 'Joins lists into one, and keeps only the first of equal items.',
  apply(argument) {
    const items = concatenated(argument);
    if (!items || hasUnknown(items)) return UNKNOWN;
    const seen = new Set<string>();
    return items.filter((item) => seen.size < seen.add(equalityKey(item)).size);
  },
};

export const filter: TemplateFunction = {
  description: 'Removes the given values from a list.',
  check: listOf('[values, list]', 2),
  apply(argument) {
    if (hasUnknown(argument)) return UNKNOWN;
    const [values = null, list = null] = asList(argument);
    if (!isTruthy(list)) return list;
    const items = asList(list, 'what to filter');
    const unwanted = new Set(isTruthy(values) ? asList(values, 'the values').map(equalityKey) : []);
    return items.filter((item) => !unwanted.has(equalityKey(item)));
  },
};

export const contains: TemplateFunction = {
  description: 'Tells whether a list holds a value.',
  check: listOf('[value, list]', 2),
  apply: whole((argument) => {
    const [value = null, holder] = asList(argument);
    if (typeof holder === 'string') return holder.includes(asText(value, 'what to find in a string'));
    const wanted = equalityKey(value);
    return asList(holder, 'the second item').some((item) => equalityKey(item) === wanted);
  }),
};

export const select: TemplateFunction = {
  description: 'Gives an item of a list or a member of a map, or an empty string where there is none.',
  check: listOf('[index or key, collection]', 2),
  apply(argument) {
    const [step = null, given = null] = asList(argument);
    const bare = unwrap(given);
    if (step === UNKNOWN || bare === UNKNOWN) return UNKNOWN;
    const holder = typeof bare === 'string' ? parseJson(bare || 'null') : bare;
    if (holder === null) return '';
    if (!isMap(holder) && !Array.isArray(holder)) throw wrongKind('the collection', 'a list or a map', holder);
    const key = isMap(holder) ? asText(step, 'the key') : toInteger(unwrap(step));
    if (key === undefined) throw wrongKind('the index', 'an integer', step);
    const selected = selectPath(holder, [key]);
    return secretIf(given instanceof Secret || step instanceof Secret, selected === undefined ? '' : selected);
  },
};

export const memberListToMap: TemplateFunction = {
  description: 'Turns items of the form ".member.N.Field=text" into a map.',
  check: listOf('[key field, value field, list]', 3),
  apply: whole((argument) => {
    const [keyField, valueField, list] = asList(argument);
    const members = new Map<number, Map<string, string>>();
    for (const item of asList(list, 'the third item')) {
      const text = asText(item, 'each member');
      if (!text.includes('=')) throw new Fault('each member must have the form ".member.N.Field=text"');
      const [, index, field = '', value = ''] = /^\.member\.(\d+)\.([^=]*)=(.*)$/s.exec(text) ?? [];
      if (index !== undefined) members.set(Number(index), (members.get(Number(index)) ?? new Map()).set(field, value));
    }
    const result: ValueMap = new Map();
    for (const [, fields] of [...members].sort(([a], [b]) => a - b)) {
      const key = fields.get(asText(keyField, 'the key field'));
      const value = fields.get(asText(valueField, 'the value field'));
      if (key !== undefined && value !== undefined) result.set(key, value);
    }
    return result;
  }),
};
