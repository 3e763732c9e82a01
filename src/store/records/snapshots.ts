// A root stack's snapshots.
import type { SnapshotRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';

export interface Snapshot extends Readonly<Omit<SnapshotRow, 'data'>> {
  /** What the resources saved. Only the engine knows its form. It is null while the snapshot is being taken. */
  readonly contents: object | null;
}

export class Snapshots {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  /** Oldest first. */
  async list(): Promise<Snapshot[]> {
    const { connection, rootId } = this;
    const rows = connection.db.selectFrom('snapshots').selectAll().where('rootId', '=', rootId).orderBy('createdAt');
    return (await rows.execute()).map(({ data, ...row }) => ({
      ...row,
      contents: data === null ? null : openJson<object>(connection, data),
    }));
  }

  async get(id: string): Promise<Snapshot | undefined> {
    return (await this.list()).find((snapshot) => snapshot.id === id);
  }

  async begin(snapshot: Pick<Snapshot, 'id' | 'name' | 'operation'>): Promise<void> {
    const { connection, rootId } = this;
    await connection.db
      .insertInto('snapshots')
      .values({ ...snapshot, rootId, status: 'IN_PROGRESS', reason: '', createdAt: connection.now() })
      .execute();
  }

  async update(id: string, { status, reason }: Pick<Snapshot, 'status' | 'reason'>, contents?: object): Promise<void> {
    const { connection, rootId } = this;
    await connection.db
      .updateTable('snapshots')
      .set({ status, reason, data: contents && sealJson(connection, contents) })
      .where((each) => each.and({ rootId, id }))
      .execute();
  }

  async delete(id: string): Promise<void> {
    const { connection, rootId } = this;
    await connection.db
      .deleteFrom('snapshots')
      .where((each) => each.and({ rootId, id }))
      .execute();
  }
}
