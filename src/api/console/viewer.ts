// Who is looking at the console, so that it offers only what they may do.

import type { Role } from '../../app/index.js';
import { ROLES } from '../../app/index.js';
import { listOf, object, oneOf, text } from '../../app/schema.js';
import { type PublishScope, SCOPES } from '../../registry/registry.js';
import type { Route } from '../route.js';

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
    return { user, role, scopes: SCOPES.filter((scope) => role !== 'reader' && (access.mayPublish?.(scope) ?? true)) };
  },
};
