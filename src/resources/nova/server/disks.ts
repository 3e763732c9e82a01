// A server's block devices, as Nova takes them.
import type { Cloud, Document, ReadContext } from '../../../plugin/index.js';
import { snapshotFinder, volumeFinder } from '../../cinder/api.js';
import { isUuid } from '../../shared/finder.js';
import type { Disk, Properties } from './properties.js';

async function sourceOf(cloud: Cloud, disk: Partial<Disk>): Promise<Document> {
  const volume = { destination_type: 'volume', boot_index: 0, delete_on_termination: false };
  const local = { source_type: 'blank', destination_type: 'local', boot_index: -1, delete_on_termination: true };
  const given = disk.volume_id || disk.snapshot_id;
  if (given) {
    const [source_type, finder] = disk.volume_id ? ['volume', volumeFinder] : ['snapshot', snapshotFinder];
    return { ...volume, source_type, uuid: isUuid(given) ? given : await finder.find(cloud, given) };
  }
  if (disk.image) return { ...volume, source_type: 'image', uuid: disk.image };
  if (disk.swap_size) return { ...local, guest_format: 'swap', volume_size: disk.swap_size };
  return { ...local, guest_format: disk.ephemeral_format, volume_size: disk.ephemeral_size };
}

async function mappingOf({ cloud, sibling }: ReadContext<unknown>, disk: Partial<Disk>): Promise<Document> {
  const { device_name, device_type, disk_bus, boot_index, volume_size, volume_type } = disk;
  const source = await sourceOf(cloud, disk);
  // A volume that is a resource is deleted as one, under its own deletion policy and protection.
  const isResource = source.source_type === 'volume' && sibling(String(source.uuid)) !== undefined;
  const delete_on_termination = isResource ? false : disk.delete_on_termination;
  const settings = { device_name, device_type, disk_bus, boot_index, delete_on_termination, volume_type };
  const given = Object.entries(settings).filter(([, value]) => value !== undefined && value !== '');
  return { ...source, ...Object.fromEntries(given), ...(volume_size ? { volume_size } : {}) };
}

export const isRootDevice = (name: unknown): boolean => name === 'vda' || name === '/dev/vda';

/** The members of a create that say what the server boots from. */
export async function diskFields(context: ReadContext<Properties>): Promise<Document> {
  const { image, block_device_mapping = [], block_device_mapping_v2 = [] } = context.properties;
  const older = block_device_mapping.map((disk) => ({ ...disk, boot_index: isRootDevice(disk.device_name) ? 0 : -1 }));
  const mappings = await Promise.all([...older, ...block_device_mapping_v2].map((disk) => mappingOf(context, disk)));
  if (mappings.length === 0) return { imageRef: image };
  if (mappings.some(({ boot_index }) => boot_index === 0)) return { imageRef: '', block_device_mapping_v2: mappings };
  const root = {
    source_type: 'image',
    destination_type: 'local',
    uuid: image,
    boot_index: 0,
    delete_on_termination: true,
  };
  return { imageRef: image, block_device_mapping_v2: [root, ...mappings] };
}
