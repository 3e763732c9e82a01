import type { Cloud } from '../openstack/cloud.js';
import type { Extension, Policy } from './extension.js';
import type { Finder } from './finder.js';
import type { Counterpart } from './handover.js';
import type { Importer } from './importer.js';
import type { Quotas } from './quota.js';
import type { ResourceType } from './resource-type.js';

/** A set of types and finders, such as those of one service. */
export interface Plugin {
  // biome-ignore lint/suspicious/noExplicitAny: each type has its own schema, and no other type stands for them all.
  readonly types?: readonly ResourceType<any>[];
  // biome-ignore lint/suspicious/noExplicitAny: as for the types.
  readonly extensions?: readonly Extension<any>[];
  readonly policies?: readonly Policy[];
  /** Its file or package, for messages. */
  readonly origin?: string;
  readonly finders?: readonly Finder[];
  readonly quotas?: readonly Quotas[];
  readonly counterparts?: readonly Counterpart[];
  readonly importers?: readonly Importer[];
  /** The names of the cloud's availability zones, for `Fn::GetAZs`. */
  readonly listZones?: (cloud: Cloud) => Promise<string[]>;
}
