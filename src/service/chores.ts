// What the service does unasked: taking operations over, purging, and deleting credentials that were left behind.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Config } from '../api/config.js';
import type { SpentGrants } from '../clouds/spent-grants.js';
import type { Member } from '../cluster/index.js';
import type { Runtime } from '../runtime/index.js';

const TAKEOVER_MS = 2000;
const TIDY_MS = 3_600_000;
const DAY_MS = 86_400_000;

interface Parts {
  readonly runtime: Runtime;
  readonly config: Config;
  readonly member: Member | undefined;
  readonly spentGrants: SpentGrants;
  readonly log: Logger;
  onError(error: unknown): void;
}

async function purge({ runtime: { store }, config, log }: Parts): Promise<void> {
  const { deleted_stack_days: stackDays, event_days: eventDays } = config.purge;
  await store.markServed();
  const stacks = stackDays === null ? 0 : await store.purgeDeletedStacks(Date.now() - stackDays * DAY_MS);
  const events = eventDays === null ? 0 : await store.purgeEvents(Date.now() - eventDays * DAY_MS);
  if (stacks + events > 0) log.info({ stacks, events }, 'purged');
}

/** Each runs at once, and then from time to time. The result stops them. */
export function startChores(parts: Parts): () => Promise<void> {
  const { runtime, member, spentGrants, onError } = parts;
  const stopping = new AbortController();
  const { signal } = stopping;
  async function every(pause: number, chore: () => Promise<void> | undefined): Promise<void> {
    while (!signal.aborted) {
      await chore()?.catch(onError);
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
  }
  const running = Promise.all([
    every(TAKEOVER_MS, () => (member ? member.sweep() : runtime.supervisor.resumeUnattended())),
    every(TAKEOVER_MS, () => runtime.webhookSender.wake()),
    every(TIDY_MS, () => purge(parts)),
    every(TIDY_MS, () => spentGrants.sweep()),
    every(TIDY_MS, () => member?.tidy()),
  ]);
  return async () => {
    stopping.abort();
    await running;
  };
}
