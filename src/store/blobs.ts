import { inChunks, writeRows } from './bulk.js';
import type { Store } from './store.js';
import type { Database } from './tables.js';

/** Stores the texts, by fingerprint, that the stack does not have yet. */
export async function writeBlobs(
  store: Store,
  db: Database,
  rootId: string,
  blobs: ReadonlyMap<string, string>,
): Promise<void> {
  const missing = new Map(blobs);
  for (const ids of inChunks([...blobs.keys()])) {
    const known = await db
      .selectFrom('blobs')
      .select('id')
      .where('rootId', '=', rootId)
      .where('id', 'in', ids)
      .execute();
    for (const { id } of known) missing.delete(id);
  }
  await writeRows(
    db,
    'blobs',
    Array.from(missing, ([id, text]) => ({ rootId, id, content: store.cipher.seal(text) })),
  );
}

export async function readBlob(store: Store, rootId: string, id: string): Promise<string> {
  const { content } = await store.db
    .selectFrom('blobs')
    .select('content')
    .where('rootId', '=', rootId)
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  return store.cipher.open(content);
}
