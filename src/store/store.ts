import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Cipher, createKeyFile, readKeyFile } from './cipher.js';
import { migrate } from './migrations.js';
import { openSqlite } from './sqlite.js';
import type { Database } from './tables.js';

export class Store {
  private constructor(
    readonly db: Database,
    readonly cipher: Cipher,
  ) {}

  /** Opens the state in a folder, and makes it if it is not there. */
  static async open(folder: string, options: { keyFile?: string } = {}): Promise<Store> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = join(folder, 'convect.db');
    const keyFile = options.keyFile ?? join(folder, 'convect.key');
    if (!existsSync(file)) createKeyFile(keyFile);
    const cipher = readKeyFile(keyFile);
    const store = new Store(openSqlite(file), cipher);
    try {
      await store.transaction((db) => migrate(db, cipher));
    } catch (error) {
      await store.close();
      throw error;
    }
    return store;
  }

  /** Inside `work`, use only the database that it is given. */
  transaction<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return this.db.transaction().execute(work);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
