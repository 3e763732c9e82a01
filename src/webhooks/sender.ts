// Delivers the outbox's notices: at least once, and in order for each stack and URL.

import { createHmac } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CoalescedCheck } from '../engine/index.js';
import { defineConstraint, type Finder, WEBHOOK_URL } from '../plugin/index.js';
import type { Notice, Store, WaitingNotice } from '../store/index.js';

const ANSWER_MS = 30_000;
const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 60_000;
const GIVE_UP_MS = 86_400_000;
/** How long a process that is ending goes on delivering. */
const CLOSING_MS = 5000;
const GONE = 410;
const BASE64_SECRET = 'whsec_';

export type MayNotify = (url: string) => boolean;

export function webhookConstraint(mayNotify: MayNotify = () => true): Finder {
  return defineConstraint(WEBHOOK_URL, (url) => {
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password)
      return 'A webhook is an http or https URL, with no user or password.';
    return mayNotify(url) ? undefined : "The URL is not on this service's allow-list for webhooks.";
  });
}

/** The signature covers the time too, so that a receiver can refuse a replay. */
function headersOf({ id, secret, body }: Notice): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = { 'content-type': 'application/json', 'webhook-id': id, 'webhook-timestamp': timestamp };
  if (!secret) return headers;
  const key = secret.startsWith(BASE64_SECRET) ? Buffer.from(secret.slice(BASE64_SECRET.length), 'base64') : secret;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { ...headers, 'webhook-signature': `v1,${signature}` };
}

export class WebhookSender {
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();
  private readonly closed = new AbortController();
  private readonly outboxCheck = new CoalescedCheck(
    () => this.look(),
    (error) => this.onError(error, ''),
  );

  constructor(
    private readonly store: Store,
    private readonly mayNotify: MayNotify = () => true,
    private readonly onError: (error: unknown, rootId: string) => void = () => {},
  ) {
    setMaxListeners(0, this.closing.signal, this.closed.signal);
  }

  /** Starts on each lane that has notices. */
  wake(): Promise<void> {
    return this.outboxCheck.run();
  }

  private async look(): Promise<void> {
    if (this.closed.signal.aborted) return;
    for (const lane of await this.store.outbox.lanes()) {
      if (this.lanes.has(lane)) continue;
      const drained = this.drain(lane).catch((error) => this.onError(error, ''));
      this.lanes.set(lane, drained);
    }
  }

  private async drain(lane: string): Promise<void> {
    const { outbox } = this.store;
    const { signal } = this.closing;
    try {
      for (let row = await outbox.first(lane); row && !this.closed.signal.aborted; row = await outbox.first(lane)) {
        const pause = row.dueAt - Date.now();
        if (pause > 0 && signal.aborted) return;
        if (pause > 0) await sleep(Math.min(pause, 1000), undefined, { signal }).catch(() => {});
        else if (await outbox.claim(row, Date.now() + ANSWER_MS * 1.5)) await this.attempt(row);
      }
    } finally {
      this.lanes.delete(lane);
    }
  }

  private async attempt(notice: WaitingNotice): Promise<void> {
    const { outbox } = this.store;
    const { id, rootId, attempts, createdAt } = notice;
    const status = this.mayNotify(notice.url) ? await this.send(notice) : undefined;
    if (status !== undefined && (Math.floor(status / 100) === 2 || status === GONE)) return outbox.delete(notice);
    if (Date.now() - createdAt < GIVE_UP_MS)
      return outbox.postpone(notice, Date.now() + Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempts));
    await outbox.delete(notice);
    this.onError(new Error(`${new URL(notice.url).origin} did not take the notice ${id} within a day.`), rootId);
  }

  /** The answer's status, if one came. Redirects are not followed, since they could lead off the allow-list. */
  private async send(notice: Notice): Promise<number | undefined> {
    const attempt = new AbortController();
    const stop = (): void => attempt.abort();
    const timer = setTimeout(stop, ANSWER_MS);
    this.closed.signal.addEventListener('abort', stop);
    try {
      const request = { method: 'POST', body: notice.body, headers: headersOf(notice), signal: attempt.signal };
      const response = await fetch(notice.url, { ...request, redirect: 'manual' });
      await response.body?.cancel();
      return response.status;
    } catch {
      return undefined;
    } finally {
      clearTimeout(timer);
      this.closed.signal.removeEventListener('abort', stop);
    }
  }

  /** What is not delivered by then stays for the next process. */
  async close(): Promise<void> {
    this.closing.abort();
    const timer = setTimeout(() => this.closed.abort(), CLOSING_MS);
    await this.outboxCheck.settled();
    await Promise.all(this.lanes.values());
    clearTimeout(timer);
    this.closed.abort();
  }
}
