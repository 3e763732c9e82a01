// Calls to one service of a cloud.
import { findEndpoint, type ServiceKind, settingOf } from './catalog.js';
import {
  CloudError,
  CloudUnavailable,
  type Collection,
  type Document,
  type Method,
  type Query,
  type Reply,
  type RequestOptions,
  type Service,
} from './cloud.js';
import type { CloudConfig } from './config.js';
import { type Api, compareVersions, discover, earlierVersion, type VersionDocument } from './discovery.js';
import { documentOf, jsonOf, reasonOf } from './fault.js';
import type { Keystone } from './keystone.js';
import { Poller } from './poller.js';
import { Throttle } from './throttle.js';
import type { Call, CallWatcher, Transport } from './transport.js';

function queryText(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [value].flat().map((each): [string, string] => [name, String(each)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

/** Where the next page starts. The rest of the link is not used: behind a proxy its scheme or host can be wrong. */
function nextPage(page: Document, key: string): Query | undefined {
  const links = (page[`${key}_links`] ?? page.links) as { rel: string; href: string }[] | { next?: string } | undefined;
  const link = page.next ?? (Array.isArray(links) ? links.find(({ rel }) => rel === 'next')?.href : links?.next);
  if (typeof link !== 'string') return undefined;
  const { marker, offset, limit } = Object.fromEntries(new URL(link, 'http://base.invalid').searchParams);
  return (marker ?? offset) ? { marker, offset, limit } : undefined;
}

/** What a client has in common with its watched copies. */
interface Shared {
  readonly throttle: Throttle;
  readonly pollers: Map<string, Poller>;
  discovered?: Promise<Api>;
}

export class ServiceClient implements Service {
  private readonly peer: string;
  private readonly shared: Shared;

  constructor(
    private readonly kind: ServiceKind,
    private readonly config: CloudConfig,
    private readonly keystone: Keystone,
    private readonly transport: Transport,
    private readonly watcher?: CallWatcher,
    shared?: Shared,
  ) {
    this.peer = `The ${kind.types[0]} service of the cloud "${config.name}"`;
    const concurrency = Math.floor(Number(settingOf(config, kind, 'concurrency') ?? config.concurrency));
    this.shared = shared ?? { throttle: new Throttle(concurrency > 0 ? concurrency : undefined), pollers: new Map() };
  }

  watchedBy(watcher: CallWatcher): ServiceClient {
    return new ServiceClient(this.kind, this.config, this.keystone, this.transport, watcher, this.shared);
  }

  get<T>(path: string, options?: RequestOptions): Promise<T> {
    return this.json('GET', path, undefined, options);
  }

  post<T>(path: string, body?: unknown, options?: RequestOptions): Promise<T> {
    return this.json('POST', path, body, options);
  }

  put<T>(path: string, body?: unknown, options?: RequestOptions): Promise<T> {
    return this.json('PUT', path, body, options);
  }

  patch<T>(path: string, body?: unknown, options?: RequestOptions): Promise<T> {
    return this.json('PATCH', path, body, options);
  }

  async delete(path: string, options?: RequestOptions): Promise<void> {
    await this.request('DELETE', path, options);
  }

  async list<T>(path: string, key: string, options?: RequestOptions): Promise<T[]> {
    const pages: T[][] = [];
    const visited = new Set<string>();
    let position: Query | undefined = {};
    while (position && !visited.has(queryText(position))) {
      visited.add(queryText(position));
      const page: Document | undefined = await this.get(path, {
        ...options,
        query: { ...options?.query, ...position },
      });
      const items: unknown = page?.[key];
      if (!page || !Array.isArray(items)) throw new CloudUnavailable(`${this.peer} gave no list of ${key}.`);
      pages.push(items);
      position = items.length > 0 ? nextPage(page, key) : undefined;
    }
    if (position) throw new CloudUnavailable(`${this.peer} lists the same page of ${key} again and again.`);
    return pages.flat();
  }

  poll<T>(collection: Collection, id: string): Promise<T | undefined> {
    const poller = this.shared.pollers.get(collection.path) ?? new Poller(collection);
    this.shared.pollers.set(collection.path, poller);
    return poller.poll(this, id) as Promise<T | undefined>;
  }

  async request(method: Method, path: string, options: Parameters<Service['request']>[2] = {}): Promise<Reply> {
    const api = await this.api();
    const reply = await this.send({
      method,
      url: api.root + path + queryText(options.query),
      headers: { ...this.versionHeaders(api, options.microversion), ...options.headers },
      body: options.body,
      repeatable: options.repeatable ?? (method !== 'POST' && method !== 'PATCH'),
    });
    if (reply.status < 300) return reply;
    const { token } = await this.keystone.login();
    const { reason, fault } = reasonOf(reply, [token]);
    const message = `${this.peer} refused ${method} ${path} (HTTP ${reply.status}): ${reason}`;
    // Keystone has just renewed the login, unless that is a token which was given.
    throw reply.status === 401
      ? new CloudUnavailable(message, 401, this.config.auth.token === undefined)
      : new CloudError(message, reply.status, fault, documentOf(reply));
  }

  async supports(wanted: string): Promise<boolean> {
    const { microversion } = await this.api();
    return microversion !== undefined && compareVersions(wanted, microversion) <= 0;
  }

  async url(): Promise<string> {
    return (await this.api()).root;
  }

  /** Its address as the catalog or an override gives it. */
  async endpoint(): Promise<string | undefined> {
    return findEndpoint(this.config, this.kind, (await this.keystone.login()).catalog ?? []);
  }

  private async json<T>(method: Method, path: string, content: unknown, options?: RequestOptions): Promise<T> {
    const body = content === undefined ? undefined : JSON.stringify(content);
    const headers = { ...(body && { 'content-type': 'application/json' }), ...options?.headers };
    return jsonOf(this.peer, await this.request(method, path, { ...options, headers, body }));
  }

  private versionHeaders({ microversion }: Api, atMost: string | undefined): Record<string, string> {
    if (!microversion || !this.kind.microversions) return {};
    const { name } = this.kind.microversions;
    const version = earlierVersion(microversion, atMost ?? microversion);
    // Nova reads the common header only from 2.27 on.
    return {
      'openstack-api-version': `${name} ${version}`,
      ...(name === 'compute' && { 'x-openstack-nova-api-version': version }),
      ...(name === 'shared-file-system' && { 'x-openstack-manila-api-version': version }),
    };
  }

  /** A call that got 401 was not carried out, so it is safe to send again with a new token. */
  private async send(call: Call, isRetry = false): Promise<Reply> {
    const login = await this.keystone.login();
    const headers = { ...call.headers, 'x-auth-token': login.token };
    const reply = await this.transport.send(
      this.peer,
      { ...call, headers, watcher: this.watcher },
      this.shared.throttle,
    );
    if (reply.status !== 401 || isRetry) return reply;
    this.keystone.discard(login);
    return this.send(call, true);
  }

  private api(): Promise<Api> {
    this.shared.discovered ??= this.findApi().catch((error) => {
      this.shared.discovered = undefined;
      throw error;
    });
    return this.shared.discovered;
  }

  private async findApi(): Promise<Api> {
    const endpoint = await this.endpoint();
    const { name, region_name: region, interface: wanted = 'public' } = this.config;
    if (!endpoint) {
      const where = region ? ` in the region "${region}"` : '';
      throw new CloudUnavailable(`The cloud "${name}" has no ${wanted} endpoint for ${this.kind.types[0]}${where}.`);
    }
    const { project } = await this.keystone.login();
    return discover(this.kind, endpoint, project.id, async (url) => {
      const reply = await this.send({ method: 'GET', url, headers: {}, repeatable: true });
      if (reply.status >= 500) throw new CloudUnavailable(`${this.peer} failed to list its versions.`, reply.status);
      return reply.status <= 300 ? jsonOf<VersionDocument>(this.peer, reply) : undefined;
    });
  }
}
