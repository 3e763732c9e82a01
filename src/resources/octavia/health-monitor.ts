import { attr, downtime, prop } from '../../plugin/index.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { healthMonitors } from './api.js';
import { adminStateUp, firstId, name, octaviaResource, tenantId, unsaid, withoutUsual } from './octavia-resource.js';

export const healthMonitor = octaviaResource({
  type: 'OS::Octavia::HealthMonitor',
  description: "Checks a pool's members, so that only the well get traffic.",
  api: healthMonitors,
  listed: {
    kind: 'health_monitor',
    partOf: 'pool',
    read: (item) => ({ ...withoutUsual(item), pool: firstId(item.pools) }),
    refine: (_thing, item) => unsaid(item, 'domain_name'),
  },
  marking: underDefaultName,
  effects: { delete: downtime('Members that are down get requests too.') },
  properties: {
    admin_state_up: adminStateUp,
    delay: prop.integer('Seconds between checks.').required().range({ min: 0 }).updatable(),
    expected_codes: prop.string('The HTTP statuses of a well member: 200, or 200,202, or 200-204.').updatable(),
    http_method: prop
      .string('The method of an HTTP check.')
      .oneOf('GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'TRACE', 'OPTIONS', 'CONNECT', 'PATCH')
      .updatable(),
    max_retries: prop
      .integer("Checks in a row that change a member's status.")
      .required()
      .range({ min: 1, max: 10 })
      .updatable(),
    pool: prop.idOf('octavia.pool', 'The pool to check.').required().sentAs('pool_id'),
    timeout: prop.integer('Seconds to wait for an answer.').required().range({ min: 0 }).updatable(),
    type: prop
      .string('The kind of check.')
      .required()
      .oneOf('PING', 'TCP', 'HTTP', 'HTTPS', 'UDP-CONNECT', 'TLS-HELLO', 'SCTP'),
    url_path: prop.string('The path of an HTTP check.').updatable(),
    tenant_id: tenantId,
    name,
    max_retries_down: prop
      .integer('Failed checks in a row that take a member out.')
      .range({ min: 1, max: 10 })
      .updatable(),
  },
  setters: { name: rename() },
  drift: withNameDrift,
  attributes: attr.stable({ pools: ['list', 'The pools that it checks.'] }),
  claims: ({ properties: { pool } }) => [
    { key: `health monitor of ${pool}`, what: 'the one place for a health monitor of a pool' },
  ],
  footprint: ({ properties: { pool } }) => ({ is: `health monitor of ${pool}` }),
});
