import type { Collection, Relation } from './collection.js';
import type { Context, Route } from './context.js';
import type { Dialect } from './dialect.js';
import type { Quotas } from './quotas.js';

export interface Microversions {
  /** The service's name in the `OpenStack-API-Version` header. */
  readonly name: string;
  readonly major: number;
  readonly min: number;
  readonly max: number;
  readonly legacyHeader?: string;
}

export interface Service {
  /** Its type and name in the catalog. */
  readonly type: string;
  readonly name: string;
  /** The first part of all its paths, such as `/compute`. */
  readonly prefix: string;
  /** What the catalog adds to the prefix. It may hold `%(project_id)s`. */
  readonly endpoint: string;
  /** What comes between the prefix and its routes. `:project` must be the caller's. */
  readonly root: string;
  readonly dialect: Dialect;
  readonly microversions?: Microversions;
  readonly quotas?: Quotas;
  /** Version documents, directly under the prefix. They need no token. */
  readonly discovery: readonly Route[];
  /** Each gets the usual routes, unless `routes` has one with the same method and path. */
  readonly collections: readonly Collection[];
  /** The rules that reach from a collection to those that refer to it. */
  readonly relations?: readonly Relation[];
  readonly routes: readonly Route[];
  /** Makes what it starts with. Runs once for a file, as the administrator. */
  seed?(context: Context): void;
}
