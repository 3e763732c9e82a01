// Python's regular expressions, in linear time where RE2 can run them and under a time limit everywhere.
import { createHash } from 'node:crypto';
import { type Context, createContext, Script } from 'node:vm';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { currentStep } from '../work/budget.js';
import { endTrial, offloaded, trialTime } from '../work/offload.js';
import { type Translation, translatePattern } from './pattern-syntax.js';

/** The start and end of the whole match, then of each group; `undefined` for a group that took no part. */
export type Match = readonly (readonly [start: number, end: number] | undefined)[];

/** Below this product of the sizes of program and text, RE2 needs no watching. */
const QUICK_WORK = 1_000_000;
/** A program up to this size compiles in a few milliseconds. */
const QUICK_SIZE = 100_000;
/** RE2 refuses a pattern whose nested counts multiply to more. */
const MAX_COPIES = 1000;
const RUN = new Script('run()');
let watchedContext: Context | undefined;

function withTimeLimit<T>(run: () => T): T {
  watchedContext ??= createContext({});
  watchedContext.run = run;
  const timeout = Math.max(1, Math.ceil(Math.min(trialTime(), limits.patternMilliseconds)));
  try {
    return RUN.runInContext(watchedContext, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    if (timeout < limits.patternMilliseconds) endTrial();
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
  /** At most this many instructions, since RE2 writes out each counted repetition. */
  readonly size: number;
  private readonly native?: RegExp;
  private readonly hasEdges: boolean;
  private readonly linearSource: string | undefined;
  private compiled?: RE2JS | Error;

  constructor({ linear, native, ignoresCase, names, hasEdges }: Translation) {
    this.names = names;
    this.hasEdges = hasEdges;
    this.linearSource = linear !== undefined && ignoresCase ? `(?i)${linear}` : linear;
    const copies = [...native.matchAll(/(\d+),?\}/g)].reduce((product, [, count]) => product * (Number(count) || 1), 1);
    this.size = 1 + native.length * Math.min(copies, MAX_COPIES);
    const regExp = attempt(() => new RegExp(native, ignoresCase ? 'dgui' : 'dgu'));
    if (!(regExp instanceof Error)) this.native = regExp;
    else if (!this.linear) throw new Fault(regExp.message.slice(regExp.message.lastIndexOf(': ') + 2).toLowerCase());
  }

  private get linear(): RE2JS | undefined {
    const { linearSource } = this;
    if (linearSource === undefined) return undefined;
    if (!this.compiled && this.size > QUICK_SIZE && trialTime() < Infinity) endTrial();
    this.compiled ??= attempt(() => RE2JS.compile(linearSource));
    return this.compiled instanceof Error ? undefined : this.compiled;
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

const compiled = new LRUCache<string, Pattern>({ max: 500, maxSize: 5_000_000, sizeCalculation: ({ size }) => size });

/** Parameters are bound several times for one request, and not always where the work can be suspended. */
const verdicts = new LRUCache<string, boolean | Fault>({ max: 50_000 });

/** Heat's test of a value against an `allowed_pattern`. */
export function isAllowedBy(source: string, text: string): boolean {
  const key = createHash('sha256').update(`${source.length} ${source}${text}`, 'utf16le').digest('base64');
  let verdict = verdicts.get(key);
  if (verdict === undefined) {
    const start = performance.now();
    try {
      verdict = offloaded('pattern', [source, text], () => compilePattern(source).spans(text)) === true;
    } catch (error) {
      // A spent budget says nothing about the pattern.
      if (!(error instanceof Fault) || error.about?.code === 'limit') throw error;
      verdict = error;
    }
    // A search that ran out of time may do better on a machine that is less busy.
    verdicts.set(key, verdict, { ttl: typeof verdict === 'boolean' ? 0 : 60_000 });
    currentStep()?.save(performance.now() - start);
  }
  if (typeof verdict !== 'boolean') throw verdict;
  return verdict;
}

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
