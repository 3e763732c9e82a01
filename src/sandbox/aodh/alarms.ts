// Alarms. They are kept, and never evaluated.

import { Collection, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import type { Dialect } from '../core/dialect.js';
import { badRequest } from '../core/fault.js';
import { anything, choice, Field, flag, integer, list, map, matching, refuse, shape, text } from '../core/fields.js';
import { isoMicroseconds } from '../core/values.js';
import { octaviaDialect } from '../octavia/dialect.js';

/** Both are built on WSME. */
export const aodhDialect: Dialect = { ...octaviaDialect, stamp: () => ({ timestamp: isoMicroseconds() }) };

const operator = choice('lt', 'le', 'eq', 'ne', 'ge', 'gt').default('eq');
const needed = text(65_535).required();
const threshold = new Field((value) => (typeof value === 'number' ? value : refuse(value, 'is not a number')));
const comparison = { comparison_operator: operator, threshold: threshold.required() };
const periodic = { ...comparison, evaluation_periods: integer(1).default(1) };
const gnocchi = { ...periodic, aggregation_method: needed, granularity: integer(1).default(60) };
const query = list(shape({ field: needed, op: operator, value: needed, type: text().default('') })).default([]);

const RULES: Readonly<Record<string, Field>> = {
  event: shape({ event_type: text().default('*'), query }),
  composite: map(list(map())),
  loadbalancer_member_health: shape({ pool_id: needed, stack_id: needed, autoscaling_group_id: needed }),
  prometheus: shape({ ...comparison, query: needed }),
  threshold: shape({
    ...periodic,
    meter_name: needed,
    period: integer(1).default(60),
    statistic: text().default('avg'),
    query,
  }),
  gnocchi_resources_threshold: shape({ ...gnocchi, metric: needed, resource_id: needed, resource_type: needed }),
  gnocchi_aggregation_by_metrics_threshold: shape({ ...gnocchi, metrics: list(text()).required() }),
  gnocchi_aggregation_by_resources_threshold: shape({
    ...gnocchi,
    metric: needed,
    query: needed,
    resource_type: needed,
  }),
};

const actions = list(
  matching((url) => /^(trust\+)?(https?|zaqar|heat):|^(log|test):/.test(url), 'a supported action'),
).default([]);

function complete(context: Context, alarm: Owned): void {
  if (!alarm[`${alarm.type}_rule`]) throw badRequest(`${alarm.type}_rule must be set for ${alarm.type} type alarm`);
  alarm.description ||= `${alarm.type} alarm rule`;
  Object.assign(alarm, { alarm_id: alarm.id, project_id: context.caller.projectId, user_id: context.caller.userId });
}

export const alarms: Collection<Owned> = new Collection<Owned>({
  dialect: aodhDialect,
  kind: 'alarms',
  singular: 'alarm',
  title: 'Alarm',
  bare: true,
  operations: ['show', 'create', 'delete'],
  fields: {
    name: text().required(),
    type: choice(...Object.keys(RULES)).required(),
    description: text(65_535).nullable(),
    enabled: flag().default(true),
    repeat_actions: flag().default(false),
    severity: choice('low', 'moderate', 'critical').default('low'),
    state: choice('ok', 'alarm', 'insufficient data').default('insufficient data'),
    alarm_actions: actions,
    ok_actions: actions,
    insufficient_data_actions: actions,
    time_constraints: list(
      shape({
        name: needed,
        start: needed,
        duration: integer().required(),
        description: text(),
        timezone: text().default(''),
      }),
    ).default([]),
    ...Object.fromEntries(Object.entries(RULES).map(([type, rule]) => [`${type}_rule`, rule])),
    // Clients send back what they read.
    ...Object.fromEntries(['alarm_id', 'project_id', 'user_id', 'timestamp'].map((name) => [name, anything()])),
  },
  creating: complete,
  view: () => ({ id: undefined }),
});
