// From a request to its reply, in one transaction.

import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import FindMyWay from 'find-my-way';
import type { Collection } from './collection.js';
import type { Caller, Context, Method, Reply, Route } from './context.js';
import { commonDialect, identityFault } from './dialect.js';
import { badRequest, Fault, notFound } from './fault.js';
import { restRoutes } from './rest.js';
import type { Microversions, Service } from './service.js';

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
}

type Router = FindMyWay.Instance<FindMyWay.HTTPVersion.V1>;

const NOBODY: Caller = { userId: '', projectId: '', admin: false };
const NO_SUCH_PATH = 'The resource could not be found.';

export function jsonBody({ headers, bytes }: Request): unknown {
  if (!bytes.length || !headers['content-type']?.includes('json')) return undefined;
  try {
    return JSON.parse(bytes.toString());
  } catch {
    // Routes that need a body refuse one that is absent.
    return undefined;
  }
}

function routerOf({ prefix, root, discovery, collections, routes }: Service, method: string): Router {
  const mounted = [...collections.flatMap(restRoutes), ...routes].map((one) => ({ ...one, path: root + one.path }));
  const all = [...discovery.map((one) => ({ ...one, open: true })), ...mounted];
  const router = FindMyWay({ ignoreTrailingSlash: true, maxParamLength: 1024 });
  for (const one of new Map(all.map((one) => [`${one.method} ${one.path}`, one])).values()) {
    if (one.method === method) router.on(one.method, prefix + one.path, () => {}, one);
  }
  return router;
}

function microversionOf({ name, major, min, max, legacyHeader }: Microversions, headers: IncomingHttpHeaders): number {
  const named = new RegExp(`\\b${name} +([^ ,]+)`, 'i').exec(String(headers['openstack-api-version']))?.[1];
  const asked = named ?? (legacyHeader && headers[legacyHeader]?.toString());
  if (!asked) return min;
  if (asked === 'latest') return max;
  if (!/^\d+\.\d+$/.test(asked)) {
    throw badRequest(`API Version String ${asked} is of invalid format. Must be of format MajorNum.MinorNum.`);
  }
  const [askedMajor, minor = 0] = asked.split('.').map(Number);
  if (askedMajor === major && minor >= min && minor <= max) return minor;
  throw new Fault(
    406,
    `Version ${asked} is not supported by the API. Minimum is ${major}.${min} and maximum is ${major}.${max}.`,
  );
}

function versionHeaders({ name, major, legacyHeader }: Microversions, minor: number): Record<string, string> {
  return {
    'openstack-api-version': `${name} ${major}.${minor}`,
    ...(legacyHeader && { [legacyHeader]: `${major}.${minor}` }),
  };
}

export class Dispatcher {
  private readonly routers = new Map<string, Router>();
  private readonly system: Context;
  readonly collections: ReadonlyMap<string, Collection>;

  constructor(
    system: Context,
    private readonly services: readonly Service[],
    private readonly authenticate: (context: Context) => Caller,
  ) {
    this.system = { ...system, rules: new Map(services.flatMap(({ relations = [] }) => relations)) };
    this.collections = new Map(services.flatMap((service) => service.collections).map((one) => [one.spec.kind, one]));
  }

  /** Runs work in a transaction, on a state in which all that is due has happened. */
  transaction<T>(work: (context: Context) => T): T {
    return this.system.store.transaction(() => {
      this.settle();
      const result = work(this.system);
      this.settle();
      return result;
    });
  }

  handle(request: Request): Reply {
    const service = this.services.find(({ prefix }) => `${request.url.pathname}/`.startsWith(`${prefix}/`));
    const headers = { 'x-openstack-request-id': `req-${randomUUID()}` };
    let reply: Reply;
    try {
      if (!service) throw notFound(NO_SUCH_PATH);
      const { microversions } = service;
      const version = microversions ? microversionOf(microversions, request.headers) : 0;
      if (microversions) Object.assign(headers, versionHeaders(microversions, version));
      reply = this.transaction(() => this.run(service, request, version));
    } catch (error) {
      const fault = error instanceof Fault ? error : new Fault(500, `The sandbox failed: ${error}`);
      reply = fault.status === 401 ? identityFault(fault) : (service?.dialect ?? commonDialect).faultReply(fault);
    }
    return { ...reply, headers: { ...headers, ...reply.headers } };
  }

  private find(service: Service, method: string, path: string): ReturnType<Router['find']> {
    // Built on first use, since most commands call few services, and with few methods.
    const key = `${method} ${service.prefix}`;
    const router = this.routers.get(key) ?? routerOf(service, method);
    this.routers.set(key, router);
    return router.find(method as Method, path) ?? (method === 'HEAD' ? this.find(service, 'GET', path) : null);
  }

  private run(service: Service, request: Request, version: number): Reply {
    const { method, url, headers, bytes } = request;
    const found = this.find(service, method, url.pathname);
    const route = found?.store as Route | undefined;
    const params = found?.params ?? {};
    const anonymous = { ...this.system, caller: NOBODY, url, headers, bytes, params, version, body: jsonBody(request) };
    const identify = route?.signed && url.searchParams.has(route.signed[0]) ? route.signed[1] : this.authenticate;
    const caller = route?.open ? NOBODY : identify(anonymous);
    if (!route) throw notFound(NO_SUCH_PATH);
    if (!route.open && params.project && params.project !== caller.projectId) throw badRequest('Malformed request url');
    return route.handle({ ...anonymous, caller });
  }

  private settle(): void {
    const { store } = this.system;
    for (let due = store.takeDue(Date.now()); due; due = store.takeDue(Date.now())) {
      const collection = this.collections.get(due.kind);
      const doc = collection?.peek(this.system, due.id);
      if (!collection || !doc) continue;
      if (due.patch) collection.save(this.system, doc, due.patch);
      else collection.remove(this.system, doc);
    }
  }
}
