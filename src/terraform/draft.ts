// What a deployment is between Terraform's state and the templates: resources whose values refer to each other directly.
import type { Step } from './address.js';

export interface Resource {
  /** Its place among Terraform's modules, and its own name last. */
  readonly steps: readonly Step[];
  readonly type: string;
  /** Tells it from others of the same name, such as `port`. */
  readonly noun: string;
  /** A look-up has none. */
  readonly physicalId?: string;
  properties: Record<string, unknown>;
  /** Properties for `lifecycle.ignore`. */
  ignored: readonly string[];
  /** What the cloud needs first, although no property names it. */
  readonly after: Set<Resource>;
  /** What Terraform made first. That order is kept where the templates allow it. */
  readonly earlier: Set<Resource>;
}

/** A resource's id or, with a path, an attribute. */
export class Reference {
  constructor(
    readonly target: Resource,
    readonly path: readonly (string | number)[] = [],
  ) {}
}

/** A parameter of the root template. The value of a hidden one goes to the stack, and the others' is their default. */
export class Parameter {
  constructor(
    readonly name: string,
    readonly value: unknown,
    readonly description: string,
    /** Its name in nested templates, which must not tell the instances of a module apart. */
    readonly innerName: string,
    readonly isHidden = false,
  ) {}
}

export interface Draft {
  readonly resources: readonly Resource[];
  readonly outputs: Readonly<Record<string, unknown>>;
}

export const isPlainMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Replaces all that is neither a list nor a plain map. `key` is the nearest one above the leaf. */
export function mapLeaves(value: unknown, map: (leaf: unknown, key: string) => unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map, key));
  if (!isPlainMap(value)) return map(value, key);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, mapLeaves(member, map, name)]));
}

export function leavesOf(value: unknown): unknown[] {
  const leaves: unknown[] = [];
  mapLeaves(value, (leaf) => leaves.push(leaf));
  return leaves;
}

export const targetsIn = (value: unknown): Resource[] =>
  leavesOf(value).flatMap((leaf) => (leaf instanceof Reference ? leaf.target : []));

/** The type of a parameter that takes this value. */
export const parameterType = (value: unknown): string => (typeof value === 'object' ? 'json' : typeof value);

/** Text that can name a resource, a member or a file. Dots and slashes would part a path. */
export const plainName = (text: string | number): string =>
  String(text)
    .normalize('NFC')
    .replace(/[^\p{L}\p{N}_-]+/gu, '_')
    .slice(0, 100) || '_';

/** Hands out names that differ, also on a file system that ignores case. */
export class Names {
  private readonly counts = new Map<string, number>();

  constructor(...taken: string[]) {
    for (const name of taken) this.take(name);
  }

  take(wanted: string | number): string {
    const stem = plainName(wanted);
    let [name, count] = [stem, this.counts.get(stem.toLowerCase()) ?? 1];
    while (this.counts.has(name.toLowerCase())) name = `${stem}_${++count}`;
    this.counts.set(name.toLowerCase(), 1).set(stem.toLowerCase(), count);
    return name;
  }
}
