// Pools, and their members and health monitors.

import { isIP } from 'node:net';
import type { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import { choice, flag, integer, matching, shape, text } from '../core/fields.js';
import { subnets } from '../neutron/subnets.js';
import { balancerPart, loadBalancers } from './balancers.js';
import { name, named, portNumber } from './fields.js';
import { l7Policies, listeners } from './listeners.js';
import { type Part, references } from './provisioning.js';

const address = matching((value) => isIP(value) !== 0, 'an IP address');
const poolOf = (context: Context, { pool_id }: Part): Part => pools.get(context, String(pool_id));

export const pools: Collection<Part> = balancerPart({
  kind: 'pools',
  singular: 'pool',
  title: 'Pool',
  fields: {
    ...named,
    listener_id: text().fixed().hidden(),
    loadbalancer_id: text().fixed(),
    protocol: choice('TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'PROXY', 'PROXYV2').required().fixed(),
    lb_algorithm: choice('ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP', 'SOURCE_IP_PORT').required(),
    session_persistence: shape({
      type: choice('SOURCE_IP', 'HTTP_COOKIE', 'APP_COOKIE').required(),
      cookie_name: text().default(null),
    }).default(null),
    tls_enabled: flag().default(false),
  },
  ownerOf(context, { listener_id, loadbalancer_id }) {
    if (listener_id) return listeners.get(context, String(listener_id));
    if (loadbalancer_id) return loadBalancers.get(context, String(loadbalancer_id));
    throw badRequest('Validation failure: Must provide at least one of: loadbalancer_id, listener_id');
  },
  creating(context, pool) {
    const listener = listeners.peek(context, pool.listener_id as string | undefined);
    if (listener?.default_pool_id) throw conflict('This listener already has a default pool');
    if (listener) listeners.save(context, listener, { default_pool_id: pool.id });
  },
  deleting(context, { id }) {
    const policy = l7Policies.first(context, { redirect_pool_id: id });
    if (policy) throw conflict(`Pool ${id} is in use by L7 policy ${policy.id}`);
  },
  removed(context, { id }) {
    for (const parts of [members, healthMonitors]) parts.removeAll(context, { pool_id: id });
    for (const listener of listeners.find(context, { default_pool_id: id }))
      listeners.save(context, listener, { default_pool_id: null });
  },
  view: (context, { id, _balancer_id }) => ({
    loadbalancer_id: undefined,
    loadbalancers: [{ id: _balancer_id }],
    listeners: references(listeners.find(context, { default_pool_id: id })),
    members: references(members.find(context, { pool_id: id })),
    healthmonitor_id: healthMonitors.first(context, { pool_id: id })?.id ?? null,
  }),
});

export const members: Collection<Part> = balancerPart({
  kind: 'pool_members',
  plural: 'members',
  path: '/pools/:pool_id/members',
  parent: { field: 'pool_id', collection: () => pools },
  singular: 'member',
  title: 'Member',
  fields: {
    name,
    address: address.required().fixed(),
    protocol_port: portNumber().required().fixed(),
    subnet_id: text().default(null).fixed(),
    weight: integer(0, 256).default(1).nullable(),
    backup: flag().default(false).nullable(),
    monitor_address: address.default(null),
    monitor_port: portNumber().default(null),
  },
  ownerOf: poolOf,
  creating(context, { pool_id, address: ip, protocol_port, subnet_id }) {
    if (subnet_id) subnets.get(context, String(subnet_id));
    if (members.first(context, { pool_id, address: ip, protocol_port }))
      throw conflict(`Another member on this pool is already using ip ${ip} on protocol_port ${protocol_port}`);
  },
  view: () => ({ pool_id: undefined }),
});

function checkMonitor(_context: Context, monitor: Part): void {
  const isHttp = String(monitor.type).startsWith('HTTP');
  for (const [field, value] of Object.entries({ http_method: 'GET', url_path: '/', expected_codes: '200' })) {
    if (isHttp) monitor[field] ??= value;
    else if (monitor[field])
      throw badRequest(`${field} is not a valid option for health monitors of type ${monitor.type}`);
  }
}

export const healthMonitors: Collection<Part> = balancerPart({
  kind: 'healthmonitors',
  singular: 'healthmonitor',
  title: 'Health Monitor',
  fields: {
    name,
    pool_id: text().required().fixed(),
    type: choice('PING', 'TCP', 'HTTP', 'HTTPS', 'TLS-HELLO', 'UDP-CONNECT', 'SCTP').required().fixed(),
    delay: integer().required(),
    timeout: integer().required(),
    max_retries: integer(1, 10).required(),
    max_retries_down: integer(1, 10).default(3).nullable(),
    http_method: text().default(null),
    url_path: matching((path) => path.startsWith('/'), 'a path').default(null),
    expected_codes: text(64, 3).default(null),
  },
  ownerOf: poolOf,
  creating(context, monitor) {
    checkMonitor(context, monitor);
    if (healthMonitors.first(context, { pool_id: monitor.pool_id }))
      throw conflict('This pool already has a health monitor');
  },
  updating: checkMonitor,
  view: (_context, { pool_id }) => ({ pool_id: undefined, pools: [{ id: pool_id }] }),
});
