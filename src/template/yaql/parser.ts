// yaql text to a tree. Operators become calls of functions that are named after them.
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { readInteger } from '../values/python-number.js';
import { Float } from '../values/value.js';

type Constant = null | boolean | string | number | bigint | Float;

export type Node =
  | { readonly kind: 'constant'; readonly value: Constant }
  | { readonly kind: 'variable'; readonly name: string }
  | CallNode;

export interface CallNode {
  readonly kind: 'call';
  readonly name: string;
  /** The first of `args` stood before a dot. */
  readonly isMethod?: boolean;
  /** Gives null where the first of `args` does. */
  readonly isNullSafe?: boolean;
  /** `undefined` for one that is skipped, as in `f(a,,c)`. */
  readonly args: readonly (Node | undefined)[];
  /** Arguments of the form `key => value`. */
  readonly pairs: readonly (readonly [Node, Node])[];
}

const TOKEN =
  /\s*(\$[\p{L}\p{N}_]*|\d+(?:\.\d+)?(?![\p{L}_\d])|[\p{L}_][\p{L}\p{N}_]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|=>|->|\?\.|[=!]~|[<>!]=|\S|$)/uy;
const WORD = /^[\p{L}_]/u;
const CONSTANTS = new Map<string, Constant>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** From the loosest to the tightest. */
const LEVELS = ['->', 'or', 'and', 'not', '> < >= <= != = in', '+ -', '* / mod', '=~ !~', 'sign'];
const POWERS = new Map(LEVELS.flatMap((level, index) => level.split(' ').map((name) => [name, index + 1] as const)));
const PREFIXES = new Map([
  ['not', POWERS.get('not')],
  ['+', POWERS.get('sign')],
  ['-', POWERS.get('sign')],
]);
const infixPower = (token: string): number => (token === 'not' || token === 'sign' ? 0 : (POWERS.get(token) ?? 0));

const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** What a backslash and this character mean in Python. */
export const escapedLetter = (letter: string): string | undefined => LETTER_ESCAPES[letter];

function unquote(token: string): string {
  const body = token.slice(1, -1);
  if (token.startsWith('`')) return body.replaceAll('\\`', '`');
  return body.replace(
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00[\da-fA-F]{6})|([0-7]{1,3})|([\\'"abfnrtv]))/g,
    (_, hex, octal, letter) => {
      if (letter) return escapedLetter(letter) ?? letter;
      return String.fromCodePoint(hex ? Number.parseInt(hex.slice(1), 16) : Number.parseInt(octal, 8));
    },
  );
}

const call = (name: string, ...args: Node[]): CallNode => ({ kind: 'call', name, args, pairs: [] });

class Parser {
  /** Empty at the end of the text. */
  private token = '';
  private end = 0;
  private depth = 0;

  constructor(private readonly text: string) {
    this.advance();
  }

  whole(): Node {
    const node = this.expression(0);
    this.expect('');
    return node;
  }

  private advance(): string {
    const { token } = this;
    TOKEN.lastIndex = this.end;
    this.token = TOKEN.exec(this.text)?.[1] ?? '';
    this.end = TOKEN.lastIndex;
    return token;
  }

  private fail(): never {
    const { token, end } = this;
    if (token === '') throw new Fault('the expression ends too early');
    throw new Fault((quote) => `unexpected ${quote(token)} at character ${end - token.length + 1} of the expression`);
  }

  private takes(token: string): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  private expect(token: string): void {
    if (!this.takes(token)) this.fail();
  }

  private expression(outerPower: number): Node {
    if (++this.depth > limits.yaqlDepth) throw new Fault(`nesting passes the limit of ${limits.yaqlDepth} levels`);
    const prefixPower = PREFIXES.get(this.token);
    let left = prefixPower
      ? call(`unary ${this.advance()}`, this.expression(prefixPower))
      : this.postfixes(this.atom());
    for (let power = infixPower(this.token); power > outerPower; power = infixPower(this.token)) {
      const operator = this.advance();
      left = call(`operator ${operator}`, left, this.expression(operator === '->' ? power - 1 : power));
    }
    this.depth--;
    return left;
  }

  private postfixes(atom: Node): Node {
    let node = atom;
    while (this.token === '[' || this.token === '.' || this.token === '?.') {
      const operator = this.advance();
      if (operator === '[') {
        node = this.argumentsOf('operator []', ']', node);
        continue;
      }
      if (!WORD.test(this.token)) this.fail();
      const name = this.advance();
      const member = this.takes('(')
        ? { ...this.argumentsOf(name, ')', node), isMethod: true }
        : call('operator .', node, { kind: 'constant', value: name });
      node = { ...member, isNullSafe: operator === '?.' };
    }
    return node;
  }

  private atom(): Node {
    if (this.takes('[')) return this.argumentsOf('list literal', ']');
    if (this.takes('{')) return this.argumentsOf('dict', '}');
    if (this.takes('(')) {
      const inner = this.expression(0);
      this.expect(')');
      return inner;
    }
    const { token } = this;
    if (token.startsWith('$')) return { kind: 'variable', name: this.advance().slice(1) || '1' };
    if (/^['"`]./s.test(token)) return { kind: 'constant', value: unquote(this.advance()) };
    if (/^\d/.test(token)) {
      const value = token.includes('.') ? new Float(Number(token)) : (readInteger(token) ?? this.fail());
      this.advance();
      return { kind: 'constant', value };
    }
    if (!WORD.test(token) || infixPower(token) > 0) this.fail();
    this.advance();
    if (this.takes('(')) return this.argumentsOf(token, ')');
    const value = CONSTANTS.get(token);
    return { kind: 'constant', value: value === undefined ? token : value };
  }

  private argumentsOf(name: string, closer: string, ...receiver: Node[]): CallNode {
    const args: (Node | undefined)[] = receiver;
    const pairs: [Node, Node][] = [];
    if (this.token !== closer) {
      do {
        const node = this.token === ',' ? undefined : this.expression(0);
        if (node && this.takes('=>')) pairs.push([node, this.expression(0)]);
        else if (pairs.length > 0) this.fail();
        else args.push(node);
      } while (this.takes(','));
    }
    this.expect(closer);
    return { kind: 'call', name, args, pairs };
  }
}

export function parse(text: string): Node {
  if (text.length > limits.yaqlLength)
    throw new Fault(`the expression passes the limit of ${limits.yaqlLength} characters`);
  return new Parser(text).whole();
}
