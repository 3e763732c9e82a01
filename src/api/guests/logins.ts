// For agents that log in first: a Keystone and an orchestration endpoint that know only resources' keys.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import {
  GUEST_API,
  GUEST_IDENTITY,
  type Instance,
  keyResource,
  keySecret,
  keyToken,
  reachableWithKey,
  type Supervisor,
  signalResource,
} from '../../engine/index.js';
import { stringifyJson } from '../../template/index.js';
import { headerOf, invalidToken } from '../auth/principal.js';
import { Fault, forbidden } from '../fault.js';
import { guestMetadata, isSameSecret, jsonIn } from './keys.js';

/** Only so that clients have a date: a token lasts as long as its resource. */
const SHOWN_LIFE_MS = 86_400_000;
const RESOURCE = `${GUEST_API}/:project/stacks/:name/:id/resources/:resource`;

interface LoginBody {
  readonly auth?: { identity?: { password?: { user?: { id?: unknown; name?: unknown; password?: unknown } } } };
}

async function tokenDocument(supervisor: Supervisor, keyId: string, holder: Instance): Promise<object> {
  const { projectId, rootId } = holder.stack.row;
  const { region = null } = ((await supervisor.store.tree(rootId).root())?.home ?? {}) as { region?: string };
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
      url: supervisor.guests?.url + path,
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
  supervisor: Supervisor,
  { headers, params }: FastifyRequest,
  use: 'read' | 'signal',
): Promise<Instance> {
  const token = headerOf(headers, 'x-auth-token');
  const [keyId = ''] = token.split('.', 1);
  const holder = isSameSecret(token, keyToken(supervisor.store.keys, keyId))
    ? await keyResource(supervisor, keyId)
    : undefined;
  if (!holder) throw invalidToken();
  const { id, resource = '' } = params as Record<string, string>;
  const found = await reachableWithKey(supervisor, holder, use, (stack) => stack.id === id, resource);
  if (!found) throw forbidden('This token is good for its own resource only.');
  return found;
}

export function serveLogins(server: FastifyInstance, supervisor: Supervisor, bodyLimit: number): void {
  server.get(GUEST_IDENTITY, async () => ({
    version: {
      id: 'v3.0',
      status: 'stable',
      links: [{ rel: 'self', href: `${supervisor.guests?.url}${GUEST_IDENTITY}/` }],
    },
  }));
  server.post(`${GUEST_IDENTITY}/auth/tokens`, { bodyLimit }, async (request, reply) => {
    const user = (jsonIn(request.body) as LoginBody | null)?.auth?.identity?.password?.user;
    const [keyId, password] = [user?.id ?? user?.name, user?.password];
    const { keys } = supervisor.store;
    const isRight =
      typeof keyId === 'string' && typeof password === 'string' && isSameSecret(password, keySecret(keys, keyId));
    const holder = isRight && (await keyResource(supervisor, keyId));
    if (!holder)
      throw new Fault(401, 'HTTPUnauthorized', 'The user or the password is wrong, or the resource is gone.');
    const token = await tokenDocument(supervisor, keyId, holder);
    return reply.code(201).header('x-subject-token', keyToken(keys, keyId)).send({ token });
  });
  server.get(`${RESOURCE}/metadata`, async (request, reply) => {
    const metadata = await guestMetadata(supervisor, await target(supervisor, request, 'read'));
    return reply.type('application/json').send(stringifyJson({ metadata }));
  });
  server.post(`${RESOURCE}/signal`, { bodyLimit, config: { role: 'member' } }, async (request, reply) => {
    const instance = await target(supervisor, request, 'signal');
    await signalResource(supervisor, instance.stack.row, instance.name, jsonIn(request.body), instance);
    return reply.type('application/json').send('null');
  });
}
