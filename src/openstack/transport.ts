// HTTP to one cloud: TLS, proxies, timeouts, and the rules for sending a call again.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DecoratorHandler, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { CloudUnavailable, type Method, type Reply } from './cloud.js';
import { type CloudConfig, CloudConfigError } from './config.js';
import { reasonOf } from './fault.js';
import type { Throttle } from './throttle.js';

export interface Call {
  readonly method: Method;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly repeatable: boolean;
  readonly watcher?: CallWatcher;
}

export interface CallWatcher {
  /** Runs just before the first byte of a call that changes something. What it throws stops the call. */
  beforeChange(): void;
  /** Hears of each attempt. The result is told the status, or nothing if there was no reply. */
  onCall?(method: Method, url: string): (status?: number) => void;
}

class Stopping extends Error {}

/** Waiting for a turn or a connection takes time, in which a process can freeze, so the watcher is asked last of all. */
const askingWatcher: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) => {
  const watcher = (options as Dispatcher.RequestOptions<CallWatcher | undefined>).opaque;
  if (!watcher || options.method === 'GET') return dispatch(options, handler);
  const asking: Dispatcher.DispatchHandler = new DecoratorHandler(handler);
  asking.onRequestStart = (controller, context) => {
    handler.onRequestStart?.(controller, context);
    try {
      watcher.beforeChange();
    } catch (cause) {
      controller.abort(new Stopping('Stopped before it was sent.', { cause }));
    }
  };
  return dispatch(options, asking);
};

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_REPLY_BYTES = 256 * 2 ** 20;
const FIRST_PAUSE_MS = 200;
const MAX_PAUSE_MS = 60_000;
const ATTEMPTS_WHEN_BROKEN = 4;
const ATTEMPTS_WHEN_BUSY = 8;

/** These failures come before any byte of the call is sent. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const CONNECTION_LOST = /^(ECONNRESET|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|UND_ERR_(SOCKET|(HEADERS|BODY)_TIMEOUT))$/;

function readPem(config: CloudConfig, setting: 'cacert' | 'cert' | 'key'): Buffer | undefined {
  const file = config[setting];
  try {
    return file === undefined ? undefined : readFileSync(file);
  } catch (error) {
    throw new CloudConfigError(`Cannot read the ${setting} of the cloud "${config.name}": ${(error as Error).message}`);
  }
}

function retryAfter({ headers }: Reply): number | undefined {
  const text = headers['retry-after'] ?? '';
  const delay = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.min(Math.max(delay, 0), MAX_PAUSE_MS);
}

export class Transport {
  private readonly dispatcher: Dispatcher;
  private closed: Promise<void> | undefined;

  /** With `mayReach`, every call's address must pass it. */
  constructor(
    config: CloudConfig,
    private readonly mayReach?: (url: string) => boolean,
  ) {
    const cert = readPem(config, 'cert');
    const key = readPem(config, 'key') ?? cert;
    const tls = { ca: config.ca ?? readPem(config, 'cacert'), cert, key, rejectUnauthorized: config.verify !== false };
    const timeout = (config.api_timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    const noProxy = process.env.no_proxy ?? process.env.NO_PROXY ?? '';
    this.dispatcher = new EnvHttpProxyAgent({
      connect: tls,
      requestTls: tls,
      headersTimeout: timeout,
      bodyTimeout: timeout,
      maxResponseSize: MAX_REPLY_BYTES,
      // A proxy's loopback is not ours, where the sandbox listens.
      noProxy: noProxy === '*' ? noProxy : `${noProxy},localhost,127.0.0.1,[::1]`,
    }).compose(askingWatcher);
  }

  /** Gives the service's verdict, good or bad, and throws `CloudUnavailable` if there is none. `peer` is for messages. */
  async send(peer: string, call: Call, throttle: Throttle): Promise<Reply> {
    if (this.mayReach?.(call.url) === false)
      throw new Error(`${peer} is at ${new URL(call.url).origin}, which the operator's allow-list does not hold.`);
    for (let attempt = 1; ; attempt++) {
      const pause = FIRST_PAUSE_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
      const mayRetry = attempt < ATTEMPTS_WHEN_BROKEN;
      let reply: Reply;
      try {
        reply = await throttle.run(() => this.exchange(call));
      } catch (error) {
        if (error instanceof Stopping) throw error.cause;
        const { code = '', message } = error as NodeJS.ErrnoException;
        if (!mayRetry || !(NEVER_SENT.test(code) || (call.repeatable && CONNECTION_LOST.test(code)))) {
          const silence = `${peer} did not answer at ${new URL(call.url).origin}: ${message || code}`;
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
      throw new CloudUnavailable(`${peer} is unavailable (HTTP ${status}): ${reason}`, status);
    }
  }

  close(): Promise<void> {
    this.closed ??= this.dispatcher.close();
    return this.closed;
  }

  private async exchange({ method, url, headers, body, watcher }: Call): Promise<Reply> {
    const onEnd = watcher?.onCall?.(method, url);
    let status: number | undefined;
    try {
      const reply = await request(url, {
        method,
        body,
        headers: { accept: 'application/json', 'user-agent': 'convect', ...headers },
        dispatcher: this.dispatcher,
        opaque: watcher,
      });
      const content = Buffer.from(await reply.body.arrayBuffer());
      status = reply.statusCode;
      const texts = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
      return { status, headers: Object.fromEntries(texts), body: content };
    } finally {
      onEnd?.(status);
    }
  }
}
