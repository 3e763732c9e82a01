// What volumes mean for their types, snapshots and backups.

import { type Relation, relate } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest } from '../core/fault.js';
import { pick } from '../core/values.js';
import { backups, type Copy, snapshots } from './copies.js';
import { type VolumeType, volumeTypes } from './types.js';
import { requireStatus, type Volume, volumes } from './volumes.js';

export function requireUnused(context: Context, { id }: VolumeType): void {
  if (volumes.first(context, { volume_type_id: id }))
    throw badRequest(`Volume Type ${id} is in use: volumes are present with the type.`);
}

function copyFrom(context: Context, copy: Copy, mayBeInUse: unknown): Volume {
  const volume = volumes.get(context, copy.volume_id);
  requireStatus(volume, 'available', ...(mayBeInUse ? ['in-use'] : []));
  Object.assign(copy, pick(volume, 'size', 'bootable', 'volume_image_metadata', 'volume_type_id'), {
    _type: volume.volume_type,
    user_id: context.caller.userId,
    metadata: copy.metadata ?? {},
  });
  return volume;
}

export const relations: Relation[] = [
  relate(volumeTypes, {
    deleting: requireUnused,
  }),
  relate(snapshots, {
    creating: (context, snapshot) => copyFrom(context, snapshot, snapshot.force || context.version >= 66),
  }),
  relate(backups, {
    creating(context, backup) {
      if (backup.snapshot_id) snapshots.get(context, String(backup.snapshot_id));
      const { id: volume_id } = copyFrom(context, backup, backup.force || backup.snapshot_id);
      if (!backup.incremental) return;
      backup._parent_id = backups.find(context, { volume_id, status: 'available' }).at(-1)?.id;
      if (!backup._parent_id) throw badRequest('Invalid backup: No backups available to do an incremental backup.');
    },
  }),
];
