// JSON text to values. `JSON.parse` would lose `1.0`, large integers and the order of keys that look like numbers.
import { limits } from '../limits.js';
import type { Sliced } from './sliced.js';
import { Float, integer, type Value, type ValueMap } from './value.js';

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORDS: readonly (readonly [string, Value])[] = [
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', new Float(Number.NaN)],
  ['Infinity', new Float(Infinity)],
  ['-Infinity', new Float(-Infinity)],
];
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

export class JsonSyntaxError extends SyntaxError {
  constructor(
    readonly reason: string,
    readonly offset: number,
  ) {
    super(`${reason} at position ${offset}`);
  }
}

const VALUES_PER_SLICE = 5000;

class JsonReader {
  result: Value = null;
  private at = 0;
  private collections = 0;
  /** The lists and maps that are not closed yet. */
  private readonly open: (Value[] | ValueMap)[] = [];

  constructor(
    private readonly text: string,
    private readonly onDuplicate?: (key: string, offset: number) => void,
  ) {}

  /** Reads up to `count` values, and says whether the text is finished. */
  read(count: number): boolean {
    const { open } = this;
    for (let left = count; left > 0; left--) {
      const depth = open.length;
      const holder = open[depth - 1];
      if (!holder) this.result = this.value();
      else if (Array.isArray(holder)) holder.push(this.value());
      else this.member(holder);
      if (open.length > depth) continue;
      while (open.length > 0 && !this.takes(',')) {
        const end = Array.isArray(open.pop()) ? ']' : '}';
        if (!this.takes(end)) this.fail(`Expected "," or "${end}"`);
      }
      if (open.length === 0) return this.peek() === undefined || this.fail('Expected the end of the text');
    }
    return false;
  }

  private fail(reason: string): never {
    throw new JsonSyntaxError(reason, this.at);
  }

  private peek(): string | undefined {
    let code = this.text.charCodeAt(this.at);
    while (code === SPACE || code === 0x0a || code === 0x09 || code === 0x0d) code = this.text.charCodeAt(++this.at);
    return this.text[this.at];
  }

  private takes(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  /** A list or a map is given empty, and filled by the reads that follow. */
  private value(): Value {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first !== '{' && first !== '[') return this.word();
    if (this.open.length >= limits.nesting) this.fail(`Nesting passes the limit of ${limits.nesting} levels`);
    if (++this.collections > limits.documentCollections)
      this.fail(`The text passes the limit of ${limits.documentCollections} lists and maps`);
    this.at++;
    const collection = first === '{' ? new Map() : [];
    if (!this.takes(first === '{' ? '}' : ']')) this.open.push(collection);
    return collection;
  }

  private member(map: ValueMap): void {
    if (this.peek() !== '"') this.fail('Expected a key in double quotes');
    const { at } = this;
    const { size } = map;
    const key = this.string();
    if (!this.takes(':')) this.fail('Expected ":"');
    if (map.set(key, this.value()).size === size) this.onDuplicate?.(key, at);
  }

  private string(): string {
    const { text, at: start } = this;
    let hasEscapes = false;
    let end = start + 1;
    for (let code = text.charCodeAt(end); code !== QUOTE; code = text.charCodeAt(++end)) {
      if (code === BACKSLASH) {
        hasEscapes = true;
        end++;
      } else if (!(code >= SPACE)) this.fail('A string is not closed, or holds a control character');
    }
    try {
      const value: string = hasEscapes ? JSON.parse(text.slice(start, end + 1)) : text.slice(start + 1, end);
      this.at = end + 1;
      return value;
    } catch {
      return this.fail('A string holds an invalid escape');
    }
  }

  private word(): Value {
    NUMBER.lastIndex = this.at;
    const number = NUMBER.exec(this.text);
    if (number) {
      const [digits, fraction, exponent] = number;
      if (digits.length > limits.integerDigits)
        this.fail(`A number passes the limit of ${limits.integerDigits} digits`);
      this.at += digits.length;
      if (fraction || exponent) return new Float(Number(digits));
      return digits.length < 16 ? Number(digits) + 0 : integer(BigInt(digits));
    }
    const [word, value] = WORDS.find(([word]) => this.text.startsWith(word, this.at)) ?? this.fail('Expected a value');
    this.at += word.length;
    return value;
  }
}

/** Reads JSON as Python does. Of two equal keys the last wins. */
export function parseJson(text: string, onDuplicate?: (key: string, offset: number) => void): Value {
  const reader = new JsonReader(text, onDuplicate);
  reader.read(Infinity);
  return reader.result;
}

/** `parseJson`, in slices. */
export function* readJson(text: string, onDuplicate?: (key: string, offset: number) => void): Sliced<Value> {
  const reader = new JsonReader(text, onDuplicate);
  while (!reader.read(VALUES_PER_SLICE)) yield;
  return reader.result;
}
