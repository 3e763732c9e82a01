import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Backend } from './backend.js';
import type { Cipher } from './cipher.js';
import { UnusableStore } from './errors.js';
import { cipherFor, FORMAT, formatOf, readSettings, upgrade } from './format.js';
import { createKeyFile, readKeys } from './key-file.js';
import { openSqlite } from './sqlite.js';
import type { Database } from './tables.js';

export interface StoreOptions {
  /** A `postgres://` URL or an SQLite file. By default, `convect.db` in the folder. */
  readonly db?: string;
  readonly keyFile?: string;
  /** By default, a database that holds no state is given an empty one. */
  readonly mayCreate?: boolean;
}

export const IN_MEMORY = ':memory:';

export const isPostgresUrl = (db: string | undefined): boolean => /^postgres(ql)?:\/\//.test(db ?? '');

export async function openBackend(db: string): Promise<Backend> {
  if (isPostgresUrl(db)) return (await import('./postgres.js')).openPostgres(db);
  const scheme = /^([a-z][a-z0-9+]*):\/\//i.exec(db)?.[1];
  if (scheme && scheme !== 'sqlite')
    throw new UnusableStore(`A database is a postgres:// URL or an SQLite file. "${scheme}" is not supported.`);
  return openSqlite(db === IN_MEMORY ? db : resolve(db.replace(/^sqlite:(\/\/)?/, '')));
}

export class Store {
  readonly db: Database;

  private constructor(
    readonly backend: Backend,
    readonly cipher: Cipher,
    readonly keyFile: string,
    /** The format that it had before it was opened; 0 if it was empty. */
    readonly foundFormat: number,
  ) {
    this.db = backend.db;
  }

  /** Opens the state and brings its format up to date, or makes it if it is not there. */
  static async open(folder: string, options: StoreOptions = {}): Promise<Store> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const keyFile = options.keyFile ?? join(folder, 'convect.key');
    const backend = await openBackend(options.db ?? join(folder, 'convect.db'));
    try {
      let settings = await readSettings(backend.db);
      const found = formatOf(settings);
      if (found === 0 && options.mayCreate === false) throw new UnusableStore(`${backend.name} holds no state.`);
      if (found === 0) createKeyFile(keyFile);
      const keys = readKeys(keyFile);
      if (found < FORMAT) settings = await inTransaction(backend, (db) => upgrade(db, backend.kind, keys));
      return new Store(backend, cipherFor(settings, keys), keyFile, found);
    } catch (error) {
      await backend.db.destroy();
      throw error;
    }
  }

  /**
   * Transactions of one scope, such as a root stack's id, run one at a time. One with no scope runs alone.
   * Inside `work`, use only the database that it is given.
   */
  transaction<T>(work: (db: Database) => Promise<T>, scope?: string): Promise<T> {
    return inTransaction(this.backend, work, scope);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export function inTransaction<T>(backend: Backend, work: (db: Database) => Promise<T>, scope?: string): Promise<T> {
  return backend.db.transaction().execute(async (db) => {
    await backend.lock(db, scope);
    return work(db);
  });
}
