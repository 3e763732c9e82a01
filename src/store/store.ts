// The store's front. It takes and gives decoded values: SQL and encryption stay in this folder.
import { type Backend, inTransaction } from './backend.js';
import type { Cipher } from './cipher.js';
import { copyStore, rotateKey } from './maintenance.js';
import { type Opened, type OpenOptions, open, openBackend } from './open.js';
import { GrantRecords } from './records/grants.js';
import { expireLease, type Lease, type LeaseHolder, unattendedRoots } from './records/leases.js';
import { Outbox } from './records/outbox.js';
import { purgeDeletedStacks, purgeEvents } from './records/purge.js';
import { type FencedTransaction, Records, StackTransaction } from './transactions.js';

export interface StoreOptions extends OpenOptions {
  /** The time, in milliseconds since the epoch. */
  readonly now?: () => number;
}

/** Secrets and names that derive from the store's key, and reveal nothing of it. */
export type Keys = Pick<Cipher, 'derive' | 'fingerprint'>;

export class Store extends Records {
  readonly keys: Keys;
  readonly keyFile: string;
  /** The format that the database had before it was opened; 0 if it was empty. */
  readonly foundFormat: number;
  readonly outbox: Outbox;
  readonly grants: GrantRecords;
  private readonly backend: Backend;

  private constructor({ backend, cipher, keyFile, foundFormat }: Opened, now: () => number) {
    super({ db: backend.db, cipher, now });
    this.backend = backend;
    this.keys = cipher;
    this.keyFile = keyFile;
    this.foundFormat = foundFormat;
    this.outbox = new Outbox(this.connection);
    this.grants = new GrantRecords(this.connection);
  }

  /** Opens the state and brings its format up to date, or makes it if there has never been any. */
  static async open(folder: string, { now = () => Date.now(), ...options }: StoreOptions = {}): Promise<Store> {
    return new Store(await open(folder, options), now);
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
    const { backend, connection } = this;
    return inTransaction(backend, (db) => work(new StackTransaction({ ...connection, db }, rootId, backend)), rootId);
  }

  /** Throws `LeaseLost`, and writes nothing, if another process has taken the stack over. */
  withLease<T>(lease: Lease, work: (transaction: FencedTransaction) => Promise<T>): Promise<T> {
    return this.withStack(lease.rootId, async (transaction) => work(await transaction.fence(lease)));
  }

  /** For an owner that has failed. It stays on record as the holder, which may be the only sign of unfinished work. */
  expireLease(lease: Lease): Promise<void> {
    return expireLease(this.connection, lease);
  }

  /** The root stacks that have no live owner, but an unfinished operation, unread messages or an owner that died. */
  unattendedRoots(asker: LeaseHolder): Promise<string[]> {
    return unattendedRoots(this.connection, asker);
  }

  /** Removes all that is left of the stacks that were deleted before `time`, and gives their number. */
  purgeDeletedStacks(time: number): Promise<number> {
    return purgeDeletedStacks(this.backend.db, time);
  }

  /** Removes the events from before `time`, and gives their number. */
  purgeEvents(time: number): Promise<number> {
    return purgeEvents(this.backend.db, time);
  }

  /** Copies the state as it is at one moment, whole or not at all. Gives the number of rows of each table. */
  async copyTo(db: string): Promise<{ name: string; rows: Record<string, number> }> {
    const target = await openBackend(db);
    return { name: target.name, rows: await copyStore(this.backend, target).finally(() => target.db.destroy()) };
  }

  /** Encrypts all with a new key, and gives the number of values. The store must be closed afterwards. */
  rotateKey(): Promise<number> {
    return rotateKey(this.backend, this.connection.cipher, this.keyFile);
  }

  /** Ends the transactions of other processes that froze while they held locks. */
  endFrozenTransactions(): Promise<void> {
    return this.backend.endFrozenTransactions?.() ?? Promise.resolve();
  }

  /** Throws unless the database answers. */
  async ping(): Promise<void> {
    await this.backend.db.selectFrom('settings').select('name').limit(1).execute();
  }

  close(): Promise<void> {
    return this.backend.db.destroy();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
