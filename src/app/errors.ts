// The refusals that commands add to the engine's. A door tells them apart by class, code and reason, never by their text.
import { Refusal, type RefusalCode } from '../engine/index.js';
import { ForeignId, StoreUnavailable, UnstorableValue } from '../store/index.js';
import type { Problem } from '../template/index.js';

const CODES = {
  malformed: 'invalid',
  'no-such-resource': 'not-found',
  'no-such-record': 'not-found',
  'in-use': 'not-supported',
  'store-unavailable': 'busy',
} as const satisfies Record<string, RefusalCode>;

export type Reason = keyof typeof CODES;

/** A refusal with a finer reason than its code. */
export class RequestRefusal extends Refusal {
  constructor(
    readonly reason: Reason,
    message: string,
  ) {
    super(CODES[reason], message);
  }
}

/** The refusal of a goal, with the problems behind its diagnostics. */
export class InvalidGoal extends Refusal {
  constructor(
    { code, message, diagnostics }: Refusal,
    readonly problems: readonly Problem[],
  ) {
    super(code, message, diagnostics);
  }
}

/** The refusal that an error of the engine or of the store stands for, if it stands for one. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof StoreUnavailable)
    return new RequestRefusal('store-unavailable', "The service's database is not available. Try again later.");
  if (error instanceof ForeignId) return new Refusal('exists', error.message);
  return error instanceof UnstorableValue ? new RequestRefusal('malformed', error.message) : undefined;
}
