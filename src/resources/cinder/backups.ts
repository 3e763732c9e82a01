// A volume's snapshot is a backup, which outlives it.
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import type { SnapshotKind } from '../shared/snapshots.js';
import { backups, volumes } from './api.js';

export const volumeBackups: SnapshotKind = {
  idle: (context) => new RestItem(volumes, context.cloud, idOf(context)).idle(context),
  async named({ cloud }, name) {
    const listed = await cloud.service(backups.service).list('/backups/detail', 'backups', { query: { name } });
    return listed.filter((backup) => backup.name === name && backup.status !== 'deleting');
  },
  async start(context, name) {
    const backup = { volume_id: idOf(context), name, force: true };
    return (await context.cloud.service(backups.service).post<{ backup: { id: string } }>('/backups', { backup }))
      .backup.id;
  },
  ready: (context, id) => new RestItem(backups, context.cloud, id).ready(context),
  // It does not wait for the backup to go. A cloud with no backup service records a failed one, and can never delete it.
  async remove(context, id) {
    const backup = new RestItem(backups, context.cloud, id);
    await context.waitFor(`the backup ${id} to end`, async () => (await backup.read())?.status !== 'creating');
    await backup.discard();
  },
};
