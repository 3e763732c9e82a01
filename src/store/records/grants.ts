// The trusts and application credentials that the service made for stacks, and must delete in the end.
import type { GrantRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';

export interface GrantRecord extends Readonly<Omit<GrantRow, 'credential'>> {
  readonly credential: object;
}

export class GrantRecords {
  constructor(private readonly connection: Connection) {}

  async of(rootId: string): Promise<GrantRecord[]> {
    const rows = await this.connection.db.selectFrom('grants').selectAll().where('rootId', '=', rootId).execute();
    return rows.map((row) => ({ ...row, credential: openJson(this.connection, row.credential) }));
  }

  /** The root stacks that have any. */
  async rootIds(): Promise<string[]> {
    const rows = await this.connection.db.selectFrom('grants').select('rootId').distinct().execute();
    return rows.map(({ rootId }) => rootId);
  }

  /** Adds a grant, or holds one that is there for longer. */
  async hold(grant: GrantRecord): Promise<void> {
    await this.connection.db
      .insertInto('grants')
      .values({ ...grant, credential: sealJson(this.connection, grant.credential) })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ heldUntil: grant.heldUntil }))
      .execute();
  }

  async release(id: string): Promise<void> {
    await this.connection.db.updateTable('grants').set({ heldUntil: 0 }).where('id', '=', id).execute();
  }

  async delete(id: string): Promise<void> {
    await this.connection.db.deleteFrom('grants').where('id', '=', id).execute();
  }
}
