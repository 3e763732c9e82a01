// What a running program has declared, and where its next declaration goes.
import { limits } from '../template/index.js';
import type { Condition } from './inputs.js';
import { knownName, termOf } from './ref.js';
import type { Dependency, ResourceDraft } from './resource.js';
import { shared } from './shared.js';
import { callSite, ProgramError, type Site } from './site.js';

export interface Declaration<T = unknown> {
  readonly site: Site | undefined;
  readonly body: T;
}

export interface ResourceDeclaration extends Declaration<ResourceDraft> {
  readonly scope: Scope;
  /** The template that it stands for, if it is a nested component. */
  readonly nested?: Unit;
}

/** One template: the stack's own, or that of a nested component. */
export interface Unit {
  readonly parent?: Unit;
  /** The names of the resources that lead to it. */
  readonly path: readonly string[];
  readonly parameters: Map<string, Declaration<Record<string, unknown>>>;
  readonly conditions: Map<string, Declaration>;
  readonly resources: Map<string, ResourceDeclaration>;
  /** They run after the transforms, and throw what is wrong. */
  readonly checks: (() => void)[];
  readonly outputs: Map<string, Declaration<{ value: unknown; description?: string; condition?: Condition }>>;
}

/** The body of a stack or of a component. */
export interface Scope {
  readonly parent?: Scope;
  readonly root: Unit;
  readonly unit: Unit;
  /** Starts the names of its resources. */
  readonly prefix: string;
  /** Starts the names of its parameters, conditions and outputs, which all belong to the root. */
  readonly rootPrefix: string;
  /** From the flattened components around it. */
  readonly conditions: readonly Condition[];
  readonly dependencies: readonly Dependency[];
  readonly components: Map<string, Declaration>;
  readonly transforms: ((resource: ResourceDraft) => void)[];
}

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
  if (shared.scope) return shared.scope;
  throw new ProgramError('This can only be declared while the function that is given to stack() runs.');
}

export function runIn<T>(scope: Scope | undefined, body: () => T): T {
  const outer = shared.scope;
  shared.scope = scope;
  try {
    const result = body();
    if (!(result instanceof Promise)) return result;
    // The rest of it will fail for want of a scope, which would hide the cause.
    result.catch(() => {});
    throw new ProgramError('A stack or a component cannot be async. Await what it needs at the top of the file.');
  } finally {
    shared.scope = outer;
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
