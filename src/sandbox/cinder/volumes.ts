import { Collection, type Owned } from '../core/collection.js';
import { type Context, queryFlag, since } from '../core/context.js';
import { takeFailure } from '../core/failures.js';
import { badRequest, type Fault } from '../core/fault.js';
import { anything, flag, integer, readOnly, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { pick } from '../core/values.js';
import { images } from '../glance/images.js';
import { backups, snapshots } from './copies.js';
import { cinderDialect, cinderQuotas, invalidVolume, labelFields, linksOf } from './dialect.js';
import { DEFAULT_TYPE, typeNamed, volumeTypes } from './types.js';

export interface Attachment {
  id: string;
  attachment_id: string;
  volume_id: string;
  server_id: string;
  host_name: null;
  device: string;
  attached_at: string;
}

export interface Volume extends Owned {
  status: string;
  size: number;
  volume_type: string;
  volume_type_id: string;
  bootable: boolean;
  multiattach: boolean;
  metadata: Json;
  attachments: Attachment[];
  volume_image_metadata?: Json;
  /** The size that an extension under way will give it. */
  _new_size?: number;
}

export const ZONE = 'nova';
const DELETABLE = ['available', 'error', 'error_restoring', 'error_extending', 'error_managing'];

const invalidInput = (reason: string): Fault => badRequest(`Invalid input received: ${reason}`);

export function requireStatus(volume: Volume, ...allowed: string[]): void {
  if (!allowed.includes(volume.status)) {
    throw invalidVolume(
      `Volume ${volume.id} status must be ${allowed.join(' or ')}, but current status is: ${volume.status}.`,
    );
  }
}

export function setType(context: Context, volume: Volume, nameOrId: string): void {
  const type = typeNamed(context, nameOrId);
  volume.volume_type = type.name;
  volume.volume_type_id = type.id;
  volume.encrypted = type._encryption !== undefined;
  volume.multiattach = type.extra_specs.multiattach === '<is> True';
}

function fillFromImage(context: Context, volume: Volume, reference: string): void {
  const image = images.peek(context, reference) ?? images.first(context, { name: reference });
  if (!image || !images.canSee(context, image))
    throw badRequest('Invalid image identifier or unable to access requested image.');
  if (image.status !== 'active') throw invalidInput(`Image ${image.id} is not active.`);
  if (volume.size < image.min_disk)
    throw invalidInput(
      `Volume size ${volume.size}GB cannot be smaller than the image minDisk size ${image.min_disk}GB.`,
    );
  const copied = Object.entries(
    pick(image, 'checksum', 'container_format', 'disk_format', 'min_disk', 'min_ram', 'size'),
  );
  volume.volume_image_metadata = {
    image_id: image.id,
    image_name: image.name,
    ...Object.fromEntries(copied.map(([key, value]) => [key, String(value)])),
  };
  volume.bootable = true;
}

/** The snapshot, volume or backup that it is a copy of. */
function sourceOf(context: Context, { snapshot_id, source_volid, backup_id }: Volume): Owned | undefined {
  if (snapshot_id) return snapshots.get(context, String(snapshot_id));
  if (source_volid) return volumes.get(context, String(source_volid));
  return backup_id ? backups.get(context, String(backup_id)) : undefined;
}

function creating(context: Context, volume: Volume): void {
  if (volume.multiattach) throw badRequest('multiattach parameter has been removed. Use a volume type that allows it.');
  const image = volume.imageRef || volume.image_id;
  if ([image, volume.snapshot_id, volume.source_volid, volume.backup_id].filter(Boolean).length > 1) {
    throw invalidInput('May specify only one of snapshot, imageRef, source volume or backup.');
  }
  const source = sourceOf(context, volume);
  if (source) {
    if (!['available', 'in-use'].includes(String(source.status)))
      throw invalidInput(`The source ${source.id} is not available.`);
    volume.size ??= Number(source.size);
    if (volume.size < Number(source.size))
      throw invalidInput(`Volume size '${volume.size}'GB cannot be smaller than its source's size ${source.size}GB.`);
    Object.assign(volume, pick(source, 'bootable', 'volume_image_metadata'));
  }
  if (!volume.size) throw invalidInput("Volume size 'None' must be an integer and greater than 0");
  if (image) fillFromImage(context, volume, String(image));
  volume.availability_zone ??= ZONE;
  if (volume.availability_zone !== ZONE)
    throw badRequest(`Availability zone '${volume.availability_zone}' is invalid.`);
  cinderQuotas.check(context, context.caller.projectId, 'per_volume_gigabytes', volume.size);
  setType(context, volume, volume.volume_type || String(source?.volume_type_id ?? DEFAULT_TYPE));
  Object.assign(volume, {
    project_id: context.caller.projectId,
    user_id: context.caller.userId,
    metadata: volume.metadata ?? {},
  });
}

function created(context: Context, volume: Volume): void {
  const failure = takeFailure(context, 'volume');
  volumes.schedule(context, volume, Date.now() + (context.settings.delays.volume ?? 0), {
    status: failure ? 'error' : 'available',
  });
  if (!failure) return;
  const about = { resource_type: 'VOLUME', resource_uuid: volume.id, message_level: 'ERROR', user_message: failure };
  messages.create(context, {}, about);
}

function deleting(context: Context, volume: Volume): boolean {
  if (queryFlag(context, 'cascade')) snapshots.removeAll(context, { volume_id: volume.id });
  const forced = context.caller.admin && queryFlag(context, 'force');
  if ((!forced && !DELETABLE.includes(volume.status)) || snapshots.first(context, { volume_id: volume.id })) {
    throw invalidVolume(
      `Volume status must be ${DELETABLE.join(' or ')} and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.`,
    );
  }
  volumes.transition(context, volume, 'volume', { status: 'deleting' }, null);
  return true;
}

const source = text().default(null).fixed();
const unshown = anything().fixed().hidden();

export const volumes: Collection<Volume> = new Collection<Volume>({
  dialect: cinderDialect,
  kind: 'volumes',
  singular: 'volume',
  title: 'Volume',
  summary: ['id', 'name', 'links'],
  quotas: cinderQuotas,
  fields: {
    ...labelFields,
    size: integer(1).nullable().fixed(),
    availability_zone: text().nullable().fixed(),
    volume_type: source,
    snapshot_id: source,
    source_volid: source,
    consistencygroup_id: source,
    group_id: source.since(13),
    backup_id: text().nullable().fixed().hidden(),
    imageRef: text().nullable().fixed().hidden(),
    image_id: text().nullable().fixed().hidden(),
    multiattach: flag().nullable().fixed(),
    status: readOnly('creating'),
    bootable: readOnly(false),
    attachments: readOnly([]),
    replication_status: readOnly(null),
    // Old clients send these as null.
    user_id: anything().fixed(),
    project_id: unshown,
    attach_status: unshown,
    source_replica: unshown,
  },
  filters: {
    metadata(_context, volume, [wanted = '']) {
      const pairs = [...wanted.matchAll(/['"]([^'"]*)['"]\s*:\s*['"]([^'"]*)['"]/g)];
      return pairs.every(([, key = '', value]) => volume.metadata[key] === value);
    },
  },
  usage({ size, _new_size = 0, volume_type }) {
    const gigabytes = Math.max(size, _new_size);
    return { volumes: 1, gigabytes, [`volumes_${volume_type}`]: 1, [`gigabytes_${volume_type}`]: gigabytes };
  },
  creating,
  created,
  updating(_context, volume) {
    volume.metadata ??= {};
  },
  deleting,
  removed: (context, { id }) => messages.removeAll(context, { resource_uuid: id }),
  view: (context, volume) => ({
    bootable: String(volume.bootable),
    links: linksOf(context, `/volumes/${volume.id}`),
    metadata: { ...volume.metadata, ...(volume._readonly ? { readonly: volume._readonly } : {}) },
    volume_type: volumeTypes.peek(context, volume.volume_type_id)?.name,
    volume_type_id: context.version >= 63 ? volume.volume_type_id : undefined,
    'os-vol-tenant-attr:tenant_id': volume.project_id,
    ...(context.caller.admin && { 'os-vol-host-attr:host': 'sandbox@sandbox#sandbox', migration_status: null }),
    ...since(context, 48, { shared_targets: false, service_uuid: null }),
    ...since(context, 65, { consumes_quota: true }),
  }),
});

/** Where Cinder says why a volume failed. */
export const messages: Collection<Owned> = new Collection<Owned>({
  dialect: cinderDialect,
  kind: 'messages',
  singular: 'message',
  title: 'Message',
  operations: ['list', 'show', 'delete'],
  deletedStatus: 204,
  fields: { resource_uuid: readOnly(), resource_type: readOnly(), project_id: readOnly().hidden() },
});
