import type { ResourceView, StackView } from '../../app/index.js';
import { statusOf } from '../../app/index.js';
import { lazyMap, stackArn, stringifyJson, unwrap, type Value } from '../../template/index.js';
import { Fault, notFound } from '../fault.js';
import { STACK } from '../heat/format.js';
import { required, resourceDetail } from './resource-actions.js';
import type { UserCall } from './user-call.js';

export type Action = (call: UserCall) => Promise<object>;

const dateOf = (time: number | null): Date | undefined => (time === null ? undefined : new Date(time));

export function textOf(value: Value): string {
  const plain = unwrap(value);
  return typeof plain === 'string' ? plain : stringifyJson(plain);
}

const stackSummary = (stack: StackView): object => ({
  StackId: stackArn(stack),
  StackName: stack.name,
  StackStatus: statusOf(stack),
  StackStatusReason: stack.reason,
  CreationTime: dateOf(stack.createdAt),
  LastUpdatedTime: dateOf(stack.updatedAt),
  DeletionTime: dateOf(stack.deletedAt),
});

const liveStacks = async ({ run }: UserCall): Promise<StackView[]> => (await run('searchStacks', {})).stacks;

async function stackDetail(call: UserCall, stack: StackView): Promise<object> {
  type Output = { output_key: string; output_value: Value; description: string };
  const { outputs = [] } = (await call.rest<{ stack: { outputs?: Output[] } }>('GET', STACK, { stack })).stack;
  return {
    ...stackSummary(stack),
    Description: stack.description,
    DisableRollback: !stack.rollback,
    TimeoutInMinutes: stack.timeoutMinutes,
    Capabilities: [],
    NotificationARNs: [],
    Tags: stack.tags.map((tag) => ({ Key: tag.split('=', 1)[0], Value: tag.replace(/^[^=]*=?/, '') })),
    Parameters: Object.entries<Value>(stack.parameters).map(([ParameterKey, value]) => ({
      ParameterKey,
      ParameterValue: textOf(value),
    })),
    Outputs: outputs.map(({ output_key, output_value, description }) => ({
      OutputKey: output_key,
      OutputValue: output_value === null ? undefined : textOf(output_value),
      Description: description,
    })),
  };
}

const resourceSummary = (resource: ResourceView): object => ({
  LogicalResourceId: resource.name,
  PhysicalResourceId: resource.physicalId ?? '',
  ResourceType: resource.type,
  ResourceStatus: statusOf(resource),
  ResourceStatusReason: resource.reason,
});

async function stackOfResource(call: UserCall, physicalId: string): Promise<StackView> {
  const stackId = await call.run('findStackOfResource', { physicalId });
  if (stackId === undefined) throw notFound('Resource', physicalId);
  return call.stack(stackId);
}

interface RestEvent {
  readonly id: string;
  readonly event_time: string;
  readonly resource_name: string;
  readonly physical_resource_id: string | null;
  readonly resource_type?: string;
  readonly resource_status: string;
  readonly resource_status_reason: string;
}

async function eventsOf(call: UserCall, stack: StackView): Promise<Iterable<object>> {
  const query = { sort_dir: 'desc' };
  const { events } = await call.rest<{ events: Iterable<RestEvent> }>('GET', `${STACK}/events`, { stack, query });
  const types = new Map((await call.run('searchResources', { stack })).map(({ name, type }) => [name, type]));
  return lazyMap(events, (event) => ({
    StackId: stackArn(stack),
    StackName: stack.name,
    EventId: event.id,
    Timestamp: new Date(event.event_time),
    LogicalResourceId: event.resource_name,
    PhysicalResourceId: event.physical_resource_id,
    ResourceType:
      event.physical_resource_id === stack.id ? 'AWS::CloudFormation::Stack' : types.get(event.resource_name),
    ResourceStatus: event.resource_status,
    ResourceStatusReason: event.resource_status_reason,
  }));
}

function* chained<Item>(lists: readonly Iterable<Item>[]): Generator<Item> {
  for (const list of lists) yield* list;
}

const namedOrAll = async (call: UserCall): Promise<StackView[]> =>
  call.parameters.has('StackName') ? [await call.stack()] : liveStacks(call);

export const readingActions: Record<string, Action> = {
  async ListStacks(call) {
    const wanted = [...call.parameters].flatMap(([name, value]) =>
      name.startsWith('StackStatusFilter.member.') ? value : [],
    );
    const stacks = (await liveStacks(call)).filter((stack) => wanted.length === 0 || wanted.includes(statusOf(stack)));
    return {
      StackSummaries: stacks.map((stack) => ({ ...stackSummary(stack), TemplateDescription: stack.description })),
    };
  },
  async DescribeStacks(call) {
    const Stacks: object[] = [];
    for (const stack of await namedOrAll(call)) Stacks.push(await stackDetail(call, stack));
    return { Stacks };
  },
  async DescribeStackEvents(call) {
    const byStack: Iterable<object>[] = [];
    for (const stack of await namedOrAll(call)) byStack.push(await eventsOf(call, stack));
    return { StackEvents: chained(byStack) };
  },
  async DescribeStackResource(call) {
    const name = required(call.parameters, 'LogicalResourceId');
    const { resource, metadata } = await call.run('getMetadata', { stack: await call.stack(), name });
    return resourceDetail(resource, metadata);
  },
  async DescribeStackResources(call) {
    const [physicalId, name] = [call.parameters.get('PhysicalResourceId'), call.parameters.get('LogicalResourceId')];
    if (physicalId && call.parameters.has('StackName'))
      throw new Fault(400, 'InvalidParameterCombination', 'Give StackName or PhysicalResourceId, not both.');
    const stack = physicalId ? await stackOfResource(call, physicalId) : await call.stack();
    const resources = await call.run('searchResources', { stack });
    const wanted = resources.filter((resource) => !name || resource.name === name);
    return {
      StackResources: lazyMap(wanted, (resource) => ({
        ...resourceSummary(resource),
        StackId: stackArn(stack),
        StackName: stack.name,
        Timestamp: dateOf(resource.updatedAt ?? resource.createdAt),
      })),
    };
  },
  async ListStackResources(call) {
    const resources = await call.run('searchResources', { stack: await call.stack() });
    return {
      StackResourceSummaries: lazyMap(resources, (resource) => ({
        ...resourceSummary(resource),
        LastUpdatedTimestamp: dateOf(resource.updatedAt ?? resource.createdAt),
      })),
    };
  },
  GetTemplate: async (call) => ({
    TemplateBody: textOf(await call.rest<Value>('GET', `${STACK}/template`, { stack: await call.stack() })),
  }),
  // Convect knows no prices.
  EstimateTemplateCost: async () => ({ Url: '' }),
};
