// The store's front. It takes and gives decoded values: SQL and encryption stay in this folder.
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { type Backend, inTransaction } from './backend.js';
import type { Cipher } from './cipher.js';
import { UnusableStore } from './errors.js';
import { readSettings, writeSettings } from './format.js';
import { gathered } from './gathered.js';
import { keepKey } from './key-file.js';
import { copyStore, rotateKey } from './maintenance.js';
import { isSharedUrl, type Opened, type OpenOptions, open, openBackend, openSharedState } from './open.js';
import { GrantRecords } from './records/grants.js';
import { KeyedResources } from './records/keyed-resources.js';
import { expireLease, type Lease, type LeaseHolder, unattendedRoots } from './records/leases.js';
import { newsOf } from './records/news.js';
import { Outbox } from './records/outbox.js';
import { purgeDeletedStacks, purgeEvents } from './records/purge.js';
import type { Database } from './tables.js';
import { type FencedTransaction, Records, StackTransaction } from './transactions.js';

/** Owners' writes leave connections free, so that users do not queue behind a busy process's stacks. */
const OWNERS_AT_ONCE = 4;

export interface Copy {
  readonly name: string;
  /** The number of rows of each table. */
  readonly rows: Record<string, number>;
  /** The file with the key that opens the copy. Absent for shared state. */
  readonly keyFile?: string;
}

/** Secrets and names that derive from the store's key, and reveal nothing of it. */
export type Keys = Pick<Cipher, 'derive' | 'deriveForGuest' | 'fingerprint'>;

export class Store extends Records {
  readonly keys: Keys;
  /** Absent for shared state, which a passphrase opens. */
  readonly keyFile: string | undefined;
  /** The format that the database had before it was opened; 0 if it was empty. */
  readonly foundFormat: number;
  readonly outbox: Outbox;
  readonly grants: GrantRecords;
  readonly keyedResources: KeyedResources;
  /** The same state, for the few rows that a guest reads and writes. It does not queue behind other work. */
  readonly urgent: Store;
  /** For a stack's owner. `undefined` if the stack is gone. */
  readonly newsOf = gathered((rootIds: readonly string[]) => newsOf(this.connection, rootIds));
  private readonly backend: Backend;
  private readonly ownersTurn = pLimit(OWNERS_AT_ONCE);

  private constructor(
    opened: Opened,
    private readonly folder: string,
    private readonly options: OpenOptions,
  ) {
    const { backend, cipher, keyFile, foundFormat } = opened;
    super({ db: backend.db, cipher, contentOf: backend.shared?.contentOf, now: options.now ?? (() => Date.now()) });
    this.backend = backend;
    this.keys = cipher;
    this.keyFile = keyFile;
    this.foundFormat = foundFormat;
    this.outbox = new Outbox(this.connection);
    this.grants = new GrantRecords(this.connection);
    this.keyedResources = new KeyedResources(this.connection);
    const { urgentDb: db, ...rest } = backend;
    this.urgent = db ? new Store({ ...opened, backend: { ...rest, db } }, folder, options) : this;
  }

  /** Opens the state and brings its format up to date, or makes it if there has never been any. */
  static async open(folder: string, options: OpenOptions = {}): Promise<Store> {
    return new Store(await open(folder, options), folder, options);
  }

  /** Whether the state is in Swift or S3. Then the work of a transaction may run more than once. */
  get isShared(): boolean {
    return this.backend.shared !== undefined;
  }

  /** The database's file or address, for messages. It holds no password. */
  get name(): string {
    return this.backend.name;
  }

  /** Transactions of one scope run one at a time. Inside `work`, use only the records that it is given. */
  transaction<T>(scope: string, work: (records: Records) => Promise<T>): Promise<T> {
    return inTransaction(this.backend, (db) => work(new Records({ ...this.connection, db })), scope);
  }

  /** Transactions of one root stack run one at a time. Inside `work`, use only the transaction. */
  withStack<T>(rootId: string, work: (transaction: StackTransaction) => Promise<T>): Promise<T> {
    return this.inStack(rootId, work);
  }

  private inStack<T>(rootId: string, work: (transaction: StackTransaction) => Promise<T>, lease?: Lease): Promise<T> {
    const { backend, connection } = this;
    const inTree = (db: Database): Promise<T> => work(new StackTransaction({ ...connection, db }, rootId, backend));
    return inTransaction(backend, inTree, rootId, lease);
  }

  /** Throws `LeaseLost`, and writes nothing, if another process has taken the stack over. */
  withLease<T>(lease: Lease, work: (transaction: FencedTransaction) => Promise<T>): Promise<T> {
    return this.ownersTurn(() =>
      this.inStack(lease.rootId, async (transaction) => work(await transaction.fence(lease)), lease),
    );
  }

  /** For an owner that has failed. It stays on record as the holder, which may be the only sign of unfinished work. */
  expireLease(lease: Lease, failures?: number): Promise<void> {
    return expireLease(this.connection, lease, failures);
  }

  /** The root stacks that have no live owner, and whose time has come: for an operation, messages or work that was put off. */
  unattendedRoots(asker: LeaseHolder): Promise<string[]> {
    return unattendedRoots(this.connection, asker);
  }

  /** Removes all that is left of the stacks that were deleted before `time`, and gives their number. */
  purgeDeletedStacks(time: number): Promise<number> {
    return purgeDeletedStacks(this.backend.db, time);
  }

  /** Notes that a service looks after this state, and purges it by its own settings. */
  markServed(): Promise<void> {
    return writeSettings(this.backend.db, { served: 'yes' });
  }

  async isServed(): Promise<boolean> {
    return (await readSettings(this.backend.db))?.served !== undefined;
  }

  /** Removes the events from before `time`, and gives their number. */
  purgeEvents(time: number): Promise<number> {
    return purgeEvents(this.backend.db, time);
  }

  /**
   * Copies the state as it is at one moment, whole or not at all. The copy has the same key. Shared state has no key file,
   * so its key is written to `convect.key`: beside an SQLite file, and otherwise in the state folder.
   */
  async copyTo(db: string): Promise<Copy> {
    const { folder, options, connection } = this;
    const target = isSharedUrl(db)
      ? (await openSharedState(db, folder, { ...options, mayCreate: true })).backend
      : await openBackend(db);
    const rows = await copyStore(this.backend, target, connection.cipher).finally(async () => {
      await target.db.destroy();
      await target.release?.();
    });
    const { name, shared, kind } = target;
    if (shared) return { name, rows };
    if (this.keyFile) return { name, rows, keyFile: this.keyFile };
    const keyFile = join(kind === 'sqlite' ? dirname(name) : folder, 'convect.key');
    keepKey(keyFile, connection.cipher.key);
    return { name, rows, keyFile };
  }

  /** Encrypts all with a new key, and gives the number of values. The store must be closed afterwards. */
  async rotateKey({ endsGuestKeys = false } = {}): Promise<number> {
    if (this.keyFile === undefined) {
      const advice =
        'To change its passphrase, copy it to a file with `convect db copy`, and from there to a new place.';
      throw new UnusableStore(`${this.name} has no key file. ${advice}`);
    }
    return rotateKey(this.backend, this.connection.cipher, this.keyFile, endsGuestKeys);
  }

  /** Ends the transactions of other processes that froze while they held locks. */
  endFrozenTransactions(): Promise<void> {
    return this.backend.endFrozenTransactions?.() ?? Promise.resolve();
  }

  /** Throws unless the database answers. */
  async ping(): Promise<void> {
    await this.backend.db.selectFrom('settings').select('name').limit(1).execute();
  }

  async close(): Promise<void> {
    await Promise.all([this.backend.db.destroy(), this.backend.urgentDb?.destroy()]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
