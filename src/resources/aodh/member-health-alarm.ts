import { prop } from '../../plugin/index.js';
import { alarmResource } from './alarm-resource.js';

export const memberHealthAlarm = alarmResource({
  type: 'OS::Aodh::LBMemberHealthAlarm',
  description: "An alarm on a load balancer pool's unhealthy members.",
  kind: 'loadbalancer_member_health',
  properties: {
    pool: prop.idOf('octavia.pool', 'The pool.').required().sentAs('pool_id').updatable(),
    stack: prop.string('The root stack of the members.').required().sentAs('stack_id'),
    autoscaling_group_id: prop.string('The scaling group of the members.').required().updatable(),
  },
});
