// Functions that build, cut and search lists.
import { Fault } from '../diagnostics/fault.js';
import { integer } from '../values/value.js';
import { spendSteps } from './budget.js';
import { counted, type Data, isCollection, isEqual, isTrue, Sequence } from './data.js';
import { invoke } from './interpreter.js';
import { chained, filtered, type Items, lazily, mapped, positionOf } from './lazy.js';
import {
  any,
  either,
  exactInteger,
  func,
  int,
  items,
  lambda,
  list,
  method,
  type Overload,
  operator,
  optional,
  rest,
  text,
} from './signature.js';

function* flattened(collection: Items, opens: (item: Data) => item is Data & Items): Generator<Data> {
  for (const item of collection) {
    if (opens(item)) yield* flattened(counted(item), opens);
    else yield item;
  }
}

const isQuery = (item: Data): item is Sequence => item instanceof Sequence && !item.isSorted;

/** The arguments of `list` and `set`: a query among them gives its items, but a list or a sorted query stays whole. */
export const spread = (args: Data[]): Data[] => [...flattened(args, isQuery)];

function itemAt(collection: readonly Data[], index: number): Data {
  const item = collection.at(index);
  if (item === undefined) throw new Fault((quote) => `the list has no item ${quote(index)}`);
  return item;
}

function repeated(collection: Data[], times: number): Data[] {
  const length = collection.length * Math.max(times, 0);
  spendSteps(length);
  return Array.from({ length }, (_, index) => collection[index % collection.length] ?? null);
}

function* range(start: bigint, stop: bigint | undefined, step: bigint): Generator<Data> {
  if (step === 0n && stop !== undefined) throw new Fault('the step of a range may not be zero');
  for (let at = start; stop === undefined || (step > 0n ? at < stop : at > stop); at += step) yield integer(at);
}

function* replaced(collection: Items, position: number, count: number, values: Items): Generator<Data> {
  let index = 0;
  for (const item of collection) {
    if (index < position || (count >= 0 && index >= position + count)) yield item;
    else if (index === Math.max(position, 0)) yield* values;
    index++;
  }
}

function* inserted(collection: Items, position: number, values: Items): Generator<Data> {
  let index = 0;
  for (const item of collection) {
    if (index++ === Math.max(position, 0)) yield* values;
    yield item;
  }
  if (Math.max(position, 0) >= index) yield* values;
}

function* zipped(collections: Items[], filler?: Data): Generator<Data> {
  const iterators = collections.map((collection) => collection[Symbol.iterator]());
  for (;;) {
    const row = iterators.map((iterator) => iterator.next());
    spendSteps(row.length);
    if (filler === undefined ? row.some(({ done }) => done) : row.every(({ done }) => done)) return;
    yield row.map(({ done, value }) => (done ? (filler ?? null) : value));
  }
}

/** Runs of items. `startsRun` is asked about each item, with the run so far. */
function* runs(collection: Items, startsRun: (item: Data, run: Data[]) => boolean): Generator<Data> {
  let run: Data[] = [];
  for (const item of collection) {
    if (startsRun(item, run) && run.length > 0) {
      yield run;
      run = [];
    }
    run.push(item);
  }
  if (run.length > 0) yield run;
}

function* splitWhere({
  collection,
  predicate,
}: {
  collection: Items;
  predicate: (item: Data) => Data;
}): Generator<Data> {
  let run: Data[] = [];
  for (const item of collection) {
    if (isTrue(predicate(item))) {
      yield run;
      run = [];
    } else run.push(item);
  }
  if (run.length > 0) yield run;
}

function sliceWhere({ collection, predicate }: { collection: Items; predicate: (item: Data) => Data }): Items {
  let last: Data = null;
  return runs(collection, (item) => {
    const previous = last;
    last = predicate(item);
    return !isEqual(previous, last);
  });
}

const holds = (collection: Items, value: Data): boolean => positionOf(collection, (item) => isEqual(item, value)) >= 0;
const collection = items;
const one = optional(int, 1);
const step = optional(exactInteger, 1n);
const tested = { collection, predicate: lambda };

export const lists: readonly Overload[] = [
  func('list literal', { args: rest(any) }, ({ args }) => args),
  func('list', { args: rest(any) }, ({ args }) => spread(args)),
  method('toList', { collection }, ({ collection }) => [...collection]),
  func('isList', { arg: any }, ({ arg }) => Array.isArray(arg)),
  func('isIterable', { value: any }, ({ value }) => isCollection(value)),
  either('len', { sequence: list }, ({ sequence }) => sequence.length),
  either('len', { collection }, ({ collection }) => [...collection].length),
  method('count', { collection }, ({ collection }) => [...collection].length),

  operator(
    '.',
    items,
    text,
    (all, key) => new Sequence(() => mapped(all, (item) => invoke('operator .', [item, key]))),
  ),
  operator('[]', list, int, itemAt),
  operator('[]', items, int, (all, index) => itemAt([...all], index)),
  operator('+', list, list, (left, right) => [...counted(left), ...counted(right)]),
  operator('+', items, items, (left, right) => new Sequence(() => chained([left, right]))),
  operator('*', list, int, repeated),
  operator('*', int, list, (times, all) => repeated(all, times)),
  operator('in', any, items, (value, all) => holds(all, value)),

  method('contains', { collection, value: any }, ({ collection, value }) => holds(collection, value)),
  method('indexOf', { collection, item: any }, (args) =>
    positionOf(args.collection, (item) => isEqual(item, args.item)),
  ),
  method('lastIndexOf', { collection, item: any }, (args) =>
    [...args.collection].findLastIndex((item) => isEqual(item, args.item)),
  ),
  method('indexWhere', tested, ({ collection, predicate }) =>
    positionOf(collection, (item) => isTrue(predicate(item))),
  ),
  method('lastIndexWhere', tested, ({ collection, predicate }) =>
    [...collection].findLastIndex((item) => isTrue(predicate(item))),
  ),

  func(
    'range',
    { stop: exactInteger },
    lazily(({ stop }) => range(0n, stop, 1n)),
  ),
  func(
    'range',
    { start: exactInteger, stop: exactInteger, step },
    lazily(({ start, stop, step }) => range(start, stop, step)),
  ),
  func(
    'sequence',
    { start: optional(exactInteger, 0n), step },
    lazily(({ start, step }) => range(start, undefined, step)),
  ),
  method(
    'repeat',
    { value: any, times: optional(exactInteger, -1n) },
    lazily(({ value, times }) => mapped(range(0n, times < 0n ? undefined : times, 1n), () => value)),
  ),
  method(
    'cycle',
    { collection },
    lazily(function* ({ collection }) {
      while (positionOf(collection, () => true) === 0) yield* collection;
    }),
  ),

  either(
    'append',
    { collection, args: rest(any) },
    lazily(({ collection, args }) => chained([collection, args])),
  ),
  either(
    'concat',
    { collections: rest(items) },
    lazily(({ collections }) => chained(collections)),
  ),
  method(
    'flatten',
    { collection },
    lazily(({ collection }) => flattened(collection, isCollection)),
  ),
  method(
    'reverse',
    { collection },
    lazily(({ collection }) => [...collection].reverse()),
  ),
  either(
    'enumerate',
    { collection, start: optional(int, 0) },
    lazily(({ collection, start }) => mapped(collection, (item, index) => [start + index, item])),
  ),
  method(
    'zip',
    { collections: rest(items) },
    lazily(({ collections }) => zipped(collections)),
  ),
  method(
    'zipLongest',
    { collections: rest(items), default: optional(any, null) },
    lazily((args) => zipped(args.collections, args.default)),
  ),

  method(
    'delete',
    { collection, position: int, count: one },
    lazily((args) => replaced(args.collection, args.position, args.count, [])),
  ),
  method(
    'replace',
    { collection, position: int, value: any, count: one },
    lazily((args) => replaced(args.collection, args.position, args.count, [args.value])),
  ),
  method(
    'replaceMany',
    { collection, position: int, values: items, count: one },
    lazily((args) => replaced(args.collection, args.position, args.count, args.values)),
  ),
  method('insert', { collection: list, position: int, value: any }, (args) =>
    [...counted(args.collection)].toSpliced(args.position, 0, args.value),
  ),
  method(
    'insert',
    { collection, position: int, value: any },
    lazily((args) => inserted(args.collection, args.position, [args.value])),
  ),
  method(
    'insertMany',
    { collection, position: int, values: items },
    lazily((args) => inserted(args.collection, args.position, args.values)),
  ),

  method(
    'skip',
    { collection, count: int },
    lazily(({ collection, count }) => filtered(collection, (_, index) => index >= count)),
  ),
  method(
    'slice',
    { collection, length: int },
    lazily(({ collection, length }) => (length > 0 ? runs(collection, (_, run) => run.length === length) : [])),
  ),
  method('sliceWhere', tested, lazily(sliceWhere)),
  method('splitWhere', tested, lazily(splitWhere)),
  method('splitAt', { collection, index: int }, ({ collection, index }) => {
    const all = [...collection];
    return [all.slice(0, index), all.slice(index)];
  }),
];
