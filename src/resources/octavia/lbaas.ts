// Neutron's retired load balancer types. Octavia's API is a superset of theirs.
import { attr, type Plugin } from '../../plugin/index.js';
import { oldName } from '../shared/old-name.js';
import { healthMonitor } from './health-monitor.js';
import { l7Policy } from './l7-policy.js';
import { l7Rule } from './l7-rule.js';
import { listener } from './listener.js';
import { loadBalancer } from './load-balancer.js';
import { pool } from './pool.js';
import { poolMember } from './pool-member.js';

export const lbaasTypes: NonNullable<Plugin['types']> = [
  oldName('OS::Neutron::LBaaS::LoadBalancer', loadBalancer),
  oldName('OS::Neutron::LBaaS::Listener', listener),
  oldName('OS::Neutron::LBaaS::Pool', pool),
  oldName('OS::Neutron::LBaaS::HealthMonitor', healthMonitor),
  oldName('OS::Neutron::LBaaS::L7Policy', l7Policy),
  oldName('OS::Neutron::LBaaS::L7Rule', l7Rule),
  oldName('OS::Neutron::LBaaS::PoolMember', {
    ...poolMember,
    attributes: {
      ...attr.stable({ address: ['string', 'Where traffic goes.'] }),
      pool_id: { kind: 'string', description: 'Its pool.', compute: ({ properties }) => properties.pool },
    },
  }),
];
