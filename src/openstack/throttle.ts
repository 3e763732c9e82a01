import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { FairQueue } from './fair-queue.js';

const DEFAULT_CONCURRENCY = 32;

/** Limits the calls in flight to one service. The limit halves when the service is busy, and creeps back. */
export class Throttle {
  private readonly queue: FairQueue;
  private pausedUntil = 0;
  private callsSinceChange = 0;

  constructor(private readonly ceiling: number = DEFAULT_CONCURRENCY) {
    this.queue = new FairQueue(ceiling);
  }

  run<T>(call: () => Promise<T>, projectId = ''): Promise<T> {
    return this.queue.run(projectId, async () => {
      while (Date.now() < this.pausedUntil) await sleep(this.pausedUntil - Date.now());
      const result = await call();
      if (++this.callsSinceChange > this.queue.concurrency) this.setLimit(this.queue.concurrency + 1);
      return result;
    });
  }

  backOff(milliseconds: number): void {
    // Calls that were in flight together report the same overload.
    if (Date.now() >= this.pausedUntil) this.setLimit(Math.ceil(this.queue.concurrency / 2));
    this.pausedUntil = Math.max(this.pausedUntil, Date.now() + milliseconds);
  }

  private setLimit(calls: number): void {
    this.queue.concurrency = Math.min(calls, this.ceiling);
    this.callsSinceChange = 0;
  }
}

const throttles = new LRUCache<string, Throttle>({ max: 1000 });

/** The process's one throttle for a service, whoever calls it. Services of several types may share an origin. */
export function throttleFor(url: string, type: string, ceiling = DEFAULT_CONCURRENCY): Throttle {
  const key = `${URL.parse(url)?.origin} ${type} ${ceiling}`;
  const throttle = throttles.get(key) ?? new Throttle(ceiling);
  throttles.set(key, throttle);
  return throttle;
}
