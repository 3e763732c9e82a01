// Work on a whole database: copying it, and changing its key.

import { type Kysely, sql } from 'kysely';
import type { Backend } from './backend.js';
import { inTransaction } from './backend.js';
import { writeRows } from './bulk.js';
import { Cipher, isSealed } from './cipher.js';
import { UnusableStore } from './errors.js';
import { createSettings, migrate, readSettings, writeSettings } from './format.js';
import { addKey } from './key-file.js';
import type { Database, Tables } from './tables.js';

type Row = Record<string, unknown>;
type Table = Exclude<keyof Tables, 'settings'>;

/** Each table's key, and the column that may be sealed. */
const TABLES: { [T in Table]: { key: (keyof Tables[T] & string)[]; sealed?: keyof Tables[T] & string } } = {
  stacks: { key: ['id'], sealed: 'nestedGoal' },
  roots: { key: ['id'] },
  operations: { key: ['rootId', 'number'], sealed: 'request' },
  blobs: { key: ['rootId', 'id'], sealed: 'content' },
  resources: { key: ['rootId', 'stackId', 'id'], sealed: 'state' },
  events: { key: ['sequence'] },
  inbox: { key: ['sequence'], sealed: 'body' },
  outbox: { key: ['sequence'], sealed: 'content' },
  snapshots: { key: ['id'], sealed: 'data' },
  grants: { key: ['id'], sealed: 'credential' },
  published: { key: ['scope', 'owner', 'name'], sealed: 'content' },
  softwareConfigs: { key: ['id'], sealed: 'body' },
  deployments: { key: ['id'], sealed: 'body' },
  mailboxes: { key: ['projectId', 'serverId'], sealed: 'body' },
};
const NAMES = Object.keys(TABLES) as Table[];

async function* pagesOf(db: Database, table: Table): AsyncGenerator<Row[]> {
  const { key } = TABLES[table];
  const columns = sql.join(key.map((column) => sql.ref(column)));
  // A blob may be a whole template.
  const size = table === 'blobs' ? 16 : 512;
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

/** A new database is given its tables. One that a process has only started on is taken as it is. */
async function prepareTarget(db: Database, { kind, name }: Backend, format: string | undefined): Promise<void> {
  const { version } = await createSettings(db);
  if (version === undefined) return migrate(db, kind, 0);
  if (version !== format) throw new UnusableStore(`${name} has format ${version}, not ${format}. Give a new database.`);
  for (const table of NAMES) {
    if (!(await pagesOf(db, table).next()).done) throw new UnusableStore(`${name} is not empty. Give a new database.`);
  }
  await db.deleteFrom('settings').execute();
}

export async function copyStore(source: Backend, target: Backend): Promise<Record<string, number>> {
  if (target.name === source.name) throw new UnusableStore(`${target.name} cannot be copied to itself.`);
  return inTransaction(target, (to) =>
    source.snapshot(async (from) => {
      const settings = (await readSettings(from)) ?? {};
      await prepareTarget(to, target, settings.version);
      await writeSettings(to, settings);
      const counts: Record<string, number> = {};
      for (const table of NAMES) {
        counts[table] = 0;
        for await (const rows of pagesOf(from, table)) {
          await writeRows(to, table, rows);
          counts[table] += rows.length;
        }
        if (target.kind === 'postgres' && TABLES[table].key[0] === 'sequence')
          await sql`select setval(pg_get_serial_sequence(${table}, 'sequence'), max(sequence)) from ${sql.table(table)}`.execute(
            to,
          );
      }
      await to.updateTable('roots').set({ holder: null, leaseExpiresAt: 0 }).execute();
      return counts;
    }),
  );
}

/** The file gains the new key first, so that it opens the database whether or not the change is committed. */
export async function rotateKey(backend: Backend, cipher: Cipher, keyFile: string): Promise<number> {
  await backend.claimAlone();
  const next = new Cipher(addKey(keyFile));
  const count = await inTransaction(backend, async (db) => {
    let values = 0;
    for (const table of NAMES) {
      const { key, sealed } = TABLES[table];
      if (!sealed) continue;
      for await (const page of pagesOf(db, table)) {
        const rows = page.filter((row) => isSealed(String(row[sealed])));
        for (const row of rows) row[sealed] = next.seal(cipher.open(String(row[sealed])));
        await writeRows(db, table, rows, key);
        values += rows.length;
      }
    }
    await writeSettings(db, { keyProof: next.seal('convect'), firstKey: cipher.firstKeySealedBy(next) });
    return values;
  });
  // Otherwise free pages would keep what the old key opens.
  if (backend.kind === 'sqlite') await sql`vacuum`.execute(backend.db);
  return count;
}
