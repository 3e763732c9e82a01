// The contract of a resource type: a small core, and the capabilities of capabilities.ts.

import type { Document } from '../openstack/cloud.js';
import type { Infer, Props, Value } from '../template/index.js';
import type { Attribute } from './attribute.js';
import type { BuiltinMembers } from './builtin.js';
import type { Capabilities } from './capabilities.js';
import type { Change, Context, ReadContext, ResourceState } from './context.js';
import type { Wrapping } from './wrapping.js';

/** The life of a resource. docs/plugins.md has the rules that keep it safe in a crash. */
export interface CoreHandlers<P> {
  /**
   * Makes the resource, records its physical id at once, and waits until it is ready. The intent is durable before it
   * runs. After a crash `find` runs, then this again, so it skips what is done.
   * A type that records no physical id gets one made up.
   */
  create?(context: Context<P>): Promise<void>;
  /**
   * Finds what an unfinished `create` made, by `context.marker` or a unique key, and gives its physical id.
   * A mere look-alike is not it: throw an error that names the candidates.
   */
  find?(context: ReadContext<P>): Promise<string | undefined>;
  /** The cloud's document, which is the attribute `show`; `undefined` if the resource is gone. */
  read?(context: ReadContext<P>): Promise<Document | undefined>;
  /** May run again after a crash, perhaps towards other properties, so it works from what the cloud has. */
  update?(context: Context<P>, change: Change<P>): Promise<void>;
  /** Succeeds if the resource is already gone. After an unfinished `create` there may be data and no physical id. */
  delete?(context: Context<P>): Promise<void>;
  /** What `get_resource` gives, where that is not the physical id. */
  referenceId?(state: ResourceState<P>): Value;
}

export interface PluginType<S extends Props = Props> extends CoreHandlers<Infer<S>>, Capabilities<Infer<S>> {
  readonly type: string;
  readonly description: string;
  /** The service that the cloud must have, such as `network`. */
  readonly service?: string;
  /** What to use instead; shown as a warning. */
  readonly deprecated?: string;
  readonly properties: S;
  readonly attributes?: Readonly<Record<string, Attribute<Infer<S>>>>;
  /** Another type does its work. Its snapshots are that type's, if it has a `restore` of its own. */
  readonly wraps?: Wrapping<Infer<S>>;
  /** Its handlers touch nothing outside the store, so the engine need not commit before it runs them. */
  readonly local?: boolean;
}

export type Handlers<P> = CoreHandlers<P> & Capabilities<P> & BuiltinMembers<P>;

export interface ResourceType<S extends Props = Props> extends PluginType<S>, BuiltinMembers<Infer<S>> {}

/** Declares a type. The schema gives the handlers their types. */
export function defineResource<S extends Props>(type: ResourceType<S>): ResourceType<S> {
  return type;
}
