// The one process that changes a root stack, for as long as it holds the lease and there is work.

import { CloudUnavailable } from '../../plugin/index.js';
import type { FencedTransaction, Lease, Operation, Root, TreeRecords } from '../../store/index.js';
import { LEASE_MS, LeaseLost, MAX_FAILURES, stackEvent } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import { execute } from '../apply/execute.js';
import { nextRefreshAt, refreshMetadata } from '../apply/refresh-metadata.js';
import { dropResize, endResize } from '../apply/resize.js';
import type { Services } from '../evaluate/evaluator.js';
import { Answers } from '../model/answers.js';
import { pause } from '../model/clock.js';
import { isStoreTrouble, messageOf } from '../model/errors.js';
import { pathOf } from '../model/instance.js';
import { DEFAULT_TIMEOUT_MINUTES } from '../model/limits.js';
import { requestOf } from '../model/request.js';
import { safeReason } from '../model/secrets.js';
import type { Tracer, WatchableCloud } from '../model/tracing.js';
import type { Tree } from '../model/tree.js';
import type { RunOutcome } from '../run/halt.js';
import type { EventListener } from '../run/journal.js';
import { Journal } from '../run/journal.js';
import type { RetryPolicy } from '../run/retry.js';
import { RetryState } from '../run/retry.js';
import { Run } from '../run/run.js';
import { failUnreached } from '../run/step.js';
import { CoalescedCheck } from './coalesced-check.js';
import { giveUp, reasonToGiveUp, SUSPECT_FAILURES, TRIAL_MS, WAY_OUT } from './failures.js';
import type { HandedFindings } from './findings.js';
import { finish } from './finish.js';
import { Inbox } from './inbox.js';
import type { Trees } from './trees.js';

const EXPIRE_AGAIN_MS = 500;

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
  /** An owner has failed, or so has work that no operation waits for. */
  onError?(error: unknown, rootId: string): void;
}

/** What an owner needs of its process. */
export interface OwnerServices extends Services {
  readonly trees: Trees;
  readonly findings: HandedFindings;
  readonly hooks: OwnerHooks;
  readonly retryPolicy: RetryPolicy | undefined;
  readonly isInCluster: boolean;
  readonly isClosing: boolean;
}

export class Owner {
  private readonly records: TreeRecords;
  private readonly journal: Journal;
  private readonly inbox: Inbox;
  private readonly retries: RetryState;
  private readonly newsCheck = new CoalescedCheck(
    () => this.lookNow(),
    (error) => this.fail(error),
  );
  /** What has made this owner leave, if the stack itself is to blame. */
  private fault: unknown;
  /** As on the lease, until the stack has shown that it does no harm. */
  private failures: number;
  private run: Run | undefined;
  private isLeaving = false;
  private isReleased = false;

  constructor(
    private readonly services: OwnerServices,
    private readonly lease: Lease,
  ) {
    const { store, clock, hooks } = services;
    this.records = store.tree(lease.rootId);
    this.journal = new Journal({ ...hooks, store, clock }, lease, (error) => this.fail(error));
    this.failures = lease.failures;
    this.inbox = new Inbox(this.records);
    this.retries = new RetryState(clock, services.retryPolicy);
  }

  /** Lets calls in flight finish, and leaves the operation for another owner to carry on. */
  leave(why: string): void {
    this.isLeaving = true;
    this.run?.halt.stop('shutdown', why);
  }

  private fail(error: unknown): void {
    if (!isStoreTrouble(error)) this.fault ??= error;
    this.leave(messageOf(error));
  }

  get hasSuspect(): boolean {
    return this.failures >= SUSPECT_FAILURES;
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

  private tick(): void {
    // If the renewal fails, the journal says so.
    if (!this.isReleased && this.leaseAge > LEASE_MS / 4) this.journal.commit().catch(() => {});
    void this.look();
  }

  /** Reads the store for a newer operation and for messages. */
  look(): Promise<void> {
    return this.newsCheck.run();
  }

  private async lookNow(): Promise<void> {
    const { run } = this;
    if (this.isReleased) return;
    const news = await this.services.store.newsOf(this.lease.rootId);
    if (news?.fence !== this.lease.fence) throw new LeaseLost();
    if (!run) return;
    if (this.failures > 0 && (this.journal.hasProgressed || run.clock.now() - this.lease.takenAt > TRIAL_MS)) {
      await this.journal.write((transaction) => transaction.clearFailures());
      this.failures = 0;
    }
    if (news.operation > run.options.operation.number) run.halt.stop('superseded', 'A newer operation took over.');
    if (run.clock.now() > run.options.deadline) run.halt.stop('timeout', 'Timed out.');
    await this.inbox.deliverTo(run, news.lastMessage);
    refreshMetadata(run);
  }

  /** Runs operations and takes messages until none is left, and then gives the lease up. */
  async work(): Promise<void> {
    const { services, lease, records } = this;
    const ticker = setInterval(() => this.tick(), services.isInCluster ? LOOK_MS.inCluster : LOOK_MS.alone);
    let loaded: Tree | undefined;
    try {
      const verdict = await reasonToGiveUp(records, lease);
      if (verdict) return await this.giveUp(verdict);
      const tree = await services.trees.take(lease);
      loaded = tree;
      while (!this.isReleased) {
        const root = await records.root();
        const operation = root && (await records.operations.get(root.scaling ?? root.operation));
        if (!root || !operation) throw new LeaseLost();
        if (this.fault) throw this.fault;
        if (this.isLeaving) await this.journal.write((transaction) => this.releaseIfIdle(transaction, tree));
        else await this.attend(tree, root, operation);
      }
      if (!this.isLeaving) services.trees.keep(lease, tree);
    } catch (error) {
      // If even these writes fail, the lease runs out by itself.
      if (isStoreTrouble(error)) await this.expireLease();
      else await this.countFailure(error, loaded).catch(() => {});
      throw error;
    } finally {
      clearInterval(ticker);
    }
  }

  /** A lease that runs out counts as its owner's death, so a service waits for the database to come back and ends it. */
  private async expireLease(): Promise<void> {
    const { store, clock, retryPolicy } = this.services;
    for (const end = clock.now() + LEASE_MS; ; ) {
      const isExpired = await store.expireLease(this.lease).then(
        () => true,
        () => false,
      );
      if (isExpired || !retryPolicy || this.services.isClosing || clock.now() > end) return;
      await new Promise<void>((resolve) => clock.after(EXPIRE_AGAIN_MS, resolve));
    }
  }

  /** A service tries again, ever later. A command has a user to tell at once. */
  private countFailure(error: unknown, tree: Tree | undefined): Promise<void> {
    const { store, retryPolicy } = this.services;
    const failures = this.failures + 1;
    if (retryPolicy && failures < MAX_FAILURES) return store.expireLease(this.lease, failures);
    const cause = safeReason(
      messageOf(error),
      Array.from(tree?.instances() ?? [], ({ values }) => values),
    );
    return this.giveUp(`Convect cannot work on this stack. ${WAY_OUT} The cause: ${cause}`);
  }

  private async giveUp(reason: string): Promise<void> {
    this.isReleased = true;
    await giveUp(this.services.store, this.lease, reason);
    this.services.hooks.onError?.(new Error(`The stack is marked as failed. ${reason}`), this.lease.rootId);
  }

  /** Starts scaling if a group is due. With nothing left to do, or if this owner is leaving, it gives the lease up. */
  private async releaseIfIdle(transaction: FencedTransaction, tree: Tree): Promise<void> {
    // With shared state a transaction may run again, and then find work that was not there before.
    this.isReleased = false;
    const newest = (await transaction.newestOperation()) as Operation;
    const isBusy = newest.status === 'IN_PROGRESS';
    if (!isBusy && tree.due.size > 0) {
      const { goalId, description, parameters } = (await transaction.stacks.get(newest.rootId)) ?? newest;
      const { credential, region } = requestOf(newest);
      const asked = { userName: newest.userName, request: { credential, region } };
      await transaction.startScaling({ goalId, description, parameters, ...asked });
    }
    if (!this.isLeaving && (isBusy || tree.due.size > 0 || !(await transaction.inbox.isEmpty()))) return;
    await transaction.releaseLease({ dueAt: nextRefreshAt(tree, this.services.clock.now()) });
    this.isReleased = true;
  }

  /** Runs the operation if it is unfinished. Otherwise it acts on signals, with that operation's credential. */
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
    const findings = services.findings.take(operation);
    const run = new Run({
      plannedIds: findings?.ids,
      answers: findings?.answers ?? new Answers(),
      upToDate: findings?.upToDate?.get(tree),
      services,
      tree,
      journal,
      retries,
      operation,
      request,
      span,
      cloud: cloud instanceof Error ? undefined : cloud,
      checkLease: () => this.checkLease(),
      onError: (error) => hooks.onError?.(error, root.id),
      deadline: startedAt + (stack.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES) * 60_000,
      protectedPaths: root.protection.resources ?? [],
    });

    const error = await this.carryOut(run, cloud instanceof Error ? cloud : undefined);
    const outcome = await run.close(error);
    span?.end(error === undefined ? undefined : messageOf(error));
    await this.conclude(run, outcome, operation);
  }

  /** By path, what the running resources are waiting for, with secrets masked. */
  get waits(): Map<string, string> {
    const waiting = [...(this.run?.waits.byWaiter ?? [])];
    return new Map(waiting.map(([each, { what }]) => [pathOf(each).join('/'), safeReason(what, each.values)]));
  }

  /** Gives what the run's work threw. `noCloud` is why the credential leads to no cloud, if it does not. */
  private async carryOut(run: Run, noCloud: Error | undefined): Promise<unknown> {
    const { journal, retries } = this;
    const { services, operation, tree } = run.options;
    this.run = run;
    const isRetry = retries.beginRun(operation);
    if (this.isLeaving) run.halt.stop('shutdown', 'Shutting down.');
    try {
      journal.sinks = await services.parsedGoals.sinksOf(operation.rootId, operation.goalId).catch((error) => {
        // A stack whose goal cannot be read can still be deleted.
        if (operation.action !== 'DELETE' || isStoreTrouble(error)) throw error;
        return [];
      });
      if (run.isOperation && !run.isScaling && !isRetry)
        journal.tellSinks(stackEvent(tree.root.row, run.clock.now()), tree.root);
      await this.inbox.deliverTo(run);
      if (isRetry) await pause(run.clock, retries.resumeAt - run.clock.now(), run.halt.signal);
      if (!run.isOperation) return undefined;
      if (!noCloud) await execute(run);
      return noCloud;
    } catch (error) {
      // Outside an operation, nothing else would show the error or stop it from coming again.
      if (isStoreTrouble(error) || !run.isOperation) this.fail(error);
      else run.scheduleRetry('', error);
      return error;
    } finally {
      this.run = undefined;
      refreshMetadata(run);
    }
  }

  private async conclude(run: Run, outcome: RunOutcome, operation: Operation): Promise<void> {
    if (outcome.kind === 'retry' || outcome.kind === 'left' || this.fault) return;
    this.retries.clear();
    if (outcome.kind === 'failed') failUnreached(run, outcome.error);
    if (run.isScaling && outcome.kind !== 'superseded') endResize(run);
    if (['SUSPEND', 'DELETE'].includes(operation.action)) for (const group of run.tree.due) dropResize(run, group);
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
