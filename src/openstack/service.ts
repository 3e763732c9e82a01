// Calls to one service of a cloud.
import { isMissingRoute, isOptionalList, provesAbsence } from './absence.js';
import {
  type CatalogEntry,
  findEndpoint,
  interfaceOf,
  regionFor,
  regionsIn,
  type ServiceKind,
  settingOf,
} from './catalog.js';
import {
  CloudError,
  CloudUnavailable,
  type Collection,
  type Document,
  type Method,
  NoSuchRoute,
  type Query,
  type Reply,
  type RequestOptions,
  type Service,
} from './cloud.js';
import type { CloudConfig } from './config.js';
import { type Api, compareVersions, discover, earlierVersion, type VersionDocument } from './discovery.js';
import { documentOf, reasonOf, requestIdOf, statusOf } from './fault.js';
import type { Keystone, Login } from './login/keystone.js';
import { readPages } from './paging.js';
import { Poller } from './poller.js';
import { flawOf, isStrangersSuccess } from './shape.js';
import { throttleFor } from './throttle.js';
import type { Call, CallWatcher, Transport } from './transport.js';

function queryText(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [value].flat().map((each): [string, string] => [name, String(each)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

/** What a client has in common with its watched copies. */
interface Shared {
  readonly pollers: Map<string, Poller>;
  discovered?: Promise<Api>;
  /** A plan asks for it once for each resource, and finding it means reading the whole catalog. */
  endpoint?: { readonly login: Login; readonly url: string | undefined };
}

export class ServiceClient implements Service {
  private readonly peer: string;
  private readonly shared: Shared;
  private readonly concurrency: number | undefined;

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
    this.concurrency = concurrency > 0 ? concurrency : undefined;
    this.shared = shared ?? { pollers: new Map() };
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
    const read = (position: Query): Promise<Document> =>
      this.get(path, { ...options, query: { ...options?.query, ...position } });
    try {
      return (await readPages(`${this.peer}, at ${await this.url()}${path},`, key, read)) as T[];
    } catch (error) {
      if (error instanceof NoSuchRoute && isOptionalList(path)) return [];
      throw error;
    }
  }

  poll<T>(collection: Collection, id: string): Promise<T | undefined> {
    return this.pollerOf(collection).poll(this, id, this.watcher?.lists) as Promise<T | undefined>;
  }

  listBy<T>(collection: Collection, field: string, value: string): Promise<T[]> {
    return this.pollerOf(collection).listBy(this, field, value) as Promise<T[]>;
  }

  private pollerOf(collection: Collection): Poller {
    const key = `${collection.path} ${collection.microversion}`;
    const poller = this.shared.pollers.get(key) ?? new Poller(collection, this.peer);
    this.shared.pollers.set(key, poller);
    return poller;
  }

  async request(method: Method, path: string, options: Parameters<Service['request']>[2] = {}): Promise<Reply> {
    const api = await this.api();
    const version = api.microversion && earlierVersion(api.microversion, options.microversion ?? api.microversion);
    const reply = await this.send({
      method,
      url: api.root + path + queryText(options.query),
      headers: { ...this.versionHeaders(version), ...options.headers },
      body: options.body,
      repeatable: options.repeatable ?? (method !== 'POST' && method !== 'PATCH'),
    });
    const url = api.root + path;
    if (isStrangersSuccess(method, reply)) throw this.doubt(method, url, reply, 'a reply that is not its own');
    if (reply.status < 300) return reply;
    const { token } = await this.keystone.login();
    const { reason, fault } = reasonOf(reply, [token]);
    if (reply.status === 404 && !provesAbsence(this.kind, method, reply)) {
      if (!isMissingRoute(reply))
        throw this.doubt(method, url, reply, `a 404 that is not its own, and may be a gateway's: ${reason}`);
      throw new NoSuchRoute(
        `${this.peer} does not serve ${method} ${url} (${statusOf(reply)}). The cloud may lack an extension, or hide this from you.`,
      );
    }
    const message = `${this.peer} refused ${method} ${path} (${statusOf(reply)}): ${reason}`;
    // Keystone has just renewed the login, unless that is a token which was given.
    throw reply.status === 401
      ? new CloudUnavailable(message, 401, this.config.auth.token === undefined)
      : new CloudError(message, reply.status, fault, documentOf(reply));
  }

  /** The highest that both sides know. */
  async microversion(): Promise<string | undefined> {
    return (await this.api()).microversion;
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
    const login = await this.keystone.login();
    if (this.shared.endpoint?.login !== login)
      this.shared.endpoint = { login, url: findEndpoint(this.config, this.kind, login.catalog ?? []) };
    return this.shared.endpoint.url;
  }

  private async json<T>(method: Method, path: string, content: unknown, options?: RequestOptions): Promise<T> {
    const body = content === undefined ? undefined : JSON.stringify(content);
    const headers = { ...(body && { 'content-type': 'application/json' }), ...options?.headers };
    const reply = await this.request(method, path, { ...options, headers, body });
    const received = documentOf(reply);
    // Neutron answers some changes with `null`.
    const isJson = received !== undefined || /^\s*(null\s*)?$/.test(reply.body.toString());
    const flaw = isJson
      ? flawOf(this.kind, { method, path, sent: content, reply, received })
      : 'no JSON document in it';
    if (flaw) throw this.doubt(method, (await this.url()) + path, reply, `a reply with ${flaw}`);
    return received as T;
  }

  /** For a reply that says nothing of the cloud. It has no status, so that nobody takes it for the service's verdict. */
  private doubt(method: Method, url: string, reply: Reply, what: string): CloudUnavailable {
    const message = `${this.peer} is unavailable: ${method} ${url} (${statusOf(reply)}) got ${what}`;
    return new CloudUnavailable(message.replace(/\.?$/, '.'), undefined, true);
  }

  private versionHeaders(version: string | undefined): Record<string, string> {
    if (!version || !this.kind.microversions) return {};
    const { name } = this.kind.microversions;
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
      { ...call, headers, watcher: this.watcher, projectId: login.project.id },
      throttleFor(call.url, this.kind.types[0] ?? '', this.concurrency),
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
    const { project, catalog = [] } = await this.keystone.login();
    if (!endpoint) throw this.missingEndpoint(catalog);
    const regions = this.config.needsOnlyRegion && !this.config.region_name ? regionsIn(this.config, catalog) : [];
    if (regions.length > 1) {
      throw new CloudUnavailable(
        `The operation does not say which region it is in, and the cloud "${this.config.name}" has several: ${regions.join(', ')}. Name the stack's region in OS_REGION_NAME or region_name, and repeat it.`,
      );
    }
    // A release that knows other microversions must ask again.
    const place = `${this.kind.types[0]} ${this.kind.microversions?.highest} ${endpoint}`;
    return this.keystone.apiAt(place, () => this.discoverAt(endpoint, project.id));
  }

  private discoverAt(endpoint: string, projectId: string): Promise<Api> {
    return discover(this.kind, endpoint, projectId, {
      versions: async (url) => {
        const reply = await this.send({ method: 'GET', url, headers: {}, repeatable: true, isOptional: true });
        if (reply.status >= 500)
          throw new CloudUnavailable(`${this.peer} failed to list its versions (${statusOf(reply)}).`, reply.status);
        const document = reply.status <= 300 ? documentOf(reply) : undefined;
        return document?.version || document?.versions ? (document as VersionDocument) : undefined;
      },
      latest: (root, isGuess) => this.latestMicroversion(root, isGuess),
    });
  }

  private async latestMicroversion(root: string, isGuess: boolean): Promise<string | undefined> {
    const url = `${root}/limits`;
    const reply = await this.send({ method: 'GET', url, headers: this.versionHeaders('latest'), repeatable: true });
    const said = Object.keys(this.versionHeaders('latest')).map((name) => reply.headers[name]);
    const version = /\d+\.\d+/.exec(said.join(' '))?.[0];
    const isService = requestIdOf(reply) !== undefined || documentOf(reply)?.limits !== undefined;
    // The answer is kept for the session, so a gateway's must not pass for "no microversions".
    if (version || isService || isGuess) return version;
    throw this.doubt('GET', url, reply, 'a reply that is not its own');
  }

  private missingEndpoint(catalog: readonly CatalogEntry[]): CloudUnavailable {
    const { config, kind } = this;
    const [type = ''] = kind.types;
    const region = regionFor(config, kind, catalog);
    const regions = regionsIn(config, catalog);
    const advice =
      region && regions.length > 0 && !regions.includes(region)
        ? `Set region_name to one of: ${regions.join(', ')}.`
        : `Check region_name and interface, or set ${type.replaceAll('-', '_')}_endpoint_override.`;
    const where = region ? ` in the region "${region}"` : '';
    return new CloudUnavailable(
      `The cloud "${config.name}" has no ${interfaceOf(config, kind)} endpoint for ${type}${where}. ${advice}`,
    );
  }
}
