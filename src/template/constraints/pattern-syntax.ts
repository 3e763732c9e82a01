// Python's regular expressions in the syntax of RE2 and of JavaScript.
import { Fault } from '../diagnostics/fault.js';

export interface Translation {
  /** Absent where the pattern needs backtracking. */
  readonly linear?: string;
  readonly native: string;
  readonly ignoresCase: boolean;
  /** The numbers of the named groups. */
  readonly names: ReadonlyMap<string, number>;
  /** Has `$` or `\b`, which RE2 reads otherwise before a final line end and beside letters outside ASCII. */
  readonly hasEdges: boolean;
}

const UNICODE_CLASSES: Readonly<Record<string, string>> = {
  w: '\\p{L}\\p{N}_',
  d: '\\p{Nd}',
  s: '\\t-\\r\\x1c-\\x1f\\x85\\p{Z}',
};
const ASCII_CLASSES: Readonly<Record<string, string>> = { w: 'a-zA-Z0-9_', d: '0-9', s: '\\t-\\r ' };
const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 };
const CODE_ESCAPE = /x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(0[0-7]{0,2}|[0-3][0-7]{2})/y;

const inRe2 = (code: number): string => `\\x{${code.toString(16)}}`;
const inNative = (code: number): string => `\\u{${code.toString(16)}}`;

class Translator {
  private linear: string | undefined = '';
  private native = '';
  private at = 0;
  private groups = 0;
  private hasEdges = false;
  private readonly names = new Map<string, number>();
  /** The flags outside each open group. */
  private readonly outerFlags: string[] = [];

  constructor(
    private readonly source: string,
    private flags: string,
  ) {}

  translate(): Translation {
    while (this.at < this.source.length) this.item();
    if (this.outerFlags.length > 0) throw new Fault('a group is not closed');
    const { linear, native, names, hasEdges } = this;
    return { linear, native, names, hasEdges, ignoresCase: this.flags.includes('i') };
  }

  /** `linear` is null for what RE2 cannot do. */
  private write(native: string, linear: string | null = native): void {
    this.native += native;
    this.linear = linear === null || this.linear === undefined ? undefined : this.linear + linear;
  }

  private take(form: RegExp): RegExpExecArray | null {
    form.lastIndex = this.at;
    const match = form.exec(this.source);
    if (match) this.at = form.lastIndex;
    return match;
  }

  private next(): string {
    const character = this.take(/./suy)?.[0];
    if (character === undefined) throw new Fault('the pattern ends too early');
    return character;
  }

  private item(): void {
    if (this.flags.includes('x') && this.take(/\s+|#.*/y)) return;
    const count = this.take(/\{(?=[\d,])(\d*)(,\d*)?\}/y);
    if (count) {
      this.write(`{${count[1] || 0}${count[2] ?? ''}}`);
      return;
    }
    const character = this.next();
    const byLine = this.flags.includes('m');
    if (character === '\\') this.escape();
    else if (character === '[') this.set();
    else if (character === '(') this.openGroup();
    else if (character === ')') this.closeGroup();
    else if (character === '.') this.write(this.flags.includes('s') ? '[\\s\\S]' : '[^\\n]');
    else if (character === '^') this.write(byLine ? '(?<![^\\n])' : '^', byLine ? '(?m:^)' : '^');
    else if (character === '$') {
      this.hasEdges = true;
      this.write(byLine ? '(?![^\\n])' : '(?=\\n?$)', byLine ? '(?m:$)' : '$');
    } else if ('*+?|'.includes(character)) this.write(character);
    else this.literal(character.codePointAt(0) ?? 0);
  }

  private literal(code: number): void {
    this.write(inNative(code), inRe2(code));
  }

  private classBody(letter: string): string {
    return (this.flags.includes('a') ? ASCII_CLASSES : UNICODE_CLASSES)[letter.toLowerCase()] ?? '';
  }

  /** After a backslash: the character that the escape stands for. */
  private escapedCode(): number {
    const code = this.take(CODE_ESCAPE);
    if (code) return code[4] ? Number.parseInt(code[4], 8) : Number.parseInt(code[0].slice(1), 16);
    const character = this.next();
    if (!/[a-z\d]/i.test(character)) return character.codePointAt(0) ?? 0;
    const control = CONTROLS[character];
    if (control === undefined) throw new Fault((quote) => `unknown escape ${quote(character)}`);
    return control;
  }

  private escape(): void {
    const [letter] = this.take(/[AZzbBdDsSwW]|(?![0-3][0-7]{2})[1-9]\d?/y) ?? [];
    if (letter === undefined) this.literal(this.escapedCode());
    else if (letter === 'A') this.write('^');
    else if (letter === 'Z' || letter === 'z') this.write('$');
    else if (letter === 'b' || letter === 'B') {
      const word = `[${this.classBody('w')}]`;
      const edge = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
      this.hasEdges = true;
      this.write(letter === 'b' ? `(?:${edge})` : `(?!${edge})`, `\\${letter}`);
    } else if (/\d/.test(letter)) this.write(`(?:\\${letter})`, null);
    else this.write(`[${letter < 'a' ? '^' : ''}${this.classBody(letter)}]`);
  }

  private setMember(): number {
    const character = this.next();
    return character === '\\' ? this.escapedCode() : (character.codePointAt(0) ?? 0);
  }

  private set(): void {
    const negation = this.take(/\^/y) ? '^' : '';
    let [native, linear] = ['', ''];
    const complements: string[] = [];
    do {
      const letter = this.take(/\\([dsw])/iy)?.[1];
      if (letter === undefined) {
        const range = [this.setMember()];
        if (this.take(/-(?!\])/y)) range.push(this.setMember());
        native += range.map(inNative).join('-');
        linear += range.map(inRe2).join('-');
      } else if (letter < 'a') complements.push(`[^${this.classBody(letter)}]`);
      else [native, linear] = [native + this.classBody(letter), linear + this.classBody(letter)];
    } while (!this.take(/\]/y));
    if (complements.length === 0) {
      this.write(`[${negation}${native}]`, `[${negation}${linear}]`);
      return;
    }
    const union = (body: string): string => [...(body ? [`[${body}]`] : []), ...complements].join('|');
    if (negation) this.write(`(?:(?!${union(native)})[\\s\\S])`, null);
    else this.write(`(?:${union(native)})`, `(?:${union(linear)})`);
  }

  private openGroup(): void {
    if (this.take(/\?#[^)]*\)/y)) return;
    const repeated = this.take(/\?P=(\w+)\)/y)?.[1];
    if (repeated !== undefined) {
      if (!this.names.has(repeated)) throw new Fault((quote) => `unknown group ${quote(repeated)}`);
      this.write(`(?:\\${this.names.get(repeated)})`, null);
      return;
    }
    const [, on = '', off = '', end] = this.take(/\?([aimsux]*)(?:-([imsx]+))?([:)])/y) ?? [];
    if (end !== ')') this.outerFlags.push(this.flags);
    const ignoredCase = this.flags.includes('i');
    this.flags = [...this.flags, ...on].filter((flag) => !off.includes(flag)).join('');
    if (end === ')') return;
    // JavaScript cannot ignore case in a part only, and refuses this.
    if (end === ':') this.write(ignoredCase === this.flags.includes('i') ? '(?:' : `(?${ignoredCase ? '-' : ''}i:`);
    else this.openPlainGroup();
  }

  private openPlainGroup(): void {
    const look = this.take(/\?<?[=!]/y)?.[0];
    if (look !== undefined) {
      this.write(`(?:(${look}`, null);
      this.outerFlags.push(`${this.outerFlags.pop()})`);
      return;
    }
    this.groups++;
    const name = this.take(/\?P<(\w+)>/y)?.[1];
    if (name !== undefined) this.names.set(name, this.groups);
    else if (this.source[this.at] === '?') throw new Fault('this kind of group is not supported');
    this.write('(');
  }

  private closeGroup(): void {
    const flags = this.outerFlags.pop();
    if (flags === undefined) throw new Fault('a ")" closes no group');
    // A look-around is wrapped in a second group, since JavaScript does not let it be repeated.
    this.write(flags.endsWith(')') ? '))' : ')');
    this.flags = flags.replace(')', '');
  }
}

/** `flags` holds Python's letters, such as `i`. */
export const translatePattern = (source: string, flags: string): Translation =>
  new Translator(source, flags).translate();
