import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from './client.js';
import type { Started } from './commands/changing.js';
import type { EventReport, StackDetails } from './reports/reports.js';

const FASTEST_POLL_MS = 5;
const SLOWEST_POLL_MS = 500;

export interface FollowOptions {
  onEvents?(events: readonly EventReport[]): void;
  /** Stops following; the operation goes on. */
  readonly signal?: AbortSignal;
  /** Keep waiting while no process owns the operation, since a service will take it over. */
  readonly patient?: boolean;
}

/** Follows an operation, and a rollback that comes of it, to the end. The result has that operation's own status. */
export async function follow(
  stacks: Pick<Client, 'show' | 'events'>,
  started: Omit<Started, 'operation'> & Partial<Started>,
  options: FollowOptions = {},
): Promise<StackDetails> {
  const since = Date.now();
  for (let { after } = started; ; ) {
    const state = await stacks.show(started.id, { outputs: false, operation: started.operation });
    if (options.onEvents) {
      const events = await stacks.events(started.id, { after });
      after = events.at(-1)?.sequence ?? after;
      options.onEvents(events);
    }
    if (!state.status.endsWith('IN_PROGRESS') || (state.interrupted && !options.patient) || options.signal?.aborted)
      return state;
    await sleep(Math.min(SLOWEST_POLL_MS, FASTEST_POLL_MS + (Date.now() - since) / 20));
  }
}
