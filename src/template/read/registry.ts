// The `resource_registry` of environments, once it is read.

import { compilePattern } from '../constraints/pattern.js';
import type { Place } from '../diagnostics/diagnostic.js';

export interface Mapping {
  /** A type's name, or with `isFile` the name of a file in the bundle. */
  readonly target: string;
  readonly isFile: boolean;
  /** Names the entry, and is the same at every depth. */
  readonly key: string;
  readonly place: Place;
}

/** What the registry says of one resource, or of the resources that a pattern matches. */
export interface ResourceRules {
  readonly mappings: Map<string, Mapping>;
  hooks: readonly string[];
  restrictedActions: readonly string[];
  /** For the resources of its nested stack. */
  readonly nested: Map<string, ResourceRules>;
}

/** Whether a type is the path or the URL of a template. */
export const isTemplateName = (type: string): boolean => /\.(ya?ml|template|json)$|^(https?|file):\/\//.test(type);

const isGlob = (name: string): boolean => /[*?[]/.test(name);

/** Python's `fnmatchcase`. */
function matchesGlob(glob: string, name: string): boolean {
  const source = glob.replace(/\[(!?)(\]?[^\]]*)\]|\W/gu, (part, negation?: string, set?: string) => {
    if (set) return `[${negation && '^'}${set.replace(/[\\^[\]]/g, '\\$&')}]`;
    return part === '*' ? '.*' : part === '?' ? '.' : part.replace(/./gsu, '\\$&');
  });
  return compilePattern(`\\A${source}\\Z`, 's').spans(name);
}

export class Registry {
  private readonly globs: readonly (readonly [string, ResourceRules])[];
  private withoutResources?: Registry;

  constructor(
    private readonly types: ReadonlyMap<string, Mapping> = new Map(),
    private readonly resources: ReadonlyMap<string, ResourceRules> = new Map(),
    private readonly wildcards: readonly string[] = [...types.keys()].filter((type) => type.endsWith('*')).sort(),
  ) {
    this.globs = [...resources].filter(([name]) => isGlob(name));
  }

  /** False if it has rules only for types, as most have. */
  get namesResources(): boolean {
    return this.resources.size > 0;
  }

  /** The names of the resources that have mappings of their own. */
  get mappedResources(): string[] {
    return [...this.resources].flatMap(([name, { mappings }]) => (mappings.size > 0 ? name : []));
  }

  /** One step of resolution: the entry for this resource, else for this type, else for its family. */
  mapping(type: string, resourceName: string, skip?: ReadonlySet<string>): Mapping | undefined {
    const own = this.resources.get(resourceName)?.mappings.get(type);
    if (own && !skip?.has(own.key)) return own;
    const exact = this.types.get(type);
    if (exact && !skip?.has(exact.key)) return exact;
    for (const wildcard of this.wildcards) {
      const entry = this.types.get(wildcard);
      const prefix = wildcard.slice(0, -1);
      if (!entry || !type.startsWith(prefix) || type === entry.target || skip?.has(entry.key)) continue;
      if (isTemplateName(type)) return undefined;
      return { ...entry, target: entry.target.replace(/\*$/, () => type.slice(prefix.length)) };
    }
    return undefined;
  }

  /** The registry that the nested stack of a resource sees. */
  within(resourceName: string): Registry {
    if (!this.namesResources) return this;
    const nested = this.rulesFor(resourceName).flatMap((rules) => [...rules.nested]);
    if (nested.length > 0) return new Registry(this.types, new Map(nested), this.wildcards);
    this.withoutResources ??= new Registry(this.types, new Map(), this.wildcards);
    return this.withoutResources;
  }

  hooks(resourceName: string): string[] {
    return this.namesResources ? [...new Set(this.rulesFor(resourceName).flatMap((rules) => rules.hooks))] : [];
  }

  restrictedActions(resourceName: string): string[] {
    return [...new Set(this.rulesFor(resourceName).flatMap((rules) => rules.restrictedActions))];
  }

  private rulesFor(name: string): ResourceRules[] {
    const matching = this.globs.filter(([glob]) => matchesGlob(glob, name)).map(([, rules]) => rules);
    const own = this.resources.get(name);
    return own ? [...matching, own] : matching;
  }
}
