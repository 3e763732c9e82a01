// The two kinds of transaction. Anyone may ask a stack for work; only the holder of its lease may record the results.
import type { Json } from '../plugin/index.js';
import type { Backend } from './backend.js';
import { addJob } from './jobs.js';
import { type Batch, writeBatch } from './records/batch.js';
import type { Connection } from './records/connection.js';
import { stackEvent } from './records/events.js';
import { type Lease, type LeaseHolder, releaseLease, renewLease, takeLease } from './records/leases.js';
import {
  finishOperation,
  type NewOperation,
  type Operation,
  type OperationSummary,
  type Outcome,
  resumeOperation,
  type StackSettings,
  startOperation,
  startScaling,
} from './records/operations.js';
import { AllProjects, ProjectRecords } from './records/project.js';
import { PublishedRecords } from './records/published.js';
import type { GuestSettings, Protection, Root } from './records/roots.js';
import { type StackSummary, stackToRow } from './records/stacks.js';
import { TreeRecords } from './records/tree.js';
import { trimHistory } from './records/trim.js';
import type { RootRow } from './tables.js';

/** The ways to the rows, in a transaction or outside one. */
export class Records {
  constructor(protected readonly connection: Connection) {}

  project(id: string): ProjectRecords {
    return new ProjectRecords(this.connection, id);
  }

  get allProjects(): AllProjects {
    return new AllProjects(this.connection);
  }

  /** `rootId` must come from a stack that was found in the caller's project, from a lease, or from a checked key. */
  tree(rootId: string): TreeRecords {
    return new TreeRecords(this.connection, rootId);
  }

  get published(): PublishedRecords {
    return new PublishedRecords(this.connection);
  }
}

/** A root stack in a transaction that runs alone among that stack's. */
export class StackTransaction extends TreeRecords {
  constructor(
    connection: Connection,
    rootId: string,
    protected readonly backend: Backend,
  ) {
    super(connection, rootId);
  }

  /** Waits for the other transactions of one more scope. */
  lock(scope: string): Promise<void> {
    return this.backend.lock(this.connection.db, scope);
  }

  project(id: string): ProjectRecords {
    return new ProjectRecords(this.connection, id);
  }

  /** Takes another root stack into this transaction. Callers take stacks in the order of their ids. */
  async including(rootId: string): Promise<StackTransaction> {
    await this.lock(rootId);
    return new StackTransaction(this.connection, rootId, this.backend);
  }

  async insert(stack: StackSummary, home: Json): Promise<void> {
    const { connection, rootId: id } = this;
    await connection.db
      .insertInto('stacks')
      .values(stackToRow(connection, { ...stack, nestedGoal: null }))
      .execute();
    const blank = {
      operation: 0,
      revision: 0,
      protection: '{}',
      leaseExpiresAt: 0,
      fence: 0,
      failures: 0,
      retakeAt: 0,
    };
    await connection.db
      .insertInto('roots')
      .values({ id, home: JSON.stringify(home), ...blank })
      .execute();
  }

  protected async updateRoot(change: Partial<RootRow>): Promise<void> {
    await this.connection.db.updateTable('roots').set(change).where('id', '=', this.rootId).execute();
  }

  setHome(home: Json): Promise<void> {
    return this.updateRoot({ home: JSON.stringify(home) });
  }

  setGuests(guests: GuestSettings): Promise<void> {
    return this.updateRoot({ guests: JSON.stringify(guests) });
  }

  async setProtection(protection: Protection): Promise<void> {
    await this.updateRoot({ protection: JSON.stringify(protection) });
    await this.raiseRevision();
  }

  /** Makes the plans that were made until now stale. */
  async raiseRevision(): Promise<void> {
    await this.connection.db
      .updateTable('roots')
      .set((root) => ({ revision: root('revision', '+', 1) }))
      .where('id', '=', this.rootId)
      .execute();
  }

  /** The stack shows the operation at once, and one that is running is superseded. Gives its number. */
  startOperation(operation: NewOperation, settings: StackSettings = {}): Promise<number> {
    return startOperation(this.connection, this.rootId, operation, settings);
  }

  /** Gives an interrupted operation a new request, and its whole time again. */
  resumeOperation(operation: OperationSummary, request: object, settings: StackSettings = {}): Promise<void> {
    return resumeOperation(this.connection, operation, request, settings);
  }

  /** Gives `undefined` if someone holds the lease. */
  takeLease(holder: LeaseHolder): Promise<Lease | undefined> {
    return takeLease(this.connection, this.rootId, holder);
  }

  /** Renews the lease, or throws `LeaseLost` if another has been taken since. */
  async fence(lease: Lease): Promise<FencedTransaction> {
    return new FencedTransaction(this.connection, lease, await renewLease(this.connection, lease), this.backend);
  }

  /** Tells the stack's owner in another process, on commit, that it has news. */
  announce(): Promise<void> {
    return this.backend.announce(this.connection.db, this.rootId);
  }

  /** In a cluster: asks for a worker to become the stack's owner. */
  addJob(): Promise<void> {
    return addJob(this.connection.db, this.rootId);
  }
}

/** A transaction that has shown its lease to be the newest. Only this kind writes resources and ends operations. */
export class FencedTransaction extends StackTransaction {
  constructor(
    connection: Connection,
    private readonly lease: Lease,
    /** The root as the transaction found it. */
    readonly rootAtStart: Root,
    backend: Backend,
  ) {
    super(connection, lease.rootId, backend);
  }

  write(batch: Batch): Promise<void> {
    return writeBatch(this.connection, this.rootId, batch);
  }

  /** Only while no operation is in progress. */
  startScaling(operation: Omit<NewOperation, 'action'>): Promise<void> {
    return startScaling(this.connection, this.rootId, operation);
  }

  /** The stack has shown that it does its owner no harm. */
  clearFailures(): Promise<void> {
    return this.updateRoot({ failures: 0, retakeAt: 0 });
  }

  /** Fails the stack and all that is unfinished in it, and drops its messages. It reads no row that could be to blame. */
  async failAll(reason: string): Promise<void> {
    const { rootId } = this;
    const { db, now } = this.connection;
    const failed = { status: 'FAILED', reason } as const;
    const unfinished = { rootId, status: 'IN_PROGRESS' } as const;
    for (const table of ['resources', 'stacks', 'snapshots'] as const)
      await db
        .updateTable(table)
        .set(failed)
        .where((row) => row.and(unfinished))
        .execute();
    await db
      .updateTable('operations')
      .set({ ...failed, finishedAt: now() })
      .where((row) => row.and(unfinished))
      .execute();
    await db.deleteFrom('inbox').where('rootId', '=', rootId).execute();
    await this.updateRoot({ scaling: null });
    const root = db.updateTable('stacks').set(failed).where('id', '=', rootId).where('deletedAt', 'is', null);
    const stacks = await root.returning(['id', 'rootId', 'action', 'status', 'reason']).execute();
    await this.write({ events: stacks.map((stack) => stackEvent(stack, now())) });
  }

  /** Forgets the oldest history. `filesOf` gives the blobs that a goal needs besides its own. */
  async trimHistory(filesOf: (goalId: string) => Promise<readonly string[]>): Promise<void> {
    // Shared state is a log, from which events cannot be taken.
    if (!this.backend.shared) await trimHistory(this.connection, this.rootId, filesOf);
  }

  /** Only for the newest operation, or for the scaling that it waits for. */
  finishOperation(operation: Pick<Operation, 'number' | 'action'>, outcome: Outcome): Promise<void> {
    return finishOperation(this.connection, { ...operation, rootId: this.rootId }, outcome);
  }

  /** Drops every resource's record, and marks every stack of the tree as deleted. */
  async forgetAll(reason: string): Promise<void> {
    const { db, now } = this.connection;
    await db.deleteFrom('resources').where('rootId', '=', this.rootId).execute();
    await db
      .updateTable('stacks')
      .set({ action: 'DELETE', status: 'COMPLETE', reason, deletedAt: now() })
      .where('rootId', '=', this.rootId)
      .where('deletedAt', 'is', null)
      .execute();
  }

  releaseLease(more: Partial<Pick<RootRow, 'failures' | 'dueAt'>> = {}): Promise<void> {
    return releaseLease(this.connection, this.lease, more);
  }
}
