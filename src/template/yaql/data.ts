// What yaql expressions work on: the template's scalars and lists, and kinds of yaql's own.

import { Pattern } from '../constraints/pattern.js';
import { Fault } from '../diagnostics/fault.js';
import { equalityKey, isTruthy, pythonRepr } from '../values/python.js';
import { Float } from '../values/value.js';
import { spendCharacters, spendSteps } from './budget.js';

export type Scalar = null | boolean | string | number | bigint | Float;
export type Data = Scalar | Data[] | Dict | DataSet | Sequence | Pattern | Context;
export type Collection = Data[] | DataSet | Sequence;
export type Lambda = (args: readonly Data[], named?: Iterable<readonly [string, Data]>) => Data;

export const isScalar = (data: Data): data is Scalar =>
  typeof data !== 'object' || data === null || data instanceof Float;
export const isCollection = (data: Data): data is Collection =>
  Array.isArray(data) || data instanceof Sequence || data instanceof DataSet;

/** A member of the input that is converted only when it is read, so that marks on other members do not count. */
export type Deferred = () => Data;

const settled = (member: Data | Deferred): Data => (typeof member === 'function' ? member() : member);

/** A map whose keys may be of any kind. */
export class Dict {
  private readonly members = new Map<string, readonly [Data, Data | Deferred]>();

  constructor(entries: Iterable<readonly [Data, Data | Deferred]> = []) {
    for (const entry of entries) this.members.set(identityOf(entry[0]), entry);
  }

  get size(): number {
    return this.members.size;
  }

  has(key: Data): boolean {
    return this.members.has(identityOf(key));
  }

  get(key: Data): Data | undefined {
    const entry = this.members.get(identityOf(key));
    return entry && settled(entry[1]);
  }

  keys(): Data[] {
    spendSteps(this.size);
    return Array.from(this.members.values(), ([key]) => key);
  }

  entries(): [Data, Data][] {
    spendSteps(this.size);
    return Array.from(this.members.values(), ([key, member]) => [key, settled(member)]);
  }
}

/** A set, in the order in which its items came. */
export class DataSet {
  private readonly items = new Map<string, Data>();

  constructor(items: Iterable<Data> = []) {
    for (const item of items) this.add(item);
  }

  get size(): number {
    return this.items.size;
  }

  /** Whether the item is new. Only for a set that is still being built. */
  add(item: Data): boolean {
    const identity = identityOf(item);
    if (this.items.has(identity)) return false;
    this.items.set(identity, item);
    return true;
  }

  has(item: Data): boolean {
    return this.items.has(identityOf(item));
  }

  [Symbol.iterator](): Iterator<Data> {
    return this.items.values();
  }
}

/** Items that are worked out as they are asked for, and may never end. */
export class Sequence {
  constructor(
    private readonly produce: () => Iterable<Data>,
    readonly isSorted = false,
  ) {}

  [Symbol.iterator](): Iterator<Data> {
    return this.produce()[Symbol.iterator]();
  }
}

/** The variables and the defined functions at one point of an expression. `$` is the variable `1`. */
export class Context {
  private readonly variables = new Map<string, Data>();

  constructor(
    private readonly parent: Context | undefined,
    args: readonly Data[],
    named: Iterable<readonly [string, Data]> = [],
    private readonly definition?: { readonly name: string; readonly body: Lambda },
  ) {
    for (const [index, arg] of args.entries()) this.variables.set(String(index + 1), arg);
    for (const [name, value] of named) this.variables.set(name, value);
  }

  variable(name: string): Data {
    const value = this.variables.get(name);
    return value === undefined ? (this.parent?.variable(name) ?? null) : value;
  }

  defined(name: string): Lambda | undefined {
    return this.definition?.name === name ? this.definition.body : this.parent?.defined(name);
  }
}

/** The items of a collection, at a step each. */
export function* counted(collection: Iterable<Data>): Generator<Data> {
  for (const item of collection) {
    spendSteps();
    yield item;
  }
}

/** Text that two values share just when they are equal. */
function identityOf(data: Data): string {
  spendSteps();
  if (typeof data === 'string') spendCharacters(data.length);
  if (isScalar(data)) return equalityKey(data);
  let identity: string;
  if (data instanceof Dict) identity = `{${data.entries().map(identityOf).sort().join()}}`;
  else if (data instanceof DataSet) identity = `<${Array.from(data, identityOf).sort().join()}>`;
  else if (isCollection(data)) identity = `[${Array.from(data, identityOf).join()}]`;
  else throw new Fault(`${kindOfData(data)} cannot be compared`);
  spendCharacters(identity.length);
  return identity;
}

export function isEqual(left: Data, right: Data): boolean {
  // As in Python, a sequence equals no list, whatever it would give.
  if (left instanceof Sequence || right instanceof Sequence) return left === right;
  return isScalar(left) === isScalar(right) && identityOf(left) === identityOf(right);
}

export function isTrue(data: Data): boolean {
  if (isScalar(data)) return isTruthy(data);
  if (Array.isArray(data)) return data.length > 0;
  return data instanceof Dict || data instanceof DataSet ? data.size > 0 : true;
}

function representation(data: Data): string {
  spendSteps();
  let text: string;
  if (isScalar(data)) text = pythonRepr(data);
  else if (data instanceof Dict) {
    const members = data.entries().map((entry) => entry.map(representation).join(': '));
    text = `{${members.join(', ')}}`;
  } else if (isCollection(data)) {
    // yaql keeps lists as Python's tuples.
    const items = Array.from(data, representation);
    text = `(${items.join(', ')}${items.length === 1 ? ',' : ''})`;
  } else throw new Fault(`${kindOfData(data)} cannot be written as text`);
  spendCharacters(text.length);
  return text;
}

/** yaql's `str`. */
export function textOf(data: Data): string {
  return data === null || typeof data === 'boolean' || typeof data === 'string' ? String(data) : representation(data);
}

export function kindOfData(data: Data): string {
  if (data === null) return 'null';
  if (data instanceof Float) return 'a float';
  if (data instanceof Dict) return 'a map';
  if (data instanceof DataSet) return 'a set';
  if (data instanceof Pattern) return 'a regex';
  if (data instanceof Context) return 'a context';
  if (isCollection(data)) return 'a list';
  return typeof data === 'number' || typeof data === 'bigint' ? 'an integer' : `a ${typeof data}`;
}
