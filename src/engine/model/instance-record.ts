// An instance in the form that the store keeps. Its state is two lines: flat JSON, and then its exact values.
import type { NewEvent, ResourceRecord } from '../../store/index.js';
import { decodeValue, encodeValue, hasSecret, type Value, type ValueMap } from '../../template/index.js';
import { Refusal } from './errors.js';
import type { Instance, StackNode } from './instance.js';
import { NO_VALUES, newInstance, pathOf } from './instance.js';
import { SecretTexts } from './secrets.js';

type ExactValues = [values: ValueMap, metadata: Value, updatePolicy: ValueMap, attributes: ValueMap];

const UNREADABLE = 'Its record in the state is damaged. Restore a backup, or delete or abandon the stack.';

export function checkIsReadable(instance: Instance): void {
  if (instance.features.isUnreadable)
    throw new Refusal('not-supported', `The resource ${pathOf(instance).join('/')} cannot be read. ${UNREADABLE}`);
}

/** A create that the cloud never clearly answered, with what it takes to look for a twin once the instance is gone. */
export interface Doubt {
  readonly record: ResourceRecord;
  readonly stackName: string;
  readonly time: number;
}

export function doubtOf(instance: Instance): Doubt {
  // What the handlers have recorded is of the instance's own object, not of a twin.
  const record = instanceToRecord({ ...instance, data: {} });
  return { record, stackName: instance.stack.row.name, time: instance.features.doubtedAt ?? 0 };
}

/** Whether a secret went into its physical id, as a hidden name goes into a key pair's. */
export function hasSecretId({ physicalId, values }: Instance): boolean {
  return physicalId !== undefined && hasSecret(values) && SecretTexts.in(values).isIn(physicalId);
}

export function instanceToRecord(instance: Instance): ResourceRecord {
  const { values, metadata, updatePolicy, attributes, data, lifecycle, placement, features, names, source } = instance;
  const exact: ExactValues = [values, metadata, updatePolicy, attributes];
  const flat = Object.assign({ names, source }, lifecycle, placement, features);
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
    current: instance.current,
    requires: instance.requires,
    state: `${JSON.stringify([flat, data])}\n${encodeValue(exact)}`,
    isSecret:
      Object.keys(data).length > 0 || Boolean(features.restored ?? features.fed ?? features.lent) || hasSecret(exact),
    hasSecretId: hasSecretId(instance),
    createdAt: instance.createdAt,
    updatedAt: instance.updatedAt,
  };
}

/** What a record's columns still tell. Its deletion policy is lost, so it counts as retained. */
function salvaged(stack: StackNode, record: ResourceRecord): Instance {
  const { id, action, physicalId, current, requires } = record;
  return {
    ...newInstance(stack, record, record.resolvedType, record.createdAt),
    ...{ id, action, physicalId: physicalId ?? undefined, current, requires },
    lifecycle: { phase: 'live', damaged: true },
    status: 'FAILED',
    reason: UNREADABLE,
    placement: { deletionPolicy: 'Retain' },
    features: { isUnreadable: true },
  };
}

export function instanceFromRecord(stack: StackNode, record: ResourceRecord): Instance {
  try {
    return decoded(stack, record);
  } catch {
    return salvaged(stack, record);
  }
}

function decoded(stack: StackNode, record: ResourceRecord): Instance {
  const split = record.state.indexOf('\n');
  const [flat, data] = JSON.parse(record.state.slice(0, split));
  const [values, metadata, updatePolicy, attributes] = decodeValue(record.state.slice(split + 1)) as ExactValues;
  // biome-ignore format: one line for each group of members
  const {
    phase, unfinished, damaged, answered, unhealthy, unsettled, released, snapshotDue, wasLive,
    external, deletionPolicy, provides, after, deleteHooks,
    names, source,
    ...features
  } = flat;
  // Formats 1 and 2 stored a failed check as a user's mark, which would have the resource replaced unread.
  const isFailedCheck = unhealthy && unfinished?.action === 'CHECK';
  return {
    id: record.id,
    stack,
    name: record.name,
    type: record.type,
    resolvedType: record.resolvedType,
    lifecycle: {
      phase,
      unfinished,
      answered,
      unsettled,
      released,
      snapshotDue,
      wasLive,
      damaged: isFailedCheck || damaged,
      unhealthy: isFailedCheck ? undefined : unhealthy,
    },
    action: record.action,
    status: record.status,
    reason: record.reason,
    physicalId: record.physicalId ?? undefined,
    current: record.current,
    requires: record.requires,
    placement: { external, deletionPolicy, provides, after, deleteHooks },
    createdAt: record.createdAt,
    updatedAt: record.updatedAt,
    values,
    names,
    source,
    metadata,
    updatePolicy: updatePolicy.size > 0 ? updatePolicy : NO_VALUES,
    data,
    attributes: attributes.size > 0 ? attributes : NO_VALUES,
    features,
  };
}

/** An event with the instance's present state. `properties` is JSON with its secrets masked. */
export function instanceEvent(instance: Instance, time: number, properties: string | null = null): NewEvent {
  const { stack, name, type, physicalId = null, action, status, reason } = instance;
  return {
    rootId: stack.row.rootId,
    stackId: stack.row.id,
    resourceName: name,
    resourceType: type,
    kind: null,
    physicalId,
    action,
    status,
    reason,
    properties,
    time,
    hasSecretId: hasSecretId(instance),
  };
}
