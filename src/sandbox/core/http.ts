// The socket's side: reading requests, passing them through interceptors, and writing replies.

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from './context.js';
import { identityFault } from './dialect.js';
import { jsonBody, type Request } from './dispatcher.js';
import { badRequest, Fault, forbidden } from './fault.js';

export interface Call {
  readonly method: string;
  /** With its service's prefix, and without the query. */
  readonly path: string;
  /** 0 if the reply was dropped. */
  readonly status: number;
}

export interface InterceptedRequest {
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly body: unknown;
}

/** `'drop'` closes the connection unanswered. */
export type Outcome = Reply | 'drop';

/** `proceed` applies the request, once at most, and gives the reply. Returning nothing lets the request go on. */
export type Interceptor = Handler<Outcome | undefined> | Handler<void>;

type Handler<T> = (request: InterceptedRequest, proceed: () => Promise<Outcome>) => T | Promise<T>;

const MAX_CALLS = 50_000;
const MAX_BODY_BYTES = 64 * 2 ** 20;
const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|localhost)$/;
const WILDCARDS: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

const bracketed = (address: string): string => (address.includes(':') ? `[${address}]` : address);

async function bodyOf(message: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Fault(413, `The sandbox takes bodies of up to ${MAX_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function send(response: ServerResponse, { status, body, headers }: Reply): void {
  const asIs = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
  response.statusCode = status;
  if (!asIs) response.setHeader('content-type', 'application/json');
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  response.end(asIs ? body : JSON.stringify(body));
}

export class HttpFront {
  readonly calls: Call[] = [];
  private interceptors: readonly Interceptor[] = [];
  private onLoopback = true;
  private readonly server = createServer({ keepAliveTimeout: 120_000 }, (message, response) => {
    this.serve(message, response).catch(() => response.destroy());
  });

  constructor(
    private readonly handle: (request: Request) => Reply,
    private readonly latency: () => number,
  ) {}

  /** Gives the address to reach it at. */
  async listen(host: string, port: number): Promise<string> {
    await once(this.server.listen({ host, port, backlog: 4096 }), 'listening');
    const bound = this.server.address() as AddressInfo;
    this.onLoopback = LOOPBACK.test(bracketed(bound.address));
    return `http://${bracketed(WILDCARDS[bound.address] ?? bound.address)}:${bound.port}`;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  intercept(interceptor: Interceptor): () => void {
    this.interceptors = [...this.interceptors, interceptor];
    return () => {
      this.interceptors = this.interceptors.filter((other) => other !== interceptor);
    };
  }

  private async serve(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers } = message;
    let outcome: Outcome;
    try {
      const request = { method, headers, url: this.urlOf(message), bytes: await bodyOf(message) };
      if (this.latency()) await sleep(this.latency());
      outcome = await this.pass(request, this.interceptors);
    } catch (error) {
      message.resume();
      outcome = identityFault(error instanceof Fault ? error : new Fault(500, `The sandbox failed: ${error}`));
    }
    if (this.calls.length >= MAX_CALLS) this.calls.splice(0, MAX_CALLS / 10);
    this.calls.push({
      method,
      path: message.url?.split('?')[0] ?? '',
      status: outcome === 'drop' ? 0 : outcome.status,
    });
    if (outcome === 'drop') response.destroy();
    else send(response, outcome);
  }

  private urlOf({ headers, url: path, socket }: IncomingMessage): URL {
    const url = path?.startsWith('/') && headers.host && URL.parse(`http://${headers.host}${path}`);
    if (!url) throw badRequest('The request has no valid Host header and path.');
    // A web page can point its own name at loopback, and the passwords here are no secret.
    if (this.onLoopback && !(LOOPBACK.test(url.hostname) && Number(url.port || 80) === socket.localPort)) {
      throw forbidden(`The sandbox does not answer for the host ${url.host}.`);
    }
    return url;
  }

  private async pass(request: Request, [first, ...rest]: readonly Interceptor[]): Promise<Outcome> {
    if (!first) return this.handle(request);
    let outcome: Promise<Outcome> | undefined;
    const proceed = (): Promise<Outcome> => (outcome ??= this.pass(request, rest));
    const { method, url } = request;
    return (
      (await first({ method, path: url.pathname, query: url.searchParams, body: jsonBody(request) }, proceed)) ??
      proceed()
    );
  }
}
