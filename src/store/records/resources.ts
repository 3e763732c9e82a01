// The instances of a tree's resources.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type SelectQueryBuilder, sql } from 'kysely';
import { isSealed } from '../cipher.js';
import type { ResourceRow, Tables } from '../tables.js';
import { type Connection, openId, storedId } from './connection.js';
import { TextReader, type TextWriter } from './long-texts.js';

type Row = Tables['resources'];
type SummaryRow = Omit<Row, 'state' | 'texts'>;

const PAGE_ROWS = 1000;

const SUMMARY = [
  'id',
  'rootId',
  'stackId',
  'name',
  'type',
  'resolvedType',
  'action',
  'status',
  'reason',
  'physicalId',
  'current',
  'requires',
  'createdAt',
  'updatedAt',
] as const;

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

const summaryOf = (connection: Connection, row: SummaryRow): ResourceSummary => ({
  ...row,
  physicalId: openId(connection, row.physicalId),
  current: row.current === 1,
  requires: row.requires ? row.requires.split(' ') : [],
});

/** A state that cannot be decrypted is given as it is stored, so that the rest of its tree can still be read. */
export async function resourcesFromRows(
  connection: Connection,
  rows: readonly Row[],
  reader = new TextReader(connection),
): Promise<ResourceRecord[]> {
  const records: ResourceRecord[] = [];
  for (const row of rows) {
    const opened = connection.cipher.openOrKeep(row.state);
    const state = row.texts === null ? opened : await reader.restore(opened, row);
    records.push(Object.assign(summaryOf(connection, row), { state, isSecret: isSealed(row.state) }));
  }
  return records;
}

export function resourceToRow(connection: Connection, record: ResourceRecord, writer: TextWriter): Row {
  const { id, rootId, stackId, name, type, resolvedType, action, status, reason, createdAt, updatedAt } = record;
  const [state, texts] = writer.shorten(record.state);
  return {
    id,
    rootId,
    stackId,
    name,
    type,
    resolvedType,
    action,
    status,
    reason,
    physicalId: storedId(connection, record.physicalId, record.hasSecretId),
    current: Number(record.current),
    requires: record.requires.join(' '),
    state: record.isSecret ? connection.cipher.seal(state) : state,
    createdAt,
    updatedAt,
    texts,
  };
}

/** In pages, so that a large tree does not hold up other work. */
async function* pagesOf<Found extends SummaryRow>(
  rows: SelectQueryBuilder<Tables, 'resources', Found>,
): AsyncGenerator<Found[]> {
  const query = rows.orderBy('resources.stackId').orderBy('resources.id').limit(PAGE_ROWS);
  let page = (await query.execute()) as Found[];
  for (;;) {
    yield page;
    const last = page[PAGE_ROWS - 1];
    if (!last) return;
    await nextTurn();
    const rest = query.where(sql`(${sql.ref('stackId')}, ${sql.ref('id')})`, '>', sql`(${last.stackId}, ${last.id})`);
    page = (await rest.execute()) as Found[];
  }
}

export class Resources {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  private get rows(): SelectQueryBuilder<Tables, 'resources', object> {
    return this.connection.db.selectFrom('resources').where('rootId', '=', this.rootId);
  }

  /** In runs. One ends at each record that has long texts, so that the caller can rest before the next is put together. */
  async *all(): AsyncGenerator<ResourceRecord[]> {
    for await (const page of pagesOf(this.rows.selectAll())) {
      const reader = new TextReader(this.connection);
      let start = 0;
      for (const [index, { texts }] of page.entries()) {
        if (texts === null && index < page.length - 1) continue;
        yield await resourcesFromRows(this.connection, page.slice(start, index + 1), reader);
        start = index + 1;
      }
    }
  }

  /** Those of one stack, or of the whole tree. It reads no state. */
  async *summaries(stackId?: string): AsyncGenerator<ResourceSummary[]> {
    const rows = stackId === undefined ? this.rows : this.rows.where('stackId', '=', stackId);
    for await (const page of pagesOf(rows.select(SUMMARY))) yield page.map((row) => summaryOf(this.connection, row));
  }

  async find(stackId: string, key: { name: string } | { id: string }): Promise<ResourceRecord[]> {
    const rows = this.rows.selectAll().where((row) => row.and({ stackId, ...key }));
    return resourcesFromRows(this.connection, await rows.execute());
  }
}
