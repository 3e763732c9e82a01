// Notices that wait to be delivered. Those of one stack to one URL form a lane, and go in order.
import type { NoticeRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';

export interface Notice {
  readonly id: string;
  readonly url: string;
  /** With it, each delivery is signed. */
  readonly secret?: string;
  readonly body: string;
}

export type WaitingNotice = Notice & Omit<NoticeRow, 'content'> & { readonly sequence: number };

export function noticeToRow(connection: Connection, rootId: string, { id, ...content }: Notice): NoticeRow {
  const lane = connection.cipher.derive(`lane ${rootId} ${content.url}`);
  const time = connection.now();
  return { id, rootId, lane, content: sealJson(connection, content), attempts: 0, createdAt: time, dueAt: time };
}

export class Outbox {
  constructor(private readonly connection: Connection) {}

  async lanes(): Promise<string[]> {
    return (await this.connection.db.selectFrom('outbox').select('lane').distinct().execute()).map(({ lane }) => lane);
  }

  async first(lane: string): Promise<WaitingNotice | undefined> {
    const rows = this.connection.db.selectFrom('outbox').selectAll().where('lane', '=', lane);
    const row = await rows.orderBy('sequence').limit(1).executeTakeFirst();
    return row && { ...openJson<Notice>(this.connection, row.content), ...row };
  }

  /** Counts an attempt, and keeps other processes off the notice until `dueAt`. False if one of them came first. */
  async claim({ sequence, attempts }: WaitingNotice, dueAt: number): Promise<boolean> {
    const { numUpdatedRows } = await this.connection.db
      .updateTable('outbox')
      .set({ attempts: attempts + 1, dueAt })
      .where((each) => each.and({ sequence, attempts }))
      .executeTakeFirst();
    return numUpdatedRows > 0;
  }

  async postpone({ sequence }: WaitingNotice, dueAt: number): Promise<void> {
    await this.connection.db.updateTable('outbox').set({ dueAt }).where('sequence', '=', sequence).execute();
  }

  async delete({ sequence }: WaitingNotice): Promise<void> {
    await this.connection.db.deleteFrom('outbox').where('sequence', '=', sequence).execute();
  }

  async isWaiting(id: string): Promise<boolean> {
    const row = await this.connection.db.selectFrom('outbox').select('id').where('id', '=', id).executeTakeFirst();
    return row !== undefined;
  }
}
