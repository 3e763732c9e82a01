import type { Database } from './tables.js';

/** All that differs between SQLite and PostgreSQL. */
export interface Backend {
  readonly kind: 'sqlite' | 'postgres';
  readonly db: Database;
  /** For messages. It holds no password. */
  readonly name: string;
  /** Waits for the other transactions of this scope, or with none, for all. */
  lock(transaction: Database, scope?: string): Promise<void>;
  /** Tells the other processes, on commit, that a root stack has news for its owner. */
  announce(transaction: Database, rootId: string): Promise<void>;
  /** Sees the database as it was at one moment, and holds up no writer. */
  snapshot<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** Refuses if another process has the database open. */
  claimAlone(): Promise<void>;
  /** Only for a server, whose locks outlast a client that has frozen. */
  endFrozenTransactions?(): Promise<void>;
}

/** Transactions of one scope run one at a time. One with no scope runs alone. */
export function inTransaction<T>(backend: Backend, work: (db: Database) => Promise<T>, scope?: string): Promise<T> {
  return backend.db.transaction().execute(async (db) => {
    await backend.lock(db, scope);
    return work(db);
  });
}
