// Functions on maps and sets.
import { Fault } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { counted, type Data, DataSet, Dict, isCollection, isEqual, isScalar, kindOfData, textOf } from './data.js';
import { valuesOf } from './interpreter.js';
import { spread } from './lists.js';
import {
  any,
  dict,
  either,
  func,
  int,
  items,
  lambda,
  method,
  type Overload,
  operator,
  optional,
  pairs,
  rest,
  set,
  text,
} from './signature.js';

function member(map: Dict, key: Data): Data {
  const value = map.get(key);
  if (value !== undefined) return value;
  const suggestion = suggest(textOf(key), map.keys().map(textOf));
  throw new Fault((quote) => `the map has no key ${isScalar(key) ? quote(key) : 'like this'}`, suggestion);
}

function memberOr(map: Dict, key: Data, fallback: Data): Data {
  const value = map.get(key);
  return value === undefined ? fallback : value;
}

const extended = (map: Dict, more: [Data, Data][]): Dict => new Dict([...map.entries(), ...more]);

function without(map: Dict, keys: Iterable<Data>): Dict {
  const unwanted = new DataSet(keys);
  return new Dict(map.entries().filter(([key]) => !unwanted.has(key)));
}

function entryOf(item: Data): [Data, Data] {
  const [key, value] = isCollection(item) ? item : [];
  if (key === undefined || value === undefined) throw new Fault('dict() needs items that are pairs');
  return [key, value];
}

interface Mergers {
  readonly listMerger?: (left: Data, right: Data) => Data;
  readonly itemMerger?: (left: Data, right: Data) => Data;
}

function mergeMembers(left: Data, right: Data, mergers: Mergers, levels: number): Data {
  const { listMerger, itemMerger } = mergers;
  if (levels === 1 || !(right instanceof Dict || Array.isArray(right)))
    return itemMerger ? itemMerger(left, right) : right;
  if (left instanceof Dict && right instanceof Dict) return merge(left, right, mergers, Math.max(levels - 1, 0));
  if (Array.isArray(left) && Array.isArray(right)) {
    return listMerger ? listMerger(left, right) : [...new DataSet([...left, ...right])];
  }
  throw new Fault(`mergeWith() cannot merge ${kindOfData(left)} with ${kindOfData(right)}`);
}

function merge(left: Dict, right: Dict, mergers: Mergers, levels: number): Dict {
  const merged = right.entries().map(([key, value]): [Data, Data] => {
    const old = left.get(key);
    return [key, old === undefined ? value : mergeMembers(old, value, mergers, levels)];
  });
  return extended(left, merged);
}

const union = (left: Iterable<Data>, right: Iterable<Data>): DataSet => new DataSet([...left, ...right]);
const difference = (left: DataSet, right: DataSet): DataSet =>
  new DataSet([...left].filter((item) => !right.has(item)));
const isSubset = (left: DataSet, right: DataSet): boolean => difference(left, right).size === 0;
const two = { left: set, right: set };

export const maps: readonly Overload[] = [
  func('dict', { entries: pairs }, ({ entries }) => new Dict(valuesOf(entries))),
  func('dict', { items }, ({ items }) => new Dict(Array.from(items, entryOf))),
  method(
    'toDict',
    { collection: items, keySelector: lambda, valueSelector: optional(lambda, (item) => item) },
    (args) => {
      return new Dict(
        Array.from(args.collection, (item) => [args.keySelector(item), args.valueSelector(item)] as const),
      );
    },
  ),
  operator('.', dict, text, member),
  operator('[]', dict, any, member),
  func('operator []', { dict, key: any, default: any }, (args) => memberOr(args.dict, args.key, args.default)),
  operator('+', dict, dict, (left, right) => extended(left, right.entries())),
  method('get', { dict, key: any, default: optional(any, null) }, (args) =>
    memberOr(args.dict, args.key, args.default),
  ),
  method('set', { dict, entries: pairs }, ({ dict, entries }) => extended(dict, valuesOf(entries))),
  method('set', { dict, key: any, value: any }, ({ dict, key, value }) => extended(dict, [[key, value]])),
  method('set', { dict, replacements: dict }, ({ dict, replacements }) => extended(dict, replacements.entries())),
  method('keys', { dict }, ({ dict }) => new DataSet(dict.keys())),
  method('values', { dict }, ({ dict }) => dict.entries().map(([, value]) => value)),
  method('items', { dict }, ({ dict }) => dict.entries()),
  method('containsKey', { dict, key: any }, ({ dict, key }) => dict.has(key)),
  method('containsValue', { dict, value: any }, ({ dict, value }) =>
    dict.entries().some(([, own]) => isEqual(own, value)),
  ),
  method('delete', { dict, keys: rest(any) }, ({ dict, keys }) => without(dict, keys)),
  method('deleteAll', { dict, keys: items }, ({ dict, keys }) => without(dict, keys)),
  method(
    'mergeWith',
    { dict, another: dict, listMerger: optional(lambda), itemMerger: optional(lambda), maxLevels: optional(int, 0) },
    (args) => merge(args.dict, args.another, args, args.maxLevels),
  ),
  either('len', { dict }, ({ dict }) => dict.size),
  func('isDict', { arg: any }, ({ arg }) => arg instanceof Dict),

  func('set', { args: rest(any) }, ({ args }) => new DataSet(spread(args))),
  method('toSet', { collection: items }, ({ collection }) => new DataSet(collection)),
  func('isSet', { arg: any }, ({ arg }) => arg instanceof DataSet),
  operator('in', any, set, (value, set) => set.has(value)),
  operator('+', set, set, union),
  operator('-', set, set, difference),
  operator('<=', set, set, isSubset),
  operator('>=', set, set, (left, right) => isSubset(right, left)),
  operator('<', set, set, (left, right) => left.size < right.size && isSubset(left, right)),
  operator('>', set, set, (left, right) => left.size > right.size && isSubset(right, left)),
  method('union', two, ({ left, right }) => union(left, right)),
  method('difference', two, ({ left, right }) => difference(left, right)),
  method('intersect', two, ({ left, right }) => new DataSet([...counted(left)].filter((item) => right.has(item)))),
  method('symmetricDifference', two, ({ left, right }) => union(difference(left, right), difference(right, left))),
  method('add', { set, values: rest(any) }, ({ set, values }) => union(set, values)),
  method('remove', { set, values: rest(any) }, ({ set, values }) => difference(set, new DataSet(values))),
];
