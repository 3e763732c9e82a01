// What a database says of itself: its format, and the key that it was written with.
import type { Backend } from './backend.js';
import { Cipher } from './cipher.js';
import { UnusableStore } from './errors.js';
import { MIGRATIONS } from './migrations.js';
import type { Database } from './tables.js';

export const FORMAT = MIGRATIONS.length;

/**
 * `keyProof` is a sealed word. `firstKey` and `guestKey`, also sealed, are there once the key has been rotated. Only
 * shared state, which is encrypted as a whole, may hold the `key` itself.
 */
export type Settings = Partial<Record<'version' | 'keyProof' | 'firstKey' | 'guestKey' | 'key' | 'served', string>>;

const UNDEFINED_TABLE = '42P01';

/** Gives `undefined` if their table is missing. On PostgreSQL that would end a transaction, so there it must exist. */
export async function readSettings(db: Database): Promise<Settings | undefined> {
  try {
    const rows = await db.selectFrom('settings').selectAll().execute();
    return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === UNDEFINED_TABLE || message.startsWith('no such table')) return undefined;
    throw error;
  }
}

export async function writeSettings(db: Database, settings: Settings): Promise<void> {
  await db
    .insertInto('settings')
    .values(Object.entries(settings).map(([name, value]) => ({ name, value })))
    .onConflict((conflict) => conflict.column('name').doUpdateSet((row) => ({ value: row.ref('excluded.value') })))
    .execute();
}

export function formatOf({ version = '0' }: Settings): number {
  if (Number(version) <= FORMAT) return Number(version);
  throw new UnusableStore(
    `The database has format ${version}, and this release of Convect reads up to ${FORMAT}. Upgrade Convect.`,
  );
}

export function cipherFor({ keyProof, firstKey, guestKey }: Settings, keys: readonly Buffer[]): Cipher {
  const key = keys.find((each) => keyProof === undefined || new Cipher(each).canOpen(keyProof));
  if (!key) throw new UnusableStore('The encryption key is not the one that this database was written with.');
  const opened = (sealed: string | undefined): Buffer | undefined =>
    sealed === undefined ? undefined : Buffer.from(new Cipher(key).open(sealed), 'base64');
  return new Cipher(key, opened(firstKey), opened(guestKey));
}

/** Makes the tables that a database of this format lacks. */
export async function migrate(db: Database, kind: Backend['kind'], from: number): Promise<void> {
  for (const migration of MIGRATIONS.slice(from)) await migration(db, kind);
}

export async function createSettings(db: Database): Promise<Settings> {
  await db.schema
    .createTable('settings')
    .ifNotExists()
    .addColumn('name', 'text', (c) => c.primaryKey())
    .addColumn('value', 'text', (c) => c.notNull())
    .execute();
  return (await readSettings(db)) ?? {};
}

/** Call it in a transaction that runs alone, so that a refused database is left untouched. */
export async function upgrade(db: Database, kind: Backend['kind'], keys: readonly Buffer[]): Promise<Settings> {
  const before = await createSettings(db);
  const cipher = cipherFor(before, keys);
  await migrate(db, kind, formatOf(before));
  const settings = { keyProof: cipher.seal('convect'), ...before, version: String(FORMAT) };
  await writeSettings(db, settings);
  return settings;
}
