// `/auth/tokens`: logging in, validation and revocation.

import { randomBytes } from 'node:crypto';
import type { Collection } from '../core/collection.js';
import { type Context, noContent, ok, open, queryFlag, type Reply, type Route, route } from '../core/context.js';
import { badRequest, forbidden, notFound, raise, unauthorized } from '../core/fault.js';
import { member } from '../core/form.js';
import type { Doc } from '../core/store.js';
import { unique } from '../core/values.js';
import { catalogFor } from './catalog.js';
import { applicationCredentials, type Delegation, parseTime, trusts } from './delegation.js';
import { keystoneDialect } from './dialect.js';
import { digest, domains, projects, users } from './directory.js';
import type { Token } from './token-records.js';
import { tokens } from './token-records.js';
import { callerToken, type LiveToken, liveToken, tokenBody, withRoles } from './tokens.js';

type Claims = Pick<Token, 'user_id'> & Partial<Token>;

/** How long an expired token can still be validated with `allow_expired`. */
const KEPT_MS = 48 * 3_600_000;

function textOf(body: unknown, key: string): string | undefined {
  const value = member(body, key);
  return typeof value === 'string' ? value : undefined;
}

/** Finds what `{id}` or `{name, domain}` names. */
function named<T extends Doc>(context: Context, collection: Collection<T>, given: unknown): T {
  const { singular } = collection.spec;
  const id = textOf(given, 'id');
  const name = textOf(given, 'name');
  if (id) return collection.peek(context, id) ?? raise(unauthorized());
  if (!name) throw badRequest(`Expecting to find id or name in ${singular}.`);
  const domain = singular === 'domain' ? {} : { domain_id: named(context, domains, member(given, 'domain')).id };
  return collection.first(context, { name, ...domain }) ?? raise(unauthorized());
}

function endOf({ expires_at }: Delegation): number {
  const end = expires_at ? parseTime(expires_at) : Number.POSITIVE_INFINITY;
  return end > Date.now() ? end : raise(unauthorized());
}

function identify(context: Context, method: unknown, given: unknown): Claims {
  if (method === 'password') {
    const user = named(context, users, member(given, 'user'));
    if (user.password !== digest(user.id, textOf(member(given, 'user'), 'password') ?? '')) throw unauthorized();
    return { user_id: user.id };
  }
  if (method === 'token') {
    const token = liveToken(context, member(given, 'id')) ?? raise(notFound('Failed to validate token'));
    if (token.trust_id) throw forbidden('Using a trust-scoped token to create another token is not allowed.');
    const { user_id, expires, methods, credential_id } = token;
    return { user_id, expires, methods, ...(credential_id && { credential_id, project_id: token.project_id }) };
  }
  if (method !== 'application_credential') throw unauthorized();
  const id = textOf(given, 'id');
  const credential = id
    ? applicationCredentials.peek(context, id)
    : applicationCredentials.first(context, {
        user_id: named(context, users, member(given, 'user')).id,
        name: textOf(given, 'name'),
      });
  if (!credential) throw notFound(`Could not find Application Credential: ${id ?? textOf(given, 'name')}.`);
  if (credential.secret !== digest(credential.id, textOf(given, 'secret') ?? '')) throw unauthorized();
  return {
    user_id: credential.user_id,
    project_id: credential.project_id,
    credential_id: credential.id,
    expires: endOf(credential),
  };
}

function useTrust(context: Context, claims: Claims, id: string | undefined): Claims {
  const trust = trusts.peek(context, id) ?? raise(unauthorized());
  if (trust.trustee_user_id !== claims.user_id) throw forbidden('User is not a trustee.');
  if (trust.remaining_uses === 0) throw unauthorized();
  if (trust.remaining_uses) trusts.save(context, trust, { remaining_uses: trust.remaining_uses - 1 });
  return {
    ...claims,
    user_id: trust.impersonation ? trust.trustor_user_id : claims.user_id,
    trust_id: trust.id,
    project_id: trust.project_id ?? undefined,
    expires: Math.min(claims.expires ?? Number.POSITIVE_INFINITY, endOf(trust)),
  };
}

function scoped(context: Context, claims: Claims, scope: unknown): Claims {
  if (!scope || scope === 'unscoped') return claims;
  const project = member(scope, 'project') ? named(context, projects, member(scope, 'project')) : undefined;
  if (claims.credential_id && !(claims.methods && project?.id === claims.project_id)) throw unauthorized();
  if (project) return { ...claims, project_id: project.id };
  if (member(scope, 'domain')) return { ...claims, domain_id: named(context, domains, member(scope, 'domain')).id };
  return useTrust(context, claims, textOf(member(scope, 'OS-TRUST:trust'), 'id'));
}

function login(context: Context): Reply {
  const auth = member(context.body, 'auth');
  const identity = member(auth, 'identity');
  const methods = member(identity, 'methods');
  if (!Array.isArray(methods) || !methods.length) throw keystoneDialect.missingField('identity', 'methods');
  const scope = member(auth, 'scope');
  const claims = scoped(context, identify(context, methods[0], member(identity, methods[0])), scope);
  const issued = Date.now();
  const token: Token = {
    ...claims,
    id: randomBytes(32).toString('hex'),
    audit: randomBytes(16).toString('base64url'),
    methods: unique([methods[0], ...(claims.methods ?? [])]),
    issued,
    expires: Math.min(claims.expires ?? Number.POSITIVE_INFINITY, issued + context.settings.tokenSeconds * 1000),
  };
  const home = !scope && !token.project_id && users.peek(context, token.user_id)?.default_project_id;
  if (home && withRoles(context, { ...token, project_id: home })) token.project_id = home;
  const live = withRoles(context, token) ?? raise(unauthorized());
  tokens.schedule(context, tokens.save(context, token), token.expires + KEPT_MS, null);
  return { status: 201, headers: { 'x-subject-token': token.id }, body: tokenBody(context, live) };
}

function subject(context: Context, action: string): LiveToken {
  const token = liveToken(context, context.headers['x-subject-token'], queryFlag(context, 'allow_expired'));
  if (!token) throw notFound('Failed to validate token');
  const { admin, userId } = context.caller;
  const isService = action === 'validate' && callerToken(context).roles.some(({ name }) => name === 'service');
  // A trust's token acts as the trustor and belongs to the trustee, so it may not ask about itself.
  const owner = trusts.peek(context, token.trust_id)?.trustee_user_id ?? token.user_id;
  if (!admin && !isService && owner !== userId) throw keystoneDialect.forbidden(action, 'token');
  return token;
}

export const loginRoutes: Route[] = [
  open(route('POST', '/auth/tokens', login)),
  route('GET', '/auth/tokens', (context) => {
    const token = subject(context, 'validate');
    return { status: 200, headers: { 'x-subject-token': token.id }, body: tokenBody(context, token) };
  }),
  route('DELETE', '/auth/tokens', (context) => {
    tokens.remove(context, subject(context, 'revoke'));
    return noContent;
  }),
  route('GET', '/auth/catalog', (context) => ok({ catalog: catalogFor(context, context.caller.projectId) })),
];
