// A root stack's goals and files, each stored once under its fingerprint.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inChunks, writeRows } from '../bulk.js';
import type { Tables } from '../tables.js';
import type { Connection } from './connection.js';

const LONG_TEXT = 1_000_000;

export class Blobs {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  async find(id: string): Promise<string | undefined> {
    const { connection, rootId } = this;
    const row = await connection.db
      .selectFrom('blobs')
      .selectAll()
      .where((each) => each.and({ rootId, id }))
      .executeTakeFirst();
    return row && connection.cipher.open((await connection.contentOf?.(row)) ?? row.content);
  }

  async read(id: string): Promise<string> {
    const text = await this.find(id);
    if (text === undefined) throw new Error(`The state lacks a file of the stack ${this.rootId}.`);
    return text;
  }

  /** Stores the texts, by id, that the stack does not have yet. */
  async write(blobs: ReadonlyMap<string, string>): Promise<void> {
    const { rootId } = this;
    const { db, cipher } = this.connection;
    const missing = new Map(blobs);
    const stored = db.selectFrom('blobs').select('id').where('rootId', '=', rootId);
    for (const ids of inChunks([...blobs.keys()]))
      for (const { id } of await stored.where('id', 'in', ids).execute()) missing.delete(id);
    const rows: Tables['blobs'][] = [];
    for (const [id, text] of missing) {
      rows.push({ rootId, id, content: cipher.seal(text) });
      // Sealing a long text and sending it each take a good part of a turn.
      if (text.length > LONG_TEXT) await nextTurn();
    }
    await writeRows(db, 'blobs', rows);
  }
}
