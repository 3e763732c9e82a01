import type { Finder, Plugin, Quotas, ResourceType } from '../plugin/index.js';
import { type PropertySchemas, schemasOf } from '../template/index.js';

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
  readonly quotas: readonly Quotas[];

  constructor(plugins: readonly Plugin[]) {
    this.quotas = plugins.flatMap((plugin) => plugin.quotas ?? []);
    for (const plugin of plugins) {
      for (const type of plugin.types ?? []) this.types.set(type.type, knownType(type));
      for (const finder of plugin.finders ?? []) this.finders.set(finder.kind, finder);
    }
  }
}
