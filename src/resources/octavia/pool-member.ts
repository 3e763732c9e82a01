import { type Document, downtime, prop, segment } from '../../plugin/index.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { members, pools } from './api.js';
import { adminStateUp, name, octaviaResource, portNumber, tags, withoutUsual } from './octavia-resource.js';

const keyOf = ({ pool, address, protocol_port }: Document): string => `member ${address}:${protocol_port} of ${pool}`;

export const poolMember = octaviaResource({
  type: 'OS::Octavia::PoolMember',
  description: 'An address and port that gets traffic from a pool.',
  api: members,
  listed: { kind: 'pool_member', partOf: 'pool', under: pools, read: withoutUsual },
  pathOf: ({ pool }) => `/lbaas/pools/${segment(pool)}/members`,
  marking: underDefaultName,
  effects: { delete: downtime('Its connections are cut, and it gets no more.') },
  properties: {
    pool: prop.idOf('octavia.pool', 'Its pool.').required(),
    address: prop.string('Where traffic goes.').required().constraint('ip_addr'),
    protocol_port: portNumber('The port that traffic goes to.').required(),
    monitor_address: prop.string('Another address for health checks.').constraint('ip_addr'),
    monitor_port: portNumber('Another port for health checks.'),
    weight: prop.integer('Its share of the traffic.').default(1).range({ min: 0, max: 256 }).updatable(),
    admin_state_up: adminStateUp,
    subnet: prop.idOf('neutron.subnet', 'The subnet that it is reached on.').sentAs('subnet_id'),
    tags,
    name,
    backup: prop.boolean('Gets traffic only when all others are down.').updatable(),
  },
  setters: { name: rename() },
  drift: withNameDrift,
  unsent: ['pool'],
  alsoCompared: ['monitor_address', 'monitor_port'],
  claims: ({ properties }) => [{ key: keyOf(properties), what: 'the same address and port in one pool' }],
  footprint: ({ properties }) => ({ is: keyOf(properties) }),
});
