// What a resource type's handlers are given.
import type { Cloud } from '../openstack/cloud.js';
import type { Path } from '../template/diagnostics/diagnostic.js';
import type { Json, Unknown, Value, ValueMap } from '../template/values/value.js';
import type { Deployments } from './deployment.js';
import type { GuestAccess } from './guest.js';
import type { Notices } from './notice.js';
import type { SoftwareConfigReader, SoftwareConfigs } from './software-config.js';

/** Properties before an apply: any of them, at any depth, may be UNKNOWN. */
export type Planned<T> =
  Unknown | (T extends readonly (infer Item)[] ? Planned<Item>[] : T extends object ? PlannedMembers<T> : T);
export type PlannedMembers<T> = { readonly [K in keyof T]: Planned<T[K]> };

export interface StackInfo {
  readonly id: string;
  readonly name: string;
  readonly rootId: string;
  readonly projectId: string;
}

/** A resource as it is recorded. */
export interface ResourceState<P> {
  /** Its name in the template. */
  readonly name: string;
  readonly stack: StackInfo;
  /** Converted to the schema, with defaults filled in, old names translated and names resolved to ids. */
  readonly properties: P;
  /** The same as exact values, with their secret marks. */
  readonly values: ValueMap;
  readonly metadata: Value;
  readonly physicalId: string | undefined;
  /** What the handlers have recorded. It is encrypted at rest. */
  readonly data: Readonly<Record<string, Json | undefined>>;
  readonly guest: GuestAccess;
  /** The resource of this stack or its relatives that `get_resource` gave this for. A signal to it wakes `waitFor`. */
  sibling(reference: string): (ResourceState<Record<string, unknown>> & { readonly type: string }) | undefined;
}

/** For handlers that only read. */
export interface ReadContext<P> extends ResourceState<P> {
  readonly cloud: Cloud;
  readonly softwareConfigs: SoftwareConfigReader;
  readonly deployments: Deployments;
  /** Unique to this instance and fixed before its first call. It rides in calls, so that `find` can tell what they made. */
  readonly marker: string;
  /** `STACK-RESOURCE-SUFFIX`, as Heat names things, at most `limit` characters long. The suffix is unique to this instance. */
  defaultName(limit?: number): string;
  /** The physical ids of this type's resources in all the project's stacks, as when the plan or operation first asked. */
  recordedIds(type: string): Promise<ReadonlySet<string>>;
  /** The other resources of the stack and its relatives that have this key on record, from `claims` or `footprint`. */
  holdersOf(key: string): (ResourceState<Record<string, unknown>> & { readonly isOutgoing: boolean })[];
  /** Whether another resource will have this key once the update is done. If so, leave the object to that one. */
  isWanted(key: string): Promise<boolean>;
  /** The id behind a name that a property's constraint of this kind has checked, or else the text itself. */
  idOf(kind: string, given: string): string;
  /** For a resource that was found gone, and so has no physical id: the one that it had. */
  readonly formerId: string | undefined;
}

export interface Context<P> extends ReadContext<P> {
  readonly softwareConfigs: SoftwareConfigs;
  readonly notices: Notices;
  /** An earlier run of this action was cut short or failed, so part of its work may be done. */
  readonly resumed: boolean;
  /** When this action first started, in milliseconds since the epoch. */
  readonly startedAt: number;
  /** Fires when the operation is cancelled, superseded or out of time. Let calls finish; only waits stop. */
  readonly signal: AbortSignal;
  /** The signal has fired, and no other process or operation is going to carry this action on. */
  readonly isAbandoned: boolean;
  /** Makes progress durable. `data` is merged into what is there, and `undefined` removes a key. */
  record(progress: { physicalId?: string; data?: Readonly<Record<string, Json | undefined>> }): Promise<void>;
  /** Call it before sending again a create that had no clear answer. What `find` later finds twice is then deleted. */
  mayArriveLate(): Promise<void>;
  /** Asks at once and then ever more slowly, until `check` gives something other than `undefined` or `false`. */
  waitFor<T>(what: string, check: () => Promise<T | undefined | false>, pace?: Pace): Promise<T>;
  sleep(milliseconds: number): Promise<void>;
  /** Ask before waiting for a guest. True if none runs in this cloud: an event says so, and the wait counts as met. */
  standIn(): Promise<boolean>;
  readonly guestsCanReport: CheckContext<P>['guestsCanReport'];
}

export interface Change<P> {
  /** The properties that were last applied in full. */
  readonly previous: P;
  /** Those that differ, and those that an unfinished update may have touched. */
  readonly changed: ReadonlySet<keyof P & string>;
}

/** For a type's own validation. It runs in a plan, and again at apply when all is known. */
export interface CheckContext<P> {
  readonly properties: PlannedMembers<P>;
  readonly values: ValueMap;
  /** Absent in `validate`, which uses no cloud. */
  readonly cloud: Cloud | undefined;
  /** For an update in place: the properties that were last applied. */
  readonly previous?: P;
  readonly hasCreationPolicy: boolean;
  /** Whether the resource's template has a resource of this name. */
  isInTemplate(name: string): boolean;
  /** False if a guest would have no way to reach Convect. */
  guestsCanReport(): Promise<boolean>;
  readonly report: {
    error(property: string | Path, message: string, suggestion?: string): void;
    /** An error in another service's words, which the API passes on with nothing added. */
    relay(property: string | Path, message: string, suggestion?: string): void;
    /** An error in the change from `previous`, where the template itself is valid. */
    refuse(property: string | Path, message: string, suggestion?: string): void;
    warning(property: string | Path, message: string, suggestion?: string): void;
  };
}

/** Names a relation to a thing: `['subnet', network]` is "a subnet of that network". */
export type Key = readonly [kind: string, subject: unknown];

/**
 * For declaring implicit dependencies. Properties are as written, with parameters filled in, old names translated and
 * an opaque string in place of each reference to another resource. They are not checked yet, and names are not resolved.
 */
export interface OrderContext<P> {
  readonly properties: Partial<P>;
  /** The opaque string that stands for `get_resource` of this resource. */
  readonly reference: string;
  /** The resource of the same stack that a value refers to, if it refers to one. */
  sibling(reference: unknown): { type: string; properties: Record<string, unknown> } | undefined;
}

/** How often a wait looks. */
export interface Pace {
  /** The shortest pause. Give one for what a guest does, since its signal ends the pause. */
  readonly shortestMs?: number;
  /** The longest pause that a slow cloud may cause. By default it is about a second; give more for what takes long. */
  readonly patienceMs?: number;
  /** Names the list through which it looks, with `Service.poll`. Many waits on one list look more often. */
  readonly sharedBy?: string;
  /** How long the call took that has just started the work. The wait then pauses first, as if that call had been a look. */
  readonly startMs?: number;
}
