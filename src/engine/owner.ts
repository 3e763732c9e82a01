// The one process that changes a root stack, for as long as it holds the lease and there is work.
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudUnavailable } from '../plugin/index.js';
import {
  type Database,
  expireLease,
  getOperation,
  getRoot,
  getStack,
  LEASE_MS,
  type Lease,
  LeaseLost,
  type OperationRow,
  type RootRow,
  releaseLease,
  stackEvent,
} from '../store/index.js';
import { messageOf } from './errors.js';
import { execute } from './execute.js';
import { finish } from './finish.js';
import type { Host } from './host.js';
import { Journal } from './journal.js';
import { DEFAULT_TIMEOUT_MINUTES } from './limits.js';
import { Lookout } from './lookout.js';
import { hasMessages, Inbox, postMessage } from './messages.js';
import { resizeDue } from './reconverge.js';
import { refreshMetadata } from './refresh-metadata.js';
import { type Protection, requestOf } from './request.js';
import { Run } from './run.js';
import { Setbacks } from './setbacks.js';
import { failUnreached, isStoreTrouble } from './step.js';
import type { Tree } from './tree.js';

/** How often it looks for goals and messages that nobody has told it of. */
const LOOK_MS = { alone: 250, inCluster: 2000 };
/** It stops changing the cloud this long before its lease ends, for clocks that differ and calls on their way. */
const LEASE_MARGIN_MS = 3000;

export class Owner {
  private readonly journal: Journal;
  private readonly inbox: Inbox;
  private run: Run | undefined;
  private readonly setbacks: Setbacks;
  private readonly lookout = new Lookout(
    () => this.lookNow(),
    (error) => this.leave(messageOf(error)),
  );
  private isLeaving = false;
  private isReleased = false;

  constructor(
    private readonly host: Host,
    private readonly lease: Lease,
  ) {
    this.journal = new Journal(host.store, lease, (error) => this.leave(messageOf(error)), host);
    this.inbox = new Inbox(host.store, lease.rootId);
    this.setbacks = new Setbacks(host.patience);
  }

  /** Lets calls in flight finish, and leaves the operation for another owner to carry on. */
  leave(why: string): void {
    this.isLeaving = true;
    this.run?.stop('shutdown', why);
  }

  /** The store refuses a former owner's writes by itself, but a cloud would not. */
  private checkLease(): void {
    if (Date.now() - this.journal.renewedAt < LEASE_MS - LEASE_MARGIN_MS) return;
    const error = new LeaseLost();
    this.leave(error.message);
    throw error;
  }

  /** Reads the store for a newer operation and for messages. */
  look(): Promise<void> {
    return this.lookout.look();
  }

  private async lookNow(): Promise<void> {
    const { run } = this;
    if (this.isReleased) return;
    if (Date.now() - this.journal.renewedAt > LEASE_MS / 4) await this.journal.commit();
    const root = await getRoot(this.host.store.db, this.lease.rootId);
    if (root?.fence !== this.lease.fence) throw new LeaseLost();
    if (!run) return;
    if (root.operation > run.options.operation.number) run.stop('superseded', 'A newer operation took over.');
    if (Date.now() > run.options.deadline) run.stop('timeout', 'Timed out.');
    await this.inbox.deliverTo(run);
    // It may call the cloud, which must not hold up the lease's renewal.
    if (run.changed.size > 0) run.inBackground(() => refreshMetadata(run));
  }

  /** Runs operations and takes messages until none is left, and then gives the lease up. */
  async work(): Promise<void> {
    const { host, lease } = this;
    const { db } = host.store;
    const ticker = setInterval(() => void this.look(), host.wakeWorker ? LOOK_MS.inCluster : LOOK_MS.alone);
    try {
      const tree = await host.trees.take(lease);
      while (!this.isReleased) {
        const root = await getRoot(db, lease.rootId);
        const operation = root && (await getOperation(db, root.id, root.operation));
        if (!root || !operation) throw new LeaseLost();
        if (this.isLeaving) await this.journal.write((transaction) => this.releaseIfIdle(transaction, tree));
        else await this.attend(tree, root, operation);
      }
      if (!this.isLeaving) host.trees.keep(lease, tree);
    } finally {
      clearInterval(ticker);
      // If even this fails, the lease runs out by itself.
      if (!this.isReleased) await expireLease(db, lease).catch(() => {});
    }
  }

  private async releaseIfIdle(db: Database, tree: Tree): Promise<void> {
    const { rootId } = this.lease;
    if (!this.isLeaving) {
      const operation = await getOperation(db, rootId, (await getRoot(db, rootId))?.operation ?? 0);
      if (tree.due.size > 0 || operation?.status === 'IN_PROGRESS' || (await hasMessages(db, rootId))) return;
    }
    if (tree.due.size > 0) await postMessage(this.host.store, db, rootId, { kind: 'wake' });
    await releaseLease(db, this.lease);
    this.isReleased = true;
  }

  /** Runs the newest operation if it is unfinished. Otherwise it acts on signals, with that operation's credential. */
  private async attend(tree: Tree, root: RootRow, operation: OperationRow): Promise<void> {
    const { host, journal, setbacks } = this;
    const isOperation = operation.status === 'IN_PROGRESS';
    const asked = requestOf(host.store, operation);
    const request = isOperation ? asked : { credential: asked.credential, region: asked.region };
    Object.assign(tree.root.row, await getStack(host.store.db, root.id), { goalId: operation.goalId });
    tree.guests = root.guests;
    const { resources: protectedPaths = [] }: Protection = JSON.parse(root.protection);
    let error: unknown;
    const cloud = await host.cloudFor(request.credential).catch((thrown) => {
      error = new CloudUnavailable(messageOf(thrown));
      return undefined;
    });
    const span = host.tracer?.(isOperation ? `stack ${operation.action}` : 'stack SIGNAL', {
      'convect.stack.id': root.id,
      'convect.stack.name': tree.root.row.name,
      'convect.project.id': tree.root.row.projectId,
      'convect.operation': operation.number,
    });
    const checkLease = (): void => this.checkLease();
    const deadline =
      (isOperation ? operation.requestedAt : Date.now()) +
      (tree.root.row.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES) * 60_000;
    const work = { operation, request, protectedPaths, deadline, setbacks };
    const run = new Run({ services: host, tree, journal, cloud, span, checkLease, ...work });
    this.run = run;
    const isRetry = setbacks.beginRun(operation);
    if (this.isLeaving) run.stop('shutdown', 'Shutting down.');

    try {
      journal.sinks = await host.programs.sinksOf(root.id, operation.goalId);
      if (isOperation && !isRetry) journal.tellSinks(stackEvent(tree.root.row), tree.root);
      await this.inbox.deliverTo(run);
      if (isRetry) await sleep(Math.max(0, setbacks.resumeAt - Date.now()), undefined, run).catch(() => {});
      if (!isOperation) await resizeDue(run);
      else if (cloud) await execute(run);
    } catch (thrown) {
      error = thrown;
      if (isStoreTrouble(error)) this.leave(messageOf(error));
      else run.putOff('', error);
    }
    this.run = undefined;
    run.inBackground(() => refreshMetadata(run));
    await run.close();
    span?.end(error === undefined ? undefined : messageOf(error));

    // Another attempt would replace what has really failed.
    const hasFailed = run.isPutOff && run.failure !== undefined && !this.isLeaving;
    if (hasFailed) error = run.failure;
    else if (error !== undefined && run.stopped?.kind === 'shutdown') return;
    if (hasFailed || !run.isPutOff) setbacks.clear();
    if (error !== undefined && run.stopped?.kind !== 'superseded') failUnreached(run, error);
    await journal.write(async (db, now) => {
      if (isOperation) await finish(db, now, run, error);
      await this.inbox.dropCancels(db, operation.number);
      await this.releaseIfIdle(db, tree);
    });
    host.onNotice?.();
    if (isOperation) host.onFinished?.(operation, request);
  }
}
