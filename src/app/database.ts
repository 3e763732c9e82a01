// Looking after the database. These need no role and no engine: whoever can open the database may run them.
import { existsSync, linkSync, rmSync, writeFileSync } from 'node:fs';
import { FORMAT, Store } from '../store/index.js';

export interface DatabaseLocation {
  readonly folder: string;
  /** A `postgres://`, `swift://` or `s3://` URL, or an SQLite file, in place of the folder's own. */
  readonly db?: string;
  readonly keyFile?: string;
  /** The entry of clouds.yaml with which to reach state in Swift. */
  readonly cloud?: string;
}

export interface Copy {
  /** The copy's file or address, with no password. */
  readonly name: string;
  /** By table. */
  readonly rows: Readonly<Record<string, number>>;
  /** Absent for shared state, which a passphrase opens. */
  readonly keyFile?: string;
}

const open = ({ folder, ...options }: DatabaseLocation, mayCreate = false): Promise<Store> =>
  Store.open(folder, { ...options, mayCreate });

export async function migrateDatabase(location: DatabaseLocation): Promise<{ name: string; from: number; to: number }> {
  await using store = await open(location, true);
  return { name: store.name, from: store.foundFormat, to: FORMAT };
}

export async function copyDatabase(location: DatabaseLocation, target: string): Promise<Copy> {
  await using store = await open(location);
  return await store.copyTo(target);
}

export async function backUpDatabase(location: DatabaseLocation, file: string): Promise<Copy> {
  if (existsSync(file)) throw new Error(`${file} exists. A backup never overwrites a file.`);
  // The backup gets its name only once it is whole, so that one which was cut short cannot be taken for one.
  const draft = `${file}.${process.pid}.partial`;
  writeFileSync(draft, '', { mode: 0o600, flag: 'wx' });
  try {
    const copy = await copyDatabase(location, draft);
    linkSync(draft, file);
    return { ...copy, name: file };
  } finally {
    rmSync(draft);
  }
}

/** Gives the number of values that were encrypted anew. */
export async function rotateDatabaseKey(
  location: DatabaseLocation,
  endsGuestKeys = false,
): Promise<{ values: number; keyFile?: string }> {
  await using store = await open(location);
  return { values: await store.rotateKey({ endsGuestKeys }), keyFile: store.keyFile };
}
