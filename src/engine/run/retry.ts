// A service has no operator to ask again, so its owners try again by themselves when the cloud's trouble may pass.

import { CloudError, CloudUnavailable } from '../../plugin/index.js';
import type { Clock } from '../model/clock.js';

export interface RetryPolicy {
  /** Before each further attempt at one resource. */
  readonly pausesMs: readonly number[];
  /** How long a call whose reply was never heard may still take effect. */
  readonly inFlightMs: number;
}

export const SERVICE_RETRIES: RetryPolicy = { pausesMs: [1000, 2000, 4000, 8000, 16_000], inFlightMs: 5000 };
const NO_RETRIES: RetryPolicy = { pausesMs: [], inFlightMs: 0 };

const isRetryable = (error: unknown): boolean =>
  error instanceof CloudUnavailable ? error.mayPass : error instanceof CloudError && error.status === 500;

/** Retries of one operation, counted across its runs. Each resource has its own count, so a large stack is no worse off. */
export class RetryState {
  private readonly counts = new Map<string, number>();
  private operation = 0;
  /** When the next run may begin. */
  resumeAt = 0;
  /** Until then, the cloud may still carry out a call of an earlier run or owner. */
  inFlightUntil = 0;

  constructor(
    private readonly clock: Clock,
    private readonly policy: RetryPolicy = NO_RETRIES,
  ) {}

  /** Says whether the run is a retry. */
  beginRun({ number }: { readonly number: number }): boolean {
    if (number !== this.operation) this.clear();
    this.operation = number;
    this.inFlightUntil = this.clock.now() + this.policy.inFlightMs;
    return this.counts.size > 0;
  }

  /** Gives the pause before the next attempt at this path, or nothing if there is to be none. */
  add(path: string, error: unknown, deadline: number): number | undefined {
    const count = this.counts.get(path) ?? 0;
    const pause = this.policy.pausesMs[count];
    if (pause === undefined || !isRetryable(error) || this.clock.now() + pause > deadline) return undefined;
    this.counts.set(path, count + 1);
    this.resumeAt = Math.max(this.resumeAt, this.clock.now() + pause);
    return pause;
  }

  clear(): void {
    this.counts.clear();
    this.resumeAt = 0;
  }
}
