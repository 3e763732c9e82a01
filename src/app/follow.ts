import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from './client.js';
import type { Started } from './commands/changing.js';
import type { EventReport, StackDetails } from './reports/reports.js';

const FASTEST_POLL_MS = 5;
/** The shortest pause while `ended` has yet to settle. */
const UNHURRIED_POLL_MS = 100;
const SLOWEST_POLL_MS = 500;

export interface FollowOptions {
  onEvents?(events: readonly EventReport[]): void;
  /** Stops following; the operation goes on. */
  readonly signal?: AbortSignal;
  /** Keep waiting while no process owns the operation, since a service will take it over. */
  readonly patient?: boolean;
  /** Settles when this process stops working on the stack. It saves looks until then, and the last pause. */
  readonly ended?: Promise<unknown>;
}

/** Follows an operation, and a rollback that comes of it, to the end. The result has that operation's own status. */
export async function follow(
  stacks: Pick<Client, 'show' | 'events'>,
  started: Omit<Started, 'operation'> & Partial<Started>,
  options: FollowOptions = {},
): Promise<StackDetails> {
  const since = Date.now();
  const ending = new AbortController();
  const end = (): void => ending.abort();
  options.ended?.then(end, end);
  for (let { after } = started; ; ) {
    const willBeWoken = options.ended !== undefined && !ending.signal.aborted;
    const state = await stacks.show(started.id, { outputs: false, operation: started.operation });
    if (options.onEvents) {
      const events = await stacks.events(started.id, { after });
      after = events.at(-1)?.sequence ?? after;
      options.onEvents(events);
    }
    if (!state.status.endsWith('IN_PROGRESS') || (state.interrupted && !options.patient) || options.signal?.aborted)
      return state;
    const pause = Math.min(SLOWEST_POLL_MS, FASTEST_POLL_MS + (Date.now() - since) / 20);
    if (willBeWoken)
      await sleep(Math.max(pause, UNHURRIED_POLL_MS), undefined, { signal: ending.signal }).catch(() => {});
    else await sleep(pause);
  }
}
