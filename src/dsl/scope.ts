// Records the declarations of a running program in the current scope.

import { limits } from '../template/index.js';
import type { Declaration, Scope, Unit } from './declarations.js';
import { globalState } from './global-state.js';
import { knownName, termOf } from './ref.js';
import { callSite, ProgramError } from './site.js';

export function newUnit(parent?: Unit, path: readonly string[] = []): Unit {
  return {
    parent,
    path,
    parameters: new Map(),
    conditions: new Map(),
    resources: new Map(),
    outputs: new Map(),
    checks: [],
  };
}

export function currentScope(): Scope {
  if (globalState.scope) return globalState.scope;
  throw new ProgramError('This can only be declared while the function that is given to stack() runs.');
}

export function runIn<T>(scope: Scope | undefined, body: () => T): T {
  const outer = globalState.scope;
  globalState.scope = scope;
  try {
    const result = body();
    if (!(result instanceof Promise)) return result;
    // The rest of the async body will fail outside its scope, and that error would hide this one.
    result.catch(() => {});
    throw new ProgramError('A stack or a component cannot be async. Await what it needs at the top of the file.');
  } finally {
    globalState.scope = outer;
  }
}

/** Adds to a section, under the prefix and a name that must be new there. Gives the whole name. */
export function declare<D extends Declaration>(
  section: Map<string, D>,
  what: string,
  [prefix, given]: [prefix: string, name: string],
  declaration: Omit<D, 'site'>,
): string {
  const name = prefix + knownName(given);
  const earlier = section.get(name);
  if (earlier) {
    const where = earlier.site ? ` The other is at ${earlier.site.file}:${earlier.site.line}.` : '';
    throw new ProgramError(`Two ${what}s are named "${name}".${where}`);
  }
  section.set(name, { ...declaration, site: callSite() } as D);
  return name;
}

export const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** A copy, so that neither the program nor a transform changes one declaration by changing another. */
export function copyOf<T>(value: T, depth = 0): T {
  if (depth > limits.nesting)
    throw new ProgramError(`A value holds itself, or is nested more than ${limits.nesting} levels deep.`);
  if (termOf(value)) return value;
  const copyEntry = ([key, member]: [string, unknown]): [string, unknown] => [key, copyOf(member, depth + 1)];
  if (Array.isArray(value)) return Array.from(value, (item) => copyOf(item, depth + 1)) as T;
  if (value instanceof Map) return new Map(Array.from(value, copyEntry)) as T;
  return isPlainObject(value) ? (Object.fromEntries(Object.entries(value).map(copyEntry)) as T) : value;
}
