// Published templates. The owner is a user's id for the scope `private`, a project's for `project`, and empty for `public`.
import type { Database, PublishedRow } from './tables.js';

export type PublishedKey = Pick<PublishedRow, 'scope' | 'owner' | 'name'>;

export function listPublished(db: Database, owners: readonly Omit<PublishedKey, 'name'>[]): Promise<PublishedRow[]> {
  return db
    .selectFrom('published')
    .selectAll()
    .where((row) => row.or(owners.map((owner) => row.and(owner))))
    .orderBy('name')
    .execute();
}

export async function deletePublished(db: Database, { scope, owner, name }: PublishedKey): Promise<void> {
  await db
    .deleteFrom('published')
    .where((row) => row.and({ scope, owner, name }))
    .execute();
}

/** Call it inside a transaction. It takes the place of one with the same name, and as the default, of that scope's default. */
export async function writePublished(db: Database, row: PublishedRow): Promise<void> {
  const { scope, owner, type } = row;
  await deletePublished(db, row);
  if (row.isDefault)
    await db
      .updateTable('published')
      .set({ isDefault: 0 })
      .where((each) => each.and({ scope, owner, type }))
      .execute();
  await db.insertInto('published').values(row).execute();
}

export async function hasPublished(db: Database): Promise<boolean> {
  return (await db.selectFrom('published').select('name').limit(1).executeTakeFirst()) !== undefined;
}
