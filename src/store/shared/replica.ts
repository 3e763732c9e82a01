// One process's copy of shared state: an SQLite database in memory, which holds only what the object store has.
//
// The state is a numbered log of changes to rows. A transaction is rehearsed on the copy and rolled back; its changes are
// stored; and then they are applied, like anyone else's. If another process has taken the next number, it runs again.
import pLimit from 'p-limit';
import { StoreUnavailable, UnusableStore } from '../errors.js';
import { type Lease, LeaseLost } from '../records/leases.js';
import type { Database } from '../tables.js';
import { applyChanges, type Change, type ChangeRecorder } from './changes.js';
import {
  CHECKPOINT,
  type Checkpoint,
  dumpRows,
  entryName,
  FLOOR,
  KEEP_ENTRIES_MS,
  liveMarks,
  loadRows,
  type Mark,
  saveCheckpoint,
} from './checkpoint.js';
import { DOZE_MS, Election } from './election.js';
import { LeaseLog } from './lease-log.js';
import type { Packs } from './packs.js';
import type { Vault } from './vault.js';

/** How far behind the object store a read may be. */
const FRESH_MS = 1000;
/** An owner reads other owners' progress only this often, or many runners would spend their time on each other. */
const OTHERS_FRESH_MS = 10_000;
/** The writer of each such entry takes a checkpoint. */
const CHECKPOINT_ENTRIES = 16;
const CHECKPOINT_BYTES = 2 ** 20;

interface Entry {
  /** By root stack, for each lease that this entry touches: all entries of the lease log that it ends. They come first. */
  readonly leases: Record<string, Change[][]>;
  readonly changes: Change[];
}

/** The root stacks whose lease these changes take, renew or give up. */
const leasesIn = (changes: readonly Change[]): string[] =>
  changes.flatMap(({ table, key, set = {} }) =>
    table === 'roots' && ['holder', 'fence', 'leaseExpiresAt'].some((column) => column in set)
      ? String((key ?? set).id)
      : [],
  );

export interface ReplicaParts {
  readonly db: Database;
  readonly recorder: ChangeRecorder;
  readonly vault: Vault;
  readonly packs: Packs;
  /** Throws if the object store cannot be trusted with writes. */
  checkStore(): Promise<void>;
  now(): number;
}

export class Replica {
  /** The number of the last entry of the main log that the rows reflect. */
  position = 0;
  private marks: Mark[] = [];
  /** By root stack. Each stack that has a lease holder has one. */
  private readonly leaseLogs = new Map<string, LeaseLog>();
  /** When the last complete look at the main log began. */
  private refreshedAt = 0;
  /** When the last looks at the main log and at the lease logs ended. However slow they are, pauses lie between them. */
  private readonly restingSince = { main: 0, leases: 0 };
  private isLoaded = false;
  private readonly alone = pLimit(1);
  private saving: Promise<void> = Promise.resolve();

  constructor(private readonly parts: ReplicaParts) {}

  private get age(): number {
    return Math.abs(this.parts.now() - this.refreshedAt);
  }

  private nextElection(): Election {
    return new Election(this.parts.vault.objects, entryName(this.position + 1), this.parts.now);
  }

  async load(): Promise<void> {
    const { db, vault, now } = this.parts;
    this.refreshedAt = now();
    const [checkpoint, floor = 0] = await Promise.all([vault.read<Checkpoint>(CHECKPOINT), vault.read<number>(FLOOR)]);
    if (floor > (checkpoint?.position ?? 0))
      throw vault.fault(CHECKPOINT, checkpoint ? 'has been put back to an older version' : 'is missing');
    if (checkpoint) {
      await db.transaction().execute((all) => loadRows(all, checkpoint));
      ({ position: this.position, marks: this.marks } = checkpoint);
      for (const { rootId, name, entries } of checkpoint.leaseLogs)
        this.leaseLogs.set(rootId, new LeaseLog(vault, name, false, entries));
    }
    await this.refresh(CHECKPOINT_ENTRIES + 2);
    await this.readLeaseLogs();
    try {
      // A runner that died may have left a proposal, which the next election would take up: after a plan made without it.
      if (await this.nextElection().hasBegun()) {
        await this.propose([], []);
        await this.refresh();
      }
    } catch (error) {
      // A login that may only read can still show the state.
      if (!(error instanceof StoreUnavailable)) throw error;
    }
    this.isLoaded = true;
  }

  /** A missing entry means the log's end only if it cannot have been tidied away. */
  private async checkFloor(): Promise<void> {
    const { vault } = this.parts;
    if (this.age > KEEP_ENTRIES_MS / 24 && ((await vault.read<number>(FLOOR)) ?? 0) > this.position)
      throw new UnusableStore(`This process has been away from ${vault.url} for too long to catch up. Start it again.`);
  }

  private async refresh(ahead?: number): Promise<void> {
    const { vault, now } = this.parts;
    const started = now();
    for (const entry of await vault.readSeries<Entry>(entryName, this.position + 1, ahead)) await this.apply(entry);
    await this.checkFloor();
    this.refreshedAt = started;
    this.restingSince.main = now();
  }

  private async readLeaseLogs(): Promise<void> {
    const logs = [...this.leaseLogs.values()];
    const news = await Promise.all(logs.map((log) => log.news()));
    for (const [index, log] of logs.entries()) await this.advance(log, news[index] ?? []);
    this.restingSince.leases = this.parts.now();
  }

  private isDue(look: 'main' | 'leases'): boolean {
    const isSlowed = look === 'leases' && [...this.leaseLogs.values()].some((log) => log.isOwn);
    return Math.abs(this.parts.now() - this.restingSince[look]) > (isSlowed ? OTHERS_FRESH_MS : FRESH_MS);
  }

  /** Call it before a read. */
  async catchUp(): Promise<void> {
    if (!this.isDue('main')) return;
    await this.alone(async () => {
      if (!this.isDue('main')) return;
      await this.refresh();
      if (this.isDue('leases')) await this.readLeaseLogs();
    });
  }

  private async advance(log: LeaseLog, entries: readonly Change[][]): Promise<void> {
    if (entries.length === 0) return;
    await this.parts.db.transaction().execute((db) => applyChanges(db, entries.flat()));
    log.entries.push(...entries);
  }

  private async apply({ leases, changes }: Entry, isOwn = false): Promise<void> {
    const { db, vault } = this.parts;
    if (this.isLoaded && !isOwn && changes.some(({ table }) => table === 'settings'))
      throw new UnusableStore(`Other state has been copied into ${vault.url} meanwhile. Run the command again.`);
    const unseen = Object.entries(leases).flatMap(([rootId, entries]) =>
      entries.slice(this.leaseLogs.get(rootId)?.entries.length).flat(),
    );
    const held = await db.transaction().execute(async (all) => {
      await applyChanges(all, unseen.concat(changes));
      return all.selectFrom('roots').select('id').where('holder', 'is not', null).execute();
    });
    this.position++;
    for (const [index, rootId] of Object.keys(leases).entries()) {
      this.leaseLogs.delete(rootId);
      if (held.some(({ id }) => id === rootId))
        this.leaseLogs.set(rootId, new LeaseLog(vault, `${entryName(this.position)}.lease${index}`, isOwn));
    }
  }

  /** Runs `work`, perhaps several times, and resolves once what its last run changed is in the object store. */
  transact<T>(work: (db: Database) => Promise<T>, lease?: Lease): Promise<T> {
    return this.alone(async () => {
      // An owner's writes are safe on an old view: a takeover seals its log first, and a lost election runs it again.
      if (!lease) {
        await this.refresh();
        await this.readLeaseLogs();
      }
      for (;;) {
        // The first look may be the one in which this process was frozen.
        for (let looks = 0; looks < 2 && this.age > DOZE_MS; looks++) await this.refresh();
        const assumed = [...this.leaseLogs.values()].flatMap((log) => log.assumed);
        const { result, changes } = await this.parts.recorder.rehearse(assumed, work);
        if (changes.length === 0) return result;
        const own = lease && this.leaseLogs.get(lease.rootId);
        if (lease && own?.takes(changes)) {
          await this.append(lease.rootId, own, changes);
          return result;
        }
        const rootIds = [...new Set([...leasesIn(changes), ...(lease ? [lease.rootId] : [])])];
        const unknown = rootIds.flatMap((rootId) => this.leaseLogs.get(rootId) ?? []).filter((log) => !log.isKnown);
        if (unknown.length > 0) await Promise.all(unknown.map((log) => log.seal()));
        else if (await this.propose(rootIds, changes)) return result;
        else await this.refresh();
      }
    });
  }

  private async append(rootId: string, log: LeaseLog, changes: Change[]): Promise<void> {
    const isStored = await log.append(changes);
    await this.checkFloor();
    if (isStored) return this.advance(log, [changes]);
    // Another process has set out to take the stack over. Whoever ends the log first has it.
    for (await this.refresh(); this.leaseLogs.get(rootId) === log; await this.refresh())
      if (await this.propose([rootId], [])) return;
    throw new LeaseLost();
  }

  /** Tries to add an entry to the main log. On false, others may have added theirs: refresh, and think again. */
  private async propose(rootIds: readonly string[], changes: readonly Change[]): Promise<boolean> {
    const { vault, packs, checkStore, now } = this.parts;
    const began = now();
    const hasDozed = (): boolean => now() - began > DOZE_MS;
    const [name, election] = [entryName(this.position + 1), this.nextElection()];
    await checkStore();
    if (hasDozed()) return false;
    const leases: Entry['leases'] = {};
    for (const rootId of rootIds) {
      const log = this.leaseLogs.get(rootId);
      leases[rootId] = log?.whole ?? [];
      // Even if a call fails, the proposal may yet be agreed, and would end the log where it is now.
      if (log) log.isWritable = false;
    }
    const entry: Entry = { leases, changes: await packs.store(changes) };
    const own = vault.seal(name, entry);
    const agreed = await election.decide(own, (content) => vault.open(name, content));
    await this.checkFloor();
    const isOwn = agreed.equals(own);
    await this.apply(isOwn ? entry : vault.open(name, agreed), isOwn);
    const isOverdue = this.position - (this.marks.at(-1)?.position ?? 0) > 4 * CHECKPOINT_ENTRIES;
    const isDue = this.position % CHECKPOINT_ENTRIES === 0 || isOverdue || own.length > CHECKPOINT_BYTES;
    if (isOwn && isDue && !hasDozed()) await this.takeCheckpoint();
    return isOwn;
  }

  private async takeCheckpoint(): Promise<void> {
    const { db, vault, now } = this.parts;
    const { position } = this;
    const time = now();
    this.marks = liveMarks([...this.marks, { position, time }], time);
    const leaseLogs = Array.from(this.leaseLogs, ([rootId, { name, entries }]) => ({
      rootId,
      name,
      entries: [...entries],
    }));
    const checkpoint = { position, marks: this.marks, leaseLogs, ...(await dumpRows(db)) };
    // The log has all that a checkpoint has, so nothing waits for one, and one that fails is only taken later.
    this.saving = this.saving.then(() => saveCheckpoint(vault, checkpoint, time)).catch(() => {});
  }

  /** Resolves when no write is under way. */
  async idle(): Promise<void> {
    await this.alone(() => this.saving);
  }
}
