// Keeps a flood on one resource's URL from filling the inbox.
import { LRUCache } from 'lru-cache';

const SIGNALS_AT_ONCE = 200;
const MILLISECONDS_PER_SIGNAL = 500;

export class SignalLimit {
  /** For each resource, when its allowance will be whole again. */
  private readonly wholeAt = new LRUCache<string, number>({ max: 10_000 });

  /** Counts a signal and gives 0, or else gives the seconds until there is room for one. */
  admit(resourceId: string): number {
    const now = performance.now();
    const wholeAt = Math.max(now, this.wholeAt.get(resourceId) ?? now) + MILLISECONDS_PER_SIGNAL;
    const excess = wholeAt - now - SIGNALS_AT_ONCE * MILLISECONDS_PER_SIGNAL;
    if (excess > 0) return Math.ceil(excess / 1000);
    this.wholeAt.set(resourceId, wholeAt);
    return 0;
  }
}
