// Functions that filter, order, group and fold collections.
import { Fault } from '../diagnostics/fault.js';
import { spendSteps } from './budget.js';
import { compare, larger, smaller } from './control.js';
import { counted, type Data, DataSet, Dict, isCollection, isTrue, kindOfData, Sequence } from './data.js';
import { invoke, NoFit } from './interpreter.js';
import { filtered, type Items, lazily, mapped, positionOf } from './lazy.js';
import { any, either, flag, func, int, items, lambda, method, type Overload, optional, typed } from './signature.js';

type Selector = (...args: Data[]) => Data;
type Order = readonly (readonly [selector: Selector, direction: 1 | -1])[];

const collection = items;

function sorted(collection: Items, order: Order): Data[] {
  const rows = Array.from(collection, (item) => ({ item, keys: order.map(([selector]) => selector(item)) }));
  rows.sort((a, b) => {
    for (const [index, [, direction]] of order.entries()) {
      spendSteps(0.25);
      const result = compare(a.keys[index] ?? null, b.keys[index] ?? null);
      if (result !== 0) return result * direction;
    }
    return 0;
  });
  return rows.map(({ item }) => item);
}

class Ordering extends Sequence {
  constructor(
    readonly collection: Items,
    readonly order: Order,
  ) {
    super(() => sorted(collection, order), true);
  }
}

const ordering = typed((data): data is Ordering => data instanceof Ordering);

const orderers = (suffix: string, direction: 1 | -1): Overload[] => [
  method(
    `orderBy${suffix}`,
    { collection, selector: lambda },
    (args) => new Ordering(args.collection, [[args.selector, direction]]),
  ),
  method(`thenBy${suffix}`, { collection: ordering, selector: lambda }, ({ collection, selector }) => {
    return new Ordering(collection.collection, [...collection.order, [selector, direction]]);
  }),
];

function empty(name: string): never {
  throw new Fault(`${name}() found no items`);
}

function* accumulated(name: string, collection: Items, combine: Selector, seed: Data | undefined): Generator<Data> {
  let total = seed;
  if (total !== undefined) yield total;
  for (const item of collection) {
    total = total === undefined ? item : combine(total, item);
    yield total;
  }
  if (total === undefined) empty(name);
}

function lastOf(collection: Items): Data | undefined {
  let last: Data | undefined;
  for (last of collection);
  return last;
}

const folder = (name: string, combine: Selector): Overload =>
  method(
    name,
    { collection, initial: optional(any) },
    (args) => lastOf(accumulated(name, args.collection, combine, args.initial)) ?? null,
  );

function orDefault(name: string, item: Data | undefined, fallback: Data | undefined): Data {
  if (item !== undefined) return item;
  return fallback === undefined ? empty(name) : fallback;
}

function* take({ collection, count }: { collection: Items; count: number }): Generator<Data> {
  let left = count;
  if (left <= 0) return;
  for (const item of collection) {
    yield item;
    if (--left === 0) return;
  }
}

function groupBy(args: {
  collection: Items;
  keySelector: Selector;
  valueSelector: Selector;
  aggregator?: Selector;
}): Items {
  const rows = Array.from(args.collection, (item) => [args.keySelector(item), args.valueSelector(item)] as const);
  const groups = new Dict(rows.map(([key]) => [key, []]));
  for (const [key, value] of rows) (groups.get(key) as Data[]).push(value);
  const { aggregator } = args;
  if (!aggregator) return groups.entries();
  try {
    return groups.entries().map(([key, values]) => [key, aggregator(values)]);
  } catch (error) {
    // An aggregator written for early yaql takes the pair of key and values, and gives a pair.
    if (!(error instanceof NoFit)) throw error;
    const results = groups.entries().map((group) => aggregator(group));
    if (results.every((result) => Array.isArray(result) && result.length === 2)) return results;
    throw error;
  }
}

interface Generation {
  readonly initial: Data;
  readonly producer: Selector;
  readonly selector: Selector;
  readonly decycle: boolean;
}

function* generate(args: Generation & { predicate: Selector }): Generator<Data> {
  const seen = new DataSet();
  for (let item = args.initial; isTrue(args.predicate(item)); item = args.producer(item)) {
    if (args.decycle && !seen.add(item)) return;
    yield args.selector(item);
  }
}

function* generateMany(args: Generation & { depthFirst: boolean }): Generator<Data> {
  const seen = new DataSet();
  const waiting = [args.initial];
  for (let next = 0; next < waiting.length; ) {
    const item = (args.depthFirst ? waiting.pop() : waiting[next++]) ?? null;
    if (args.decycle && !seen.add(item)) continue;
    yield args.selector(item);
    const produced = args.producer(item);
    if (!isCollection(produced))
      throw new Fault(`generateMany() needs a list from its producer, not ${kindOfData(produced)}`);
    const children = [...counted(produced)];
    for (const child of args.depthFirst ? children.reverse() : children) waiting.push(child);
  }
}

const itself = optional(lambda, (item = null) => item);
const off = optional(flag, false);
const tested = { collection, predicate: lambda };
const selected = { collection, selector: lambda };
const folded = { ...selected, seed: optional(any) };
const defaulted = { collection, default: optional(any) };

export const queries: readonly Overload[] = [
  ...['where', 'filter'].map((name) =>
    method(
      name,
      tested,
      lazily(({ collection, predicate }) => filtered(collection, (item) => isTrue(predicate(item)))),
    ),
  ),
  ...['select', 'map'].map((name) =>
    method(
      name,
      selected,
      lazily(({ collection, selector }) => mapped(collection, (item) => selector(item))),
    ),
  ),
  method(
    'selectMany',
    selected,
    lazily(function* ({ collection, selector }) {
      for (const item of collection) {
        const inner = selector(item);
        yield* isCollection(inner) ? counted(inner) : [inner];
      }
    }),
  ),
  either(
    'distinct',
    { collection, keySelector: itself },
    lazily(({ collection, keySelector }) => {
      const seen = new DataSet();
      return filtered(collection, (item) => seen.add(keySelector(item)));
    }),
  ),
  ...['take', 'limit'].map((name) => method(name, { collection, count: int }, lazily(take))),
  method(
    'takeWhile',
    tested,
    lazily(function* ({ collection, predicate }) {
      for (const item of collection) {
        if (!isTrue(predicate(item))) return;
        yield item;
      }
    }),
  ),
  method(
    'skipWhile',
    tested,
    lazily(({ collection, predicate }) => {
      let skips = true;
      return filtered(collection, (item) => {
        skips &&= isTrue(predicate(item));
        return !skips;
      });
    }),
  ),
  method('memorize', { collection }, ({ collection }) => new Sequence(() => collection)),
  method(
    'defaultIfEmpty',
    { collection, default: items },
    lazily((args) => (positionOf(args.collection, () => true) < 0 ? args.default : args.collection)),
  ),
  method(
    'join',
    { collection1: items, collection2: items, predicate: lambda, selector: lambda },
    lazily(function* (args) {
      for (const left of args.collection1) {
        for (const right of args.collection2) if (isTrue(args.predicate(left, right))) yield args.selector(left, right);
      }
    }),
  ),
  ...orderers('', 1),
  ...orderers('Descending', -1),
  method(
    'groupBy',
    { collection, keySelector: lambda, valueSelector: itself, aggregator: optional(lambda) },
    lazily(groupBy),
  ),

  either('any', { collection, predicate: optional(lambda, () => true) }, ({ collection, predicate }) => {
    return positionOf(collection, (item) => isTrue(predicate(item))) >= 0;
  }),
  either('all', { collection, predicate: itself }, ({ collection, predicate }) => {
    return positionOf(collection, (item) => !isTrue(predicate(item))) < 0;
  }),
  method('first', defaulted, ({ collection: [first], default: fallback }) => orDefault('first', first, fallback)),
  method('last', defaulted, (args) => orDefault('last', lastOf(args.collection), args.default)),
  method('single', { collection }, ({ collection: [first, second] }) => {
    if (second !== undefined) throw new Fault('single() found more than one item');
    return orDefault('single', first, undefined);
  }),
  folder('sum', (...operands) => invoke('operator +', operands)),
  folder('max', (a = null, b = null) => larger(a, b)),
  folder('min', (a = null, b = null) => smaller(a, b)),
  ...['aggregate', 'reduce'].map((name) =>
    method(
      name,
      folded,
      ({ collection, selector, seed }) => lastOf(accumulated(name, collection, selector, seed)) ?? null,
    ),
  ),
  method(
    'accumulate',
    folded,
    lazily(({ collection, selector, seed }) => accumulated('accumulate', collection, selector, seed)),
  ),

  func(
    'generate',
    { initial: any, predicate: lambda, producer: lambda, selector: itself, decycle: off },
    lazily(generate),
  ),
  func(
    'generateMany',
    { initial: any, producer: lambda, selector: itself, decycle: off, depthFirst: off },
    lazily(generateMany),
  ),
];
