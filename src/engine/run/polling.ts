import type { Pace } from '../../plugin/index.js';

const FASTEST_MS = 32;
const STEADY_MS = 512;
const SLOWEST_MS = 4096;
/** A wait pauses this many times as long as its look took, so that a slow or busy cloud is asked less. */
const PAUSE_PER_LOOK = 6;
/** Not even a crowd pauses less, since the list of a large one keeps the cloud from its other work. */
const LEAST_PAUSE_PER_LOOK = 1.5;
const USUAL_PATIENCE_MS = 1024;
/** More waits than this look more often, since one list serves them all. */
const SMALL_CROWD = 5;
/** A crowd whose waits are ending keeps its pace for this long after each, since the last ones are about to end too. */
const ENDING_MS = 1000;

interface Crowd {
  size: number;
  /** Its size before its waits began to end. */
  fullSize: number;
  lastEndedAt: number;
}

export interface Wait {
  /** For users. It may hold a secret. */
  readonly what: string;
  readonly pace: Pace;
  readonly startedAt: number;
}

/** The waits of one run. */
export class Waits<Waiter> {
  readonly byWaiter = new Map<Waiter, Wait>();
  private readonly crowds = new Map<string, Crowd>();

  constructor(private readonly now: () => number) {}

  /** The result ends the wait. */
  begin(waiter: Waiter, wait: Wait): () => void {
    const outer = this.byWaiter.get(waiter);
    this.byWaiter.set(waiter, outer ?? wait);
    const crowd = this.crowdOf(wait.pace);
    crowd.size++;
    return () => {
      if (!outer) this.byWaiter.delete(waiter);
      crowd.fullSize = this.sizeOf(crowd);
      crowd.lastEndedAt = this.now();
      crowd.size--;
    };
  }

  private crowdOf({ sharedBy }: Pace): Crowd {
    const crowd = this.crowds.get(sharedBy ?? '') ?? { size: 0, fullSize: 0, lastEndedAt: 0 };
    if (sharedBy) this.crowds.set(sharedBy, crowd);
    return crowd;
  }

  private sizeOf({ size, fullSize, lastEndedAt }: Crowd): number {
    return this.now() - lastEndedAt < ENDING_MS ? Math.max(size, fullSize) : size;
  }

  /**
   * The pause before a wait looks again. It grows with the time waited so far: a twentieth until that is steady, and later
   * a fortieth. Pauses are powers of two that end on the clock's multiples, so that waits look together and share a call.
   */
  untilNextLook({ pace, startedAt }: Wait, lookedAt: number): number {
    const { shortestMs = FASTEST_MS, patienceMs = USUAL_PATIENCE_MS } = pace;
    const now = this.now();
    const waited = now - startedAt;
    const alone = Math.max(
      Math.min(STEADY_MS, waited / 20),
      Math.min(SLOWEST_MS, waited / 40),
      Math.min(patienceMs, (now - lookedAt) * PAUSE_PER_LOOK),
    );
    const haste = Math.sqrt(Math.max(1, this.sizeOf(this.crowdOf(pace)) / SMALL_CROWD));
    const least = Math.max(shortestMs, Math.min(SLOWEST_MS, (now - lookedAt) * LEAST_PAUSE_PER_LOOK));
    const period = 2 ** Math.floor(Math.log2(Math.max(least, alone / haste)));
    return period - (now % period);
  }
}
