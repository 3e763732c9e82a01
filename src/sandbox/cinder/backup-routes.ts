// Making and restoring a backup.

import { accepted, type Route, route } from '../core/context.js';
import { badRequest } from '../core/fault.js';
import { text } from '../core/fields.js';
import { member, readBody } from '../core/form.js';
import { pick } from '../core/values.js';
import { backups } from './copies.js';
import { cinderDialect, invalidVolume } from './dialect.js';
import { requireStatus, volumes } from './volumes.js';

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
