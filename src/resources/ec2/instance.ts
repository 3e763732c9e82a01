import { type Attribute, attr, defineResource, type Infer, type Json, prop } from '../../plugin/index.js';
import { firstAddress, type Server } from '../nova/server/machine.js';
import { asMap, ignored, type Pair, pairs } from './common.js';
import { checkLaunch, launchProperties } from './launch.js';

const volume = prop.object('A volume.', {
  Device: prop.string('The device name to ask for. Many hypervisors choose their own.').required(),
  VolumeId: prop.string('The volume.').required().constraint('cinder.volume'),
});

const properties = {
  ImageId: prop.idOf('glance.image', 'The image to boot from.').required(),
  InstanceType: prop.idOf('nova.flavor', 'Its flavor. A new one resizes it.').required().updatable(),
  AvailabilityZone: prop.string('Where it runs.'),
  ...launchProperties,
  SecurityGroupIds: prop.list('More security groups.'),
  NetworkInterfaces: prop.list('Its ports: ids, or maps of NetworkInterfaceId and DeviceIndex.').updatable(),
  SubnetId: prop.idOf('neutron.subnet', 'A subnet to make a port on, if it has no NetworkInterfaces.').updatable(),
  Tags: pairs("The server's metadata in Nova.").updatable(),
  Volumes: prop.list('Existing volumes to attach.', volume).default([]),
  DisableApiTermination: ignored(prop.string),
  Monitoring: ignored(prop.boolean),
  PlacementGroupName: ignored(prop.string),
  PrivateIpAddress: ignored(prop.string),
  SourceDestCheck: ignored(prop.boolean),
  Tenancy: ignored(prop.string).oneOf('dedicated', 'default'),
};

type Properties = Infer<typeof properties>;

function networks({ NetworkInterfaces: given, SubnetId }: Properties): object[] | undefined {
  if (!given?.length) return SubnetId ? [{ subnet: SubnetId }] : undefined;
  return given
    .map(
      (each, DeviceIndex): Record<string, Json> => ({
        DeviceIndex,
        ...(typeof each === 'object' ? (each as Record<string, Json>) : { NetworkInterfaceId: each }),
      }),
    )
    .toSorted((a, b) => Number(a.DeviceIndex) - Number(b.DeviceIndex))
    .map(({ NetworkInterfaceId }) => ({ port: NetworkInterfaceId }));
}

function disks({ BlockDeviceMappings = [], Volumes }: Properties): object[] {
  return [
    ...BlockDeviceMappings.map(({ DeviceName, Ebs }) => ({
      device_name: DeviceName,
      snapshot_id: Ebs?.SnapshotId,
      volume_size: Ebs?.VolumeSize || undefined,
      delete_on_termination: Ebs?.DeleteOnTermination,
    })),
    ...Volumes.map(({ Device, VolumeId }) => ({ device_name: Device, volume_id: VolumeId })),
  ];
}

function hints(given: readonly Pair[]): Record<string, string | string[]> {
  const all = new Map<string, string | string[]>();
  for (const { Key, Value } of given) all.set(Key, all.has(Key) ? [all.get(Key) ?? [], Value].flat() : Value);
  return Object.fromEntries(all);
}

const address: Attribute<Properties> = {
  kind: 'string',
  description: 'Its first address.',
  freshness: 'cached',
  dependsOn: ['NetworkInterfaces', 'SubnetId'],
  follows: (kind) => kind === 'addresses',
  fetch: async (_, document) => firstAddress((await document()) as Server) ?? '0.0.0.0',
};

export const instance = defineResource({
  type: 'AWS::EC2::Instance',
  description: 'A virtual machine. It is an OS::Nova::Server whose user data is for the cfn tools.',
  properties,
  attributes: {
    AvailabilityZone: attr.field('cached', 'OS-EXT-AZ:availability_zone', {
      kind: 'string',
      description: 'Where it runs.',
    }),
    PrivateDnsName: address,
    PublicDnsName: address,
    PrivateIp: address,
    PublicIp: address,
  },
  check: checkLaunch,
  wraps: {
    type: 'OS::Nova::Server',
    properties: {
      image: 'ImageId',
      flavor: 'InstanceType',
      key_name: 'KeyName',
      availability_zone: 'AvailabilityZone',
      user_data: 'UserData',
      networks,
      block_device_mapping: disks,
      security_groups: ({ SecurityGroups = [], SecurityGroupIds = [] }) => [...SecurityGroups, ...SecurityGroupIds],
      metadata: ({ Tags }) => asMap(Tags),
      scheduler_hints: ({ NovaSchedulerHints }) => NovaSchedulerHints && hints(NovaSchedulerHints),
    },
  },
});
