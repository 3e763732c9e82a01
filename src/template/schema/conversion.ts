// How given values become values of a declared type. Parameters are more lenient than properties.
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { asList, secretIf, whole } from '../functions/arguments.js';
import type { ParameterType } from '../model.js';
import { JsonSyntaxError, parseJson } from '../values/json.js';
import { pythonText } from '../values/python.js';
import { toInteger, toNumber } from '../values/python-number.js';
import { Float, isInteger, isMap, Secret, UNKNOWN, unwrap, type Value } from '../values/value.js';
import type { PropertyKind } from './schema.js';

/** Takes a value with no mark at its top, and throws a `Fault` if it does not fit. */
type Convert = (value: Value) => Value;

const SUBJECT = 'the value';

function refuse(value: Value, wanted: string, suggestion?: string): never {
  if (typeof value !== 'string') throw new Fault(wrongKind(SUBJECT, wanted, value).message, suggestion);
  throw new Fault((quote) => `${SUBJECT} must be ${wanted}, not ${quote(value)}`, suggestion);
}

const number: Convert = (value) => toNumber(value) ?? refuse(value, 'a number');

export function readBoolean(value: Value): boolean | undefined {
  const word = pythonText(value).trim();
  if (/^(1|t|true|on|y|yes)$/i.test(word)) return true;
  return /^(0|f|false|off|n|no)$/i.test(word) ? false : undefined;
}

const splitList = (text: string): string[] => (text === '' ? [] : text.split(','));
const itemText = whole(pythonText);

function json(value: Value): Value {
  if (typeof value !== 'string' || value === '') return value;
  try {
    return parseJson(value);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    throw new Fault(`${SUBJECT} is not valid JSON: ${error.message}`);
  }
}

export const parameterConversions: Record<ParameterType, Convert> = {
  string: itemText,
  number,
  boolean: (value) => readBoolean(value) ?? refuse(value, 'a boolean'),
  comma_delimited_list(value) {
    if (typeof value === 'string') return splitList(value);
    return Array.isArray(value) ? value.map((item) => itemText(item)) : refuse(value, 'a list, or text with commas');
  },
  json,
};

export const propertyConversions: Record<PropertyKind, Convert> = {
  string(value) {
    if (typeof value === 'string' || typeof value === 'boolean' || isInteger(value)) return pythonText(value);
    return refuse(value, 'a string', value instanceof Float ? 'Put it in quotes.' : undefined);
  },
  integer: (value) => toInteger(value) ?? refuse(value, 'an integer'),
  number,
  boolean(value) {
    if (typeof value === 'boolean') return value;
    const word = typeof value === 'string' ? value.toLowerCase() : '';
    return word === 'true' || word === 'false' ? word === 'true' : refuse(value, 'true or false');
  },
  list: (value) => (Array.isArray(value) ? value : refuse(value, 'a list')),
  map: (value) => (isMap(value) ? value : refuse(value, 'a map')),
  any: (value) => value,
};

/** What Heat makes of a property that is given as null. */
export const emptyValues: Record<PropertyKind, Value> = {
  string: '',
  integer: 0,
  number: 0,
  boolean: false,
  list: [],
  map: new Map(),
  any: null,
};

/** Maps in a list reach a provider in the form that `Fn::MemberListToMap` reads. */
const flattenMembers = whole((list) =>
  asList(list).flatMap((item, index) => {
    if (!isMap(item)) return refuse(item, 'a list of maps or a list of strings');
    return [...item].flatMap(([key, member]) => `.member.${index}.${key}=${pythonText(member)}`.split(','));
  }),
);

/** Heat hands a list to a provider as text with commas, so an item with a comma in it becomes two. */
function providerList(value: Value): Value {
  if (!Array.isArray(value)) return parameterConversions.comma_delimited_list(value);
  if (isMap(unwrap(value[0] ?? null))) return flattenMembers(value);
  const items = value.flatMap((item): Value[] => {
    const text = itemText(unwrap(item) ?? '');
    if (text === UNKNOWN) return [UNKNOWN];
    const hidden = item instanceof Secret || text instanceof Secret;
    return pythonText(text)
      .split(',')
      .map((part) => secretIf(hidden, part));
  });
  return items.length === 1 && unwrap(items[0] ?? null) === '' ? [] : items;
}

/** For the properties of a resource that a template provides. */
export const providerConversions: Record<ParameterType, Convert> = {
  string: (value) => propertyConversions.string(value ?? emptyValues.string),
  number: (value) => number(value ?? emptyValues.number),
  boolean: (value) => propertyConversions.boolean(value ?? emptyValues.boolean),
  comma_delimited_list: (value) => providerList(value ?? emptyValues.list),
  json(value) {
    if (value === null) return emptyValues.map;
    const fits = typeof value === 'string' || Array.isArray(value) || isMap(value);
    return fits ? json(value) : refuse(value, 'a map, a list or JSON text');
  },
};
