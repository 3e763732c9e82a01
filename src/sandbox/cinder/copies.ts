// Snapshots and backups.

import { Collection, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest } from '../core/fault.js';
import { flag, readOnly, text } from '../core/fields.js';
import { cinderDialect, cinderQuotas, labelFields, linksOf } from './dialect.js';

export interface Copy extends Owned {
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
