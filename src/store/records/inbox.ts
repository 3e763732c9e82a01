// Messages that wait for a root stack's owner. Any process may post one.
import { writeRows } from '../bulk.js';
import { type Connection, openJson, sealJson } from './connection.js';

const KEEP_KEYS_MS = 24 * 3_600_000;

export class InboxRecords {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  post(...messages: object[]): Promise<void> {
    const { connection, rootId } = this;
    const rows = messages.map((message) => ({ rootId, body: sealJson(connection, message) }));
    return writeRows(connection.db, 'inbox', rows);
  }

  /** Remembers a sender's idempotency key for a day. False if it is known already. Call it in the stack's transaction. */
  async admitKey(key: string): Promise<boolean> {
    const { rootId } = this;
    const { db, cipher, now } = this.connection;
    await db
      .deleteFrom('signalKeys')
      .where('rootId', '=', rootId)
      .where('time', '<', now() - KEEP_KEYS_MS)
      .execute();
    const added = await db
      .insertInto('signalKeys')
      .values({ rootId, id: cipher.fingerprint(key), time: now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    return added !== undefined;
  }

  async isEmpty(): Promise<boolean> {
    const rows = this.connection.db.selectFrom('inbox').select('sequence').where('rootId', '=', this.rootId);
    return (await rows.limit(1).executeTakeFirst()) === undefined;
  }

  /** Oldest first. */
  async after<Message>(sequence: number): Promise<{ sequence: number; message: Message }[]> {
    const { connection, rootId } = this;
    const rows = await connection.db
      .selectFrom('inbox')
      .selectAll()
      .where('rootId', '=', rootId)
      .where('sequence', '>', sequence)
      .orderBy('sequence')
      .execute();
    return rows.map((row) => ({ sequence: row.sequence, message: openJson<Message>(connection, row.body) }));
  }
}
