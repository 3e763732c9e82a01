// Who is looking at the console, so that it offers only what they may do.
import { type PublishScope, SCOPES } from '../../runtime/registry.js';
import { ROLES, type Role } from '../auth/principal.js';
import type { Route } from '../route.js';
import { listOf, object, oneOf, text } from '../schema.js';

export interface Viewer {
  readonly user?: string;
  readonly role: Role;
  /** Where they may publish and unpublish. */
  readonly scopes: readonly PublishScope[];
}

export const viewerRoute: Route = {
  method: 'GET',
  path: '/viewer',
  summary: 'Says who is calling, and what they may do',
  role: 'reader',
  replies: { 200: object({ user: text(), role: oneOf(...ROLES), scopes: listOf(oneOf(...SCOPES)) }, 'role', 'scopes') },
  handle({ principal: { user, role }, access }): Viewer {
    return { user, role, scopes: SCOPES.filter((scope) => role !== 'reader' && access.mayPublish?.(scope)) };
  },
};
