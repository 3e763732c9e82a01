import { downtime, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { restFinder } from '../shared/finder.js';
import { uniqueResource } from '../shared/unique-resource.js';
import { addressScopes, networks, qosPolicies, rbacPolicies, securityGroups, subnetPools } from './api.js';
import { oneOf, RBAC_POLICY, tenantId } from './neutron-resource.js';

const SHAREABLE = {
  network: networks,
  qos_policy: qosPolicies,
  security_group: securityGroups,
  address_scope: addressScopes,
  subnetpool: subnetPools,
};

const properties = {
  object_type: prop
    .string('The kind of thing to share.')
    .required()
    .oneOf(...Object.keys(SHAREABLE)),
  target_tenant: prop.string('The id of the project to share it with, or "*" for all.').required().updatable(),
  action: prop.string('What that project may use it as.').required().oneOf('access_as_shared', 'access_as_external'),
  object_id: prop.string('The thing to share, by name or id.').required(),
  tenant_id: tenantId,
};

function objectId({ cloud, properties: given }: ReadContext<Infer<typeof properties>>): Promise<string> {
  const api = SHAREABLE[given.object_type as keyof typeof SHAREABLE];
  return restFinder(given.object_type, api).find(cloud, given.object_id);
}

const UNSHARED = downtime('A project loses what was shared with it.');

export const rbacPolicy = uniqueResource({
  type: RBAC_POLICY,
  description: 'Shares a network or the like with another project.',
  api: rbacPolicies,
  effects: { delete: UNSHARED, update: { target_tenant: UNSHARED } },
  properties,
  check({ properties: { action, object_type }, report }) {
    if (action === 'access_as_external' && (known(object_type) ?? 'network') !== 'network') {
      report.error('action', 'Only a network can be shared as external.', 'Use "access_as_shared".');
    }
  },
  async key(context) {
    const { action, target_tenant } = context.properties;
    return { object_id: await objectId(context), action, target_tenant };
  },
  narrow: ({ object_id }) => ({ object_id: String(object_id) }),
  claims: ({ properties: given }) => [`${given.action} to ${given.object_id} for ${given.target_tenant}`],
  usage: oneOf('RBAC policies'),
  adjust: async (fields, context, update) => (update ? fields : { ...fields, object_id: await objectId(context) }),
});
