import type { Pace } from '../../plugin/index.js';

const FASTEST_MS = 32;
const STEADY_MS = 512;
const SLOWEST_MS = 4096;
/** A wait pauses this many times as long as its look took, so that a slow or busy cloud is asked less. */
const PAUSE_PER_LOOK = 12;
const USUAL_PATIENCE_MS = 1024;
/** More waits than this look more often, since one list serves them all. */
const SMALL_CROWD = 5;

export interface Wait {
  /** For users. It may hold a secret. */
  readonly what: string;
  readonly pace: Pace;
  readonly startedAt: number;
}

/** The waits of one run. */
export class Waits<Waiter> {
  readonly byWaiter = new Map<Waiter, Wait>();
  private readonly crowds = new Map<string, number>();

  /** The result ends the wait. */
  begin(waiter: Waiter, wait: Wait): () => void {
    const outer = this.byWaiter.get(waiter);
    this.byWaiter.set(waiter, outer ?? wait);
    this.count(wait.pace, 1);
    return () => {
      if (!outer) this.byWaiter.delete(waiter);
      this.count(wait.pace, -1);
    };
  }

  private count({ sharedBy }: Pace, change: number): void {
    if (sharedBy) this.crowds.set(sharedBy, (this.crowds.get(sharedBy) ?? 0) + change);
  }

  /**
   * The pause before a wait looks again. It grows with the time waited so far: a twentieth until that is steady, and later
   * a fortieth. Pauses are powers of two that end on the clock's multiples, so that waits look together and share a call.
   */
  untilNextLook({ pace, startedAt }: Wait, lookedAt: number, now: number): number {
    const { shortestMs = FASTEST_MS, patienceMs = USUAL_PATIENCE_MS, sharedBy = '' } = pace;
    const waited = now - startedAt;
    const alone = Math.max(
      Math.min(STEADY_MS, waited / 20),
      Math.min(SLOWEST_MS, waited / 40),
      Math.min(patienceMs, (now - lookedAt) * PAUSE_PER_LOOK),
    );
    const haste = Math.sqrt(Math.max(1, (this.crowds.get(sharedBy) ?? 0) / SMALL_CROWD));
    const period = 2 ** Math.floor(Math.log2(Math.max(shortestMs, alone / haste)));
    return period - (now % period);
  }
}
