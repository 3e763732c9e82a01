import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import type { Logger } from 'pino';
import type { Role } from '../app/index.js';
import { hasRole, REMOTE_VERSION } from '../app/index.js';
import { FairQueue } from '../openstack/index.js';
import type { Authentication } from './auth/index.js';
import type { Principal } from './auth/principal.js';
import { isQuery, serveQuery } from './cfn/index.js';
import { COMMAND_PATH } from './commands.js';
import { serveLogin } from './console/login.js';
import { servePages } from './console/pages.js';
import { badRequest, Fault, faultDocument, faultOf, forbidden } from './fault.js';
import { serveGuestTools } from './guest-tools.js';
import { serveGuests } from './guests/index.js';
import { withoutEndSlash } from './listening.js';
import type { Metrics } from './metrics.js';
import { openApiDocument } from './openapi.js';
import { Call, type Method, Reply, type Route, type Service } from './route.js';
import { consoleRoutes, routes } from './routes.js';
import { send } from './send.js';
import { versionDocument, versionedUrl } from './versions.js';

export interface ServerParts {
  readonly service: Service;
  readonly authentication: Authentication;
  readonly metrics: Metrics;
  readonly log: Logger;
}

const METHODS: readonly Method[] = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
/** To receive a whole request. */
const REQUEST_TIMEOUT_MS = 120_000;
/** A parsed body takes many times its length in memory, so only a few longer ones are worked on at once. */
const LARGE_BODY_LENGTH = 1_000_000;
/** @limit Budgets: Requests over 1 MB that a service's process works on at once, at most one for each project. Others wait */
const LARGE_BODIES = 2;

/** For `guests` it serves only their routes and the query API, and for `console` only what that needs. */
export function buildServer(parts: ServerParts, audience: 'all' | 'guests' | 'console' = 'all'): FastifyInstance {
  const { service, authentication, log } = parts;
  const { config, runtime } = service;
  const principals = new WeakMap<FastifyRequest, Principal>();
  const publicUrl = withoutEndSlash(config.public_url);
  const largeBodies = new FairQueue(LARGE_BODIES, 1);

  function sendFault(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    const isTooLarge = (error as { statusCode?: number }).statusCode === 413;
    const fault = isTooLarge
      ? new Fault(
          413,
          'RequestLimitExceeded',
          `The body is larger than the limit of ${request.routeOptions.bodyLimit} bytes.`,
        )
      : faultOf(error);
    if (fault.status >= 500) log.error({ request_id: request.id, err: error }, 'request failed');
    if (fault.retryAfter) reply.header('retry-after', fault.retryAfter);
    if (fault.status === 401 && authentication.challenge) reply.header('www-authenticate', authentication.challenge);
    send(reply, new Reply(fault.status, faultDocument(fault)));
  }

  function originOf({ protocol, host }: FastifyRequest): string {
    const origin = publicUrl ?? URL.parse(`${protocol}://${host}`)?.origin;
    if (!origin?.startsWith('http')) throw badRequest('The Host header is not a valid host.');
    return origin;
  }

  /** Runs before the body is read. */
  async function admit(route: Route, request: FastifyRequest): Promise<void> {
    const principal = await authentication.authenticate(
      request.headers,
      (request.params as { project: string }).project,
    );
    principals.set(request, principal);
    service.requestRate.admit(principal.projectId, 'The project');
    if (!hasRole(principal.role, route.role)) throw forbidden(`This needs the role ${route.role}.`);
  }

  async function serve(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const origin = originOf(request);
    const call = new Call(service, principals.get(request) as Principal, {
      parameters: request.params as Record<string, string>,
      origin,
      url: new URL(request.url.startsWith('/') ? origin + request.url : request.url),
      body: request.body as string | undefined,
      idempotencyKey: request.headers['idempotency-key']?.toString(),
    });
    const handle = (): Promise<unknown> => call.readBody().then(() => route.handle(call));
    try {
      const isLarge = (call.incoming.body?.length ?? 0) > LARGE_BODY_LENGTH;
      const result = await (isLarge ? largeBodies.run(call.principal.projectId, handle) : handle());
      return send(reply, result instanceof Reply ? result : new Reply(200, result ?? null));
    } finally {
      service.operationLimit.release(call);
      call.principal.release?.();
    }
  }

  function refuseUnrouted({ method, url }: FastifyRequest, reply: FastifyReply): void {
    const allowed = METHODS.filter((each) => server.findRoute({ method: each, url })).join(', ');
    if (!allowed) throw new Fault(404, 'HTTPNotFound', 'There is no such route.');
    reply.header('allow', allowed);
    if (method !== 'OPTIONS') throw new Fault(405, 'HTTPMethodNotAllowed', `This route takes ${allowed}.`);
    send(reply, new Reply(204));
  }

  function record(request: FastifyRequest, { statusCode: status, elapsedTime }: FastifyReply): void {
    const { method, id, url } = request;
    const { url: route = '', config: about } = request.routeOptions;
    const { role = 'reader' } = about as { role?: Role };
    parts.metrics.requests.observe({ method, route, status }, elapsedTime / 1000);
    // Clients poll many times a second.
    const level = status < 400 && role === 'reader' ? 'debug' : 'info';
    if (!log.isLevelEnabled(level)) return;
    const { projectId: project, user } = principals.get(request) ?? {};
    // A query may hold a signature.
    const path = url.split('?', 1)[0];
    const global_request_id = /^req-[0-9a-f-]{36}$/.exec(String(request.headers['x-openstack-request-id']))?.[0];
    const ms = Math.round(elapsedTime);
    log[level](
      { request_id: id, global_request_id, method, path, status, ms, client: request.ip, project, user },
      'request',
    );
  }

  const server = fastify({
    https: config.tls ? { cert: readFileSync(config.tls.cert), key: readFileSync(config.tls.key) } : null,
    trustProxy: config.trusted_proxies.length > 0 && [...config.trusted_proxies],
    bodyLimit: config.limits.body_bytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    genReqId: () => `req-${randomUUID()}`,
    rewriteUrl: versionedUrl,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 2000 },
    frameworkErrors: sendFault,
  }) as unknown as FastifyInstance;

  // Bodies are parsed by the routes, so that 1.0, large integers and the order of keys stay exact.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'string' }, (_request, body, done) => done(null, body));
  server.addHook('onRequest', (request, reply, done) => {
    reply.header('x-openstack-request-id', request.id);
    if (request.url.includes(COMMAND_PATH)) reply.header(REMOTE_VERSION.header, REMOTE_VERSION.number);
    if (request.is404) refuseUnrouted(request, reply);
    else done();
  });
  server.addHook('onResponse', async (request, reply) => record(request, reply));
  server.setErrorHandler(sendFault);

  function addRoutes(served: readonly Route[]): void {
    for (const route of served) {
      server.route({
        method: route.method,
        url: `/v1/:project${route.path}`,
        config: { role: route.role },
        onRequest: (request) => admit(route, request),
        handler: (request, reply) => serve(route, request, reply),
      });
    }
  }
  if (audience === 'console') {
    addRoutes(consoleRoutes);
    servePages(server, { auth: 'local' });
    return server;
  }

  const query = (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> =>
    serveQuery(parts, request, reply, originOf(request));
  const versions = {
    '/': (origin: string) => new Reply(300, { versions: [versionDocument(origin)] }),
    '/v1': (origin: string) => new Reply(200, { version: versionDocument(origin) }),
  };
  for (const [path, about] of Object.entries(versions)) {
    server.get(path, (request, reply) =>
      isQuery(request) ? query(request, reply) : send(reply, about(originOf(request))),
    );
    server.post(path, { config: { role: 'member' } }, query);
  }
  serveGuests(server, runtime);
  serveGuestTools(server, config.guest_tools_dir);
  if (audience === 'guests') return server;

  addRoutes(routes);
  servePages(server, { auth: authentication.kind });
  if (authentication.kind === 'keystone') serveLogin(server, service);
  server.get('/openapi.json', async (request) => openApiDocument(routes, originOf(request)));

  return server;
}
