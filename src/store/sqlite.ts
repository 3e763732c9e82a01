import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  sql,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Backend } from './backend.js';
import { StoreUnavailable, UnusableStore } from './errors.js';
import type { Tables } from './tables.js';

const BUSY_TIMEOUT_MS = 30_000;
/** SQLite's own words for its result codes, since the driver gives no code with a failed read. */
const UNAVAILABLE =
  /database is locked|disk is full|disk I\/O error|unable to open database|readonly database|out of memory/;
const DAMAGED = /file is not a database|disk image is malformed/;
/** The file's `user_version` once all text with a NUL in it is stored as bytes. */
const NUL_AS_BYTES = 1;

function explained<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { message } = error as Error;
    if (DAMAGED.test(message))
      throw new UnusableStore(`The database ${file} is damaged (${message}). Restore it from a backup.`);
    throw UNAVAILABLE.test(message) ? new StoreUnavailable(error) : error;
  }
}

/** The driver cuts text off at a NUL, in both directions, so such text is stored as bytes. No column holds other bytes. */
function toStored(value: unknown): unknown {
  return typeof value === 'string' && value.includes('\0') ? Buffer.from(value) : (value ?? null);
}

function fromStored(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  return typeof value === 'object' && value !== null ? Buffer.from(value as Uint8Array).toString() : value;
}

/** Release 0.1 stored text with a NUL as text, which this driver could not read whole. */
function storeNulAsBytes(sqlite: DatabaseSyncInstance): void {
  if (sqlite.prepare('pragma user_version').get().user_version >= NUL_AS_BYTES) return;
  sqlite.exec('begin immediate');
  const columns = sqlite.prepare(
    "select t.name as owner, c.name from sqlite_schema t, pragma_table_info(t.name) c where t.type = 'table' and c.type like 'text'",
  );
  for (const { owner, name } of columns.all()) {
    const bytes = `cast("${name}" as blob)`;
    sqlite.exec(`update "${owner}" set "${name}" = ${bytes} where instr(${bytes}, x'00')`);
  }
  sqlite.exec(`pragma user_version = ${NUL_AS_BYTES}; commit`);
}

function connect(file: string): DatabaseSyncInstance {
  const sqlite = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    sqlite.exec('pragma journal_mode = WAL');
    // A reopened WAL file would get NORMAL, which can lose a commit in a power cut.
    sqlite.exec('pragma synchronous = FULL');
    sqlite.exec('pragma cache_size = -32000');
    // In pages. A checkpoint costs two more flushes, and holds the event loop for as long as it copies.
    sqlite.exec('pragma wal_autocheckpoint = 2000');
    storeNulAsBytes(sqlite);
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

function prepared(file: string, sqlite: DatabaseSyncInstance, text: string): SqliteStatement {
  const statement = explained(file, () => sqlite.prepare(text));
  // Otherwise an integer past 2^53 would make its whole row unreadable.
  statement.setReadBigInts(true);
  // The driver's own objects take twice as long to make, and are slow to copy.
  statement.setReturnArrays(true);
  const columns = statement.columns().map(({ name }) => name);
  function rowOf(values: unknown[]): Record<string, unknown> {
    const row: Record<string, unknown> = {};
    for (let index = 0; index < columns.length; index++) row[columns[index] as string] = fromStored(values[index]);
    return row;
  }
  const all: SqliteStatement['all'] = (values) =>
    explained(file, () => statement.all(...values.map(toStored))).map(rowOf);
  return {
    reader: columns.length > 0,
    all,
    run: (values) => explained(file, () => statement.run(...values.map(toStored))),
    iterate: (values) => all(values).values(),
  };
}

/**
 * SQLite removes its log, and gives up its locks, only when the last statement of a closed connection is finalized. The
 * driver leaves that to the garbage collector.
 */
export async function finalizeStatements(): Promise<void> {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await nextTurn();
}

/** Folds the log into the file, which is then whole by itself. It waits for no other process: the last one will do it. */
function checkpoint(sqlite: DatabaseSyncInstance): void {
  try {
    sqlite.exec('pragma busy_timeout = 0; pragma wal_checkpoint(truncate)');
  } catch {
    // On a full disk the log stays, and holds every commit for the next process.
  }
}

export function openSqlite(file: string): Backend {
  let isClaimed = false;
  const sqlite = explained(file, () => connect(file));
  const statements = new LRUCache<string, SqliteStatement>({
    max: 200,
    memoMethod: (text) => prepared(file, sqlite, text),
  });
  const config = { database: { close: () => void sqlite.close(), prepare: (text: string) => statements.memo(text) } };

  class ImmediateDriver extends SqliteDriver {
    override async destroy(): Promise<void> {
      if (!sqlite.isOpen) return;
      checkpoint(sqlite);
      await super.destroy();
      statements.clear();
      if (isClaimed) await finalizeStatements();
    }

    /** A plain BEGIN fails at once if another process writes between its read and its write. */
    override async beginTransaction(connection: DatabaseConnection): Promise<void> {
      await connection.executeQuery(CompiledQuery.raw('begin immediate'));
    }

    /** On a full disk SQLite has rolled back by itself, and a second try would hide the cause. */
    override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
      if (sqlite.isTransaction) await super.rollbackTransaction(connection);
    }
  }
  const dialect = new SqliteDialect(config);
  dialect.createDriver = (): Driver => new ImmediateDriver(config);
  const db = new Kysely<Tables>({ dialect });

  return {
    kind: 'sqlite',
    db,
    name: file,
    // Each transaction has the whole file, and owners look for news by themselves.
    lock: async () => {},
    announce: async () => {},
    snapshot: (work) =>
      db.connection().execute(async (connection) => {
        await sql`begin`.execute(connection);
        return work(connection).finally(() => sql`rollback`.execute(connection));
      }),
    release: finalizeStatements,
    async claimAlone() {
      // Connections that this process has closed may still hold locks.
      await finalizeStatements();
      isClaimed = true;
      sqlite.exec('pragma busy_timeout = 0');
      sqlite.exec('pragma locking_mode = EXCLUSIVE');
      await db
        .transaction()
        .execute(async () => {})
        .catch(() => Promise.reject(new UnusableStore(`Another process has ${file} open. Stop it first.`)));
    },
  };
}
