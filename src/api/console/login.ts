// Trades a password for a token at the service's own Keystone, which a browser could not reach under its policy.

import type { FastifyInstance } from 'fastify';
import { exactly, text } from '../../app/schema.js';
import { Logins, unlessRefused } from '../../clouds/logins.js';
import { badRequest, Fault } from '../fault.js';
import { RateLimit } from '../rate-limit.js';
import type { Service } from '../route.js';
import { flawOf } from '../validation.js';

const MEMBERS = ['username', 'password', 'user_domain_name', 'project_name', 'project_domain_name'] as const;
export type PasswordLogin = Record<(typeof MEMBERS)[number], string>;

const SCHEMA = exactly(Object.fromEntries(MEMBERS.map((name) => [name, { ...text(), minLength: 1 }])), ...MEMBERS);
const BODY_BYTES = 8192;
const ATTEMPTS_PER_SECOND = 1;
const ATTEMPTS_AT_ONCE = 10;

async function loginsOf({ runtime: { clouds }, config }: Service): Promise<Logins> {
  const account = clouds.configured(config.cloud);
  const cloud = account && (await clouds.configOf(account));
  const auth = { auth_url: config.keystone.auth_url ?? cloud?.auth.auth_url };
  return new Logins({ name: 'keystone', ...cloud, auth }, 0);
}

function loginIn(body: unknown): PasswordLogin {
  let login: unknown;
  try {
    login = JSON.parse(body as string);
  } catch {
    // The parser's own message would quote the password.
    throw badRequest('The body is not valid JSON.');
  }
  const flaw = flawOf(SCHEMA, login, 'The body');
  if (flaw) throw badRequest(flaw);
  return login as PasswordLogin;
}

export function serveLogin(server: FastifyInstance, service: Service): void {
  const attempts = new RateLimit(ATTEMPTS_PER_SECOND, ATTEMPTS_AT_ONCE);
  server.post('/console/login', { bodyLimit: BODY_BYTES, config: { role: 'member' } }, async (request, reply) => {
    // No form can send this type, and no other site's script may.
    if (request.headers['content-type'] !== 'application/json') throw badRequest('The body must be application/json.');
    attempts.admit(request.ip, 'The login');
    const login = loginIn(request.body);
    const logins = await loginsOf(service);
    try {
      const verified = await unlessRefused(logins.logIn(login));
      if (!verified) throw new Fault(401, 'HTTPUnauthorized', 'Keystone refused that user, password or project.');
      return reply.header('cache-control', 'no-store').send({ token: await verified.session.token() });
    } finally {
      await logins.close();
    }
  });
}
