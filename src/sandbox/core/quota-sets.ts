// `/os-quota-sets` and `/limits`, which Nova and Cinder share.

import { accepted, type Context, ok, param, queryFlag, type Reply, type Route, route } from './context.js';
import { type Dialect, requireAdmin } from './dialect.js';
import { anything } from './fields.js';
import { readBody } from './form.js';
import { type Amounts, EVERY_PROJECT, type Quotas, quotaProject } from './quotas.js';
import { omit, pick } from './values.js';

/** For each quota, its names in `/limits`. */
export type LimitNames = Readonly<Record<string, readonly [max: string, used?: string]>>;

export function quotaSetRoutes(dialect: Dialect, quotas: Quotas, names: LimitNames): Route[] {
  const path = '/os-quota-sets/:id';
  function show(context: Context, detailed: boolean): Reply {
    const id = quotaProject(context, dialect);
    return ok({
      quota_set: { id, ...(detailed ? quotas.details(context, id, 'in_use') : quotas.limits(context, id)) },
    });
  }
  return [
    route('GET', path, (context) => show(context, queryFlag(context, 'usage'))),
    route('GET', `${path}/detail`, (context) => show(context, true)),
    route('GET', `${path}/defaults`, (context) =>
      ok({ quota_set: { id: param(context), ...quotas.limits(context, EVERY_PROJECT) } }),
    ),
    route('PUT', path, (context) => {
      requireAdmin(context, dialect, 'update', 'os-quota-sets');
      const ignored = { force: anything(), tenant_id: anything(), id: anything() };
      const given = readBody<Amounts>(context, dialect, 'quota_set', { ...quotas.fields(context), ...ignored });
      quotas.set(context, param(context), omit(given, ...Object.keys(ignored)));
      return ok({ quota_set: quotas.limits(context, param(context)) });
    }),
    route('DELETE', path, (context) => {
      requireAdmin(context, dialect, 'delete', 'os-quota-sets');
      quotas.reset(context, param(context));
      return accepted();
    }),
    route('GET', '/limits', (context) => {
      const project = quotaProject(context, dialect);
      const absolute: Record<string, unknown> = {};
      for (const [name, limit] of Object.entries(pick(quotas.limits(context, project), ...Object.keys(names)))) {
        const [max = name, used] = names[name] ?? [];
        absolute[max] = limit;
        if (used) absolute[used] = quotas.used(context, project, name);
      }
      return ok({ limits: { rate: [], absolute } });
    }),
  ];
}
