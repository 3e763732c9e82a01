import { ok, param, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import { contentRoutes } from './contents.js';
import { clusters, configurations, instanceActions, instances, troveDialect, versionsOf } from './instances.js';

export const trove: Service = {
  type: 'database',
  name: 'trove',
  prefix: '/database',
  endpoint: '/v1.0/%(project_id)s',
  root: '/v1.0/:project',
  dialect: troveDialect,
  discovery: [
    route('GET', '', ({ url }) =>
      ok({
        versions: [{ id: 'v1.0', status: 'CURRENT', links: [{ rel: 'self', href: `${url.origin}/database/v1.0/` }] }],
      }),
    ),
  ],
  collections: [instances, clusters, configurations],
  routes: [
    instanceActions,
    ...contentRoutes,
    route('GET', '/datastores/:id/versions', (context) =>
      ok({ versions: versionsOf(param(context)).map((name) => ({ id: name, name })) }),
    ),
  ],
};
