// What an instance and a launch configuration both say about a server.
import { type CheckContext, type Infer, prop } from '../../plugin/index.js';
import { known, knownItems } from '../shared/checks.js';
import { ignored, pairs } from './common.js';

const disk = prop.object('A disk.', {
  DeviceName: prop.string('Its name in the guest. The server boots from "vda".').required(),
  Ebs: prop.object('The volume to make.', {
    SnapshotId: prop.string('The snapshot to make it from.').constraint('cinder.snapshot'),
    VolumeSize: prop.string("Its size in GB; by default, the snapshot's."),
    DeleteOnTermination: prop.boolean('Whether it is deleted with the server.').default(true),
    Iops: ignored(prop.number),
    VolumeType: ignored(prop.string),
  }),
  NoDevice: ignored(prop.map),
  VirtualName: ignored(prop.string),
});

export const launchProperties = {
  KeyName: prop.string('The key pair to log in with.').constraint('nova.keypair'),
  UserData: prop.string('A script to run at first boot.'),
  SecurityGroups: prop.list('Security groups, by name or id.'),
  BlockDeviceMappings: prop.list('Volumes to make from snapshots.', disk),
  NovaSchedulerHints: pairs('Hints for its placement. A key may be repeated.'),
  KernelId: ignored(prop.string),
  RamDiskId: ignored(prop.string),
};

export function checkLaunch({ properties, report }: CheckContext<Infer<typeof launchProperties>>): void {
  for (const [{ Ebs }, index] of knownItems(properties.BlockDeviceMappings)) {
    if (!Ebs || (known(Ebs) && !known(Ebs)?.SnapshotId))
      report.error(['BlockDeviceMappings', index], 'A disk needs "Ebs" with a "SnapshotId".');
  }
}
