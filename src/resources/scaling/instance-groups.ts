// Groups of AWS::EC2::Instance, made from a launch configuration.
import {
  type CompositeState,
  defineResource,
  FOUND,
  fromPlain,
  type Handlers,
  hasUnknown,
  type Infer,
  isMap,
  isUnknown,
  type Json,
  type MemberDefinition,
  type Props,
  prop,
  type ResourceState,
  type ResourceType,
  type RolloutContext,
  reveal,
  toPlain,
  UNKNOWN,
  type Unknown,
  type Value,
} from '../../plugin/index.js';
import { ignored, type Pair, pairs } from '../ec2/common.js';
import { type Batching, batching, inService, minInService } from '../heat/group.js';
import { exactlyOne, known } from '../shared/checks.js';
import type { Capacity } from './capacity.js';
import { launchConfiguration, modelledOn } from './launch-configuration.js';
import { capacityFault, scalingGroup } from './scaling-group.js';

const shared = {
  AvailabilityZones: prop.list('Has no effect: Nova places the instances.').required(),
  LaunchConfigurationName: prop.string('A reference to the launch configuration.').updatable(),
  LoadBalancerNames: prop.list('References to the load balancers that follow its members.'),
  Tags: pairs("The instances' tags."),
};

type Shared = Infer<typeof shared> & { readonly VPCZoneIdentifier?: readonly string[] };
type Group = CompositeState<Shared>;

const DURATION = 'PT(?:(\\d+)H)?(?:(\\d+)M)?(?:(\\d+)S)?';
const LONGEST_PAUSE_SECONDS = 3600;

const rollingUpdate = prop.object('Has a new launch configuration applied to the members that exist.', {
  MinInstancesInService: minInService,
  MaxBatchSize: batching.max_batch_size,
  PauseTime: prop.string('The time between batches, such as PT1M30S.').default('PT0S').pattern(DURATION),
});

function batchingOf({ updatePolicy }: Group, name: string): Batching | undefined {
  const policy = updatePolicy.get(name) ?? null;
  if (policy === null || hasUnknown(policy)) return undefined;
  const given = toPlain(reveal(policy)) as NonNullable<typeof rollingUpdate.seen>;
  const [, hours = 0, minutes = 0, seconds = 0] = new RegExp(DURATION).exec(given.PauseTime) ?? [];
  const pause_time = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (pause_time > LONGEST_PAUSE_SECONDS) throw new Error('PauseTime is at most one hour.');
  return { min_in_service: given.MinInstancesInService, max_batch_size: given.MaxBatchSize, pause_time };
}

/** Known before the group exists, since its first members carry it in their tags. */
const groupName = ({ stack, name }: ResourceState<unknown>): string => `${stack.name}-${name}`;

function tagsOf(state: Group, nameKeys: readonly string[]): Value {
  const given = state.values.get('Tags') ?? [];
  if (hasUnknown(given) || !Array.isArray(given)) return given;
  const own = (state.properties.Tags ?? []).map(({ Key }) => Key);
  const keys = own.some((key) => key.startsWith('metering.')) ? nameKeys : ['metering.groupname', ...nameKeys];
  const added = keys.filter((key) => !own.includes(key)).map((Key): Pair => ({ Key, Value: groupName(state) }));
  return [...given, ...added.map(fromPlain)];
}

function instanceOf(state: Group, nameKeys: readonly string[]): MemberDefinition | Unknown {
  const { LaunchConfigurationName: reference, VPCZoneIdentifier: subnets } = state.properties;
  if (isUnknown(reference) || isUnknown(subnets)) return UNKNOWN;
  const configuration = reference ? state.sibling(reference) : undefined;
  if (reference && configuration?.type !== launchConfiguration.type)
    throw new Error(
      `LaunchConfigurationName must be a reference to a launch configuration, and "${reference}" is not.`,
    );
  const model = configuration ? fromPlain(configuration.data.model ?? {}) : (state.values.get(FOUND) ?? null);
  if (!isMap(model)) return UNKNOWN;
  const properties = new Map([...model, ...(configuration?.values ?? [])].filter(([, value]) => value !== null));
  properties.delete('InstanceId');
  properties.set('Tags', tagsOf(state, nameKeys));
  if (subnets?.[0]) properties.set('SubnetId', subnets[0]);
  return { type: 'AWS::EC2::Instance', properties, metadata: configuration?.metadata ?? undefined };
}

async function feedBalancers({ properties, nested, read, feed }: RolloutContext<Shared>): Promise<void> {
  if (!properties.LoadBalancerNames?.length) return;
  const plain = (value: Value): Json => toPlain(reveal(value)) as Json;
  const Members = await read(() =>
    inService(nested)
      .members()
      .map(({ name }) => ({
        id: plain(nested.reference(name)),
        address: plain(nested.attribute(name, 'PublicIp', [])),
      })),
  );
  const lists = { Members, Instances: Members.map(({ id }) => id) };
  await Promise.all(properties.LoadBalancerNames.map((balancer) => feed(String(balancer), lists)));
}

interface Kind<P> {
  /** The name of its update policy. */
  readonly policy: string;
  /** The tags that hold the group's name. */
  readonly nameKeys: readonly string[];
  capacity(properties: P): Capacity;
}

function instances<P extends Shared>({
  policy,
  nameKeys,
  capacity,
}: Kind<P>): Handlers<P> & Pick<ResourceType<Props>, 'updatePolicy'> {
  return {
    updatePolicy: { [policy]: rollingUpdate },
    referenceId: groupName,
    ...scalingGroup<P>({
      definedBy: 'LaunchConfigurationName',
      capacity,
      member: (state) => instanceOf(state, nameKeys),
      rolling: (state) => batchingOf(state, policy),
      announce: feedBalancers,
      reference: groupName,
      hasAttribute: () => false,
      attribute({ nested }) {
        const addresses = inService(nested)
          .members()
          .map(({ name }) => reveal(nested.attribute(name, 'PublicIp', [])) ?? '0.0.0.0');
        return hasUnknown(addresses) ? UNKNOWN : addresses.join(',') || null;
      },
    }),
  };
}

const attributes = {
  InstanceList: { kind: 'string', description: "The members' addresses, joined with commas.", ofMembers: true },
} as const;

const fixed = {
  ...shared,
  LaunchConfigurationName: shared.LaunchConfigurationName.required(),
  Size: prop.integer('How many instances.').required().range({ min: 0 }).updatable(),
};

export const instanceGroup = defineResource({
  type: 'OS::Heat::InstanceGroup',
  description: 'A fixed number of instances.',
  properties: fixed,
  attributes,
  check({ properties: { Size }, report }) {
    const fault = capacityFault({ min: Size, max: Size });
    if (fault) report.error('Size', fault);
  },
  ...instances<Infer<typeof fixed>>({
    policy: 'RollingUpdate',
    nameKeys: [],
    capacity: ({ Size }) => ({ min: Size, max: Size }),
  }),
});

const scalable = {
  ...shared,
  InstanceId: prop.idOf('nova.server', 'A server to copy, in place of a launch configuration.'),
  MinSize: prop.integer('The fewest instances.').required().updatable(),
  MaxSize: prop.integer('The most instances.').required().updatable(),
  DesiredCapacity: prop.integer('The size to start at, and to go to whenever this changes.').updatable(),
  Cooldown: prop.integer('Seconds after an adjustment in which signals do nothing.').updatable(),
  VPCZoneIdentifier: prop.list("The instances' subnet: just one.", prop.string('A subnet.')),
  HealthCheckGracePeriod: ignored(prop.integer),
  HealthCheckType: ignored(prop.string).oneOf('EC2', 'ELB'),
};

export const awsScalingGroup = defineResource({
  type: 'AWS::AutoScaling::AutoScalingGroup',
  description: 'A group of instances, which scaling policies grow and shrink.',
  properties: scalable,
  attributes,
  lookUp: async ({ InstanceId }, cloud) => (InstanceId ? modelledOn(cloud, InstanceId) : undefined),
  check(context) {
    const { MinSize: min, MaxSize: max, DesiredCapacity: desired, VPCZoneIdentifier } = context.properties;
    const fault = capacityFault({ min, max, desired });
    if (fault) context.report.error('MinSize', fault);
    if ((known(VPCZoneIdentifier)?.length ?? 0) > 1)
      context.report.error('VPCZoneIdentifier', 'A group can use only one subnet.');
    exactlyOne(context, 'LaunchConfigurationName', 'InstanceId');
  },
  ...instances<Infer<typeof scalable>>({
    policy: 'AutoScalingRollingUpdate',
    nameKeys: ['metering.AutoScalingGroupName', 'metering.server_group'],
    capacity: (given) => ({
      min: given.MinSize,
      max: given.MaxSize,
      desired: given.DesiredCapacity,
      cooldown: given.Cooldown,
    }),
  }),
});
