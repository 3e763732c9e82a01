// `convect/plugin`: all that an operator's plugin may use. Built-in types also have what index.ts exports.
import type { Props } from '../template/schema/schema.js';
import { defineResource as defineBuiltin, type PluginType } from './resource-type.js';

export {
  type Cloud,
  CloudError,
  CloudUnavailable,
  type Document,
  hasStatus,
  type Service,
  segment,
  unlessGone,
} from '../openstack/cloud.js';
export { type Infer, type Props, prop } from '../template/schema/schema.js';
export { isUnknown, type Json, type Unknown } from '../template/values/value.js';
export { type Attribute, attr } from './attribute.js';
export type { Change, CheckContext, Context, Pace, Planned, ReadContext, ResourceState } from './context.js';
export {
  CONTRACT_VERSION,
  definePolicy,
  type Extension,
  extendResource,
  type PlannedResource,
  type Policy,
  type PolicyContext,
} from './extension.js';
export { defineConstraint, type Finder, LookupFailed } from './finder.js';
export { type BlockedStep, type Blocker, type Claim, type Footprint, type KeyContext, objectKey } from './footprint.js';
export type { AdoptContext, Counterpart, Handover } from './handover.js';
export { type Cascade, dataLoss, downtime, type Effect, type Impact } from './impact.js';
export type { Importable, Importer } from './importer.js';
export type { Plugin } from './plugin.js';
export type { Quotas, Usage } from './quota.js';
export type { PluginType as ResourceType } from './resource-type.js';

/** Declares a type. The schema gives the handlers their types. */
export const defineResource: <S extends Props>(type: PluginType<S>) => PluginType<S> = defineBuiltin;
