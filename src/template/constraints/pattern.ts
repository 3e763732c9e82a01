// Python's regular expressions, in linear time where RE2 can run them and under a time limit everywhere.
import { type Context, createContext, Script } from 'node:vm';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { type Translation, translatePattern } from './pattern-syntax.js';

/** The start and end of the whole match, then of each group; `undefined` for a group that took no part. */
export type Match = readonly (readonly [start: number, end: number] | undefined)[];

/** Below this product of the sizes of program and text, RE2 needs no watching. */
const QUICK_WORK = 1_000_000;
const RUN = new Script('run()');
let watchedContext: Context | undefined;

function withTimeLimit<T>(run: () => T): T {
  watchedContext ??= createContext({});
  watchedContext.run = run;
  try {
    return RUN.runInContext(watchedContext, { timeout: limits.patternMilliseconds });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Fault(`the regular expression passes the limit of ${limits.patternMilliseconds} ms`);
  } finally {
    watchedContext.run = undefined;
  }
}

function attempt<T>(compile: () => T): T | Error {
  try {
    return compile();
  } catch (error) {
    return error as Error;
  }
}

export class Pattern {
  readonly names: ReadonlyMap<string, number>;
  private readonly linear?: RE2JS;
  private readonly native?: RegExp;
  private readonly hasEdges: boolean;

  constructor({ linear, native, ignoresCase, names, hasEdges }: Translation) {
    this.names = names;
    this.hasEdges = hasEdges;
    const re2 = attempt(() =>
      linear === undefined ? undefined : RE2JS.compile(ignoresCase ? `(?i)${linear}` : linear),
    );
    const regExp = attempt(() => new RegExp(native, ignoresCase ? 'dgui' : 'dgu'));
    if (!(re2 instanceof Error)) this.linear = re2;
    if (!(regExp instanceof Error)) this.native = regExp;
    else if (!this.linear) throw new Fault(regExp.message.slice(regExp.message.lastIndexOf(': ') + 2).toLowerCase());
  }

  /** Heat's test of a value: the first match at its start must reach its end. */
  spans(text: string): boolean {
    const [start, end] = this.matches(text, 1)[0]?.[0] ?? [];
    return start === 0 && end === text.length;
  }

  matches(text: string, limit = Infinity): Match[] {
    const { linear, native } = this;
    const differs = native !== undefined && this.hasEdges && /\n$|[^\0-\x7f]/.test(text);
    if (!linear || differs) return withTimeLimit(() => nativeMatches(native as RegExp, text, limit));
    const run = (): Match[] => linearMatches(linear, text, limit);
    const searches = Math.min(limit, text.length);
    return linear.programSize() * text.length * searches < QUICK_WORK ? run() : withTimeLimit(run);
  }
}

function linearMatches(pattern: RE2JS, text: string, limit: number): Match[] {
  const matcher = pattern.matcher(text);
  const found: Match[] = [];
  while (found.length < limit && matcher.find()) {
    found.push(
      Array.from({ length: pattern.groupCount() + 1 }, (_, group) =>
        matcher.start(group) < 0 ? undefined : [matcher.start(group), matcher.end(group)],
      ),
    );
  }
  return found;
}

function nativeMatches(pattern: RegExp, text: string, limit: number): Match[] {
  const found: Match[] = [];
  for (const match of text.matchAll(pattern)) if (found.push(match.indices ?? []) >= limit) break;
  return found;
}

const compiled = new LRUCache<string, Pattern>({ max: 500 });

/** Throws a `Fault` for an invalid pattern. `flags` holds Python's letters, such as `i`. */
export function compilePattern(source: string, flags = ''): Pattern {
  if (source.length > limits.patternLength) {
    throw new Fault(`the regular expression passes the limit of ${limits.patternLength} characters`);
  }
  const key = `${flags}/${source}`;
  const pattern = compiled.get(key) ?? new Pattern(translatePattern(source, flags));
  compiled.set(key, pattern);
  return pattern;
}
