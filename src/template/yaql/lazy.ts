// Steps of a lazy query.
import { type Data, Sequence } from './data.js';

export type Items = Iterable<Data>;

/** Makes a function of the library from a generator, which starts anew each time that its result is read. */
export const lazily =
  <A>(generate: (args: A) => Items) =>
  (args: A): Sequence =>
    new Sequence(() => generate(args));

export function* mapped(items: Items, change: (item: Data, index: number) => Data): Generator<Data> {
  let index = 0;
  for (const item of items) yield change(item, index++);
}

export function* filtered(items: Items, keeps: (item: Data, index: number) => boolean): Generator<Data> {
  let index = 0;
  for (const item of items) if (keeps(item, index++)) yield item;
}

export function* chained(collections: readonly Items[]): Generator<Data> {
  for (const collection of collections) yield* collection;
}

/** The position of the first item that passes a test, or -1. It reads no further. */
export function positionOf(items: Items, test: (item: Data) => boolean): number {
  let index = 0;
  for (const item of items) {
    if (test(item)) return index;
    index++;
  }
  return -1;
}
