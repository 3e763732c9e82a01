// Opening a database: choosing its backend, finding its key, and bringing its format up to date.
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Backend, inTransaction } from './backend.js';
import type { Cipher } from './cipher.js';
import { UnusableStore } from './errors.js';
import { cipherFor, createSettings, FORMAT, formatOf, readSettings, upgrade } from './format.js';
import { createKeyFile, readKeys } from './key-file.js';
import { openSqlite } from './sqlite.js';

export interface OpenOptions {
  /** A `postgres://`, `swift://` or `s3://` URL, or an SQLite file. By default, `convect.db` in the folder. */
  readonly db?: string;
  readonly keyFile?: string;
  /** By default, a database that holds no state is given an empty one. */
  readonly mayCreate?: boolean;
  /** For shared state: its passphrase, and the login to its object store. By default, the process's variables. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** For state in Swift: the entry of clouds.yaml that the command names. */
  readonly cloud?: string;
  /** The time, in milliseconds since the epoch. */
  readonly now?: () => number;
}

export interface Opened {
  readonly backend: Backend;
  readonly cipher: Cipher;
  /** Absent for shared state, which a passphrase opens. */
  readonly keyFile?: string;
  /** The format that the database had before it was opened; 0 if it was empty. */
  readonly foundFormat: number;
}

export const IN_MEMORY = ':memory:';

export const isPostgresUrl = (db: string | undefined): boolean => /^postgres(ql)?:\/\//.test(db ?? '');

export const isSharedUrl = (db: string | undefined): db is `${string}://${string}` =>
  /^(swift|s3):\/\//i.test(db ?? '');

export async function openSharedState(url: string, folder: string, options: OpenOptions): Promise<Opened> {
  const { env = process.env, cloud, mayCreate = true, now = () => Date.now() } = options;
  const { openShared } = await import('./shared/open.js');
  return { ...(await openShared(url, { folder, env, cloud, mayCreate, now })), foundFormat: FORMAT };
}

export async function openBackend(db: string): Promise<Backend> {
  if (isPostgresUrl(db)) return (await import('./postgres.js')).openPostgres(db);
  const scheme = /^([a-z][a-z0-9+]*):\/\//i.exec(db)?.[1];
  if (scheme && scheme !== 'sqlite')
    throw new UnusableStore(
      `A database is a postgres://, swift:// or s3:// URL, or an SQLite file. "${scheme}" is not supported.`,
    );
  return openSqlite(db === IN_MEMORY ? db : resolve(db.replace(/^sqlite:(\/\/)?/, '')));
}

const lostState = (db: string, keyFile: string): UnusableStore =>
  new UnusableStore(
    `The database ${db} is missing or empty, but its key ${keyFile} is there. Starting anew would forget its stacks ` +
      'and leave their resources in the cloud. Restore the database from a backup, or delete the key to start anew.',
  );

export async function open(folder: string, options: OpenOptions): Promise<Opened> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (isSharedUrl(options.db)) return openSharedState(options.db, folder, options);
  const [ownDb, ownKey] = [join(folder, 'convect.db'), join(folder, 'convect.key')];
  const { db = ownDb, keyFile = ownKey, mayCreate = true } = options;
  // The folder's key is made only once its database has a table. So a key with no table means that state was lost.
  const hasHadState = resolve(db) === resolve(ownDb) && resolve(keyFile) === resolve(ownKey) && existsSync(keyFile);
  // Opening an empty file would discard the write-ahead log beside it, from which the state may yet be recovered.
  if (hasHadState && !statSync(db, { throwIfNoEntry: false })?.size) throw lostState(db, keyFile);

  const backend = await openBackend(db);
  try {
    const found = await readSettings(backend.db);
    if (hasHadState && !found) throw lostState(db, keyFile);
    const foundFormat = formatOf(found ?? {});
    if (foundFormat === 0) {
      if (!mayCreate) throw new UnusableStore(`${backend.name} holds no state.`);
      await inTransaction(backend, createSettings);
      createKeyFile(keyFile);
    }
    const keys = readKeys(keyFile);
    const settings =
      found && foundFormat === FORMAT ? found : await inTransaction(backend, (all) => upgrade(all, backend.kind, keys));
    return { backend, cipher: cipherFor(settings, keys), keyFile, foundFormat };
  } catch (error) {
    await backend.db.destroy();
    throw error;
  }
}
