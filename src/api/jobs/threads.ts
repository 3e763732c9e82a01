// Threads for the work on templates that cannot be sliced: long YAML, yaql and patterns.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { FairQueue } from '../../openstack/index.js';
import { type JobReply, type JobRunner, limits, offloadTo } from '../../template/index.js';

const THREADS = 2;
/** An idle thread ends after this long, and gives its memory back. */
const IDLE_MS = 10_000;

/** A project has one thread at a time, so that another is free for the rest. */
const queue = new FairQueue(THREADS, 1);
const idle = new Map<Worker, NodeJS.Timeout>();

function takeThread(): Worker {
  for (const [thread, timer] of idle) {
    clearTimeout(timer);
    idle.delete(thread);
    thread.ref();
    return thread;
  }
  const root = dirname(createRequire(import.meta.url).resolve('convect/package.json'));
  const resourceLimits = { maxOldGenerationSizeMb: limits.jobMegabytes };
  return new Worker(join(root, 'dist', 'job-thread.js'), { resourceLimits, execArgv: [] });
}

function release(thread: Worker): void {
  thread.unref();
  const end = (): void => {
    idle.delete(thread);
    void thread.terminate();
  };
  idle.set(thread, setTimeout(end, IDLE_MS).unref());
}

const EXCESSES: Readonly<Record<string, string>> = {
  ABORT_ERR: `${limits.stackSeconds} seconds`,
  ERR_WORKER_OUT_OF_MEMORY: `${limits.jobMegabytes} MB of memory`,
};

const runInThread: JobRunner = (projectId, name, input) =>
  queue.run(projectId, async (): Promise<JobReply> => {
    const thread = takeThread();
    const milliseconds = limits.stackSeconds * 1000;
    try {
      thread.postMessage({ name, input });
      const [reply] = await once(thread, 'message', { signal: AbortSignal.timeout(milliseconds) });
      release(thread);
      return reply;
    } catch (error) {
      await thread.on('error', () => {}).terminate();
      const excess = EXCESSES[(error as NodeJS.ErrnoException).code ?? ''];
      if (!excess) throw error;
      const message = `the work passes the limit of ${excess}`;
      return { message, discreetMessage: message, about: { code: 'limit' }, milliseconds };
    }
  });

/** From now on, this process runs such work in threads. */
export const useJobThreads = (): void => offloadTo(runInThread);
