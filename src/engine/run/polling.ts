const FASTEST_MS = 32;
const STEADY_MS = 512;
const SLOWEST_MS = 4096;

/**
 * The pause before a wait looks again. It is a twentieth of the time waited so far until that is steady, and later a
 * fortieth. Pauses are powers of two that end on the clock's multiples, so that waits look together and share a call.
 */
export function untilNextPoll(startedAt: number, now: number): number {
  const waited = now - startedAt;
  const wanted = Math.max(FASTEST_MS, Math.min(STEADY_MS, waited / 20), waited / 40);
  const period = Math.min(SLOWEST_MS, 2 ** Math.floor(Math.log2(wanted)));
  return period - (now % period);
}
