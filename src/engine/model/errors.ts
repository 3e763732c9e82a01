import { CloudUnavailable } from '../../plugin/index.js';
import { LeaseLost, StoreUnavailable } from '../../store/index.js';
import type { Diagnostic } from '../../template/index.js';

export type RefusalCode =
  | 'invalid'
  | 'not-found'
  | 'exists'
  | 'busy'
  | 'stale'
  | 'not-supported'
  | 'protected'
  | 'forbidden'
  | 'wrong-cloud'
  | 'limit';

/** The code of a problem that is about a change to what exists, not about the template. */
export const REFUSED_CHANGE = 'refused-change';

/** A request that was turned down before it changed anything. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly diagnostics: readonly Diagnostic[] = [],
  ) {
    super(message);
  }
}

/** After `shutdown` and `retry` the same operation goes on, in another run. */
export type StopKind = 'superseded' | 'cancelled' | 'timeout' | 'failure' | 'shutdown' | 'retry';

/** Why an operation's work was cut short. It is no fault of the resource that was waiting. */
export class Stopped extends Error {
  constructor(
    readonly kind: StopKind,
    message: string,
  ) {
    super(message);
  }
}

/** A resource's failure on its way up through the stacks that hold it. */
export class ResourceFailure extends Error {
  constructor(
    readonly path: readonly string[],
    readonly action: string,
    readonly reason: string,
    cause: unknown,
  ) {
    super(`Resource ${action} failed: ${path.map((name) => `resources.${name}`).join('.')}: ${reason}`, { cause });
  }
}

export const rootCause = (error: unknown): unknown => (error instanceof ResourceFailure ? error.cause : error);

/** Whether this process can no longer write, so that the operation is for another owner to carry on. */
export function isStoreTrouble(error: unknown): boolean {
  const cause = rootCause(error);
  return cause instanceof LeaseLost || cause instanceof StoreUnavailable;
}

/** Whether the error says nothing about the resource itself, so that its work can simply go on later. */
export function isInterruption(error: unknown): boolean {
  const cause = rootCause(error);
  return (
    cause instanceof CloudUnavailable || isStoreTrouble(cause) || (cause instanceof Stopped && cause.kind !== 'timeout')
  );
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
