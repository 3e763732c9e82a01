// Values on their way between threads. A parcel is cut into pieces, since one message is copied without a pause.
import { deserialize, serialize } from 'node:v8';
import type { Sliced } from '../values/sliced.js';
import { Float, isMap, Secret, UNKNOWN, type Value, type ValueMap } from '../values/value.js';

export type Parcel = Uint8Array[];

/** A scalar stands for itself. The members of a list or a map follow its token, each key before its value. */
type Token =
  | string
  | number
  | bigint
  | boolean
  | null
  | readonly ['list' | 'map' | 'secret' | 'float' | 'again' | 'unknown', number];

const PIECE_TOKENS = 10_000;

function* keysAndValues(map: ValueMap): Generator<Value> {
  for (const entry of map) yield* entry;
}

export function* pack(whole: Value): Sliced<Parcel> {
  const parcel: Parcel = [];
  const tokens: Token[] = [];
  // What an alias shares stays shared.
  const numbers = new Map<Value, number>();
  const open: Iterator<Value>[] = [Array.of<Value>(whole).values()];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const { done, value } = top.next();
    if (done) open.pop();
    else if (value === UNKNOWN) tokens.push(['unknown', 0]);
    else if (value instanceof Float) tokens.push(['float', value.value]);
    else if (value instanceof Secret) {
      tokens.push(['secret', 1]);
      open.push(Array.of<Value>(value.value).values());
    } else if (!Array.isArray(value) && !isMap(value)) tokens.push(value);
    else if (numbers.has(value)) tokens.push(['again', numbers.get(value) as number]);
    else {
      numbers.set(value, numbers.size);
      tokens.push(isMap(value) ? ['map', value.size * 2] : ['list', value.length]);
      open.push(isMap(value) ? keysAndValues(value) : value.values());
    }
    if (tokens.length < PIECE_TOKENS) continue;
    parcel.push(serialize(tokens.splice(0)));
    yield;
  }
  return [...parcel, serialize(tokens)];
}

interface Open {
  /** Absent for a secret. */
  readonly holder?: Value[] | ValueMap;
  left: number;
  key?: Value;
}

export function* unpack(parcel: Parcel): Sliced<Value> {
  const result: Value[] = [];
  const collections: Value[] = [];
  const open: Open[] = [{ holder: result, left: Infinity }];
  function add(value: Value): void {
    const top = open.at(-1) as Open;
    if (Array.isArray(top.holder)) top.holder.push(value);
    else if (top.left % 2 === 0) top.key = value;
    else top.holder?.set(top.key as string, value);
    if (--top.left > 0) return;
    open.pop();
    add(top.holder ?? new Secret(value as Secret['value']));
  }
  for (const piece of parcel) {
    for (const token of deserialize(piece) as Token[]) {
      if (typeof token !== 'object' || token === null) add(token);
      else if (token[0] === 'unknown') add(UNKNOWN);
      else if (token[0] === 'float') add(new Float(token[1]));
      else if (token[0] === 'again') add(collections[token[1]] as Value);
      else if (token[0] === 'secret') open.push({ left: 1 });
      else {
        const holder = token[0] === 'list' ? [] : new Map();
        collections.push(holder);
        if (token[1] === 0) add(holder);
        else open.push({ holder, left: token[1] });
      }
    }
    yield;
  }
  return result[0] as Value;
}
