// A checkpoint holds all rows as of one position in the main log, so that opening need not read the entries before it.
import { sql } from 'kysely';
import { writeRows } from '../bulk.js';
import { pagesOf, type Row, TABLE_NAMES } from '../rows.js';
import type { Database, Tables } from '../tables.js';
import type { Change } from './changes.js';
import type { Vault } from './vault.js';

export const CHECKPOINT = 'checkpoint';
/** Holds the position up to which entries may have been deleted. */
export const FLOOR = 'floor';

/** Entries outlast their checkpoint by this long, for runners that are slow, frozen or have a wrong clock. */
export const KEEP_ENTRIES_MS = 24 * 3_600_000;
/** It bounds what a command that takes a checkpoint spends on tidying. */
const DELETES_AT_ONCE = 512;

const LOG = 'log/';
const DIGITS = 12;

/** The names of an entry's ballots, and of the lease logs that it begins, start with this one. */
export const entryName = (position: number): string => LOG + String(position).padStart(DIGITS, '0');

/** When a checkpoint was taken. */
export interface Mark {
  readonly position: number;
  readonly time: number;
}

interface Contents {
  readonly tables: Record<string, { columns: string[]; rows: unknown[][] }>;
  /** The last sequence number of each table. That of a deleted message must not be given again. */
  readonly counters: Row[];
}

export interface Checkpoint extends Contents {
  readonly position: number;
  /** The open lease logs, with the entries that the rows reflect. */
  readonly leaseLogs: { rootId: string; name: string; entries: Change[][] }[];
  /** Oldest first. */
  readonly marks: Mark[];
}

export async function dumpRows(db: Database): Promise<Contents> {
  const tables: Contents['tables'] = {};
  const add = (table: string, page: readonly Row[]): void => {
    for (const row of page) {
      tables[table] ??= { columns: Object.keys(row), rows: [] };
      tables[table].rows.push(Object.values(row));
    }
  };
  add('settings', await db.selectFrom('settings').selectAll().execute());
  for (const table of TABLE_NAMES) for await (const page of pagesOf(db, table, 4096)) add(table, page);
  return { tables, counters: (await sql<Row>`select name, seq from sqlite_sequence`.execute(db)).rows };
}

export async function loadRows(db: Database, { tables, counters }: Contents): Promise<void> {
  for (const [table, { columns, rows }] of Object.entries(tables)) {
    const records = rows.map((values) => Object.fromEntries(columns.map((column, n) => [column, values[n]])));
    await writeRows(db, table as keyof Tables, records);
  }
  await sql`delete from sqlite_sequence`.execute(db);
  for (const { name, seq } of counters)
    await sql`insert into sqlite_sequence values (${name}, cast(${seq} as integer))`.execute(db);
}

/** The marks that still matter: the newest that is old enough to tidy up to, and those after it. */
export function liveMarks(marks: readonly Mark[], now: number): Mark[] {
  const newestOld = marks.findLastIndex(({ time }) => now - time > KEEP_ENTRIES_MS);
  return marks.slice(Math.max(newestOld, 0));
}

/** Stores the checkpoint, and deletes some of what an old enough one has made needless. */
export async function saveCheckpoint(vault: Vault, checkpoint: Checkpoint, now: number): Promise<void> {
  await vault.replace(CHECKPOINT, checkpoint);
  const [oldest] = checkpoint.marks;
  if (!oldest || now - oldest.time <= KEEP_ENTRIES_MS) return;
  const [names, floor = 0] = await Promise.all([vault.objects.list(LOG, DELETES_AT_ONCE), vault.read<number>(FLOOR)]);
  if (floor < oldest.position) await vault.replace(FLOOR, oldest.position);
  const isNeedless = (name: string): boolean =>
    Number(name.slice(LOG.length, LOG.length + DIGITS)) <= oldest.position &&
    !checkpoint.leaseLogs.some((log) => name.startsWith(`${log.name}.`));
  await Promise.all(names.filter(isNeedless).map((name) => vault.objects.delete(name)));
}
