import type { Counterpart, Finder, Importer, Plugin, Policy, Quotas, ResourceType } from '../../plugin/index.js';
import { type PropertySchemas, schemasOf, suggest } from '../../template/index.js';
import { extendType } from './extend-type.js';
import { wrapType } from './wrap-type.js';

/** A type, with its schemas in the form that checks use. */
export interface KnownType {
  readonly handlers: ResourceType;
  readonly schemas: PropertySchemas;
  readonly policySchemas: PropertySchemas | undefined;
}

export function knownType(handlers: ResourceType): KnownType {
  const { properties, updatePolicy } = handlers;
  return { handlers, schemas: schemasOf(properties), policySchemas: updatePolicy && schemasOf(updatePolicy) };
}

/** The types and finders that code provides. A later plugin wins over an earlier one. */
export class Catalog {
  readonly types = new Map<string, KnownType>();
  readonly finders = new Map<string, Finder>();
  readonly counterparts = new Map<string, Counterpart>();
  readonly quotas: readonly Quotas[];
  readonly importers: readonly Importer[];
  readonly policies: readonly Policy[];

  readonly listZones: Plugin['listZones'];

  constructor(plugins: readonly Plugin[]) {
    this.listZones = plugins.findLast(({ listZones }) => listZones)?.listZones;
    this.quotas = plugins.flatMap((plugin) => plugin.quotas ?? []);
    this.importers = plugins.flatMap((plugin) => plugin.importers ?? []);
    this.policies = plugins.flatMap((plugin) => plugin.policies ?? []);
    for (const plugin of plugins) {
      for (const type of plugin.types ?? []) this.add(type);
      for (const each of plugin.counterparts ?? []) this.counterparts.set(each.type, each);
      for (const finder of plugin.finders ?? []) this.finders.set(finder.kind, finder);
    }
    // Extensions come last, so that a plugin that replaces a type does not undo them. A wrapper gets those of the type
    // that it wraps, and then its own.
    const isWrapper = (type: string): boolean => this.types.get(type)?.handlers.wraps !== undefined;
    this.extend(plugins, (type) => !isWrapper(type));
    for (const { handlers } of this.types.values()) {
      if (!handlers.wraps) continue;
      const inner = this.required(handlers.wraps.type, `${handlers.type} wraps`);
      this.types.set(handlers.type, knownType(wrapType(handlers, handlers.wraps, inner)));
    }
    this.extend(plugins, isWrapper);
  }

  private required(type: string, who: string): ResourceType {
    const known = this.types.get(type);
    if (known) return known.handlers;
    throw new Error(`${who} "${type}", which is not a type. ${suggest(type, this.types.keys()) ?? ''}`.trim());
  }

  private extend(plugins: readonly Plugin[], isDue: (type: string) => boolean): void {
    for (const { extensions = [], origin = 'A plugin' } of plugins) {
      for (const extension of extensions.filter((each) => isDue(each.extends))) {
        const base = this.required(extension.extends, `${origin} extends`);
        for (const each of [base, ...this.oldNamesOf(base.type)])
          this.types.set(each.type, knownType(extendType(each, extension)));
      }
    }
  }

  private oldNamesOf(type: string): ResourceType[] {
    return Array.from(this.types.values(), ({ handlers }) => handlers).filter(({ successor }) => successor === type);
  }

  private add(added: ResourceType): void {
    const oldNames = this.types.has(added.type) ? this.oldNamesOf(added.type) : [];
    for (const { type, successor, deprecated } of oldNames)
      this.types.set(type, knownType({ ...added, type, successor, deprecated }));
    this.types.set(added.type, knownType(added));
  }
}
