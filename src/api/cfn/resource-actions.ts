// The two actions that guests call.

import type { PolicyReport } from '../../app/guests.js';
import type { ResourceState } from '../../app/index.js';
import { statusOf } from '../../app/index.js';
import { stackArn, stringifyJson, type Value } from '../../template/index.js';
import { Fault } from '../fault.js';

export function required(parameters: URLSearchParams, name: string): string {
  const value = parameters.get(name);
  if (!value) throw new Fault(400, 'MissingParameter', `The parameter ${name} is required.`);
  return value;
}

export function resourceDetail(instance: ResourceState, metadata: Value): object {
  const row = instance.stack;
  return {
    StackResourceDetail: {
      StackName: row.name,
      StackId: stackArn(row),
      LogicalResourceId: instance.name,
      PhysicalResourceId: instance.physicalId ?? '',
      ResourceType: instance.type,
      ResourceStatus: statusOf(instance),
      ResourceStatusReason: instance.reason,
      LastUpdatedTimestamp: new Date(instance.updatedAt ?? instance.createdAt),
      Description: '',
      Metadata: stringifyJson(metadata),
    },
  };
}

export function policyReportIn(parameters: URLSearchParams): PolicyReport {
  const reason = parameters.get('Reason') ?? undefined;
  return { uniqueId: required(parameters, 'UniqueId'), status: required(parameters, 'Status'), reason };
}
