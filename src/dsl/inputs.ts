// The types of what properties and functions take: a value, or a reference to one.

// biome-ignore lint/suspicious/noExplicitAny: the type of a value that only an apply knows must fit everywhere.
export type Anything = any;

/** A value of type `T` that the stack will have, but the program never does. It may stand in a template literal. */
export interface Ref<T = Anything> {
  /** Only for the compiler. */
  readonly '~type': T;
  /** The part of a parameter or an attribute that these keys and indexes lead to. */
  at(...path: Step[]): Ref;
}

export type Text = string | Ref<string>;
export type Numeric = number | bigint | Ref<number>;
export type Flag = boolean | Ref<boolean>;
export type OneOf<T extends string> = T | Ref<string>;
export type List<Item = Data> = readonly Item[] | Ref<readonly unknown[]>;
export type Members<T> = T | Ref<Record<string, unknown>>;
/** A `Map` keeps the order of keys that look like numbers, which an object does not. */
export type Dict = { readonly [key: string]: Data | undefined } | ReadonlyMap<string, Data>;
export type Mapping = Members<Dict>;
export type Data = null | boolean | string | number | bigint | URL | Ref<unknown> | readonly Data[] | Dict;

/** A key or an index. */
export type Step = string | number | Ref<unknown>;
/** A string is the name of a condition. */
export type Condition = Flag | string;

/** What an input is at apply time. */
export type Resolved<T> =
  T extends Ref<infer U>
    ? U
    : T extends readonly unknown[]
      ? Anything[]
      : T extends object
        ? Record<string, Anything>
        : T extends bigint
          ? number
          : T;

/** Turns the compiler's check off for one value, such as the text `'22'` for a number. The engine still checks it. */
export const unchecked = (value: unknown): Anything => value;
