// The one process that changes a root stack, for as long as it holds the lease and there is work.
import { CloudUnavailable } from '../plugin/index.js';
import {
  type Database,
  finishOperation,
  getOperation,
  getRoot,
  getStack,
  LEASE_MS,
  type Lease,
  LeaseLost,
  type OperationRow,
  type RootRow,
  releaseLease,
} from '../store/index.js';
import { messageOf, ResourceFailure } from './errors.js';
import { CONVERGING, execute } from './execute.js';
import type { Host } from './host.js';
import { Journal } from './journal.js';
import { DEFAULT_TIMEOUT_MINUTES } from './limits.js';
import { handleMessage, readMessages } from './messages.js';
import { type Protection, requestOf } from './request.js';
import { startRollback } from './rollback.js';
import { Run } from './run.js';
import { sealSnapshot } from './snapshots.js';
import type { Tree } from './tree.js';

/** How often it looks for goals and messages from other processes. Those from its own wake it at once. */
const LOOK_MS = 250;

export class Owner {
  private readonly journal: Journal;
  private tree: Tree | undefined;
  private run: Run | undefined;
  private deadline = Number.POSITIVE_INFINITY;
  private lastMessage = 0;
  private renewedAt = Date.now();
  private looking: Promise<void> = Promise.resolve();
  private isLeaving = false;
  private isReleased = false;

  constructor(
    private readonly host: Host,
    private readonly lease: Lease,
  ) {
    this.journal = new Journal(host.store, lease, (error) => this.leave(messageOf(error)), host.onEvent);
  }

  /** Lets calls in flight finish, and leaves the operation for another owner to carry on. */
  leave(why: string): void {
    this.isLeaving = true;
    this.run?.stop('shutdown', why);
  }

  /** Reads the store for a newer operation and for messages. */
  look(): Promise<void> {
    this.looking = this.looking.then(() => this.lookNow()).catch((error) => this.leave(messageOf(error)));
    return this.looking;
  }

  private async lookNow(): Promise<void> {
    const { store } = this.host;
    const { tree, run } = this;
    if (this.isReleased) return;
    if (Date.now() - this.renewedAt > LEASE_MS / 3) {
      this.renewedAt = Date.now();
      await this.journal.commit();
    }
    const root = await getRoot(store.db, this.lease.rootId);
    if (root?.fence !== this.lease.fence) throw new LeaseLost();
    if (!tree || !run) return;
    if (root.operation > run.options.operation.number) run.stop('superseded', 'A newer operation took over.');
    if (Date.now() > this.deadline) run.stop('timeout', 'Timed out.');
    await this.takeMessages(tree);
  }

  private async takeMessages(tree: Tree): Promise<void> {
    for (const { sequence, message } of await readMessages(this.host.store, this.lease.rootId, this.lastMessage)) {
      if (sequence <= this.lastMessage) continue;
      this.lastMessage = sequence;
      handleMessage(message, tree, this.journal, this.run);
      this.journal.markHandled(sequence);
    }
  }

  /** Runs operations until none is left, and then gives the lease up. */
  async work(): Promise<void> {
    const { host, lease } = this;
    const { db } = host.store;
    const ticker = setInterval(() => void this.look(), LOOK_MS);
    try {
      const tree = await host.trees.take(lease);
      this.tree = tree;
      while (!this.isReleased) {
        const root = await getRoot(db, lease.rootId);
        const operation = root && (await getOperation(db, root.id, root.operation));
        if (root && operation?.status === 'IN_PROGRESS' && !this.isLeaving) await this.operate(tree, root, operation);
        else {
          await this.takeMessages(tree);
          await this.journal.write((transaction, now) => this.releaseIfIdle(transaction, now));
        }
      }
      if (!this.isLeaving) host.trees.keep(lease, tree);
    } finally {
      clearInterval(ticker);
      // If even this fails, the lease runs out by itself.
      if (!this.isReleased) await releaseLease(db, lease).catch(() => {});
    }
  }

  private async releaseIfIdle(db: Database, root: RootRow): Promise<void> {
    const operation = await getOperation(db, root.id, root.operation);
    const message = await db
      .selectFrom('inbox')
      .select('sequence')
      .where('rootId', '=', root.id)
      .limit(1)
      .executeTakeFirst();
    if (!this.isLeaving && (message || operation?.status === 'IN_PROGRESS')) return;
    await releaseLease(db, this.lease);
    this.isReleased = true;
  }

  private async operate(tree: Tree, root: RootRow, operation: OperationRow): Promise<void> {
    const { host, journal } = this;
    const request = requestOf(host.store, operation);
    Object.assign(tree.root.row, await getStack(host.store.db, root.id), { goalId: operation.goalId });
    const { resources: protectedPaths = [] }: Protection = JSON.parse(root.protection);
    let error: unknown;
    const cloud = await host.cloudFor(request.credential).catch((thrown) => {
      error = new CloudUnavailable(messageOf(thrown));
      return undefined;
    });
    const run = new Run({ services: host, tree, journal, cloud, operation, request, protectedPaths });
    this.run = run;
    this.deadline = operation.requestedAt + (tree.root.row.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES) * 60_000;
    if (this.isLeaving) run.stop('shutdown', 'Shutting down.');

    try {
      await this.takeMessages(tree);
      if (cloud) await execute(run);
    } catch (thrown) {
      error = thrown;
    } finally {
      run.close();
      this.run = undefined;
    }
    if (error !== undefined && run.stopped?.kind === 'shutdown') return;
    await journal.write(async (db, now) => {
      if (request.snapshotId && operation.action === 'SNAPSHOT')
        await this.finishSnapshot(db, run, request.snapshotId, error);
      if (now.operation === operation.number) await this.finish(db, now, run, error);
      await this.releaseIfIdle(db, { ...now, operation: (await getRoot(db, now.id))?.operation ?? now.operation });
    });
    host.onFinished?.(operation, request);
  }

  private async finishSnapshot(db: Database, run: Run, id: string, error: unknown): Promise<void> {
    const outcome =
      error === undefined
        ? ({ status: 'COMPLETE', reason: 'Stack SNAPSHOT completed successfully' } as const)
        : ({ status: 'FAILED', reason: messageOf(error) } as const);
    await db
      .updateTable('snapshots')
      .set({ ...outcome, data: sealSnapshot(run) })
      .where('id', '=', id)
      .execute();
  }

  private async finish(db: Database, root: RootRow, run: Run, error: unknown): Promise<void> {
    const { operation, request } = run.options;
    const { action } = operation;
    if (error === undefined) {
      const reason = `Stack ${action} completed successfully`;
      return finishOperation(db, operation, {
        status: 'COMPLETE',
        reason,
        settled: CONVERGING.has(action),
        deleted: action === 'DELETE',
      });
    }
    const cause = error instanceof ResourceFailure ? error.cause : error;
    await finishOperation(db, operation, {
      status: 'FAILED',
      reason: run.stopped?.kind === 'cancelled' ? run.stopped.message : messageOf(error),
    });
    // With the cloud out of reach a rollback could only fail too, and would lose the way forward.
    const mayRollBack =
      (action === 'CREATE' || action === 'UPDATE') &&
      !(cause instanceof CloudUnavailable) &&
      run.stopped?.kind !== 'cancelled';
    if (mayRollBack && run.tree.root.row.rollback)
      await startRollback(this.host.store, db, root, operation.userName, request);
  }
}
