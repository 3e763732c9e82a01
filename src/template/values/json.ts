// JSON text to values. `JSON.parse` would lose `1.0`, large integers and the order of keys that look like numbers.
import { limits } from '../limits.js';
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

class JsonReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly onDuplicate?: (key: string, offset: number) => void,
  ) {}

  document(): Value {
    const value = this.value(0);
    if (this.peek() !== undefined) this.fail('Expected the end of the text');
    return value;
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

  private value(depth: number): Value {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first !== '{' && first !== '[') return this.word();
    if (depth >= limits.nesting) this.fail(`Nesting passes the limit of ${limits.nesting} levels`);
    this.at++;
    return first === '{' ? this.map(depth + 1) : this.list(depth + 1);
  }

  private list(depth: number): Value[] {
    const items: Value[] = [];
    if (this.takes(']')) return items;
    do items.push(this.value(depth));
    while (this.takes(','));
    return this.takes(']') ? items : this.fail('Expected "," or "]"');
  }

  private map(depth: number): ValueMap {
    const map: ValueMap = new Map();
    if (this.takes('}')) return map;
    do {
      if (this.peek() !== '"') this.fail('Expected a key in double quotes');
      const { at } = this;
      const { size } = map;
      const key = this.string();
      if (!this.takes(':')) this.fail('Expected ":"');
      if (map.set(key, this.value(depth)).size === size) this.onDuplicate?.(key, at);
    } while (this.takes(','));
    return this.takes('}') ? map : this.fail('Expected "," or "}"');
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
  return new JsonReader(text, onDuplicate).document();
}
