import Sqlite from 'better-sqlite3';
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
const UNAVAILABLE = /^SQLITE_(FULL|IOERR|BUSY|CANTOPEN|READONLY|NOMEM)/;

function explained<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw UNAVAILABLE.test(String((error as NodeJS.ErrnoException).code)) ? new StoreUnavailable(error) : error;
  }
}

function connect(file: string): Sqlite.Database {
  const sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  sqlite.pragma('journal_mode = WAL');
  // A reopened WAL file would get NORMAL, which can lose a commit in a power cut.
  sqlite.pragma('synchronous = FULL');
  sqlite.pragma('cache_size = -32000');
  // In pages. A checkpoint costs two more flushes.
  sqlite.pragma('wal_autocheckpoint = 8000');
  return sqlite;
}

function prepared(sqlite: Sqlite.Database, text: string): SqliteStatement {
  const statement = explained(() => sqlite.prepare(text));
  return {
    reader: statement.reader,
    all: (values) => explained(() => statement.all(values)),
    run: (values) => explained(() => statement.run(values)),
    iterate: (values) => statement.iterate(values),
  };
}

export function openSqlite(file: string): Backend {
  const sqlite = explained(() => connect(file));
  const statements = new LRUCache<string, SqliteStatement>({ max: 200, memoMethod: (text) => prepared(sqlite, text) });
  const config = { database: { close: () => void sqlite.close(), prepare: (text: string) => statements.memo(text) } };

  class ImmediateDriver extends SqliteDriver {
    /** A plain BEGIN fails at once if another process writes between its read and its write. */
    override async beginTransaction(connection: DatabaseConnection): Promise<void> {
      await connection.executeQuery(CompiledQuery.raw('begin immediate'));
    }

    /** On a full disk SQLite has rolled back by itself, and a second try would hide the cause. */
    override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
      if (sqlite.inTransaction) await super.rollbackTransaction(connection);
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
    async claimAlone() {
      sqlite.pragma('busy_timeout = 0');
      sqlite.pragma('locking_mode = EXCLUSIVE');
      await db
        .transaction()
        .execute(async () => {})
        .catch(() => Promise.reject(new UnusableStore(`Another process has ${file} open. Stop it first.`)));
    },
  };
}
