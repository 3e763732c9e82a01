import type { Diagnostic } from '../template/index.js';

export type RefusalCode =
  'invalid' | 'not-found' | 'exists' | 'busy' | 'not-supported' | 'protected' | 'forbidden' | 'wrong-cloud' | 'limit';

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

export type StopKind = 'superseded' | 'cancelled' | 'timeout' | 'failure' | 'shutdown';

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

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
