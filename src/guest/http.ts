// HTTP with retries, proxies and the system's certificate authorities.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent, interceptors, request } from 'undici';
import { readIfPresent } from './disk.js';
import { debug, log, messageOf } from './log.js';

export interface HttpOptions {
  readonly httpProxy?: string;
  readonly httpsProxy?: string;
  readonly insecure?: boolean;
  /** Uses no proxy, whatever the environment says. */
  readonly direct?: boolean;
  readonly attempts?: number;
}

export interface Request {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string;
}

export class HttpError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** Whether the same request may work later. */
    readonly isPassing: boolean,
  ) {
    super(message);
  }
}

const TRUST_STORES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];
/** The waits between them add up to about two minutes. */
const ATTEMPTS = 10;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
const SILENCE_MS = 60_000;

/** Node.js 18 has no `URL.parse`. */
export const parseUrl = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/** Without the query and the user, which may be secret. */
export function shownUrl(url: string): string {
  const parsed = parseUrl(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new Error(`${url.split('?')[0]} is not an HTTP or HTTPS URL.`);
  return parsed.origin + parsed.pathname;
}

export class Http {
  private readonly dispatcher: Dispatcher;
  private readonly attempts: number;

  constructor({ httpProxy, httpsProxy, insecure, direct, attempts = ATTEMPTS }: HttpOptions = {}) {
    const ca = [...rootCertificates, ...TRUST_STORES.flatMap((path) => readIfPresent(path) ?? [])];
    const tls = { ca, rejectUnauthorized: !insecure };
    const options = { connect: tls, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
    const agent = direct
      ? new Agent(options)
      : new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, requestTls: tls, proxyTunnel: false });
    this.dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 10 }));
    this.attempts = attempts;
  }

  text(outgoing: Request): Promise<string> {
    return this.send(outgoing, ({ body }) => body.text());
  }

  download(outgoing: Request, path: string): Promise<void> {
    return this.send(outgoing, ({ body }) => pipeline(body, createWriteStream(path, { mode: 0o600 })));
  }

  /** `read` is part of the attempt, so a reply that breaks off is asked for again. */
  async send<T>(outgoing: Request, read: (reply: Dispatcher.ResponseData) => Promise<T>): Promise<T> {
    const { url, method = 'GET', headers, body } = outgoing;
    const subject = `${method} ${shownUrl(url)}`;
    for (let attempt = 1; ; attempt++) {
      try {
        debug(subject);
        const reply = await request(url, { method, headers, body, dispatcher: this.dispatcher });
        const status = reply.statusCode;
        if (status < 300) return await read(reply);
        const text = (await reply.body.text()).trim().slice(0, 1000);
        // CloudFormation throttles with a 400.
        const isPassing = status >= 500 || status === 408 || status === 429 || /\bThrottling\b/.test(text);
        throw new HttpError(`${subject} was answered with ${status}: ${text}`, status, isPassing);
      } catch (cause) {
        const isUntrusted = /CERT|SIGNATURE/.test(String((cause as NodeJS.ErrnoException).code));
        const error =
          cause instanceof HttpError ? cause : new HttpError(`${subject} failed: ${messageOf(cause)}`, 0, !isUntrusted);
        if (!error.isPassing || attempt >= this.attempts) throw error;
        const wait = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (attempt - 1)) * (0.75 + Math.random() / 2);
        log(`${error.message}; trying again in ${(wait / 1000).toFixed(1)} s`);
        await sleep(wait);
      }
    }
  }
}
