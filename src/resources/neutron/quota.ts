import { segment } from '../../plugin/index.js';
import { limit, quotaResource, quotasOf } from '../shared/quota.js';

const COUNTED = {
  networks: 'network',
  subnets: 'subnet',
  ports: 'port',
  routers: 'router',
  'floating IPs': 'floatingip',
  'security groups': 'security_group',
  'security group rules': 'security_group_rule',
  'subnet pools': 'subnetpool',
  'RBAC policies': 'rbac_policy',
};

export const quotas = quotasOf('network', COUNTED, async (cloud) => {
  const path = `/quotas/${segment((await cloud.identity()).projectId)}/details`;
  const { quota } = await cloud
    .service('network')
    .get<{ quota: Record<string, { limit: number; used: number }> }>(path);
  return (key) => quota[key];
});

export const quota = quotaResource({
  type: 'OS::Neutron::Quota',
  description: "Limits on a project's networking.",
  service: 'network',
  path: '/quotas',
  item: 'quota',
  defaults: 'default',
  limits: Object.fromEntries(Object.entries(COUNTED).map(([what, name]) => [name, limit(what)])),
});
