// The instances of a tree's resources.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { isSealed } from '../cipher.js';
import type { ResourceRow, Tables } from '../tables.js';
import { type Connection, openId, storedId } from './connection.js';
import { TextReader, type TextWriter } from './long-texts.js';

type Row = Tables['resources'];

const PAGE_ROWS = 2000;

export interface ResourceSummary extends Omit<ResourceRow, 'state' | 'current' | 'requires'> {
  /** False once it is replaced or removed, and only waits to be deleted. */
  readonly current: boolean;
  /** The ids of the instances that it required. */
  readonly requires: readonly string[];
}

export interface ResourceRecord extends ResourceSummary {
  /** Its properties, data and lifecycle, as the engine encodes them. */
  readonly state: string;
  /** Whether `state` must be encrypted. Most states need not be, which spares a large stack much work. */
  readonly isSecret: boolean;
  readonly hasSecretId?: boolean;
}

const summaryOf = (connection: Connection, { state: _, texts: __, ...row }: Row): ResourceSummary => ({
  ...row,
  physicalId: openId(connection, row.physicalId),
  current: row.current === 1,
  requires: row.requires ? row.requires.split(' ') : [],
});

/** A state that cannot be decrypted is given as it is stored, so that the rest of its tree can still be read. */
async function recordOf(connection: Connection, reader: TextReader, row: Row): Promise<ResourceRecord> {
  const opened = connection.cipher.openOrKeep(row.state);
  const state = row.texts === null ? opened : await reader.restore(opened, row);
  return Object.assign(summaryOf(connection, row), { state, isSecret: isSealed(row.state) });
}

export function resourceToRow(
  connection: Connection,
  { isSecret, hasSecretId, ...record }: ResourceRecord,
  writer: TextWriter,
): Row {
  const [state, texts] = writer.shorten(record.state);
  return {
    ...record,
    physicalId: storedId(connection, record.physicalId, hasSecretId),
    current: Number(record.current),
    requires: record.requires.join(' '),
    state: isSecret ? connection.cipher.seal(state) : state,
    texts,
  };
}

export class Resources {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  /** In pages, so that a large tree does not hold up other work. */
  private async *pages(stackId?: string): AsyncGenerator<Row[]> {
    let query = this.connection.db.selectFrom('resources').selectAll().where('rootId', '=', this.rootId);
    if (stackId !== undefined) query = query.where('stackId', '=', stackId);
    query = query.orderBy('stackId').orderBy('id').limit(PAGE_ROWS);
    let page = await query.execute();
    for (;;) {
      yield page;
      const last = page[PAGE_ROWS - 1];
      if (!last) return;
      await nextTurn();
      page = await query
        .where(sql`(${sql.ref('stackId')}, ${sql.ref('id')})`, '>', sql`(${last.stackId}, ${last.id})`)
        .execute();
    }
  }

  async *all(): AsyncGenerator<ResourceRecord> {
    for await (const page of this.pages()) {
      const reader = new TextReader(this.connection);
      for (const row of page) yield await recordOf(this.connection, reader, row);
    }
  }

  /** Those of one stack, or of the whole tree. It reads no state. */
  async *summaries(stackId?: string): AsyncGenerator<ResourceSummary[]> {
    for await (const page of this.pages(stackId)) yield page.map((row) => summaryOf(this.connection, row));
  }

  async find(stackId: string, key: { name: string } | { id: string }): Promise<ResourceRecord[]> {
    const { connection, rootId } = this;
    const rows = await connection.db
      .selectFrom('resources')
      .selectAll()
      .where((row) => row.and({ ...key, rootId, stackId }))
      .execute();
    const reader = new TextReader(connection);
    return Promise.all(rows.map((row) => recordOf(connection, reader, row)));
  }
}
