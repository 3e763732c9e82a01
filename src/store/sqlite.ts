import Sqlite from 'better-sqlite3';
import { CompiledQuery, type DatabaseConnection, type Driver, Kysely, SqliteDialect, SqliteDriver } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Database, Tables } from './tables.js';

const BUSY_TIMEOUT_MS = 30_000;

/** A plain BEGIN fails at once if another process writes between its read and its write. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

export function openSqlite(file: string): Database {
  const sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  sqlite.pragma('journal_mode = WAL');
  // A reopened WAL file would get NORMAL, which can lose a commit in a power cut.
  sqlite.pragma('synchronous = FULL');
  sqlite.pragma('cache_size = -32000');

  const statements = new LRUCache<string, Sqlite.Statement>({ max: 200, memoMethod: (text) => sqlite.prepare(text) });
  const config = { database: { close: () => void sqlite.close(), prepare: (text: string) => statements.memo(text) } };
  const dialect = new SqliteDialect(config);
  dialect.createDriver = (): Driver => new ImmediateDriver(config);
  return new Kysely<Tables>({ dialect });
}
