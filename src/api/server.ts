// The HTTP side of the service: it authenticates, runs a route, and writes the reply or the fault.
import { randomUUID } from 'node:crypto';
import { type FastifyBaseLogger, type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { stringifyJson } from '../template/index.js';
import { type Authenticator, ROLES } from './auth.js';
import { Fault, faultDocument, faultOf, forbidden } from './fault.js';
import { Call, Reply, type Route, type Service } from './route.js';
import { routes } from './routes.js';

export interface ServerOptions {
  readonly service: Service;
  readonly authenticate: Authenticator;
  readonly publicUrl?: string;
  readonly maxBodyBytes: number;
  readonly logger?: FastifyBaseLogger;
}

function send(reply: FastifyReply, { status, body, location }: Reply): FastifyReply {
  if (location) reply.header('location', location);
  return body === undefined
    ? reply.code(status).send()
    : reply.code(status).type('application/json').send(stringifyJson(body));
}

function sendFault(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const fault = faultOf(error);
  if (fault.status === 500) request.log.error({ err: error }, 'request failed');
  send(reply, new Reply(fault.status, faultDocument(fault)));
}

export function buildServer(options: ServerOptions): FastifyInstance {
  const server = fastify({
    loggerInstance: options.logger,
    bodyLimit: options.maxBodyBytes,
    genReqId: () => `req-${randomUUID()}`,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 2000 },
    frameworkErrors: sendFault,
  });
  const originOf = (request: FastifyRequest): string => options.publicUrl ?? `${request.protocol}://${request.host}`;

  async function serve(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const parameters = request.params as Record<string, string>;
    const principal = await options.authenticate(request.headers, parameters.project ?? '');
    if (ROLES.indexOf(principal.role) < ROLES.indexOf(route.role))
      throw forbidden(`This needs the role ${route.role}.`);
    const origin = originOf(request);
    const incoming = {
      parameters,
      origin,
      url: new URL(origin + request.url),
      body: request.body as string | undefined,
    };
    const result = await route.handle(new Call(options.service, principal, incoming));
    return send(reply, result instanceof Reply ? result : new Reply(200, result ?? null));
  }

  // Bodies are parsed by the routes, so that 1.0, large integers and the order of keys stay exact.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'string' }, (_request, body, done) => done(null, body));
  server.addHook('onRequest', async (request, reply) => void reply.header('x-openstack-request-id', request.id));
  server.setErrorHandler(sendFault);
  server.setNotFoundHandler((request, reply) =>
    sendFault(new Fault(404, 'HTTPNotFound', 'There is no such route.'), request, reply),
  );

  for (const route of routes) {
    server.route({
      method: route.method,
      url: `/v1/:project${route.path}`,
      handler: (request, reply) => serve(route, request, reply),
    });
  }
  server.get('/', (request, reply) => {
    const versions = [{ id: 'v1.0', status: 'CURRENT', links: [{ rel: 'self', href: `${originOf(request)}/v1/` }] }];
    return send(reply, new Reply(300, { versions }));
  });
  server.get('/healthz', async () => {
    await options.service.runtime.store.db.selectFrom('settings').select('name').limit(1).execute();
    return { status: 'ok' };
  });
  return server as FastifyInstance;
}
