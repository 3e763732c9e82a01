// An instance is one made, or intended, thing. A resource's name has several while a replacement is under way.

import type { StackRecord, Status } from '../../store/index.js';
import type { Json, Value, ValueMap } from '../../template/index.js';
import { risingId } from './ids.js';
import type { Lifecycle, LifecycleEvent } from './lifecycle.js';
import { nextState, PLANNED } from './lifecycle.js';
import type { ChildGoal } from './nested-goal.js';

export type DeletionPolicy = 'Delete' | 'Retain' | 'Snapshot';

/** What a delete needs to know of the template, since a delete never evaluates one. */
export interface Placement {
  readonly external?: boolean;
  /** Absent for `Delete`. */
  readonly deletionPolicy?: DeletionPolicy;
  /** The keys of its implicit dependencies. */
  readonly provides?: readonly string[];
  readonly after?: readonly string[];
  readonly deleteHooks?: readonly string[];
}

/** A resource's member `lifecycle`. */
export interface LifecycleRules {
  /** False lifts the protection at once. If it is absent, the protection lasts to the end of the operation. */
  readonly protect?: boolean;
  readonly ignore?: readonly string[];
  readonly replace?: 'create_first' | 'delete_first';
}

/** What a restore laid over the template's properties. It stays in force until the template changes those. */
export interface Restored {
  /** The restore's number. Absent in the plan of one that has not begun. */
  readonly operation?: number;
  /** The template's own values of those properties, encoded. */
  readonly written: string;
}

/** What features keep on an instance so that a crash cannot lose it. Each member has one writer, named beside it. */
export interface FeatureState {
  /** apply/step.ts: the operations that created it and last updated it. */
  createdIn?: number;
  updatedIn?: number;
  /** apply/hooks.ts: the hook that it waits at, the ticket in that pause's URLs, and whether the answer was to abort. */
  hook?: string;
  hookTicket?: string;
  hookAborted?: boolean;
  /** apply/hooks.ts: the hooks that were cleared during an operation. If that is resumed, it does not wait again. */
  cleared?: { operation: number; hooks: readonly string[] };
  /** apply/creation-policy.ts: its creation policy is not met yet, and takes its signals. */
  awaitsSignals?: boolean;
  /** apply/resize.ts: how many signals have asked for its nested stack to converge again, until that is done. */
  due?: number;
  /** apply/refresh-metadata.ts: since when the metadata that depends on it has been out of date. */
  signalledAt?: number;
  /** apply/refresh-metadata.ts: its type has yet to copy its metadata to where its guest reads that. */
  isUncopied?: boolean;
  /** apply/step.ts: when a create of it last went without a clear answer, so that the cloud may yet make a twin. */
  doubtedAt?: number;
  /** model/instance-record.ts: its stored state could not be read, so it can only be deleted or abandoned. */
  isUnreadable?: boolean;
  /** apply/reconverge.ts: for a provider, by the name of each group that feeds it, items for its list parameters. */
  fed?: Record<string, Readonly<Record<string, Json[]>>>;
  /** apply/snapshots.ts: its part of a snapshot that is being taken. `saved` is set once its handler has finished. */
  snapshot?: { id: string; startedAt: number; saved?: Json };
  /** apply/update.ts: the parts that it has left to other resources, until the update that wants them has ended. */
  lent?: { keys: readonly string[]; properties: readonly string[] };
  /** `transition`: the physical id that it had before it was found gone. */
  formerId?: string;
  /** apply/record.ts. */
  restored?: Restored;
  /** apply/record.ts: the rules that its template last gave it. */
  rules?: LifecycleRules;
  /** transfer/move.ts: the default name that it had before it was moved. */
  defaultName?: string;
  /** transfer/move.ts: the goals from before it was moved here. They lack it, so they may not delete it. */
  movedUnder?: readonly string[];
}

export interface Instance {
  readonly id: string;
  readonly stack: StackNode;
  readonly name: string;
  type: string;
  resolvedType: string;
  /** Only `transition` changes it. */
  readonly lifecycle: Lifecycle;
  /** What users see of the lifecycle, in Heat's words. */
  action: string;
  status: Status;
  reason: string;
  physicalId: string | undefined;
  /** False once it is replaced or removed, and only waits to be deleted. */
  current: boolean;
  /** The ids of the instances that it refers to or depends on. */
  requires: readonly string[];
  placement: Placement;
  readonly createdAt: number;
  updatedAt: number | null;
  /** The resolved properties that were last applied in full, or that its create was given. */
  values: ValueMap;
  /** The id that each name given in the properties resolved to, by kind and name. */
  names: Record<string, string> | undefined;
  /** For a provider: its file, or where it was published. */
  source: string | undefined;
  metadata: Value;
  updatePolicy: ValueMap;
  /** What its type's handlers have recorded. */
  data: Readonly<Record<string, Json | undefined>>;
  /** Attributes that need not be fetched again. */
  attributes: ValueMap;
  readonly features: FeatureState;
}

/** One stack of a tree, with its instances. */
export class StackNode {
  private readonly byName = new Map<string, Instance[]>();
  private listed: readonly Instance[] | undefined;
  /** The resources that lead here from the root stack. */
  readonly path: readonly string[];
  /** The resource of the parent stack that this stack is. */
  parentResource: Instance | undefined;
  /** Decoded from the record when it is first needed. */
  goal: ChildGoal | undefined;

  constructor(
    public row: StackRecord,
    readonly parent: StackNode | undefined,
  ) {
    this.path = parent ? [...parent.path, row.parentResource ?? ''] : [];
  }

  get size(): number {
    return this.byName.size;
  }

  named(name: string): readonly Instance[] {
    return this.byName.get(name) ?? [];
  }

  current(name: string): Instance | undefined {
    return this.byName.get(name)?.find((instance) => instance.current);
  }

  /** The list stays as it is when the stack changes. */
  instances(): readonly Instance[] {
    if (this.listed) return this.listed;
    const all: Instance[] = [];
    for (const named of this.byName.values()) for (const instance of named) all.push(instance);
    this.listed = all;
    return all;
  }

  add(instance: Instance): void {
    this.listed = undefined;
    this.byName.set(instance.name, this.named(instance.name).concat(instance));
  }

  remove(instance: Instance): void {
    this.listed = undefined;
    const rest = this.named(instance.name).filter((other) => other !== instance);
    if (rest.length > 0) this.byName.set(instance.name, rest);
    else this.byName.delete(instance.name);
  }
}

export const NO_VALUES: ValueMap = new Map();
const NOTHING = Object.freeze({});

export function newInstance(
  stack: StackNode,
  { name, type }: Pick<Instance, 'name' | 'type'>,
  resolvedType: string,
  createdAt: number,
): Instance {
  return {
    id: risingId(),
    stack,
    name,
    type,
    resolvedType,
    lifecycle: PLANNED,
    action: 'INIT',
    status: 'COMPLETE',
    reason: '',
    physicalId: undefined,
    current: true,
    requires: [],
    placement: NOTHING,
    createdAt,
    updatedAt: null,
    values: NO_VALUES,
    names: undefined,
    source: undefined,
    metadata: null,
    updatePolicy: NO_VALUES,
    data: NOTHING,
    attributes: NO_VALUES,
    features: {},
  };
}

/** Whatever will write an instance that has changed: an owner's journal, or the rows of an adoption or a move. */
export interface Recorder {
  touch(instance: Instance): void;
}

/** The only writer of an instance's lifecycle. It throws if the event cannot come in the present state. */
export function transition(recorder: Recorder, instance: Instance, event: LifecycleEvent): void {
  (instance as { lifecycle: Lifecycle }).lifecycle = nextState(instance.lifecycle, event);
  // With no id, no handler can send a delete for what is believed gone.
  if (event.kind === 'found-gone') [instance.features.formerId, instance.physicalId] = [instance.physicalId, undefined];
  recorder.touch(instance);
}

export function mergeData(instance: Instance, data: Instance['data']): void {
  instance.data = Object.fromEntries(
    Object.entries({ ...instance.data, ...data }).filter(([, value]) => value !== undefined),
  );
}

export const pathOf = (instance: Instance): string[] => [...instance.stack.path, instance.name];

/** False once its record has been dropped. */
export const isRecorded = (instance: Instance): boolean => instance.stack.named(instance.name).includes(instance);

/** Whether removing it from its stack leaves it in the cloud. */
export const isRetained = ({ placement }: Instance): boolean =>
  placement.external === true || placement.deletionPolicy === 'Retain';

/** Whether it, or a resource that holds it, is replaced or removed. */
export function isOutgoing(instance: Instance | undefined): boolean {
  return instance !== undefined && (!instance.current || isOutgoing(instance.stack.parentResource));
}
