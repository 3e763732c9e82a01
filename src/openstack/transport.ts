// HTTP to one cloud: TLS, proxies, timeouts, and the rules for sending a call again.

import { setTimeout as sleep } from 'node:timers/promises';
import { logCall } from './call-log.js';
import { type Cloud, CloudUnavailable, type Method, type Reply } from './cloud.js';
import { type CloudConfig, CloudConfigError } from './config.js';
import { CONNECT_TIMEOUT, Connections } from './connections.js';
import { reasonOf, requestIdOf, statusOf } from './fault.js';
import { type ProxyChoice, proxyFor } from './proxy.js';
import type { Throttle } from './throttle.js';
import { secureContextOf } from './tls.js';

export interface Call {
  readonly method: Method;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly repeatable: boolean;
  /** A redirect that cannot be followed is given back rather than thrown. */
  readonly isOptional?: boolean;
  readonly watcher?: CallWatcher;
  /** Whose share of the service's throttle the call takes. */
  readonly projectId?: string;
}

export interface CallWatcher {
  /** Runs just before the first byte of a call that changes something. What it throws stops the call. */
  beforeChange(): void;
  /** Hears of each attempt. The result is told the status, or nothing if there was no reply. */
  onCall?(method: Method, url: string): (status?: number) => void;
  /** Given by a caller that changes nothing, and so can read many items from one list. Pollers keep their lists here. */
  readonly lists?: Map<object, unknown>;
  /** Without it, each question is asked anew. */
  readonly once?: Cloud['once'];
}

class Stopping extends Error {}

/** Waiting for a turn or a connection takes time, in which a process can freeze, so the watcher is asked last of all. */
function ask(watcher: CallWatcher): void {
  try {
    watcher.beforeChange();
  } catch (cause) {
    throw new Stopping('Stopped before it was sent.', { cause });
  }
}

const DEFAULT_TIMEOUT_SECONDS = 120;
const FIRST_PAUSE_MS = 200;
const MAX_PAUSE_MS = 60_000;
const ATTEMPTS_WHEN_BROKEN = 4;
const ATTEMPTS_WHEN_BUSY = 8;

/** These failures come before any byte of the call is sent. */
const NEVER_SENT = new RegExp(`^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|${CONNECT_TIMEOUT})$`);
const CONNECTION_LOST = /^(ECONNRESET|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH)$/;

const UNTRUSTED = /CERT|SIGNATURE|ISSUER/;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

/** Calls carry credentials, so they follow a redirect only within their origin, or up to HTTPS on the same host. */
function mayFollow(from: URL, to: URL): boolean {
  return (
    to.origin === from.origin ||
    (to.hostname === from.hostname && from.protocol === 'http:' && to.protocol === 'https:')
  );
}

function adviceFor(code: string, proxy: ProxyChoice | undefined): string {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return ' Use an address that the certificate names.';
  if (UNTRUSTED.test(code) && !/EXPIRED|NOT_YET/.test(code))
    return " If you trust its authority, name that authority's certificate in cacert or OS_CACERT.";
  return proxy
    ? ` The call went through the proxy ${proxy.url.host}. Check ${proxy.variable}, or add the host to NO_PROXY.`
    : '';
}

function retryAfter({ headers }: Reply): number | undefined {
  const text = headers['retry-after'] ?? '';
  const delay = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.min(Math.max(delay, 0), MAX_PAUSE_MS);
}

export class Transport {
  private readonly connections: Connections;

  /** With `mayReach`, every call's address must pass it. */
  constructor(
    config: CloudConfig,
    private readonly mayReach?: (url: string) => boolean,
  ) {
    const secureContext = secureContextOf(config);
    this.connections = new Connections(
      () => ({ secureContext: secureContext(), rejectUnauthorized: config.verify !== false }),
      (config.api_timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    );
  }

  /** Gives the service's verdict, good or bad, and throws `CloudUnavailable` if there is none. `peer` is for messages. */
  async send(peer: string, call: Call, throttle: Throttle): Promise<Reply> {
    if (!/^https?:/i.test(call.url) || !URL.canParse(call.url))
      throw new CloudConfigError(`${peer} has an address that is not an http or https URL.`);
    let from = new URL(call.url);
    for (let hops = 0, url = call.url; ; hops++) {
      const reply = await this.sendPatiently(peer, { ...call, url }, throttle);
      const { location = '' } = reply.headers;
      if (!REDIRECTS.includes(reply.status)) return reply;
      const to = location && URL.canParse(location, url) ? new URL(location, url) : undefined;
      // A 303 says that the call was carried out, so one that changes something must not be sent again.
      if (!to || !mayFollow(from, to) || hops === MAX_REDIRECTS || (reply.status === 303 && !call.repeatable)) {
        if (call.isOptional) return reply;
        const target = to ? to.origin + to.pathname : 'nowhere';
        throw new CloudUnavailable(
          `${peer} redirects ${from.origin}${from.pathname} to ${target} (${statusOf(reply)}), where Convect does not follow with your credentials. If that address is right, put it in auth_url or the service's endpoint_override.`,
        );
      }
      [from, url] = [to, to.href];
    }
  }

  private async sendPatiently(peer: string, call: Call, throttle: Throttle): Promise<Reply> {
    if (this.mayReach?.(call.url) === false)
      throw new Error(`${peer} is at ${new URL(call.url).origin}, which the operator's allow-list does not hold.`);
    const proxy = proxyFor(new URL(call.url), process.env);
    this.connections.prepare(new URL(call.url), proxy?.url);
    for (let attempt = 1; ; attempt++) {
      const pause = FIRST_PAUSE_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
      const mayRetry = attempt < ATTEMPTS_WHEN_BROKEN;
      let reply: Reply;
      try {
        reply = await throttle.run(() => this.exchange(call, proxy?.url), call.projectId);
      } catch (error) {
        if (error instanceof Stopping) throw error.cause;
        const { code = '', message } = error as NodeJS.ErrnoException;
        if (!mayRetry || !(NEVER_SENT.test(code) || (call.repeatable && CONNECTION_LOST.test(code)))) {
          const silence = `${peer} did not answer at ${new URL(call.url).origin}: ${message || code}.${adviceFor(code, proxy)}`;
          throw new CloudUnavailable(silence, undefined, NEVER_SENT.test(code) || CONNECTION_LOST.test(code));
        }
        await sleep(pause);
        continue;
      }
      const { status } = reply;
      if (status === 429 || status === 503) {
        const asked = retryAfter(reply);
        throttle.backOff(asked ?? pause);
        // A bare 503 may come from a gateway that had already passed the call on.
        const wasTurnedAway = status === 429 || asked !== undefined;
        if (wasTurnedAway ? attempt < ATTEMPTS_WHEN_BUSY : call.repeatable && attempt <= ATTEMPTS_WHEN_BROKEN) continue;
      } else if ([500, 502, 504].includes(status) && call.repeatable && mayRetry) {
        await sleep(pause);
        continue;
      } else if (status !== 502 && status !== 504) {
        return reply;
      }
      const { reason } = reasonOf(reply, [call.headers['x-auth-token']]);
      throw new CloudUnavailable(`${peer} is unavailable (${statusOf(reply)}): ${reason}`, status);
    }
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  private async exchange({ method, url, headers, body, watcher }: Call, proxy: URL | undefined): Promise<Reply> {
    const log = logCall(method, url);
    const onEnd = watcher?.onCall?.(method, url);
    let status: number | undefined;
    try {
      const reply = await this.connections.exchange({
        method,
        url: new URL(url),
        body,
        headers: { accept: 'application/json', 'user-agent': 'convect', ...headers },
        proxy,
        beforeSending: watcher && method !== 'GET' ? () => ask(watcher) : undefined,
      });
      status = reply.status;
      log(status, requestIdOf(reply));
      return reply;
    } catch (error) {
      log((error as NodeJS.ErrnoException).code ?? 'failed');
      throw error;
    } finally {
      onEnd?.(status);
    }
  }
}
