import { LRUCache } from 'lru-cache';
import { Fault } from './fault.js';

/** Lets each key have `burst` requests at once, and `perSecond` from then on. */
export class RateLimit {
  /** For each key, when its allowance will be whole again. */
  private readonly wholeAt = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    private readonly perSecond: number,
    private readonly burst: number,
  ) {}

  /** Counts a request, or refuses it with 429. `who` is for the message. */
  admit(key: string, who: string): void {
    const now = performance.now() / 1000;
    const wholeAt = Math.max(now, this.wholeAt.get(key) ?? now);
    const excess = wholeAt - now - (this.burst - 1) / this.perSecond;
    if (excess > 0) {
      const message = `${who} has had too many requests; the limit is ${this.perSecond} a second. Try again later.`;
      throw Object.assign(new Fault(429, 'HTTPTooManyRequests', message), { retryAfter: Math.ceil(excess) });
    }
    this.wholeAt.set(key, wholeAt + 1 / this.perSecond);
  }
}
