// One HTTP exchange over a kept connection, direct or through a proxy. It is on Node.js's own client, since loading
// undici and compiling its parser would take a quarter of a short command's time.
import http from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { Method, Reply } from './cloud.js';

export interface Exchange {
  readonly method: Method;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly proxy?: URL;
  /** Runs once the connection is ready, just before the first byte. What it throws stops the exchange. */
  beforeSending?(): void;
}

/** The code of an error for a connection that was not made in time, so that nothing was sent. */
export const CONNECT_TIMEOUT = 'CONNECT_TIMEOUT';

const CONNECT_MS = 10_000;
/** Below the five seconds after which Apache closes an idle connection. */
const IDLE_MS = 4000;
const MAX_REPLY_BYTES = 256 * 2 ** 20;

const failure = (code: string, message: string): Error => Object.assign(new Error(message), { code });
const clientOf = ({ protocol }: URL): typeof http | typeof https => (protocol === 'https:' ? https : http);

/** Where to connect. A password in the address is left out. */
function placeOf(url: URL): http.RequestOptions {
  const { hostname, port } = urlToHttpOptions(url);
  return { hostname, port };
}

function loginTo(proxy: URL): Record<string, string> {
  const { auth } = urlToHttpOptions(proxy);
  return auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
}

/** Reaches HTTPS hosts through a proxy's CONNECT. */
class TunnelAgent extends https.Agent {
  constructor(
    private readonly proxy: URL,
    options: https.AgentOptions,
  ) {
    super(options);
  }

  override createConnection(
    options: tls.ConnectionOptions,
    done: (error: Error | null, socket?: Duplex) => void,
  ): undefined {
    const { proxy } = this;
    const { host = '', port } = options;
    const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
    const headers = { host: path, ...loginTo(proxy) };
    const request = clientOf(proxy).request({ ...placeOf(proxy), method: 'CONNECT', path, headers, agent: false });
    request.setTimeout(CONNECT_MS, () =>
      request.destroy(failure(CONNECT_TIMEOUT, 'the proxy opened no tunnel in time')),
    );
    request.on('error', done);
    request.on('connect', ({ statusCode }, socket: Socket) => {
      socket.setTimeout(0);
      if (statusCode === 200) return done(null, tls.connect({ ...options, socket }));
      socket.destroy();
      done(failure('PROXY_REFUSED', `the proxy refused a tunnel with the status ${statusCode}`));
    });
    request.end();
  }
}

function replyWith(response: http.IncomingMessage, body: Buffer): Reply {
  const texts = Object.entries(response.headersDistinct).map(([name, values]) => [name, String(values)]);
  return { status: response.statusCode ?? 0, headers: Object.fromEntries(texts), body };
}

async function replyOf(response: http.IncomingMessage): Promise<Reply> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MAX_REPLY_BYTES) throw failure('TOO_LONG', `the reply passes the limit of ${MAX_REPLY_BYTES} bytes`);
  }
  return replyWith(response, Buffer.concat(chunks));
}

export class Connections {
  /** By scheme and proxy. */
  private readonly agents = new Map<string, http.Agent>();
  private readonly inFlight = new Set<Promise<unknown>>();

  /** `silenceMs` is how long a peer may send nothing. */
  constructor(
    private readonly tlsOptions: () => tls.ConnectionOptions,
    private readonly silenceMs: number,
  ) {}

  /** Throws at once if the settings for TLS are unusable. */
  prepare(url: URL, proxy: URL | undefined): http.Agent {
    const key = `${url.protocol} ${proxy}`;
    const agent = this.agents.get(key) ?? this.newAgent(url, proxy);
    this.agents.set(key, agent);
    return agent;
  }

  private newAgent(url: URL, proxy: URL | undefined): http.Agent {
    const keeping = { keepAlive: true, timeout: IDLE_MS };
    // Some proxies close the connection after each plain call without saying so, and the next call would be lost.
    if (url.protocol === 'http:') return proxy ? new (clientOf(proxy).Agent)() : new http.Agent(keeping);
    const options = { ...keeping, ...this.tlsOptions() };
    return proxy ? new TunnelAgent(proxy, options) : new https.Agent(options);
  }

  exchange(exchange: Exchange): Promise<Reply> {
    const reply = this.send(exchange).finally(() => this.inFlight.delete(reply));
    this.inFlight.add(reply);
    return reply;
  }

  private send({ method, url, headers, body, proxy, beforeSending }: Exchange): Promise<Reply> {
    // Many proxies allow CONNECT only to the port of HTTPS, so a plain call is handed to the proxy itself.
    const relay = url.protocol === 'http:' ? proxy : undefined;
    const peer = relay ?? url;
    return new Promise((resolve, reject) => {
      const request = clientOf(peer).request({
        ...placeOf(peer),
        method,
        path: (relay ? url.origin : '') + url.pathname + url.search,
        headers: {
          host: url.host,
          ...(relay && loginTo(relay)),
          ...(body !== undefined && { 'content-length': Buffer.byteLength(body) }),
          ...headers,
        },
        // Otherwise an HTTPS proxy's certificate would be checked against the name in the header `host`.
        ...(relay && { servername: isIP(placeOf(relay).hostname ?? '') ? '' : relay.hostname }),
        agent: this.prepare(url, proxy),
        timeout: this.silenceMs,
      });
      function fail(error: unknown): void {
        clearTimeout(connecting);
        reject(error);
        request.destroy();
      }
      function write(): void {
        clearTimeout(connecting);
        try {
          beforeSending?.();
          request.end(body);
        } catch (error) {
          fail(error);
        }
      }
      const connecting = setTimeout(() => fail(failure(CONNECT_TIMEOUT, 'no connection in time')), CONNECT_MS);
      request.on('error', fail);
      request.on('timeout', () => fail(failure('ETIMEDOUT', `nothing came for ${this.silenceMs / 1000} s`)));
      request.on('response', (response) => {
        const isBodiless = method === 'HEAD' || response.statusCode === 204;
        if (!isBodiless || !response.headers['transfer-encoding']) return void replyOf(response).then(resolve, fail);
        // Swift under eventlet ends such a reply with an empty chunk, which would be read as the start of the next.
        resolve(replyWith(response, Buffer.alloc(0)));
        request.destroy();
      });
      request.on('socket', (socket) => {
        if (request.reusedSocket) write();
        else socket.once(peer.protocol === 'https:' ? 'secureConnect' : 'connect', write);
      });
    });
  }

  /** Lets exchanges in flight finish. */
  async close(): Promise<void> {
    await Promise.allSettled(this.inFlight);
    for (const agent of this.agents.values()) agent.destroy();
  }
}
