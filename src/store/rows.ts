// Every table's rows, whatever they mean, for work on a whole database.
import { type Kysely, sql } from 'kysely';
import type { Database, Tables } from './tables.js';

export type Row = Record<string, unknown>;
type Table = Exclude<keyof Tables, 'settings'>;

/** Each table's key, and the column that may be sealed. A physical id may be sealed too. */
export const TABLES: { [T in Table]: { key: (keyof Tables[T] & string)[]; sealed?: keyof Tables[T] & string } } = {
  stacks: { key: ['id'], sealed: 'nestedGoal' },
  roots: { key: ['id'] },
  operations: { key: ['rootId', 'number'], sealed: 'request' },
  blobs: { key: ['rootId', 'id'], sealed: 'content' },
  resources: { key: ['rootId', 'stackId', 'id'], sealed: 'state' },
  doubts: { key: ['rootId', 'id'], sealed: 'body' },
  signalKeys: { key: ['rootId', 'id'] },
  events: { key: ['sequence'], sealed: 'physicalId' },
  inbox: { key: ['sequence'], sealed: 'body' },
  outbox: { key: ['sequence'], sealed: 'content' },
  snapshots: { key: ['id'], sealed: 'data' },
  grants: { key: ['id'], sealed: 'credential' },
  published: { key: ['scope', 'owner', 'name'], sealed: 'content' },
  softwareConfigs: { key: ['id'], sealed: 'body' },
  deployments: { key: ['id'], sealed: 'body' },
  mailboxes: { key: ['projectId', 'serverId'], sealed: 'body' },
};
export const TABLE_NAMES = Object.keys(TABLES) as Table[];

/** By default blobs come in small pages, since each may be a whole template. */
export async function* pagesOf(db: Database, table: Table, size = table === 'blobs' ? 16 : 512): AsyncGenerator<Row[]> {
  const { key } = TABLES[table];
  const columns = sql.join(key.map((column) => sql.ref(column)));
  const query = (db as unknown as Kysely<Record<string, Row>>)
    .selectFrom(table)
    .selectAll()
    .orderBy(columns)
    .limit(size);
  for (let page = await query.execute(); page.length > 0; ) {
    yield page;
    const last = sql.join(key.map((column) => page.at(-1)?.[column]));
    page = await query.where(sql`(${columns})`, '>', sql`(${last})`).execute();
  }
}
