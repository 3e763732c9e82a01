// Published templates. The owner is a user's id for the scope `private`, a project's for `project`, and empty for `public`.
import type { PublishedRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';

export type PublishedKey = Pick<PublishedRow, 'scope' | 'owner' | 'name'>;

export interface PublishedRecord extends PublishedKey, Pick<PublishedRow, 'type' | 'publisher'> {
  readonly isDefault: boolean;
  /** The template and its files. Listings need none of them, so they are decrypted only when asked for. */
  content(): object;
}

export class PublishedRecords {
  constructor(private readonly connection: Connection) {}

  async list(owners: readonly Omit<PublishedKey, 'name'>[]): Promise<PublishedRecord[]> {
    const rows = await this.connection.db
      .selectFrom('published')
      .selectAll()
      .where((row) => row.or(owners.map((owner) => row.and(owner))))
      .orderBy('name')
      .execute();
    return rows.map((row) => ({
      ...row,
      isDefault: row.isDefault === 1,
      content: () => openJson(this.connection, row.content),
    }));
  }

  async isEmpty(): Promise<boolean> {
    return (await this.connection.db.selectFrom('published').select('name').limit(1).executeTakeFirst()) === undefined;
  }

  async delete({ scope, owner, name }: PublishedKey): Promise<void> {
    await this.connection.db
      .deleteFrom('published')
      .where((row) => row.and({ scope, owner, name }))
      .execute();
  }

  /** For a transaction. The template takes the place of one with its name, and as a default, of its scope's default. */
  async write(published: PublishedRecord): Promise<void> {
    const { connection } = this;
    const { scope, owner, type, isDefault } = published;
    await this.delete(published);
    if (isDefault)
      await connection.db
        .updateTable('published')
        .set({ isDefault: 0 })
        .where((each) => each.and({ scope, owner, type }))
        .execute();
    const content = sealJson(connection, published.content());
    await connection.db
      .insertInto('published')
      .values({ ...published, isDefault: Number(isDefault), content, publishedAt: connection.now() })
      .execute();
  }
}
