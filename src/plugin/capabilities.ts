// What a type may do beyond its core. Each capability is optional, and stands by itself.

import type { Cloud } from '../openstack/cloud.js';
import type { Json, ValueMap } from '../template/index.js';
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
import type { BlockedStep, Blocker, Claim, Footprint, KeyContext } from './footprint.js';
import type { Handover } from './handover.js';
import type { Effect } from './impact.js';
import type { Usage } from './quota.js';

/** Rules of its own, which a plan checks. */
export interface Validation<P> {
  /** Rewrites old forms that `replacedBy` cannot express. Runs first, on values that may be secret or UNKNOWN. */
  translate?(values: ValueMap): ValueMap;
  /** Rules that the schema cannot express. */
  check?(context: CheckContext<P>): void | Promise<void>;
  /** How much it takes of each quota, by the names that a plugin's `quotas` give. What is not known counts as nothing. */
  usage?(properties: PlannedMembers<P>, cloud: Cloud): Usage | Promise<Usage>;
}

/** Its place among other resources. */
export interface Ordering<P> {
  /** Implicit dependencies: a resource comes after all that provide a key that it names. Keys without a subject are ignored. */
  order?(context: OrderContext<P>): { provides?: readonly Key[]; after?: readonly Key[] };
  /**
   * What its update (with `changed`), create or delete alters in the attributes of others: a kind of change that those
   * attributes follow, and the id that the others have or refer to. In a plan, a property may be UNKNOWN.
   */
  affects?(state: KeyContext<P>, changed?: ReadonlySet<string>): readonly Key[];
}

/** When it must be replaced, and how it makes way for its replacement. */
export interface Replacement<P> {
  /**
   * Updatable properties among those changed that call for a replacement all the same. It must change nothing.
   * It is also asked when nothing has changed, so that a policy can demand a replacement on every update.
   */
  replaceOn?(next: PlannedMembers<P>, change: Change<P>, data: ResourceState<P>['data']): readonly (keyof P & string)[];
  /**
   * Whether a resource whose create, update or check failed can be kept and mended in place. Without this, one whose
   * create failed is replaced, and any other is kept if `read` finds it.
   */
  usable?(context: ReadContext<P>): Promise<boolean>;
  /**
   * Whether a resource whose delete was refused or cut short has lost nothing that `reclaim` cannot give back, and is not
   * on its way out. Then a rollback can return to it. Without this, such a resource is replaced. It is asked only of
   * one that has a physical id.
   */
  isWhole?(context: ReadContext<P>): Promise<boolean>;
  /**
   * What only one resource can hold at a time, such as an address. Before another resource takes one of these, its
   * holder is asked to `release`; a type that has no `release` is deleted first, or updated first if it stays.
   */
  claims?(state: KeyContext<P>): readonly (string | Claim)[];
  /** The objects that it stands for, where another resource could stand for the same. */
  footprint?(state: KeyContext<P>): Footprint;
  /** What the cloud has in the way of a step. It only reads. */
  blockers?(context: ReadContext<P>, step: BlockedStep<P>): Promise<readonly Blocker[]>;
  /** Gives up at least what these keys stand for. It may run several times. */
  release?(context: Context<P>, keys: readonly string[]): Promise<void>;
  /** Undoes every `release`, as far as its properties still ask for those things. */
  reclaim?(context: Context<P>): Promise<void>;
}

/** What its changes cost. Plans show it, and consent and protection are checked against it. */
export interface Effects<P> {
  /** What an update in place costs. It must change nothing. Where a value is not known yet, it gives the worst case. */
  updateEffect?(
    next: PlannedMembers<P>,
    change: Change<P>,
    data: ResourceState<P>['data'],
    context?: ReadContext<P>,
  ): Effect | undefined | Promise<Effect | undefined>;
  /** What deleting the resource costs, also as part of a replacement. It only reads. */
  deleteEffect?(context: ReadContext<P>): Effect | undefined | Promise<Effect | undefined>;
}

/** Noticing what has happened to it outside Convect. */
export interface Inspection<P> {
  /**
   * The properties that were changed by hand, with the values that the cloud has now (`undefined` for one that was
   * removed); `undefined` if the resource is gone. What the cloud fills in itself, or another resource manages, is left
   * out. A repair is an `update` with these as the previous values, or a replacement. Without this, only `read` is asked
   * whether the resource is gone.
   */
  observe?(context: ReadContext<P>): Promise<Readonly<Record<string, unknown>> | undefined>;
  /** Heat's "check" action: throws if the resource is unwell. Without this, it is well if `read` finds it. */
  verify?(context: Context<P>): Promise<void>;
}

/** Stopping and starting with its stack. */
export interface Suspension<P> {
  suspend?(context: Context<P>): Promise<void>;
  resume?(context: Context<P>): Promise<void>;
}

/** Saving and restoring its contents. */
export interface Snapshots<P> {
  /** Saves the resource's contents, and gives what `restore` and `deleteSnapshot` need. Also runs for `deletion_policy: Snapshot`. */
  snapshot?(context: Context<P>): Promise<Json>;
  deleteSnapshot?(context: ReadContext<P>, snapshot: Json): Promise<void>;
  /** Properties to lay over the template's, so that the resource is made from the snapshot; `undefined` removes one. */
  restore?(snapshot: Json, properties: P): Readonly<Record<string, Json | undefined>>;
}

export interface Capabilities<P>
  extends Validation<P>,
    Ordering<P>,
    Replacement<P>,
    Effects<P>,
    Inspection<P>,
    Suspension<P>,
    Snapshots<P> {
  /** Passing between Convect and Heat. */
  readonly handover?: Handover<P>;
}
