import { defineResource, prop } from '../../plugin/index.js';
import { asMap, pairs } from './common.js';

export const volume = defineResource({
  type: 'AWS::EC2::Volume',
  description: 'A disk that outlives servers. It is an OS::Cinder::Volume.',
  properties: {
    AvailabilityZone: prop.string('Where it is.').required().immutable(),
    Size: prop.integer('Its size in GB.').range({ min: 1 }).immutable(),
    SnapshotId: prop.string('A Cinder backup to make it from.').constraint('cinder.backup').immutable(),
    Tags: pairs("The volume's metadata in Cinder.").immutable(),
  },
  wraps: {
    type: 'OS::Cinder::Volume',
    properties: {
      availability_zone: 'AvailabilityZone',
      size: 'Size',
      backup_id: 'SnapshotId',
      metadata: ({ Tags }) => asMap(Tags),
    },
  },
  // It can be backed up, but its source is immutable, so restoring a stack leaves it as it is.
  restore: () => ({}),
});

export const volumeAttachment = defineResource({
  type: 'AWS::EC2::VolumeAttachment',
  description: 'Attaches a volume to a server. It is an OS::Cinder::VolumeAttachment.',
  properties: {
    InstanceId: prop.idOf('nova.server', 'The server.').required().immutable(),
    VolumeId: prop.idOf('cinder.volume', 'The volume.').required().immutable(),
    Device: prop.string('The device name to ask for.').required().pattern('/dev/vd[b-z]').immutable(),
  },
  wraps: {
    type: 'OS::Cinder::VolumeAttachment',
    properties: { instance_uuid: 'InstanceId', volume_id: 'VolumeId', mountpoint: 'Device' },
  },
});
