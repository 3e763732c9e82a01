// Why a run starts nothing more, and how it has ended.

import { setMaxListeners } from 'node:events';
import type { Clock } from '../model/clock.js';
import type { StopKind } from '../model/errors.js';
import { Stopped } from '../model/errors.js';

/** After a failure, how long the resources that are still at work get to finish. */
const GRACE_MS = 30_000;

export type RunOutcome =
  | { readonly kind: 'done' }
  | { readonly kind: 'failed'; readonly error: unknown }
  /** The cloud's trouble may pass, so this owner starts another run of the same operation. */
  | { readonly kind: 'retry' }
  /** A newer operation has taken this one's place. */
  | { readonly kind: 'superseded' }
  /** This process is stopping, or has lost the lease. Another owner carries the operation on. */
  | { readonly kind: 'left' };

export class Halt {
  private waits = new AbortController();
  private cause: Stopped | undefined;
  private firstFailure: Error | undefined;
  private cancelGrace: (() => void) | undefined;

  constructor(private readonly clock: Clock) {
    setMaxListeners(0, this.waits.signal);
  }

  /** Fires when waits must end. */
  get signal(): AbortSignal {
    return this.waits.signal;
  }

  /** Why nothing more may start, once that is so. */
  get reason(): Stopped | undefined {
    return this.cause;
  }

  /** Why the run was stopped from outside, if it was. */
  get stopped(): Stopped | undefined {
    return this.cause?.kind === 'failure' ? undefined : this.cause;
  }

  /** The first failure of a resource. */
  get failure(): Error | undefined {
    return this.firstFailure;
  }

  /** The run was stopped, and another will go on with the same operation. So nothing is marked as failed. */
  get willResume(): boolean {
    return this.cause?.kind === 'shutdown' || this.cause?.kind === 'retry';
  }

  /** Starts nothing more, and ends all waits. Calls in flight finish. */
  stop(kind: Exclude<StopKind, 'failure'>, message: string): void {
    if (this.stopped) return;
    this.cause = new Stopped(kind, message);
    this.waits.abort(this.cause);
  }

  /** A resource has failed: nothing more starts anywhere in the tree, and waits end after a grace period. */
  windDown(failure: Error): void {
    this.firstFailure ??= failure;
    if (this.cause) return;
    const cause = new Stopped('failure', 'Stopped because another resource failed.');
    this.cause = cause;
    this.cancelGrace = this.clock.after(GRACE_MS, () => this.waits.abort(cause));
  }

  /** After a failure, once all work has ended: lets the handlers that put things back wait for as long as they need. */
  allowWaits(): void {
    this.cancelGrace?.();
    this.waits = new AbortController();
    setMaxListeners(0, this.waits.signal);
  }

  /** Call it once the run's work has returned, with what that threw. */
  end(error: unknown): RunOutcome {
    this.cancelGrace?.();
    const kind = this.cause?.kind;
    // A retry would replace a resource that has really failed meanwhile.
    if (kind === 'retry') return this.failure ? { kind: 'failed', error: this.failure } : { kind: 'retry' };
    if (error === undefined) return { kind: 'done' };
    if (kind === 'shutdown') return { kind: 'left' };
    if (kind === 'superseded') return { kind: 'superseded' };
    return { kind: 'failed', error: kind === 'cancelled' ? this.cause : error };
  }
}
