// An instance in the form that the store keeps. Its state is two lines: flat JSON, and then its exact values.
import type { EventRow, ResourceRecord } from '../../store/index.js';
import { decodeValue, encodeValue, hasSecret, type Value, type ValueMap } from '../../template/index.js';
import type { Instance, StackNode } from './instance.js';
import { NO_VALUES } from './instance.js';

type ExactValues = [values: ValueMap, metadata: Value, updatePolicy: ValueMap, attributes: ValueMap];

export function instanceToRecord(instance: Instance): ResourceRecord {
  const { values, metadata, updatePolicy, attributes, data, lifecycle, placement, features, names, source } = instance;
  const exact: ExactValues = [values, metadata, updatePolicy, attributes];
  const flat = { ...lifecycle, ...placement, ...features, names, source };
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
    createdAt: instance.createdAt,
    updatedAt: instance.updatedAt,
  };
}

export function instanceFromRecord(stack: StackNode, record: ResourceRecord): Instance {
  const split = record.state.indexOf('\n');
  const [flat, data] = JSON.parse(record.state.slice(0, split));
  const [values, metadata, updatePolicy, attributes] = decodeValue(record.state.slice(split + 1)) as ExactValues;
  const { phase, unfinished, damaged, answered, unhealthy, unsettled, released, snapshotDue, ...rest } = flat;
  const { external, deletionPolicy, provides, after, deleteHooks, names, source, ...features } = rest;
  // Formats 1 and 2 stored a failed check as a user's mark, which would have the resource replaced unread.
  const health = unhealthy && unfinished?.action === 'CHECK' ? { damaged: true } : { damaged, unhealthy };
  return {
    id: record.id,
    stack,
    name: record.name,
    type: record.type,
    resolvedType: record.resolvedType,
    lifecycle: { phase, unfinished, answered, unsettled, released, snapshotDue, ...health },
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
export function instanceEvent(instance: Instance, time: number, properties: string | null = null): EventRow {
  const { stack, name, type, physicalId = null, action, status, reason } = instance;
  const subject = { rootId: stack.row.rootId, stackId: stack.row.id, resourceName: name, resourceType: type };
  return { ...subject, kind: null, physicalId, action, status, reason, properties, time };
}
