// For agents that log in first: a Keystone and an orchestration endpoint that know only resources' keys.

import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Guest, GuestResource } from '../../app/guests.js';
import { GUEST_API, GUEST_IDENTITY, guestWithSecret, guestWithToken, isSameSecret } from '../../app/guests.js';
import type { Runtime } from '../../runtime/runtime.js';
import { stringifyJson } from '../../template/index.js';
import { headerOf, invalidToken } from '../auth/principal.js';
import { Fault, forbidden } from '../fault.js';
import { jsonIn } from './body.js';

/** Only so that clients have a date: a token lasts as long as its resource. */
const SHOWN_LIFE_MS = 86_400_000;
const RESOURCE = `${GUEST_API}/:project/stacks/:name/:id/resources/:resource`;

interface LoginBody {
  readonly auth?: { identity?: { password?: { user?: { id?: unknown; name?: unknown; password?: unknown } } } };
}

async function tokenDocument(runtime: Runtime, guest: Guest): Promise<object> {
  const { keyId, projectId } = guest;
  const region = (await guest.region()) ?? null;
  const domain = { id: 'convect', name: 'convect' };
  const service = (type: string, name: string, path: string): object => ({
    id: name,
    type,
    name,
    endpoints: ['public', 'internal', 'admin'].map((kind) => ({
      id: `${name}-${kind}`,
      interface: kind,
      region,
      region_id: region,
      url: runtime.guests?.url + path,
    })),
  });
  return {
    methods: ['password'],
    issued_at: new Date().toISOString(),
    expires_at: new Date(Date.now() + SHOWN_LIFE_MS).toISOString(),
    user: { id: keyId, name: keyId, domain },
    project: { id: projectId, name: projectId, domain },
    roles: [{ id: 'heat_stack_user', name: 'heat_stack_user' }],
    catalog: [
      service('orchestration', 'heat', `${GUEST_API}/${encodeURIComponent(projectId)}`),
      service('identity', 'keystone', GUEST_IDENTITY),
    ],
  };
}

async function target(
  runtime: Runtime,
  { headers, params }: FastifyRequest,
  use: 'read' | 'signal',
): Promise<GuestResource> {
  const guest = await guestWithToken(runtime, headerOf(headers, 'x-auth-token'));
  if (!guest) throw invalidToken();
  const { id, resource = '' } = params as Record<string, string>;
  const found = await guest.reach(use, (stack) => stack.id === id, resource);
  if (!found) throw forbidden('This token is good for its own resource only.');
  return found;
}

export function serveLogins(server: FastifyInstance, runtime: Runtime, bodyLimit: number): void {
  server.get(GUEST_IDENTITY, async () => ({
    version: {
      id: 'v3.0',
      status: 'stable',
      links: [{ rel: 'self', href: `${runtime.guests?.url}${GUEST_IDENTITY}/` }],
    },
  }));
  server.post(`${GUEST_IDENTITY}/auth/tokens`, { bodyLimit }, async (request, reply) => {
    const user = (jsonIn(request.body) as LoginBody | null)?.auth?.identity?.password?.user;
    const [keyId, password] = [user?.id ?? user?.name, user?.password];
    const isWellFormed = typeof keyId === 'string' && typeof password === 'string';
    const guest = isWellFormed && (await guestWithSecret(runtime, keyId, (secret) => isSameSecret(password, secret)));
    if (!guest) throw new Fault(401, 'HTTPUnauthorized', 'The user or the password is wrong, or the resource is gone.');
    const token = await tokenDocument(runtime, guest);
    return reply.code(201).header('x-subject-token', guest.token()).send({ token });
  });
  server.get(`${RESOURCE}/metadata`, async (request, reply) => {
    const metadata = await (await target(runtime, request, 'read')).metadata();
    return reply.type('application/json').send(stringifyJson({ metadata }));
  });
  server.post(`${RESOURCE}/signal`, { bodyLimit, config: { role: 'member' } }, async (request, reply) => {
    await (await target(runtime, request, 'signal')).signal(
      jsonIn(request.body),
      headerOf(request.headers, 'idempotency-key'),
    );
    return reply.type('application/json').send('null');
  });
}
