import { accepted, type Context, ok, param, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { integer } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Json } from '../core/store.js';
import { octaviaDialect } from './dialect.js';

const KIND = 'loadbalancer_quotas';
const NAMES = ['loadbalancer', 'listener', 'pool', 'member', 'healthmonitor', 'l7policy', 'l7rule'];
const OLD_SPELLINGS: Readonly<Record<string, string>> = {
  loadbalancer: 'load_balancer',
  healthmonitor: 'health_monitor',
};

export function limitOf(context: Context, projectId: string, name: string): number {
  return Number(context.store.get(KIND, projectId)?.[name === 'rule' ? 'l7rule' : name] ?? -1);
}

function shown(context: Context): Json {
  const limits = NAMES.map((name) => [OLD_SPELLINGS[name] ?? name, limitOf(context, param(context), name)]);
  return { quota: Object.fromEntries(limits) };
}

export const quotaRoutes: Route[] = [
  route('GET', '/quotas/:id', (context) => {
    if (param(context) !== context.caller.projectId) requireAdmin(context, octaviaDialect, 'get', 'quota');
    return ok(shown(context));
  }),
  route('PUT', '/quotas/:id', (context) => {
    requireAdmin(context, octaviaDialect, 'update', 'quota');
    const fields = Object.fromEntries(NAMES.map((name) => [name, integer(-1).nullable()]));
    const id = param(context);
    context.store.put(KIND, {
      ...context.store.get(KIND, id),
      ...readBody(context, octaviaDialect, 'quota', fields),
      id,
    });
    return accepted(shown(context));
  }),
  route('DELETE', '/quotas/:id', (context) => {
    requireAdmin(context, octaviaDialect, 'delete', 'quota');
    context.store.delete(KIND, param(context));
    return accepted();
  }),
];
