// One made (or intended) thing. A name has several while a replacement is under way.
import type { ResourceRow, Status, Store } from '../store/index.js';
import { decodeValue, encodeValue, hasSecret, type Json, type Value, type ValueMap } from '../template/index.js';
import { risingId } from './ids.js';
import type { StackNode } from './tree.js';

export type DeletionPolicy = 'Delete' | 'Retain' | 'Snapshot';

/** The plain part of an instance's state. Members that are absent are false or empty. */
export interface Progress {
  /** `planned`: no handler has run. `creating` and `deleting`: one has started and not finished. */
  phase: 'planned' | 'creating' | 'live' | 'deleting';
  /** The action whose handler has started and not finished, and when it first did. */
  unfinished?: { action: string; startedAt: number };
  /** A create or update handler failed, or ran out of time. */
  damaged?: boolean;
  /** Its create was stopped in a wait, before it had an id and with every call answered. */
  answered?: boolean;
  /** A check failed, or a user said so. The next update replaces it. */
  unhealthy?: boolean;
  /** Properties that an unfinished update may have touched. */
  unsettled?: string[];
  released?: boolean;
  /** Its deletion has begun, and the snapshot that its policy asks for is still to be taken. */
  snapshotDue?: boolean;
  external?: boolean;
  deletionPolicy?: DeletionPolicy;
  /** For a provider: its file, or where it was published. */
  source?: string;
  /** The id that each name given in the properties resolved to, by kind and name. */
  names?: Record<string, string>;
  provides?: readonly string[];
  after?: readonly string[];
  deleteHooks?: readonly string[];
  /** Counts the signals that have asked for its nested stack to converge again, until that is done. */
  due?: number;
  /** For a provider: by the name of each group that feeds it, items to add to its list parameters. */
  fed?: Record<string, Readonly<Record<string, Json[]>>>;
  /** Its creation policy is not met yet, and takes its signals. */
  awaitsSignals?: boolean;
  /** The hook that it waits at. */
  hook?: string;
  /** Names this pause in the one-time URLs. */
  hookTicket?: string;
  hookAborted?: boolean;
  /** The default name that it had before it was moved. */
  defaultName?: string;
  /** The goals from before it was moved here. They lack it, so they may not delete it. */
  movedUnder?: readonly string[];
  /** The hooks that were cleared during an operation. If it is resumed, it does not wait at them again. */
  cleared?: { operation: number; hooks: readonly string[] };
}

export interface Instance {
  readonly id: string;
  readonly stack: StackNode;
  readonly name: string;
  type: string;
  resolvedType: string;
  action: string;
  status: Status;
  reason: string;
  physicalId: string | undefined;
  current: boolean;
  requires: readonly string[];
  readonly createdAt: number;
  updatedAt: number | null;
  /** The resolved properties that were last applied in full, or that its create was given. */
  values: ValueMap;
  metadata: Value;
  updatePolicy: ValueMap;
  data: Readonly<Record<string, Json | undefined>>;
  /** Attributes that need not be fetched again. */
  attributes: ValueMap;
  readonly progress: Progress;
}

export const NO_VALUES: ValueMap = new Map();
const NO_DATA = Object.freeze({});

export function newInstance(stack: StackNode, name: string, type: string, resolvedType: string): Instance {
  return {
    id: risingId(),
    stack,
    name,
    type,
    resolvedType,
    action: 'INIT',
    status: 'COMPLETE',
    reason: '',
    physicalId: undefined,
    current: true,
    requires: [],
    createdAt: Date.now(),
    updatedAt: null,
    values: NO_VALUES,
    metadata: null,
    updatePolicy: NO_VALUES,
    data: NO_DATA,
    attributes: NO_VALUES,
    progress: { phase: 'planned' },
  };
}

export function mergeData(instance: Instance, data: Instance['data']): void {
  instance.data = Object.fromEntries(
    Object.entries({ ...instance.data, ...data }).filter(([, value]) => value !== undefined),
  );
}

export const pathOf = (instance: Instance): string[] => [...instance.stack.path, instance.name];

export function instanceToRow(store: Store, instance: Instance): ResourceRow {
  const { values, metadata, updatePolicy, attributes, data, progress } = instance;
  const exact: Value = [values, metadata, updatePolicy, attributes];
  // Two lines: the plain part as JSON, which holds no line break, and then the exact values.
  const state = `${JSON.stringify([progress, data])}\n${encodeValue(exact)}`;
  return {
    id: instance.id,
    rootId: instance.stack.row.rootId,
    stackId: instance.stack.row.id,
    name: instance.name,
    type: instance.type,
    resolvedType: instance.resolvedType,
    action: instance.action,
    status: instance.status,
    reason: instance.reason,
    physicalId: instance.physicalId ?? null,
    current: Number(instance.current),
    requires: instance.requires.join(' '),
    state: Object.keys(data).length > 0 || hasSecret(exact) ? store.cipher.seal(state) : state,
    createdAt: instance.createdAt,
    updatedAt: instance.updatedAt,
  };
}

export function instanceFromRow(store: Store, stack: StackNode, row: ResourceRow): Instance {
  const state = store.cipher.open(row.state);
  const split = state.indexOf('\n');
  const [progress, data] = JSON.parse(state.slice(0, split));
  const [values, metadata, updatePolicy, attributes] = decodeValue(state.slice(split + 1)) as [
    ValueMap,
    Value,
    ValueMap,
    ValueMap,
  ];
  return {
    id: row.id,
    stack,
    name: row.name,
    type: row.type,
    resolvedType: row.resolvedType,
    action: row.action,
    status: row.status,
    reason: row.reason,
    physicalId: row.physicalId ?? undefined,
    current: row.current === 1,
    requires: row.requires ? row.requires.split(' ') : [],
    createdAt: row.createdAt,
    updatedAt: row.updatedAt,
    values,
    metadata,
    updatePolicy: updatePolicy.size > 0 ? updatePolicy : NO_VALUES,
    data,
    attributes: attributes.size > 0 ? attributes : NO_VALUES,
    progress,
  };
}
