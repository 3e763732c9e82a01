// A server's volumes.

import { randomUUID } from 'node:crypto';
import { snapshots } from '../cinder/copies.js';
import { invalidVolume } from '../cinder/dialect.js';
import { type Volume, volumes } from '../cinder/volumes.js';
import { accepted, type Context, ok, param, type Route, route, since } from '../core/context.js';
import { asInput, badRequest, conflict, notFound, raise } from '../core/fault.js';
import { anything, flag, matching, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Json } from '../core/store.js';
import { isoMicroseconds, omit, pick } from '../core/values.js';
import { novaDialect } from './dialect.js';
import { tagField } from './server-fields.js';
import { imageFor, servers } from './servers.js';
import { type Disk, requireState, type Server, type VmState } from './state.js';

interface BlockDevice {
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

const ROOT_DEVICE = '/dev/sda';
const ATTACHABLE: readonly VmState[] = ['active', 'paused', 'stopped', 'resized', 'shelved_offloaded'];

const invalidMapping = (reason: string): Error => badRequest(`Block Device Mapping is Invalid: ${reason}`);

/** A hypervisor names disks itself, whatever was asked for. */
function nextDevice({ _disks }: Server): string {
  const letters = (index: number): string =>
    (index < 26 ? '' : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
  const taken = new Set(_disks.map(({ device }) => device));
  let index = 1;
  while (taken.has(`/dev/sd${letters(index)}`)) index++;
  return `/dev/sd${letters(index)}`;
}

function connect(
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

function disconnect(context: Context, server: Server, volume: Volume): void {
  const attachments = volume.attachments.filter(({ server_id }) => server_id !== server.id);
  volumes.transition(
    context,
    volume,
    'attachment',
    { status: 'detaching', attachments },
    { status: attachments.length ? 'in-use' : 'available' },
  );
}

function attachable(context: Context, server: Server, id: string): Volume {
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

function view(context: Context, server: Server, disk: Disk): Json {
  return {
    ...pick({ ...disk }, 'volumeId', 'device'),
    serverId: server.id,
    ...(context.version < 89 ? { id: disk.volumeId } : {}),
    ...since(context, 70, { tag: disk.tag }),
    ...since(context, 79, { delete_on_termination: disk.delete_on_termination }),
    ...since(context, 89, { attachment_id: disk.attachment_id, bdm_uuid: disk.bdm_uuid }),
  };
}

function attached(context: Context, server: Server): Disk {
  const id = param(context, 'volume_id');
  return (
    server._disks.find(({ volumeId }) => volumeId === id) ??
    raise(notFound(`Instance ${server.id} is not attached to volume ${id}`))
  );
}

const PATH = '/servers/:id/os-volume_attachments';
const attachmentFields = {
  volumeId: text().required(),
  device: matching((name) => /^\/dev\/x?[a-z]?d?[a-z]+[0-9]*$/.test(name), 'a device path').nullable(),
  tag: tagField.since(49),
  delete_on_termination: flag().since(79),
};

export const diskRoutes: Route[] = [
  route('GET', PATH, (context) => {
    const server = servers.get(context);
    return ok({ volumeAttachments: server._disks.map((disk) => view(context, server, disk)) });
  }),
  route('POST', PATH, (context) => {
    const server = servers.own(context);
    const given = readBody<BlockDevice & { volumeId: string }>(
      context,
      novaDialect,
      'volumeAttachment',
      attachmentFields,
    );
    requireState(context, server, 'attach_volume', ATTACHABLE);
    const disk = connect(context, server, attachable(context, server, given.volumeId), nextDevice(server), given);
    const shown = view(context, servers.save(context, server), disk);
    return ok({ volumeAttachment: { ...omit(shown, 'attachment_id', 'bdm_uuid'), id: disk.volumeId } });
  }),
  route('GET', `${PATH}/:volume_id`, (context) => {
    const server = servers.get(context);
    return ok({ volumeAttachment: view(context, server, attached(context, server)) });
  }),
  route('PUT', `${PATH}/:volume_id`, (context) => {
    const server = servers.own(context);
    const disk = attached(context, server);
    const given = readBody(context, novaDialect, 'volumeAttachment', {
      ...attachmentFields,
      id: anything(),
      serverId: anything(),
    });
    if (given.volumeId !== disk.volumeId) throw conflict('The sandbox cannot swap one volume for another.');
    Object.assign(disk, pick(given, 'delete_on_termination'));
    servers.save(context, server);
    return accepted();
  }),
  route('DELETE', `${PATH}/:volume_id`, (context) => {
    const server = servers.own(context);
    const disk = attached(context, server);
    requireState(context, server, 'detach_volume', ATTACHABLE);
    if (disk.device === ROOT_DEVICE) throw badRequest('Cannot detach a root device volume');
    const volume = volumes.get(context, disk.volumeId);
    if (volume.status !== 'in-use')
      throw invalidVolume(`Unable to detach volume. Volume status must be 'in-use', but is '${volume.status}'.`);
    disconnect(context, server, volume);
    servers.save(context, server, { _disks: server._disks.filter((other) => other !== disk) });
    return accepted();
  }),
];
