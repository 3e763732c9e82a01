// How a type names the cloud's objects, so that the engine can hand one over, or get it out of another's way.

import type { Change, PlannedMembers, ReadContext } from './context.js';

/** What keys are made from. In a plan, text that is not known yet is a stand-in, and keys that hold it match nothing. */
export type KeyContext<P> = Pick<ReadContext<P>, 'properties' | 'data' | 'physicalId' | 'sibling' | 'idOf'>;

/** Something that only one resource can hold at a time. Plain text stands for a claim with just that key. */
export interface Claim {
  readonly key: string;
  /** Two claims with ranges clash only if those overlap. */
  readonly range?: readonly [first: bigint, last: bigint];
  /** Names it in messages. Give it only if the cloud is sure to refuse two holders, since a plan then refuses them. */
  readonly what?: string;
  /** `release` cannot give it up, so its holder must be deleted first. */
  readonly isFixed?: boolean;
}

export interface Footprint {
  /** The key of the object that the resource is. Another resource with this key takes that object over as it is. */
  readonly is?: string;
  /** By property, the keys of the objects that the property makes, and that could also be resources of their own. */
  readonly has?: Readonly<Record<string, readonly string[]>>;
  /** More keys under which `holdersOf`, `isWanted` and a blocker's `needs` find it. */
  readonly keys?: readonly string[];
}

/** A step that something else in the cloud may be in the way of. */
export type BlockedStep<P> =
  | { readonly kind: 'delete'; readonly isFirst: boolean }
  | { readonly kind: 'release'; readonly keys: readonly string[] }
  | ({ readonly kind: 'update'; readonly next: PlannedMembers<P> } & Change<P>);

export interface Blocker {
  /** Such as `the port ID`. Without it the cloud allows the step, which only breaks what the holder has set up. */
  readonly what?: string;
  /** Keys that lead to the resource that can remove it. The first that any resource holds counts. */
  readonly heldBy: readonly string[];
  /** The key that the holder is asked to release, if not the one that found it. */
  readonly claim?: string;
  /** A holder that stays can come back only if some resource has one of these keys afterwards. */
  readonly needs?: readonly string[];
  /** No `release` can remove it, so a holder that stays is left to its own update. */
  readonly isOnlyNamed?: boolean;
}

/** The key of whichever resource has this physical id. */
export const objectKey = (physicalId: unknown): string => `object ${physicalId}`;

/** In the `changed` of `affects`: the resource has given something up, and taken it back. */
export const RECLAIMED = '(reclaimed)';

/** In `changed`: the resource has taken over from one of a deprecated type, or the other way round. */
export const TYPE = '(type)';
