// From a wrapper's properties to those of the type that it wraps, and back.

import type { Wrapping } from '../../plugin/index.js';
import {
  conformProperties,
  fromPlain,
  hasUnknown,
  type PropertySchemas,
  type Report,
  UNKNOWN,
  type ValueMap,
} from '../../template/index.js';
import type { Instance } from '../model/instance.js';
import type { Properties } from '../model/properties.js';

type Data = Instance['data'];

const NOT_KNOWN = new Error('It is not known yet.');

export class WrappedProperties {
  /** For each of the wrapped type's properties, those of the wrapper that it is made from. */
  private readonly sources = new Map<string, string[]>();
  readonly given: Properties = {};

  /** Before an apply there is no `data`. */
  constructor(
    private readonly wrapping: Wrapping<Properties>,
    private readonly outer: Properties,
    data?: Data,
  ) {
    const stop = (): never => {
      throw NOT_KNOWN;
    };
    const recorded = data ?? new Proxy({}, { get: stop });
    for (const [name, source] of Object.entries(wrapping.properties)) {
      const read: string[] = [];
      const watched = new Proxy(outer, {
        get(_, key: string): unknown {
          read.push(key);
          return hasUnknown(fromPlain(outer[key])) ? stop() : outer[key];
        },
      });
      this.sources.set(name, read);
      try {
        const value = typeof source === 'string' ? watched[source] : source(watched, recorded);
        if (value !== undefined) this.given[name] = value;
      } catch (error) {
        if (error !== NOT_KNOWN) throw error;
        this.given[name] = UNKNOWN;
      }
    }
  }

  /** Converted to the schemas, with their defaults. */
  values(schemas: PropertySchemas, report: Report = () => {}): ValueMap {
    return conformProperties(schemas, fromPlain(this.given), { place: { file: '', path: [] }, report }).values;
  }

  sourcesOf(name: unknown): readonly string[] {
    return this.sources.get(String(name)) ?? [];
  }

  /** The source to blame for a fault in this property. */
  culprit(name: unknown): string | undefined {
    return this.sourcesOf(name).find((source) => this.outer[source] !== undefined);
  }

  affectedBy(changed: ReadonlySet<string>): string[] {
    return [...this.sources.keys()].filter((name) => this.sourcesOf(name).some((source) => changed.has(source)));
  }

  /** A value that was computed cannot be traced back, so its source shows as removed, and a repair sets it again. */
  observed(found: Properties): Properties {
    const traced = Object.entries(found).flatMap(([name, value]) => {
      const source = this.wrapping.properties[name];
      if (typeof source === 'string') return [[source, value]];
      const culprit = this.culprit(name);
      return culprit ? [[culprit, undefined]] : [];
    });
    return Object.fromEntries(traced);
  }
}
