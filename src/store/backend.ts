import type { Lease } from './records/leases.js';
import type { Database, Tables } from './tables.js';

/** What state in an object store does in its own way. */
export interface Shared {
  /** `work` runs again if another runner's transaction comes first. `lease` is the one that fences it, if any. */
  transact<T>(work: (db: Database) => Promise<T>, lease?: Lease): Promise<T>;
  /** A blob's sealed content. Its row only says where that is. */
  contentOf(blob: Pick<Tables['blobs'], 'id' | 'content'>): Promise<string>;
}

/** All that differs between SQLite, PostgreSQL and an object store. */
export interface Backend {
  /** The dialect of `db`. */
  readonly kind: 'sqlite' | 'postgres';
  readonly shared?: Shared;
  readonly db: Database;
  /** Only for a server: the same database, through connections that are kept for `Store.urgent`. */
  readonly urgentDb?: Database;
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
  /** Only for a file. After the database is closed, this lets go of the file's log and locks at once. It is slow. */
  release?(): Promise<void>;
  /** Only for a server, whose locks outlast a client that has frozen. */
  endFrozenTransactions?(): Promise<void>;
}

/** Transactions of one scope run one at a time. One with no scope runs alone. */
export function inTransaction<T>(
  backend: Backend,
  work: (db: Database) => Promise<T>,
  scope?: string,
  lease?: Lease,
): Promise<T> {
  if (backend.shared) return backend.shared.transact(work, lease);
  return backend.db.transaction().execute(async (db) => {
    await backend.lock(db, scope);
    return work(db);
  });
}
