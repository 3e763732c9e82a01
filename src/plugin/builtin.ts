// What only built-in types may declare. It follows the engine, and is no part of the contract with plugins.

import type { Cloud } from '../openstack/cloud.js';
import type { Json, Props } from '../template/index.js';
import type { Attribute } from './attribute.js';
import type { ReadContext, ResourceState } from './context.js';
import type { Inventory } from './importer.js';
import type { Composite } from './nested.js';
import type { OtherStacks } from './other-stacks.js';
import type { Passing } from './passing.js';
import type { SignalContext, SignalHandlers } from './signal.js';

/** The members of `values` that hold a look-up's result, and the stack's files. */
export const FOUND = '(found)';
export const FILES = '(files)';

/** From `find`: more than one object has the instance's marker. */
export class SeveralFound extends Error {
  constructor(
    readonly ids: readonly string[],
    message: string,
  ) {
    super(message);
  }
}

export interface ResourceAddress {
  readonly stackId: string;
  readonly name: string;
}

/** Reads the current resource of a name from the store. */
export type FindResource = (
  address: ResourceAddress,
) => Promise<(ResourceState<Record<string, unknown>> & { readonly type: string }) | undefined>;

/** Taking signals, and serving guests. */
export interface GuestHandlers<P> {
  readonly signal?: SignalHandlers<P>;
  /** Takes what another resource `tell`s it on a signal, and gives the reason for that one's event. */
  hear?(context: SignalContext<P>, message: Json): string;
  /** Members to lay over the template's metadata when it is read. A guest's poll runs it, so it gets no cloud. */
  addedMetadata?(context: Omit<ReadContext<P>, 'cloud'>): Promise<Readonly<Record<string, unknown>> | undefined>;
  /** Runs after an update, and after a signal has changed the metadata: for a type that keeps a copy of it elsewhere. */
  copyMetadata?(context: ReadContext<P>): Promise<void>;
  /** For a resource that is a key to others: whether it lets its holder read that one, and meet its creation policy. */
  keyOpens?(state: ResourceState<P>, target: ResourceAddress, find: FindResource): Promise<boolean>;
  /** The keys of the resources that depend on it may read it, as a group's members read their launch configuration. */
  readonly isReadByDependants?: boolean;
}

export interface BuiltinMembers<P> extends GuestHandlers<P> {
  /** For a type that only reads the cloud. It runs in every plan and apply, and `values` then hold its result under `FOUND`. */
  lookUp?(properties: P, cloud: Cloud, stacks: OtherStacks): Promise<unknown>;
  readonly composite?: Composite<P>;
  readonly inventory?: Inventory;
  /** For an old name of another type: that type. An operator's plugin for it applies here too. */
  readonly successor?: string;
  /** For such a pair of types whose properties differ: this type's properties for what the other one has made. */
  inherit?(context: ReadContext<Record<string, unknown>>, wanted: Record<string, unknown>): Promise<object | undefined>;
  /** Filled in by the engine: what a resource of a wrapper amounts to. */
  wrapped?(properties: Record<string, unknown>): { type: string; properties: Record<string, unknown> };
  /** Takes any property, and has any attribute. */
  readonly open?: boolean;
  /** Its `values` hold the stack's `files` and `environment` under `FILES`, and a change to those updates it. */
  readonly takesFiles?: boolean;
  /** The properties that it hands to its members or its template. Those that are secrets there are masked here too. */
  readonly passesOn?: Passing;
  readonly updatePolicy?: Props;
  /** For a type whose attributes' names are not fixed: one that it does not declare. */
  otherAttribute?(name: string): Attribute<P>;
}
