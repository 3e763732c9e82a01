// A part of a TOSCA file, which knows where it is written.
import { isMap, type Path, type Place, type Problem, suggest } from '../../template/index.js';
import { type Data, isScalar, textOf } from './data.js';

export interface Source {
  readonly name: string;
  readonly root: Doc;
  readonly isVersion2: boolean;
  readonly imports: { readonly prefix?: string; readonly source: Source }[];
}

export class ToscaError extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(({ message }) => message).join('\n'));
  }
}

export class Doc {
  constructor(
    readonly value: Data | undefined,
    readonly source: Source,
    readonly path: Path = [],
  ) {}

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isMap(): boolean {
    return isMap(this.value);
  }

  get place(): Place {
    return { file: this.source.name, path: this.path, atKey: true };
  }

  /** Of several spellings, the first that is there. */
  get(...keys: (string | number)[]): Doc {
    const { value } = this;
    const read = (key: string | number): Data | undefined =>
      value instanceof Map ? value.get(String(key)) : Array.isArray(value) ? value[key as number] : undefined;
    const key = keys.find((each) => read(each) !== undefined) ?? keys[0] ?? '';
    return new Doc(read(key), this.source, [...this.path, key]);
  }

  /** The member `key`, or this itself where it is written in the short form. */
  short(key: string): Doc {
    return this.isMap ? this.get(key) : this;
  }

  entries(): [string, Doc][] {
    if (!this.isSet) return [];
    if (!(this.value instanceof Map)) return this.fail(`${this.label} must be a map`);
    return Array.from(this.value.keys(), (key) => [key, this.get(key)]);
  }

  items(): Doc[] {
    if (!this.isSet) return [];
    if (!Array.isArray(this.value)) return this.fail(`${this.label} must be a list`);
    return this.value.map((_, index) => this.get(index));
  }

  /** A list's items, or this alone. */
  several(): Doc[] {
    return Array.isArray(this.value) || !this.isSet ? this.items() : [this];
  }

  /** The entries of a map, or of the maps in a list. */
  named(): [string, Doc][] {
    return this.several().flatMap((item) => item.entries());
  }

  text(): string {
    if (!this.isSet) return this.fail(`${this.label} is required`);
    return isScalar(this.value) ? textOf(this.value) : this.fail(`${this.label} must be text`);
  }

  optionalText(): string | undefined {
    return this.isSet ? this.text() : undefined;
  }

  /** Refuses other keys, so that nothing written is passed over. */
  only(...keys: string[]): this {
    const known = [...keys, 'description', 'metadata'];
    for (const [key, member] of this.entries())
      if (!known.includes(key)) member.fail(`The key "${key}" is not supported here`, suggest(key, known));
    return this;
  }

  fail(message: string, suggestion?: string): never {
    throw new ToscaError([{ ...this.place, severity: 'error', message, suggestion }]);
  }

  unsupported(feature: string, suggestion?: string): never {
    const message = `Not supported: ${feature}`;
    throw new ToscaError([{ ...this.place, severity: 'error', code: 'unsupported', message, suggestion }]);
  }

  private get label(): string {
    const key = this.path.findLast((step) => typeof step === 'string');
    if (key === undefined) return 'A TOSCA file';
    return key === this.path.at(-1) ? `"${key}"` : `An item of "${key}"`;
  }
}

/** The first of the layers that gives the key. Layers run from the most derived to the most basic. */
export const pick = (layers: readonly Doc[], ...keys: string[]): Doc | undefined =>
  layers.map((layer) => layer.get(...keys)).find(({ isSet }) => isSet);

/** For each name, its layers. */
export function byName(entries: Iterable<readonly [string, Doc]>): Map<string, Doc[]> {
  const layers = new Map<string, Doc[]>();
  for (const [name, doc] of entries) layers.set(name, [...(layers.get(name) ?? []), doc]);
  return layers;
}

/** Gathers problems, so that one stage reports all of its own together. */
export class Findings {
  readonly problems: Problem[] = [];

  warn(doc: Doc, message: string, suggestion?: string): void {
    this.problems.push({ ...doc.place, severity: 'warning', message, suggestion });
  }

  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof ToscaError)) throw error;
      this.problems.push(...error.problems);
      return undefined;
    }
  }

  stopOnErrors(): void {
    const errors = this.problems.filter(({ severity }) => severity === 'error');
    if (errors.length > 0) throw new ToscaError(errors);
  }
}
