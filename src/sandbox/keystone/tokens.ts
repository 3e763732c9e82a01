// What a token stands for. It is worked out on each use, so a lost role or a deleted trust takes effect at once.

import type { Caller, Context } from '../core/context.js';
import { raise, unauthorized } from '../core/fault.js';
import type { Json } from '../core/store.js';
import { isoMicroseconds, pick } from '../core/values.js';
import { catalogFor } from './catalog.js';
import { applicationCredentials, trusts } from './delegation.js';
import { domains, projects, users } from './directory.js';
import { effectiveRoles, reference, withImplied } from './roles.js';
import type { Token } from './token-records.js';
import { tokens } from './token-records.js';

export interface LiveToken extends Token {
  roles: { id: string; name: string }[];
}

/** The token with its roles, unless something that it rests on is gone or disabled. */
export function withRoles(context: Context, token: Token): LiveToken | undefined {
  const user = users.peek(context, token.user_id);
  if (!user?.enabled || !domains.peek(context, user.domain_id)?.enabled) return undefined;
  const trust = trusts.peek(context, token.trust_id);
  const delegation = trust ?? applicationCredentials.peek(context, token.credential_id);
  if ((token.trust_id || token.credential_id) && !delegation) return undefined;
  if (!token.project_id && !token.domain_id) return { ...token, roles: [] };

  const scope = projects.peek(context, token.project_id) ?? domains.peek(context, token.domain_id);
  const holder = trust ? users.peek(context, trust.trustor_user_id) : user;
  if (!scope?.enabled || !holder?.enabled) return undefined;
  const held = effectiveRoles(context, holder, scope.id);
  if (!held.length || delegation?.roles.some((lent) => !held.some(({ id }) => id === lent.id))) return undefined;
  const granted = delegation
    ? withImplied(
        context,
        delegation.roles.map(({ id }) => id),
      )
    : held;
  return { ...token, roles: granted.map(({ id, name }) => ({ id, name })) };
}

export function liveToken(context: Context, id: unknown, allowExpired = false): LiveToken | undefined {
  const token = typeof id === 'string' ? tokens.peek(context, id) : undefined;
  return token && (allowExpired || token.expires > Date.now()) ? withRoles(context, token) : undefined;
}

export function callerToken(context: Context): LiveToken {
  return liveToken(context, context.headers['x-auth-token']) ?? raise(unauthorized());
}

export function authenticate(context: Context): Caller {
  const { user_id, project_id = '', roles } = callerToken(context);
  // Only Keystone has anything for a token without a project.
  if (!project_id && !context.url.pathname.startsWith('/identity/')) throw unauthorized();
  return { userId: user_id, projectId: project_id, admin: roles.some(({ name }) => name === 'admin') };
}

export function expireTokens(context: Context): void {
  for (const token of tokens.find(context))
    tokens.save(context, token, { expires: Math.min(token.expires, Date.now()) });
}

export function tokenBody(context: Context, token: LiveToken): Json {
  const user = users.peek(context, token.user_id);
  const project = projects.peek(context, token.project_id);
  const domain = domains.peek(context, token.domain_id);
  const trust = trusts.peek(context, token.trust_id);
  const credential = applicationCredentials.peek(context, token.credential_id);
  const scoped = project ?? domain;
  return {
    token: {
      methods: token.methods,
      user: user && { ...reference(context, user), password_expires_at: null },
      audit_ids: [token.audit],
      expires_at: `${isoMicroseconds(token.expires)}Z`,
      issued_at: `${isoMicroseconds(token.issued)}Z`,
      ...(project && { project: reference(context, project), is_domain: false }),
      domain: domain && reference(context, domain),
      roles: scoped && token.roles,
      catalog: scoped && !context.url.searchParams.has('nocatalog') ? catalogFor(context, token.project_id) : undefined,
      'OS-TRUST:trust': trust && {
        ...pick(trust, 'id', 'impersonation'),
        trustor_user: { id: trust.trustor_user_id },
        trustee_user: { id: trust.trustee_user_id },
      },
      application_credential: credential && { ...pick(credential, 'id', 'name'), restricted: !credential.unrestricted },
    },
  };
}
