// An owner's progress on one stack. Only the holder of the lease writes this log, so it needs no election, and stacks
// do not wait for each other. The next entry of the main log that touches the lease takes its entries in, and ends it.
//
// To end another's log, a process first seals it and then reads it. The owner first writes an entry and then looks for
// the seal. So one of the two sees the other, whatever their clocks say: no entry that an owner has acted on is lost.
import type { Change } from './changes.js';
import type { Vault } from './vault.js';

/** A longer log is taken into the main one, so that it stays quick to read. */
const MAX_ENTRIES = 128;

const OWNERS_TABLES: readonly Change['table'][] = ['resources', 'stacks', 'events'];

/** Whether only the stack's owner makes such a change, so that its order among other processes' changes is no matter. */
const isProgress = ({ table, key, set = {} }: Change): boolean =>
  OWNERS_TABLES.includes(table) || (table === 'roots' && !!key && Object.keys(set).join() === 'leaseExpiresAt');

export class LeaseLog {
  /** Entries that follow `entries`, and count only if the process that ends this log has seen them. */
  private doubtful: Change[][] = [];
  /** Whether this process knows every entry that the owner may have acted on. */
  isKnown: boolean;
  /** Whether this process may add to it. */
  isWritable: boolean;

  constructor(
    private readonly vault: Vault,
    readonly name: string,
    /** Whether this process began it. */
    readonly isOwn: boolean,
    /** Those that are certain to count. */
    readonly entries: Change[][] = [],
  ) {
    this.isKnown = this.isWritable = isOwn;
  }

  /** What a transaction must allow for, besides `entries`. */
  get assumed(): Change[] {
    return this.doubtful.flat();
  }

  /** What the main log takes in. */
  get whole(): Change[][] {
    return [...this.entries, ...this.doubtful];
  }

  takes(changes: readonly Change[]): boolean {
    return this.isWritable && this.entries.length < MAX_ENTRIES && changes.every(isProgress);
  }

  private readOn(): Promise<Change[][]> {
    return this.vault.readSeries((number) => `${this.name}.${number}`, this.entries.length);
  }

  private async isSealed(): Promise<boolean> {
    return (await this.vault.objects.get(`${this.name}.seal`)) !== undefined;
  }

  /** The entries after `entries` that are certain to count. Only the last one can have come after a seal. */
  async news(): Promise<Change[][]> {
    if (this.isKnown) return [];
    const found = await this.readOn();
    return found.length > 0 && (await this.isSealed()) ? found.slice(0, -1) : found;
  }

  /** False if the log has been sealed. The entry then counts only if this process is the one to end the log. */
  async append(changes: Change[]): Promise<boolean> {
    // If a call fails, the entry may still arrive, and other processes may read it.
    this.isWritable = this.isKnown = false;
    await this.vault.add(`${this.name}.${this.entries.length}`, changes);
    this.isWritable = !(await this.isSealed());
    this.isKnown = true;
    if (!this.isWritable) this.doubtful = [changes];
    return this.isWritable;
  }

  async seal(): Promise<void> {
    const name = `${this.name}.seal`;
    await this.vault.objects.create(name, this.vault.seal(name, true));
    this.doubtful = await this.readOn();
    this.isKnown = true;
  }
}
