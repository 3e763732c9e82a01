// Reads `resource_registry` sections, each on top of those before it.
import { within } from '../diagnostics/diagnostic.js';
import { quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { pythonText } from '../values/python.js';
import { isMap, type Value, type ValueMap } from '../values/value.js';
import type { Fields } from './fields.js';
import { isTemplateName, type Mapping, Registry, type ResourceRules } from './registry.js';

const HOOKS = ['pre-create', 'pre-update', 'pre-delete', 'post-create', 'post-update', 'post-delete'];
const RESTRICTED_ACTIONS = ['update', 'replace'];

/** Gives the name in the bundle of a file that an environment names. */
type Link = (name: string) => string;

const emptyRules = (): ResourceRules => ({ mappings: new Map(), hooks: [], restrictedActions: [], nested: new Map() });

function underBase(base: string | undefined, target: string): string {
  if (base === undefined || URL.canParse(target)) return target;
  if (URL.canParse(target, base)) return new URL(target, base).href;
  return target.startsWith('/') ? target : base.replace(/[^/]*$/, '') + target;
}

function readWords(fields: Fields, key: string, allowed: readonly string[], noun: string): string[] {
  return fields
    .oneOrMany(key)
    .map(pythonText)
    .filter((word, index) => {
      if (allowed.includes(word)) return true;
      const suggestion = suggest(word, allowed) ?? `Use one of ${allowed.join(', ')}.`;
      return fields.error([key, index], `Unknown ${noun} ${quote(word)}`, suggestion);
    });
}

function remove({ mappings, nested }: ResourceRules, key: string): void {
  nested.delete(key);
  mappings.delete(key);
  if (!key.endsWith('*')) return;
  for (const type of mappings.keys()) if (type.startsWith(key.slice(0, -1))) mappings.delete(type);
}

function documentOf({ mappings, hooks, restrictedActions, nested }: ResourceRules): ValueMap {
  const document = new Map<string, Value>(Array.from(mappings, ([type, { target }]) => [type, target]));
  if (hooks.length > 0) document.set('hooks', [...hooks]);
  if (restrictedActions.length > 0) document.set('restricted_actions', [...restrictedActions]);
  for (const [name, rules] of nested) document.set(name, documentOf(rules));
  return document;
}

export class RegistryReader {
  /** Its `nested` holds only `resources`. */
  private readonly top = emptyRules();

  read(section: Fields, link: Link): void {
    this.readLevel(this.top, section, link, undefined);
  }

  get registry(): Registry {
    return new Registry(this.top.mappings, this.top.nested.get('resources')?.nested);
  }

  get document(): ValueMap {
    return new Map<string, Value>([['resources', new Map()], ...documentOf(this.top)]);
  }

  private readLevel(rules: ResourceRules, fields: Fields, link: Link, outerBase: string | undefined): void {
    const base = fields.string('base_url') ?? outerBase;
    for (const [key, value] of fields.members) {
      if (key === 'base_url') continue;
      if (key === 'hooks') rules.hooks = readWords(fields, key, HOOKS, 'hook');
      else if (key === 'restricted_actions')
        rules.restrictedActions = readWords(fields, key, RESTRICTED_ACTIONS, 'action');
      else if (value === null) remove(rules, key);
      else if (typeof value === 'string') rules.mappings.set(key, this.mappingOf(fields, key, value, link, base));
      else if (isMap(value) && (rules !== this.top || key === 'resources')) {
        const nested = rules.nested.get(key) ?? emptyRules();
        rules.nested.set(key, nested);
        this.readLevel(nested, fields.section(key), link, base);
      } else fields.wrongKind(key, 'a type or a template');
    }
  }

  private mappingOf(fields: Fields, type: string, target: string, link: Link, base: string | undefined): Mapping {
    const place = within(fields.place, type);
    const isFile = isTemplateName(target);
    return {
      target: isFile ? link(underBase(base, target)) : target,
      isFile,
      key: place.path.slice(1).join('/'),
      place,
    };
  }
}
