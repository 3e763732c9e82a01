// The two actions that guests call.
import { type Instance, type Supervisor, signalResource } from '../../engine/index.js';
import { statusOf } from '../../runtime/reports.js';
import { stackArn, stringifyJson, type Value } from '../../template/index.js';
import { Fault } from '../fault.js';

export function required(parameters: URLSearchParams, name: string): string {
  const value = parameters.get(name);
  if (!value) throw new Fault(400, 'MissingParameter', `The parameter ${name} is required.`);
  return value;
}

export function resourceDetail(instance: Instance, metadata: Value): object {
  const { row } = instance.stack;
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

export async function signalPolicy(
  supervisor: Supervisor,
  instance: Instance,
  parameters: URLSearchParams,
): Promise<object> {
  const [UniqueId, Status] = [required(parameters, 'UniqueId'), required(parameters, 'Status')];
  if (!instance.features.awaitsSignals)
    throw new Fault(
      400,
      'NotSupported',
      `${instance.name} is ${statusOf(instance)}, and no CreationPolicy of it waits for a signal.`,
    );
  const Reason = `Received ${Status} signal with UniqueId ${UniqueId}`;
  await signalResource(supervisor, instance.stack.row, instance.name, { UniqueId, Status, Reason }, instance);
  return {};
}
