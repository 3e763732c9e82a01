// Snapshots and backups.

import { Collection, type Owned } from '../core/collection.js';
import { accepted, type Context, type Route, route } from '../core/context.js';
import { badRequest } from '../core/fault.js';
import { flag, readOnly, text } from '../core/fields.js';
import { member, readBody } from '../core/form.js';
import { pick } from '../core/values.js';
import { cinderDialect, cinderQuotas, invalidVolume, labelFields, linksOf } from './dialect.js';
import { requireStatus, type Volume, volumes } from './volumes.js';

interface Copy extends Owned {
  volume_id: string;
  status: string;
  size: number;
}

const fields = {
  ...labelFields,
  volume_id: text().required().fixed(),
  force: flag().nullable().fixed().hidden(),
  status: readOnly('creating'),
  ...Object.fromEntries(
    ['project_id', 'bootable', 'volume_image_metadata', 'volume_type_id'].map((name) => [name, readOnly().hidden()]),
  ),
};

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

function deleteLater(context: Context, collection: Collection<Copy>, copy: Copy): boolean {
  const { singular, title } = collection.spec;
  if (!['available', 'error'].includes(copy.status))
    throw badRequest(`Invalid ${singular}: ${title} status must be available or error`);
  collection.transition(context, copy, singular, { status: 'deleting' }, null);
  return true;
}

export const snapshots: Collection<Copy> = new Collection<Copy>({
  dialect: cinderDialect,
  kind: 'snapshots',
  singular: 'snapshot',
  title: 'Snapshot',
  summary: ['id', 'name', 'description', 'status', 'size', 'volume_id', 'metadata', 'created_at', 'updated_at'],
  quotas: cinderQuotas,
  fields,
  usage: ({ size, _type }) => ({
    snapshots: 1,
    gigabytes: size,
    [`snapshots_${_type}`]: 1,
    [`gigabytes_${_type}`]: size,
  }),
  creating: (context, snapshot) => copyFrom(context, snapshot, snapshot.force || context.version >= 66),
  created: (context, snapshot) => snapshots.transition(context, snapshot, 'snapshot', {}, { status: 'available' }),
  deleting: (context, snapshot) => deleteLater(context, snapshots, snapshot),
  view: (_context, { project_id, status }) => ({
    'os-extended-snapshot-attributes:project_id': project_id,
    'os-extended-snapshot-attributes:progress': status === 'creating' ? '0%' : '100%',
  }),
});

const hasDependants = (context: Context, { id }: Copy): boolean =>
  backups.first(context, { _parent_id: id }) !== undefined;

export const backups: Collection<Copy> = new Collection<Copy>({
  dialect: cinderDialect,
  kind: 'backups',
  singular: 'backup',
  title: 'Backup',
  summary: ['id', 'name', 'links'],
  quotas: cinderQuotas,
  fields: {
    ...fields,
    container: text().default(null).fixed(),
    snapshot_id: text().default(null).fixed(),
    availability_zone: text().default(null).fixed(),
    incremental: flag().default(false).fixed().hidden(),
    fail_reason: readOnly(null),
    object_count: readOnly(0),
  },
  usage: ({ size }) => ({ backups: 1, backup_gigabytes: size }),
  creating(context, backup) {
    if (backup.snapshot_id) snapshots.get(context, String(backup.snapshot_id));
    const { id: volume_id } = copyFrom(context, backup, backup.force || backup.snapshot_id);
    if (!backup.incremental) return;
    backup._parent_id = backups.find(context, { volume_id, status: 'available' }).at(-1)?.id;
    if (!backup._parent_id) throw badRequest('Invalid backup: No backups available to do an incremental backup.');
  },
  created: (context, backup) => backups.transition(context, backup, 'backup', {}, { status: 'available' }),
  deleting(context, backup) {
    if (hasDependants(context, backup)) throw badRequest('Invalid backup: Incremental backups exist for this backup.');
    return deleteLater(context, backups, backup);
  },
  view: (context, backup) => ({
    links: linksOf(context, `/backups/${backup.id}`),
    is_incremental: backup.incremental,
    has_dependent_backups: hasDependants(context, backup),
    data_timestamp: backup.created_at,
  }),
});

export const backupRoutes: Route[] = [
  route('POST', '/backups', (context) => {
    const backup = backups.create(context, member(context.body, 'backup'));
    return accepted({ backup: pick(backups.view(context, backup), 'id', 'name', 'links') });
  }),
  route('POST', '/backups/:id/restore', (context) => {
    const backup = backups.get(context);
    const { volume_id, name } = readBody(context, cinderDialect, 'restore', {
      volume_id: text().nullable(),
      name: text().nullable(),
    });
    if (backup.status !== 'available') throw badRequest('Invalid backup: Backup status must be available');
    const volume = volume_id
      ? volumes.own(context, String(volume_id))
      : volumes.create(context, { size: backup.size, name: name ?? `restore_backup_${backup.id}` });
    if (volume_id) requireStatus(volume, 'available');
    if (volume.size < backup.size)
      throw invalidVolume(`volume size ${volume.size} is too small to restore backup of size ${backup.size}.`);
    const restored = { status: 'available', ...pick(backup, 'bootable', 'volume_image_metadata') };
    volumes.transition(context, volume, 'backup', { status: 'restoring-backup' }, restored);
    return accepted({ restore: { backup_id: backup.id, volume_id: volume.id, volume_name: volume.name } });
  }),
];
