import { Catalog, type KnownType } from '../engine/index.js';
import type { Plugin } from '../plugin/index.js';
import { builtinPlugins } from '../resources/index.js';
import { type MayNotify, webhookConstraint } from '../webhooks/sender.js';

export type { KnownType };

/** The built-in types, and over them those of the plugins. */
export const catalogWith = (plugins: readonly Plugin[] = [], mayNotify?: MayNotify): Catalog =>
  new Catalog([...builtinPlugins, { finders: [webhookConstraint(mayNotify)] }, ...plugins]);
