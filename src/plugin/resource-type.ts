// The contract of a resource type.
import type { Cloud, Document } from '../openstack/cloud.js';
import type { Infer, Props } from '../template/schema/schema.js';
import type { Json, Value, ValueMap } from '../template/values/value.js';
import type { Attribute } from './attribute.js';
import type {
  Change,
  CheckContext,
  Context,
  Key,
  OrderContext,
  PlannedMembers,
  ReadContext,
  ResourceState,
} from './context.js';
import type { Extension, Policy } from './extension.js';
import type { FindResource, ResourceAddress } from './guest.js';
import type { Counterpart, Handover } from './handover.js';
import type { Effect } from './impact.js';
import type { Importer } from './importer.js';
import type { Composite } from './nested.js';
import type { SignalContext, SignalHandlers } from './signal.js';
import type { Wrapping } from './wrapping.js';

export const FOUND = '(found)';
export const FILES = '(files)';

export interface Handlers<P> {
  /** Rewrites old forms that `replacedBy` cannot express. Runs first, on values that may be secret or UNKNOWN. */
  translate?(values: ValueMap): ValueMap;
  /** Rules that the schema cannot express. */
  check?(context: CheckContext<P>): void | Promise<void>;
  /** Implicit dependencies: a resource comes after all that provide a key that it names. Keys without a subject are ignored. */
  order?(context: OrderContext<P>): { provides?: readonly Key[]; after?: readonly Key[] };

  /**
   * Updatable properties among those changed that call for a replacement all the same. It must change nothing.
   * It is also asked when nothing has changed, so that a policy can demand a replacement on every update.
   */
  replaceOn?(next: PlannedMembers<P>, change: Change<P>, data: ResourceState<P>['data']): readonly (keyof P & string)[];
  /** What an update in place costs. It must change nothing. Where a value is not known yet, it gives the worst case. */
  updateEffect?(next: PlannedMembers<P>, change: Change<P>, data: ResourceState<P>['data']): Effect | undefined;
  /** What deleting the resource costs, also as part of a replacement. It only reads. */
  deleteEffect?(context: ReadContext<P>): Effect | undefined | Promise<Effect | undefined>;
  /**
   * Whether a resource whose create, update or check failed can be kept and mended in place. Without this, one whose
   * create failed is replaced, and any other is kept if `read` finds it.
   */
  usable?(context: ReadContext<P>): Promise<boolean>;
  /**
   * What only one resource can hold at a time, such as an address. Before another resource takes one of these, an
   * outgoing holder is asked to `release`; a type that has no `release` is deleted first.
   */
  claims?(state: Pick<ResourceState<P>, 'properties' | 'data'>): readonly string[];
  release?(context: Context<P>): Promise<void>;
  /** Undoes `release`, when a rollback returns to this resource. */
  reclaim?(context: Context<P>): Promise<void>;

  /**
   * Finds what an unfinished `create` made, by `context.marker` or a unique key, and gives its physical id.
   * A mere look-alike is not it: throw an error that names the candidates.
   */
  find?(context: ReadContext<P>): Promise<string | undefined>;
  /**
   * Makes the resource, records its physical id at once, and waits until it is ready. The intent is durable before it
   * runs. After a crash `find` runs, then this again, so it skips what is done.
   * A type that records no physical id gets one made up.
   */
  create?(context: Context<P>): Promise<void>;
  /** May run again after a crash, perhaps towards other properties, so it works from what the cloud has. */
  update?(context: Context<P>, change: Change<P>): Promise<void>;
  /** Succeeds if the resource is already gone. After an unfinished `create` there may be data and no physical id. */
  delete?(context: Context<P>): Promise<void>;
  /** The cloud's document, which is the attribute `show`; `undefined` if the resource is gone. */
  read?(context: ReadContext<P>): Promise<Document | undefined>;

  /**
   * The properties that were changed by hand, with the values that the cloud has now (`undefined` for one that was
   * removed); `undefined` if the resource is gone. What the cloud fills in itself, or another resource manages, is left
   * out. A repair is an `update` with these as the previous values, or a replacement. Without this, only `read` is asked
   * whether the resource is gone.
   */
  observe?(context: ReadContext<P>): Promise<Readonly<Record<string, unknown>> | undefined>;
  /** For a type that only reads the cloud. It runs in every plan and apply, and `values` then hold its result under `FOUND`. */
  lookUp?(properties: P, cloud: Cloud): Promise<unknown>;
  /** How much it takes of each quota, by the names that a plugin's `quotas` give. What is not known counts as nothing. */
  usage?(properties: PlannedMembers<P>, cloud: Cloud): Usage | Promise<Usage>;

  suspend?(context: Context<P>): Promise<void>;
  resume?(context: Context<P>): Promise<void>;
  /** Heat's "check" action: throws if the resource is unwell. Without this, it is well if `read` finds it. */
  verify?(context: Context<P>): Promise<void>;
  /** Saves the resource's contents, and gives what `restore` and `deleteSnapshot` need. Also runs for `deletion_policy: Snapshot`. */
  snapshot?(context: Context<P>): Promise<Json>;
  deleteSnapshot?(context: ReadContext<P>, snapshot: Json): Promise<void>;
  /** Properties to lay over the template's, so that the resource is made from the snapshot; `undefined` removes one. */
  restore?(snapshot: Json, properties: P): Readonly<Record<string, Json | undefined>>;

  readonly handover?: Handover<P>;
  readonly signal?: SignalHandlers<P>;
  /** Takes what another resource `tell`s it on a signal, and gives the reason for that one's event. */
  hear?(context: SignalContext<P>, message: Json): string;

  /** Members to lay over the template's metadata when it is read. A guest's poll runs it, so it gets no cloud. */
  addedMetadata?(context: Omit<ReadContext<P>, 'cloud'>): Promise<Readonly<Record<string, unknown>> | undefined>;
  /** Runs after an update, and after a signal has changed the metadata: for a type that keeps a copy of it elsewhere. */
  copyMetadata?(context: ReadContext<P>): Promise<void>;
  /** For a resource that is a key to others: whether it lets its holder read that one, and meet its creation policy. */
  keyOpens?(state: ResourceState<P>, target: ResourceAddress, find: FindResource): Promise<boolean>;

  /** What `get_resource` gives, where that is not the physical id. */
  referenceId?(state: ResourceState<P>): Value;
  readonly composite?: Composite<P>;
}

export interface ResourceType<S extends Props = Props> extends Handlers<Infer<S>> {
  readonly type: string;
  readonly description: string;
  /** The service that the cloud must have, such as `network`. */
  readonly service?: string;
  /** What to use instead; shown as a warning. */
  readonly deprecated?: string;
  /** For an old name of another type: that type. An operator's plugin for it applies here too. */
  readonly successor?: string;
  readonly properties: S;
  /** Another type does its work. Its snapshots are that type's, if it has a `restore` of its own. */
  readonly wraps?: Wrapping<Infer<S>>;
  /** Filled in by the engine: what a resource of a wrapper amounts to. */
  wrapped?(properties: Record<string, unknown>): { type: string; properties: Record<string, unknown> };
  /** Takes any property, and has any attribute. */
  readonly open?: boolean;
  /** Its `values` hold the stack's `files` and `environment` under `FILES`, and a change to those updates it. */
  readonly takesFiles?: boolean;
  readonly updatePolicy?: Props;
  readonly attributes?: Readonly<Record<string, Attribute<Infer<S>>>>;
  /** For a type whose attributes' names are not fixed: one that it does not declare. */
  otherAttribute?(name: string): Attribute<Infer<S>>;
  /** Its handlers touch nothing outside the store, so the engine need not commit before it runs them. */
  readonly local?: boolean;
}

/** Declares a type. The schema gives the handlers their types. */
export function defineResource<S extends Props>(type: ResourceType<S>): ResourceType<S> {
  return type;
}

/** A kind of thing in the cloud that templates name. It serves `prop.idOf` and the custom constraint of the same name. */
export interface Finder {
  /** Such as `neutron.network`. */
  readonly kind: string;
  readonly service?: string;
  /** The id for a name or an id. It only reads, and throws `LookupFailed` when there is no match or several. */
  find(cloud: Cloud, nameOrId: string): Promise<string>;
}

export class LookupFailed extends Error {
  constructor(
    message: string,
    readonly suggestion?: string,
  ) {
    super(message);
  }
}

/** A custom constraint. `fault` says what is wrong with a value, or gives nothing. */
export function defineConstraint(
  name: string,
  fault: (value: string, cloud: Cloud) => string | undefined | Promise<string | undefined>,
): Finder {
  return {
    kind: name,
    async find(cloud, value) {
      const message = await fault(value, cloud);
      if (message) throw new LookupFailed(message);
      return value;
    },
  };
}

/** Amounts by quota, such as `{ cores: 2, 'memory (MB)': 4096 }`. */
export type Usage = Readonly<Record<string, number>>;

/** A service's quotas for the caller's project. */
export interface Quotas {
  readonly service: string;
  /** The names that `read` may give. It is called only if a plan needs more of one of them. */
  readonly names: readonly string[];
  /** Those without a limit are left out. */
  read(cloud: Cloud): Promise<Readonly<Record<string, { readonly limit: number; readonly used: number }>>>;
}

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
}
