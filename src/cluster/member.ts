// One process of a cluster on PostgreSQL. Any member hands out work, and those that are workers take it.

import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, makeWorkerUtils, type RunnerOptions, run, runMigrations, type WorkerEvents } from 'graphile-worker';
import type { Supervisor } from '../engine/index.js';
import { JOB_TASK } from '../store/index.js';
import { listenForNews, NEWS_CHANNEL, openPool } from '../store/postgres.js';

/** A job ends as soon as its stack has an owner, so few are needed at once. */
const JOBS_AT_ONCE = 2;
const RESTART_MS = 1000;

export interface MemberOptions {
  readonly url: string;
  onError(error: unknown): void;
}

export interface Member {
  /** Makes it a worker. */
  takeWork(): void;
  /** Finds owners for the stacks whose leases have run out. Call it every few seconds. */
  sweep(): Promise<void>;
  /** Removes the jobs of workers that died holding them. */
  tidy(): Promise<void>;
  /** Takes no more work. */
  close(): Promise<void>;
}

/** The job engine does not replace a part of itself that has lost the database, so then it is started anew. */
async function takeJobs(supervisor: Supervisor, options: RunnerOptions, signal: AbortSignal): Promise<void> {
  const events: WorkerEvents = new EventEmitter();
  // News shares the job engine's listening connection, once that has sent its own statement.
  events.on('pool:listen:success', ({ client }) => {
    client.once('drain', () => void listenForNews(client).catch(() => {}));
  });
  events.on('pool:listen:notification', ({ message: { channel, payload = '' } }) => {
    if (channel === NEWS_CHANNEL) void supervisor.tellOwner(payload);
  });
  const runner = await run({
    ...options,
    events,
    concurrency: JOBS_AT_ONCE,
    noHandleSignals: true,
    parsedCronItems: [],
    // Unless they are batched, nobody awaits these writes, and one that fails ends the process.
    preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    taskList: { [JOB_TASK]: (payload) => supervisor.takeOver((payload as { rootId: string }).rootId) },
  });
  const stop = (): void => void runner.stop().catch(() => {});
  // After such an error its own promise may never settle.
  const broken = new Promise((resolve) => events.once('pool:fatalError', resolve).once('worker:fatalError', resolve));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  await Promise.race([runner.promise, broken.then(stop)]).finally(() => signal.removeEventListener('abort', stop));
}

export async function joinCluster(supervisor: Supervisor, { url, onError }: MemberOptions): Promise<Member> {
  const { store } = supervisor;
  const pgPool = openPool(url, JOBS_AT_ONCE + 2);
  const logger = new Logger(() => (level, message) => {
    if (level === 'error') onError(new Error(`The job engine: ${message}`));
  });
  const options = { pgPool, logger };
  await store
    .transaction('job engine', () => runMigrations(options))
    .catch(async (error) => {
      await pgPool.end();
      throw error;
    });
  supervisor.isInCluster = true;

  const leaving = new AbortController();
  async function work(): Promise<void> {
    const { signal } = leaving;
    while (!signal.aborted) {
      await takeJobs(supervisor, options, signal).catch(onError);
      await sleep(RESTART_MS, undefined, { signal }).catch(() => {});
    }
  }
  let working: Promise<void> | undefined;
  let seenBefore = new Set<string>();

  return {
    takeWork() {
      working ??= work();
    },
    async sweep() {
      await store.endFrozenTransactions();
      const unattended = await supervisor.unattended();
      // A job spreads them over the workers. If that did not help, this one takes them.
      for (const rootId of unattended)
        await (seenBefore.has(rootId)
          ? supervisor.takeOver(rootId)
          : store.withStack(rootId, (stack) => stack.addJob()));
      seenBefore = new Set(unattended);
    },
    async tidy() {
      const utils = await makeWorkerUtils(options);
      await utils.cleanup({ tasks: ['DELETE_PERMAFAILED_JOBS'] }).finally(() => utils.release());
    },
    async close() {
      leaving.abort();
      await working;
      await pgPool.end();
    },
  };
}
