// Changes to one object that this process makes one at a time.
import { addAbortListener } from 'node:events';

/** The end of each queue. */
const queues = new Map<string, Promise<unknown>>();

/** Runs the work once all that was queued earlier under this key has ended. */
export async function queued(key: string, signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
  const turn = Promise.resolve(queues.get(key));
  const done = new Promise<void>((resolve) => {
    const listener = addAbortListener(signal, () => resolve());
    void turn.then(() => resolve()).finally(() => listener[Symbol.dispose]());
  }).then(() => {
    signal.throwIfAborted();
    return work();
  });
  const end = Promise.allSettled([turn, done]);
  queues.set(key, end);
  void end.then(() => queues.get(key) === end && queues.delete(key));
  await done;
}
