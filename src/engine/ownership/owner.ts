// The one process that changes a root stack, for as long as it holds the lease and there is work.

import { CloudUnavailable } from '../../plugin/index.js';
import type { FencedTransaction, Lease, Operation, Root, TreeRecords } from '../../store/index.js';
import { LEASE_MS, LeaseLost, stackEvent } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import { execute } from '../apply/execute.js';
import type { RunOutcome } from '../apply/halt.js';
import type { EventListener } from '../apply/journal.js';
import { Journal } from '../apply/journal.js';
import { refreshMetadata } from '../apply/refresh-metadata.js';
import { resizeDue } from '../apply/resize.js';
import type { RetryPolicy } from '../apply/retry.js';
import { RetryState } from '../apply/retry.js';
import { Run } from '../apply/run.js';
import { failUnreached } from '../apply/step.js';
import type { Services } from '../evaluate/evaluator.js';
import { pause } from '../model/clock.js';
import { isStoreTrouble, messageOf } from '../model/errors.js';
import { DEFAULT_TIMEOUT_MINUTES } from '../model/limits.js';
import { postMessage, requestOf } from '../model/request.js';
import type { Tracer, WatchableCloud } from '../model/tracing.js';
import type { Tree } from '../model/tree.js';
import { CoalescedCheck } from './coalesced-check.js';
import { finish } from './finish.js';
import { Inbox } from './inbox.js';
import type { Trees } from './trees.js';

/** How often an owner looks for goals and messages that nobody has told it of. */
const LOOK_MS = { alone: 250, inCluster: 2000 };
/** An owner stops changing the cloud this long before its lease ends, for clocks that differ and calls on their way. */
const LEASE_MARGIN_MS = 3000;

export interface OwnerHooks {
  /** The cloud that a stored credential leads to. It must not log in until it is used. */
  cloudFor(credential: Json): Promise<WatchableCloud>;
  readonly tracer?: Tracer;
  /** Hears of each resource event as it happens. */
  readonly onEvent?: EventListener;
  /** The outbox may have more in it. */
  onNotice?(): void;
  onFinished?(operation: Operation): void;
}

/** What an owner needs of its process. */
export interface OwnerServices extends Services {
  readonly trees: Trees;
  readonly hooks: OwnerHooks;
  readonly retryPolicy: RetryPolicy | undefined;
  readonly isInCluster: boolean;
}

export class Owner {
  private readonly records: TreeRecords;
  private readonly journal: Journal;
  private readonly inbox: Inbox;
  private readonly retries: RetryState;
  private readonly newsCheck = new CoalescedCheck(
    () => this.lookNow(),
    (error) => this.leave(messageOf(error)),
  );
  private run: Run | undefined;
  private isLeaving = false;
  private isReleased = false;

  constructor(
    private readonly services: OwnerServices,
    private readonly lease: Lease,
  ) {
    const { store, clock, hooks } = services;
    this.records = store.tree(lease.rootId);
    this.journal = new Journal({ ...hooks, store, clock }, lease, (error) => this.leave(messageOf(error)));
    this.inbox = new Inbox(this.records);
    this.retries = new RetryState(clock, services.retryPolicy);
  }

  /** Lets calls in flight finish, and leaves the operation for another owner to carry on. */
  leave(why: string): void {
    this.isLeaving = true;
    this.run?.halt.stop('shutdown', why);
  }

  private get leaseAge(): number {
    return this.services.clock.now() - this.journal.renewedAt;
  }

  /** The store refuses a former owner's writes by itself, but a cloud would not. */
  private checkLease(): void {
    if (this.leaseAge < LEASE_MS - LEASE_MARGIN_MS) return;
    const error = new LeaseLost();
    this.leave(error.message);
    throw error;
  }

  /** Reads the store for a newer operation and for messages. */
  look(): Promise<void> {
    return this.newsCheck.run();
  }

  private async lookNow(): Promise<void> {
    const { run } = this;
    if (this.isReleased) return;
    if (this.leaseAge > LEASE_MS / 4) await this.journal.commit();
    const root = await this.records.root();
    if (root?.fence !== this.lease.fence) throw new LeaseLost();
    if (!run) return;
    if (root.operation > run.options.operation.number) run.halt.stop('superseded', 'A newer operation took over.');
    if (run.clock.now() > run.options.deadline) run.halt.stop('timeout', 'Timed out.');
    await this.inbox.deliverTo(run);
    refreshMetadata(run);
  }

  /** Runs operations and takes messages until none is left, and then gives the lease up. */
  async work(): Promise<void> {
    const { services, lease, records } = this;
    const ticker = setInterval(() => void this.look(), services.isInCluster ? LOOK_MS.inCluster : LOOK_MS.alone);
    try {
      const tree = await services.trees.take(lease);
      while (!this.isReleased) {
        const root = await records.root();
        const operation = root && (await records.operations.get(root.operation));
        if (!root || !operation) throw new LeaseLost();
        if (this.isLeaving) await this.journal.write((transaction) => this.releaseIfIdle(transaction, tree));
        else await this.attend(tree, root, operation);
      }
      if (!this.isLeaving) services.trees.keep(lease, tree);
    } finally {
      clearInterval(ticker);
      // If even this write fails, the lease runs out by itself.
      if (!this.isReleased) await services.store.expireLease(lease).catch(() => {});
    }
  }

  private async releaseIfIdle(transaction: FencedTransaction, tree: Tree): Promise<void> {
    // With shared state a transaction may run again, and then find work that was not there before.
    this.isReleased = false;
    if (!this.isLeaving) {
      const isBusy = tree.due.size > 0 || (await transaction.newestOperation())?.status === 'IN_PROGRESS';
      if (isBusy || !(await transaction.inbox.isEmpty())) return;
    }
    // A message is the only sign to other processes that a group still has to be resized.
    if (tree.due.size > 0) await postMessage(transaction, { kind: 'wake' });
    await transaction.releaseLease();
    this.isReleased = true;
  }

  /** Runs the newest operation if it is unfinished. Otherwise it acts on signals, with that operation's credential. */
  private async attend(tree: Tree, root: Root, operation: Operation): Promise<void> {
    const { services, journal, retries } = this;
    const { hooks, clock } = services;
    const isOperation = operation.status === 'IN_PROGRESS';
    const asked = requestOf(operation);
    const request = isOperation ? asked : { credential: asked.credential, region: asked.region };
    const stack = Object.assign(tree.root.row, await this.records.stacks.get(root.id), { goalId: operation.goalId });
    tree.guests = root.guests;

    const cloud = await hooks.cloudFor(request.credential).catch((error) => new CloudUnavailable(messageOf(error)));
    const span = hooks.tracer?.(isOperation ? `stack ${operation.action}` : 'stack SIGNAL', {
      'convect.stack.id': root.id,
      'convect.stack.name': stack.name,
      'convect.project.id': stack.projectId,
      'convect.operation': operation.number,
    });
    const startedAt = isOperation ? operation.requestedAt : clock.now();
    const run = new Run({
      services,
      tree,
      journal,
      retries,
      operation,
      request,
      span,
      cloud: cloud instanceof Error ? undefined : cloud,
      checkLease: () => this.checkLease(),
      deadline: startedAt + (stack.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES) * 60_000,
      protectedPaths: root.protection.resources ?? [],
    });

    const error = await this.carryOut(run, cloud instanceof Error ? cloud : undefined);
    const outcome = await run.close(error);
    span?.end(error === undefined ? undefined : messageOf(error));
    await this.conclude(run, outcome, operation);
  }

  /** Gives what the run's work threw. `noCloud` is why the credential leads to no cloud, if it does not. */
  private async carryOut(run: Run, noCloud: Error | undefined): Promise<unknown> {
    const { journal, retries } = this;
    const { services, operation, tree } = run.options;
    this.run = run;
    const isRetry = retries.beginRun(operation);
    if (this.isLeaving) run.halt.stop('shutdown', 'Shutting down.');
    try {
      journal.sinks = await services.parsedGoals.sinksOf(operation.rootId, operation.goalId);
      if (run.isOperation && !isRetry) journal.tellSinks(stackEvent(tree.root.row, run.clock.now()), tree.root);
      await this.inbox.deliverTo(run);
      if (isRetry) await pause(run.clock, retries.resumeAt - run.clock.now(), run.halt.signal);
      if (!run.isOperation) await resizeDue(run);
      else if (!noCloud) await execute(run);
      return noCloud;
    } catch (error) {
      if (isStoreTrouble(error)) this.leave(messageOf(error));
      else run.scheduleRetry('', error);
      return error;
    } finally {
      this.run = undefined;
      refreshMetadata(run);
    }
  }

  private async conclude(run: Run, outcome: RunOutcome, operation: Operation): Promise<void> {
    if (outcome.kind === 'retry' || outcome.kind === 'left') return;
    this.retries.clear();
    if (outcome.kind === 'failed') failUnreached(run, outcome.error);
    const cancels = this.inbox.takeCancels(operation.number);
    await this.journal.write(async (transaction) => {
      if (run.isOperation) await finish(transaction, run, outcome);

      await transaction.write({ handled: cancels });
      await this.releaseIfIdle(transaction, run.tree);
    });
    this.services.hooks.onNotice?.();
    if (run.isOperation) this.services.hooks.onFinished?.(operation);
  }
}
