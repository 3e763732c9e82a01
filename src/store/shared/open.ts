// Opening state that is in Swift or S3, as a backend like the others.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type DatabaseConnection, DummyDriver, Kysely, SqliteDialect, type SqliteDialectConfig, sql } from 'kysely';
import {
  type ObjectStore,
  type ObjectStoreAccess,
  ObjectStoreConfigError,
  openObjectStore,
} from '../../object-store/index.js';
import { CloudError, CloudUnavailable } from '../../openstack/index.js';
import type { Backend } from '../backend.js';
import { Cipher } from '../cipher.js';
import { StoreUnavailable, UnusableStore } from '../errors.js';
import { cipherFor, createSettings, FORMAT, migrate, readSettings, writeSettings } from '../format.js';
import { openSqlite } from '../sqlite.js';
import type { Database, Tables } from '../tables.js';
import { ChangeRecorder } from './changes.js';
import { CHECKPOINT, entryName } from './checkpoint.js';
import { Election } from './election.js';
import { Packs } from './packs.js';
import { Replica } from './replica.js';
import { KEY_OBJECT, newKeyObject, Vault } from './vault.js';

export interface SharedOptions extends ObjectStoreAccess {
  /** Where this machine notes how far it has seen the log. */
  readonly folder: string;
  readonly mayCreate: boolean;
  now(): number;
}

const PROBE = 'probe';
const NOT_IMPLEMENTED = 501;

/** The engine treats the store's trouble and the cloud's differently, also where they are the same cloud. */
function connectTo(url: string, access: ObjectStoreAccess): ObjectStore {
  const explain = (error: unknown): never => {
    if (error instanceof ObjectStoreConfigError) throw new UnusableStore(error.message);
    if (error instanceof CloudError && error.status === NOT_IMPLEMENTED) throw noCreateOnly(url);
    throw error instanceof CloudError || error instanceof CloudUnavailable ? new StoreUnavailable(error, url) : error;
  };
  try {
    const objects = openObjectStore(url, access);
    return {
      get: (name) => objects.get(name).catch(explain),
      create: (name, body) => objects.create(name, body).catch(explain),
      put: (name, body) => objects.put(name, body).catch(explain),
      delete: (name) => objects.delete(name).catch(explain),
      list: (start, limit) => objects.list(start, limit).catch(explain),
      prepare: () => objects.prepare().catch(explain),
      close: () => objects.close(),
    };
  } catch (error) {
    return explain(error);
  }
}

const noCreateOnly = (url: string): UnusableStore =>
  new UnusableStore(
    `The object store of ${url} cannot do create-only writes (If-None-Match: *), so two runners could change one stack. No state was written.`,
  );

/** Each process asks once, before it writes, since it may reach the objects through a gateway of its own. */
function createOnlyCheck(objects: ObjectStore, url: string): () => Promise<void> {
  let hasPassed = false;
  const probe = (): Promise<boolean> => objects.create(PROBE, randomBytes(16));
  return async () => {
    // The first write rightly succeeds if the probe is not there yet.
    hasPassed ||= !(await probe()) || !(await probe());
    if (hasPassed) return;
    await objects.delete(PROBE);
    throw noCreateOnly(url);
  };
}

async function makeKeyObject(
  objects: ObjectStore,
  url: string,
  passphrase: string,
  { mayCreate, now }: SharedOptions,
  checkStore: () => Promise<void>,
): Promise<Buffer> {
  const traces = await Promise.all([CHECKPOINT, entryName(1)].map((name) => objects.get(name)));
  if (traces.some(Boolean)) {
    // Another runner may have made the state just now.
    const found = await objects.get(KEY_OBJECT);
    if (found) return found;
    throw new UnusableStore(`The object ${url}/${KEY_OBJECT} is missing. Restore it from a backup.`);
  }
  if (!mayCreate) throw new UnusableStore(`${url} holds no state.`);
  await objects.prepare();
  await checkStore();
  const own = await newKeyObject(passphrase);
  return new Election(objects, KEY_OBJECT, now).decide(own, () => {});
}

/** Refuses a log that is shorter than this machine has seen it. The result notes how long it is then. */
function watchLength(vault: Vault, replica: Replica, folder: string): () => void {
  const file = join(folder, `seen-${vault.keyFor(`the note on ${vault.url}`).toString('hex', 0, 12)}`);
  const seen = (): number => (existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0);
  const before = seen();
  return () => {
    if (replica.position < before) {
      throw new UnusableStore(
        `${vault.url} has been put back to an older version: it has ${replica.position} entries, and this machine has seen ${before}. If that was meant, delete ${file}.`,
      );
    }
    if (replica.position > seen()) writeFileSync(file, String(replica.position), { mode: 0o600 });
  };
}

/** The database as the records see it: a read is fresh, and a lone write is a transaction. */
function frontOf(local: Database, replica: Replica, close: () => Promise<void>): Database {
  const connection: DatabaseConnection = {
    async executeQuery(query) {
      if (query.query.kind !== 'SelectQueryNode') return replica.transact((db) => db.executeQuery(query as never));
      await replica.catchUp();
      return local.executeQuery(query as never);
    },
    streamQuery() {
      throw new Error('Shared state does not stream rows.');
    },
  };
  const dialect = new SqliteDialect({} as SqliteDialectConfig);
  dialect.createDriver = () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection });
  return Object.assign(new Kysely<Tables>({ dialect }), { destroy: close });
}

/** State that was copied in keeps the key that its values were sealed with. Other state derives one. */
async function cipherOf(db: Database, vault: Vault): Promise<Cipher> {
  const settings = (await readSettings(db)) ?? {};
  const key = settings.key === undefined ? vault.keyFor('values') : Buffer.from(settings.key, 'base64');
  await writeSettings(db, { keyProof: new Cipher(key).seal('convect'), ...settings, version: String(FORMAT) });
  return cipherFor(settings, [key]);
}

export async function openShared(given: string, options: SharedOptions): Promise<{ backend: Backend; cipher: Cipher }> {
  const url = given.replace(/\/+$/, '');
  const objects = connectTo(url, options);
  const local = openSqlite(':memory:');
  const release = (): Promise<unknown> => Promise.all([objects.close(), local.db.destroy()]);
  try {
    const passphrase = options.env.CONVECT_KEY ?? '';
    if (passphrase.trim() === '')
      throw new UnusableStore(`The state in ${url} is encrypted. Set CONVECT_KEY to its passphrase.`);
    const checkStore = createOnlyCheck(objects, url);
    const keyObject =
      (await objects.get(KEY_OBJECT)) ?? (await makeKeyObject(objects, url, passphrase, options, checkStore));
    const [vault, recorder] = await Promise.all([
      Vault.unlock(objects, url, keyObject, passphrase),
      createTables(local.db),
    ]);
    const packs = new Packs(vault);
    const replica = new Replica({ db: local.db, recorder, vault, packs, checkStore, now: options.now });
    const noteLength = watchLength(vault, replica, options.folder);
    await replica.load();
    noteLength();
    const backend: Backend = {
      ...local,
      name: url,
      db: frontOf(local.db, replica, async () => {
        await replica.idle();
        await release();
        if (existsSync(options.folder)) noteLength();
      }),
      shared: { transact: (work, lease) => replica.transact(work, lease), contentOf: (blob) => packs.contentOf(blob) },
      snapshot: (work) => replica.catchUp().then(() => local.snapshot(work)),
    };
    return { backend, cipher: await cipherOf(local.db, vault) };
  } catch (error) {
    await release();
    throw error;
  }
}

async function createTables(db: Database): Promise<ChangeRecorder> {
  // Otherwise SQLite may spill rows, in plain text, to a temporary file.
  await sql`pragma temp_store = memory`.execute(db);
  await createSettings(db);
  await migrate(db, 'sqlite', 0);
  return ChangeRecorder.attachTo(db);
}
