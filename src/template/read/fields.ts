import { type Path, type Place, type Report, within } from '../diagnostics/diagnostic.js';
import { errorAt, kindOf, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { isTruthy, pythonText } from '../values/python.js';
import type { Sliced } from '../values/sliced.js';
import { isMap, type Value, type ValueMap } from '../values/value.js';
import { atOnce } from '../work/slices.js';

const EMPTY: ValueMap = new Map();

/** Reads the members of a map in a document, and reports those of the wrong shape. */
const SLOW_MEMBER_MS = 1;

export class Fields {
  constructor(
    readonly members: ValueMap,
    readonly place: Place,
    readonly report: Report,
  ) {}

  /** `what` starts a sentence, as in "A resource". */
  static of(value: Value, place: Place, what: string, report: Report): Fields | undefined {
    if (isMap(value)) return new Fields(value, place, report);
    report(errorAt(place, `${what} must be a map, not ${kindOf(value)}`));
    return undefined;
  }

  error(path: Path, message: string, suggestion?: string, code?: string): undefined {
    this.report({ ...errorAt(within(this.place, ...path), message, suggestion), ...(code && { code }) });
  }

  keyError(key: string, message: string, suggestion?: string): undefined {
    this.report(errorAt({ ...within(this.place, key), atKey: true }, message, suggestion));
  }

  /** `later` gives the version that brought each key which is not allowed yet. */
  allow(keys: readonly string[], noun: string, later?: ReadonlyMap<string, string>): void {
    for (const key of this.members.keys()) {
      if (keys.includes(key)) continue;
      const since = later?.get(key);
      const suggestion = since ? `It needs version ${since} or later.` : suggest(key, keys);
      this.keyError(
        key,
        noun === 'section' ? `The template section is invalid: ${key.slice(0, 100)}` : `Unknown ${noun} ${quote(key)}`,
        suggestion ?? `Use one of ${keys.join(', ')}.`,
      );
    }
  }

  require(key: string, what: string): boolean {
    if (!this.members.has(key)) this.report(errorAt({ ...this.place, atKey: true }, `${what} needs "${key}"`));
    return this.members.has(key);
  }

  wrongKind(key: string, wanted: string): undefined {
    this.error([key], `${quote(key)} must be ${wanted}, not ${kindOf(this.members.get(key) ?? null)}`);
  }

  string(key: string): string | undefined {
    const value = this.members.get(key);
    return value === undefined || typeof value === 'string' ? value : this.wrongKind(key, 'a string');
  }

  /** Text for people, for which any value will do. */
  prose(key: string): string | undefined {
    const value = this.members.get(key) ?? null;
    return value === null ? undefined : pythonText(value);
  }

  list(key: string): Value[] | undefined {
    const value = this.members.get(key) ?? undefined;
    return value === undefined || Array.isArray(value) ? value : this.wrongKind(key, 'a list');
  }

  /** A list, or a single value that stands for a list of one. */
  oneOrMany(key: string): Value[] {
    const value = this.members.get(key) ?? [];
    return Array.isArray(value) ? value : [value];
  }

  /** A map that may be absent or empty. */
  section(key: string): Fields {
    const value = this.members.get(key) ?? null;
    if (!isMap(value) && isTruthy(value)) this.wrongKind(key, 'a map');
    return new Fields(isMap(value) ? value : EMPTY, within(this.place, key), this.report);
  }

  /** Reads each member, which must be a map. */
  readEach<T>(what: string, read: (name: string, fields: Fields) => T | undefined): Map<string, T> {
    return atOnce(this.readInSlices(what, read));
  }

  *readInSlices<T>(what: string, read: (name: string, fields: Fields) => T | undefined): Sliced<Map<string, T>> {
    const results = new Map<string, T>();
    for (const [name, value] of this.members) {
      const start = performance.now();
      const fields = Fields.of(value, within(this.place, name), what, this.report);
      const result = fields && read(name, fields);
      if (result !== undefined) results.set(name, result);
      if (results.size % 64 === 0 || performance.now() - start > SLOW_MEMBER_MS) yield;
    }
    return results;
  }
}
