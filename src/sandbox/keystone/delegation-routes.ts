// The routes that make and delete trusts and application credentials.
import { randomBytes } from 'node:crypto';
import { type Context, noContent, ok, param, type Route, route } from '../core/context.js';
import { forbidden, notFound } from '../core/fault.js';
import { member } from '../core/form.js';
import { listBody } from '../core/listing.js';
import { applicationCredentials, trusts } from './delegation.js';
import { keystoneDialect } from './dialect.js';
import { users } from './directory.js';
import { callerToken } from './tokens.js';

function credentialOwner(context: Context): string {
  const { id } = users.get(context, param(context, 'user_id'));
  if (applicationCredentials.peek(context, callerToken(context).credential_id)?.unrestricted === false) {
    throw forbidden(
      "Using method 'application_credential' is not allowed for managing additional application credentials.",
    );
  }
  return id;
}

export const delegationRoutes: Route[] = [
  route('POST', '/OS-TRUST/trusts', (context) => ({
    status: 201,
    body: trusts.wrap(context, trusts.create(context, member(context.body, 'trust'))),
  })),
  route('DELETE', '/OS-TRUST/trusts/:id', (context) => {
    const trust = trusts.get(context);
    if (!context.caller.admin && trust.trustor_user_id !== context.caller.userId)
      throw keystoneDialect.forbidden('delete', 'trust');
    trusts.remove(context, trust);
    return noContent;
  }),
  route('GET', '/users/:user_id/application_credentials', (context) =>
    ok(listBody(context, applicationCredentials, { user_id: users.get(context, param(context, 'user_id')).id })),
  ),
  route('POST', '/users/:user_id/application_credentials', (context) => {
    const { userId, projectId } = context.caller;
    if (credentialOwner(context) !== userId)
      throw forbidden('Cannot create an application credential for another user.');
    const input = member(context.body, 'application_credential');
    const secret = String(member(input, 'secret') || randomBytes(64).toString('base64url'));
    const { roles: asked } = input as { roles?: unknown[] };
    // A credential that names no role gets all those of the token that makes it.
    const withRoles = asked?.length ? input : { ...(input as object), roles: callerToken(context).roles };
    const credential = applicationCredentials.create(context, withRoles, {
      user_id: userId,
      project_id: projectId,
      secret,
    });
    return {
      status: 201,
      body: { application_credential: { ...applicationCredentials.view(context, credential), secret } },
    };
  }),
  route('DELETE', '/users/:user_id/application_credentials/:id', (context) => {
    const credential = applicationCredentials.get(context);
    if (credential.user_id !== credentialOwner(context))
      throw notFound(`Could not find Application Credential: ${credential.id}.`);
    applicationCredentials.remove(context, credential);
    return noContent;
  }),
];
