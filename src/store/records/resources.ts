// The instances of a tree's resources.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { isSealed } from '../cipher.js';
import type { ResourceRow } from '../tables.js';
import type { Connection } from './connection.js';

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
}

const summaryOf = ({ state: _, ...row }: ResourceRow): ResourceSummary => ({
  ...row,
  current: row.current === 1,
  requires: row.requires ? row.requires.split(' ') : [],
});

export const resourceFromRow = ({ cipher }: Connection, row: ResourceRow): ResourceRecord =>
  Object.assign(summaryOf(row), { state: cipher.openIfSealed(row.state), isSecret: isSealed(row.state) });

export const resourceToRow = ({ cipher }: Connection, { isSecret, ...record }: ResourceRecord): ResourceRow => ({
  ...record,
  current: Number(record.current),
  requires: record.requires.join(' '),
  state: isSecret ? cipher.seal(record.state) : record.state,
});

export class Resources {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  /** In pages, so that a large tree does not hold up other work. */
  private async *pages(stackId?: string): AsyncGenerator<ResourceRow[]> {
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

  async *all(): AsyncGenerator<ResourceRecord[]> {
    for await (const page of this.pages()) yield page.map((row) => resourceFromRow(this.connection, row));
  }

  /** Those of one stack, or of the whole tree. It decrypts nothing. */
  async *summaries(stackId?: string): AsyncGenerator<ResourceSummary[]> {
    for await (const page of this.pages(stackId)) yield page.map(summaryOf);
  }

  async find(stackId: string, key: { name: string } | { id: string }): Promise<ResourceRecord[]> {
    const { connection, rootId } = this;
    const rows = await connection.db
      .selectFrom('resources')
      .selectAll()
      .where((row) => row.and({ ...key, rootId, stackId }))
      .execute();
    return rows.map((row) => resourceFromRow(connection, row));
  }
}
