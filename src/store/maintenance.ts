// Work on a whole database: copying it, and changing its key.

import { sql } from 'kysely';
import type { Backend } from './backend.js';
import { inTransaction } from './backend.js';
import { writeRows } from './bulk.js';
import { Cipher, isSealed } from './cipher.js';
import { UnusableStore } from './errors.js';
import { createSettings, migrate, readSettings, writeSettings } from './format.js';
import { addKey } from './key-file.js';
import { pagesOf, type Row, TABLE_NAMES, TABLES } from './rows.js';
import type { Database, Tables } from './tables.js';

/** A new database is given its tables. One that a process has only started on is taken as it is. */
async function prepareTarget(db: Database, { kind, name }: Backend, format: string | undefined): Promise<void> {
  const { version } = await createSettings(db);
  if (version === undefined) return migrate(db, kind, 0);
  if (version !== format) throw new UnusableStore(`${name} has format ${version}, not ${format}. Give a new database.`);
  for (const table of TABLE_NAMES) {
    if (!(await pagesOf(db, table).next()).done) throw new UnusableStore(`${name} is not empty. Give a new database.`);
  }
  await db.deleteFrom('settings').execute();
}

export async function copyStore(source: Backend, target: Backend, cipher: Cipher): Promise<Record<string, number>> {
  if (target.name === source.name) throw new UnusableStore(`${target.name} cannot be copied to itself.`);
  return inTransaction(target, (to) =>
    source.snapshot(async (from) => {
      const { key: _, ...settings } = (await readSettings(from)) ?? {};
      await prepareTarget(to, target, settings.version);
      await writeSettings(to, { ...settings, ...(target.shared && { key: cipher.key.toString('base64') }) });
      const counts: Record<string, number> = {};
      for (const table of TABLE_NAMES) {
        counts[table] = 0;
        for await (const rows of pagesOf(from, table)) {
          const { shared } = source;
          if (shared && table === 'blobs')
            await Promise.all(rows.map(async (row) => (row.content = await shared.contentOf(row as Tables['blobs']))));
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
export async function rotateKey(
  backend: Backend,
  cipher: Cipher,
  keyFile: string,
  endsGuestKeys: boolean,
): Promise<number> {
  await backend.claimAlone();
  const next = new Cipher(addKey(keyFile));
  const count = await inTransaction(backend, async (db) => {
    let values = 0;
    for (const table of TABLE_NAMES) {
      const { key, sealed } = TABLES[table];
      if (!sealed) continue;
      for await (const page of pagesOf(db, table)) {
        const changed = new Set<Row>();
        for (const row of page) {
          for (const column of new Set([sealed, 'physicalId'])) {
            const stored = String(row[column]);
            if (column === 'physicalId' ? !cipher.canOpen(stored) : !isSealed(stored)) continue;
            row[column] = next.seal(cipher.open(stored));
            changed.add(row);
            values++;
          }
        }
        await writeRows(db, table, [...changed], key);
      }
    }
    await writeSettings(db, { keyProof: next.seal('convect'), ...cipher.lastingKeysFor(next, endsGuestKeys) });
    return values;
  });
  // Otherwise free pages would keep what the old key opens.
  if (backend.kind === 'sqlite') await sql`vacuum`.execute(backend.db);
  return count;
}
