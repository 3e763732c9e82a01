import type { Database, SnapshotRow } from './tables.js';

export function listSnapshots(db: Database, rootId: string): Promise<SnapshotRow[]> {
  return db.selectFrom('snapshots').selectAll().where('rootId', '=', rootId).orderBy('createdAt').execute();
}
