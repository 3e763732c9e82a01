import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';

const DEFAULT_CONCURRENCY = 32;

/** Limits the calls in flight to one service. The limit halves when the service is busy, and creeps back. */
export class Throttle {
  private readonly limit: LimitFunction;
  private pausedUntil = 0;
  private callsSinceChange = 0;

  constructor(private readonly ceiling: number = DEFAULT_CONCURRENCY) {
    this.limit = pLimit(ceiling);
  }

  run<T>(call: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      while (Date.now() < this.pausedUntil) await sleep(this.pausedUntil - Date.now());
      const result = await call();
      if (++this.callsSinceChange > this.limit.concurrency) this.setLimit(this.limit.concurrency + 1);
      return result;
    });
  }

  backOff(milliseconds: number): void {
    // Calls that were in flight together report the same overload.
    if (Date.now() >= this.pausedUntil) this.setLimit(Math.ceil(this.limit.concurrency / 2));
    this.pausedUntil = Math.max(this.pausedUntil, Date.now() + milliseconds);
  }

  private setLimit(calls: number): void {
    this.limit.concurrency = Math.min(calls, this.ceiling);
    this.callsSinceChange = 0;
  }
}
