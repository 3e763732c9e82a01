import { type Infer, prop } from '../../../plugin/index.js';
import { portSettings } from '../../neutron/port-settings.js';
import { pollingProperties } from '../../software/polling.js';

const diskSource = {
  volume_id: prop.string('A volume to attach.').constraint('cinder.volume'),
  snapshot_id: prop.string('A snapshot to make the volume from.').constraint('cinder.snapshot'),
  volume_size: prop.integer('The size of the volume to make, in GB.'),
  delete_on_termination: prop.boolean(
    'Whether the volume is deleted with the server. One that is a resource of the stack never is.',
  ),
};

const oldDisk = prop.object('A disk.', {
  device_name: prop.string('Its name in the guest. The server boots from "vda".').required(),
  ...diskSource,
});

const disk = prop.object('A disk.', {
  device_name: prop.string('Its name in the guest, such as "vdb".'),
  ...diskSource,
  image_id: prop.string('An old name of "image".').replacedBy('image'),
  image: prop.idOf('glance.image', 'An image to make the volume from.'),
  swap_size: prop.integer('The size of a swap disk, in MB.'),
  ephemeral_size: prop.integer('The size of a local disk, in GB.').range({ min: 1 }),
  ephemeral_format: prop.string('The file system of a local disk.').oneOf('ext2', 'ext3', 'ext4', 'xfs', 'ntfs'),
  device_type: prop.string('How the guest sees it.').oneOf('cdrom', 'disk'),
  disk_bus: prop.string('Its bus.').oneOf('ide', 'lame_bus', 'sata', 'scsi', 'usb', 'virtio'),
  boot_index: prop.integer('Its place in the boot order: 0, the default, is first, and -1 is never.'),
  volume_type: prop.string('The type of the volume to make.').constraint('cinder.vtype'),
});

const nic = prop.object('A network interface.', {
  uuid: prop.string('An old name of "network".').replacedBy('network'),
  network: prop.idOf('neutron.network', 'A network to make a port on.'),
  allocate_network: prop
    .string('"auto" lets the cloud choose a network; "none" means none.')
    .oneOf('none', 'auto')
    .updatable(),
  fixed_ip: prop.string('The address of the port to make.').constraint('ip_addr'),
  port: prop.idOf('neutron.port', 'An existing port.'),
  port_extra_properties: prop.object('Settings of the port to make.', portSettings).updatable(),
  subnet: prop.idOf('neutron.subnet', 'A subnet to make a port on.'),
  floating_ip: prop.string('The id of a floating IP to point at the port.'),
  tag: prop.string("The interface's tag in the guest's metadata."),
});

export const properties = {
  name: prop.string('Display name, and the source of the host name.').updatable(),
  image: prop.idOf('glance.image', 'The image to boot from.').updatable(),
  block_device_mapping: prop.list('Its volumes, in the older form.', oldDisk),
  block_device_mapping_v2: prop.list('Its disks.', disk),
  flavor: prop.idOf('nova.flavor', 'Its size.').required().updatable(),
  flavor_update_policy: prop.string('What a new flavor does.').default('RESIZE').oneOf('RESIZE', 'REPLACE').updatable(),
  image_update_policy: prop
    .string('What a new image does.')
    .default('REBUILD')
    .oneOf('REBUILD', 'REPLACE', 'REBUILD_PRESERVE_EPHEMERAL')
    .updatable(),
  key_name: prop.string('The key pair to log in with.').constraint('nova.keypair'),
  admin_user: prop.string('Has no effect.').deprecated("The image's own default user is used."),
  availability_zone: prop.string('Where it runs.'),
  security_groups: prop.list('Security groups for the ports that it makes, by name or id.').default([]).updatable(),
  networks: prop.list('Its network interfaces, in order.', nic).updatable(),
  scheduler_hints: prop.map('Hints for its placement, such as a server "group".'),
  metadata: prop.map('Keys and values for Nova to keep. Values that are not text become JSON.').default({}).updatable(),
  user_data_format: prop
    .string('RAW passes user_data as it is. The others wrap it in parts for cloud-init.')
    .default('HEAT_CFNTOOLS')
    .oneOf('HEAT_CFNTOOLS', 'RAW', 'SOFTWARE_CONFIG'),
  ...pollingProperties,
  user_data_update_policy: prop
    .string('What new user data does.')
    .default('REPLACE')
    .oneOf('REPLACE', 'IGNORE', 'REBUILD')
    .updatable(),
  user_data: prop.string('What cloud-init runs at first boot, or the id of a software config.').default('').updatable(),
  reservation_id: prop.string('Has no effect, since Nova chooses its own.'),
  config_drive: prop.boolean('Whether its metadata also comes on a disk.'),
  diskConfig: prop.string('Whether Nova grows the root partition.').oneOf('AUTO', 'MANUAL'),
  personality: prop.map('Files to put in it, by path.').default({}).deprecated('Write files through "user_data".'),
  admin_pass: prop.string("The administrator's password.").secret().updatable(),
  tags: prop.list('Tags.', prop.string('A tag.')).updatable(),
};

export type Properties = Infer<typeof properties>;
export type Nic = NonNullable<Properties['networks']>[number];
export type Disk = NonNullable<Properties['block_device_mapping_v2']>[number];
