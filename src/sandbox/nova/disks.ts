// A server's volumes.

import { randomUUID } from 'node:crypto';
import { snapshots } from '../cinder/copies.js';
import { invalidVolume } from '../cinder/dialect.js';
import { type Volume, volumes } from '../cinder/volumes.js';
import type { Context } from '../core/context.js';
import { asInput, badRequest } from '../core/fault.js';
import { isoMicroseconds } from '../core/values.js';
import { imageFor } from './sources.js';
import type { Disk, Server } from './state.js';

export interface BlockDevice {
  source_type?: string;
  destination_type?: string;
  uuid?: string;
  volume_id?: string;
  snapshot_id?: string;
  volume_size?: number;
  volume_type?: string | null;
  boot_index?: number | null;
  device_name?: string;
  delete_on_termination?: boolean;
  tag?: string;
}

export const ROOT_DEVICE = '/dev/sda';

const invalidMapping = (reason: string): Error => badRequest(`Block Device Mapping is Invalid: ${reason}`);

/** A hypervisor names disks itself, whatever was asked for. */
export function nextDevice({ _disks }: Server): string {
  const letters = (index: number): string =>
    (index < 26 ? '' : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
  const taken = new Set(_disks.map(({ device }) => device));
  let index = 1;
  while (taken.has(`/dev/sd${letters(index)}`)) index++;
  return `/dev/sd${letters(index)}`;
}

export function connect(
  context: Context,
  server: Server,
  volume: Volume,
  device: string,
  { tag, delete_on_termination = false }: BlockDevice,
): Disk {
  const disk = {
    volumeId: volume.id,
    device,
    tag: tag ?? null,
    delete_on_termination,
    attachment_id: randomUUID(),
    bdm_uuid: randomUUID(),
  };
  const ids = { id: volume.id, attachment_id: disk.attachment_id, volume_id: volume.id, server_id: server.id };
  const attachments = [...volume.attachments, { ...ids, host_name: null, device, attached_at: isoMicroseconds() }];
  volumes.transition(context, volume, 'attachment', { status: 'attaching', attachments }, { status: 'in-use' });
  server._disks.push(disk);
  return disk;
}

export function disconnect(context: Context, server: Server, volume: Volume): void {
  const attachments = volume.attachments.filter(({ server_id }) => server_id !== server.id);
  volumes.transition(
    context,
    volume,
    'attachment',
    { status: 'detaching', attachments },
    { status: attachments.length ? 'in-use' : 'available' },
  );
}

export function attachable(context: Context, server: Server, id: string): Volume {
  const volume = volumes.get(context, id);
  if (server._disks.some(({ volumeId }) => volumeId === id)) throw invalidVolume(`volume ${id} already attached`);
  if (volume.multiattach && context.version < 60)
    throw badRequest('Multiattach volumes are only supported starting with compute API version 2.60.');
  if (volume.status === 'available' || (volume.multiattach && volume.status === 'in-use')) return volume;
  throw invalidVolume(`volume '${id}' status must be 'available'. Currently in '${volume.status}'`);
}

function volumeFor(
  context: Context,
  server: Server,
  { source_type, uuid, volume_size: size, volume_type }: BlockDevice,
): Volume {
  if (source_type !== 'blank' && !uuid) throw invalidMapping('Missing device UUID.');
  if (source_type === 'volume') return attachable(context, server, String(uuid));
  if (source_type !== 'snapshot' && !size)
    throw invalidMapping(
      "Images with destination_type 'volume', and blank volumes, need to have a non-zero size specified",
    );
  const source = { image: { imageRef: uuid }, snapshot: { snapshot_id: uuid } }[String(source_type)];
  return volumes.create(context, { name: '', size: size || undefined, volume_type, ...source });
}

function fromLegacy(device: BlockDevice, server: Server): BlockDevice {
  const isRoot = !server.imageRef && /^(\/dev\/)?(v|s|xv)da$/.test(device.device_name ?? '');
  const source = device.snapshot_id
    ? { source_type: 'snapshot', uuid: device.snapshot_id }
    : { source_type: 'volume', uuid: device.volume_id };
  return { ...device, ...source, destination_type: 'volume', boot_index: isRoot ? 0 : -1 };
}

export function attachAtBoot(context: Context, server: Server): void {
  const legacy = (server.block_device_mapping ?? []) as BlockDevice[];
  const modern = (server.block_device_mapping_v2 ?? []) as BlockDevice[];
  if (legacy.length && modern.length)
    throw badRequest('Using different block_device_mapping syntaxes is not allowed in the same request.');
  const devices = [...modern, ...legacy.map((device) => fromLegacy(device, server))];
  const [root, secondRoot] = devices.filter((device) => device.boot_index === 0);
  if (!server.imageRef && !devices.length) throw badRequest('Missing imageRef attribute');
  if (secondRoot || !(root || server.imageRef))
    throw invalidMapping('Boot sequence for the instance and image/block device mapping combination is not valid.');

  for (const device of devices) {
    const {
      source_type,
      destination_type = source_type === 'volume' || source_type === 'snapshot' ? 'volume' : 'local',
    } = device;
    if (destination_type === 'local') {
      if (device === root) server.imageRef ||= imageFor(context, device.uuid, server._flavor).id;
      continue;
    }
    const volume = asInput(() => volumeFor(context, server, device));
    if (device === root && !volume.bootable) throw badRequest(`Block Device ${volume.id} is not bootable.`);
    if (device === root) server.imageRef = '';
    connect(context, server, volume, device === root ? ROOT_DEVICE : nextDevice(server), device);
  }
}

export function releaseDisks(context: Context, server: Server): void {
  for (const disk of server._disks) {
    const volume = volumes.peek(context, disk.volumeId);
    if (!volume) continue;
    const needed = volume.attachments.length > 1 || snapshots.first(context, { volume_id: volume.id });
    if (disk.delete_on_termination && !needed) volumes.remove(context, volume);
    else disconnect(context, server, volume);
  }
}
