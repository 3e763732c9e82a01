import { type Context, ok, type Reply, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import { alarms, aodhDialect } from './alarms.js';

function listAlarms(context: Context): Reply {
  const query = context.url.searchParams;
  const where = Object.fromEntries(
    query.getAll('q.field').map((field, index) => [field, query.getAll('q.value')[index]]),
  );
  return ok(
    alarms.find(context, { ...where, project_id: context.caller.projectId }).map((one) => alarms.view(context, one)),
  );
}

export const aodh: Service = {
  type: 'alarming',
  name: 'aodh',
  prefix: '/alarming',
  endpoint: '',
  root: '/v2',
  dialect: aodhDialect,
  discovery: [
    route('GET', '', ({ url }) =>
      ok({
        versions: {
          values: [{ id: 'v2', status: 'stable', links: [{ rel: 'self', href: `${url.origin}/alarming/v2` }] }],
        },
      }),
    ),
  ],
  collections: [alarms],
  routes: [
    route('GET', '/alarms', listAlarms),
    // The body replaces the whole alarm.
    route('PUT', '/alarms/:id', (context) =>
      ok(alarms.view(context, alarms.create(context, context.body, { id: alarms.own(context).id }))),
    ),
  ],
};
