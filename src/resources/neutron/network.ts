import { type Attribute, attr, type Document, downtime, prop } from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { isWholeIn } from '../shared/rest-item.js';
import { inventoryOf, networks } from './api.js';
import { portBlockers } from './keys.js';
import { neutronResource, oneOf, setAgents, tags, tenantId, valueSpecs } from './neutron-resource.js';

export const networkProperties = {
  name: prop.string('Display name.').updatable(),
  value_specs: valueSpecs.updatable(),
  admin_state_up: prop.boolean('Whether it forwards traffic.').default(true).updatable(),
  tenant_id: tenantId,
  shared: prop.boolean('Whether all projects may use it.').default(false).updatable(),
  dhcp_agent_ids: prop.list('The DHCP agents that serve it.').updatable(),
  port_security_enabled: prop.boolean('The default for its new ports.').updatable(),
  qos_policy: prop.idOf('neutron.qos_policy', 'Its QoS policy.').sentAs('qos_policy_id').updatable(),
  dns_domain: prop.string('The DNS domain of its ports.').constraint('dns_domain').updatable(),
  availability_zone_hints: prop.list('Zones that may host it.'),
  tags,
};

export const segmentsAttribute: Attribute<unknown> = {
  kind: 'list',
  description: 'Its segments, the unnamed first.',
  freshness: 'live',
  async fetch({ cloud, physicalId }): Promise<Document[]> {
    const all = await cloud.service('network').list('/segments', 'segments', { query: { network_id: physicalId } });
    return all.toSorted((a, b) => Number(a.name !== null) - Number(b.name !== null));
  },
};

export const network = neutronResource({
  type: 'OS::Neutron::Net',
  description: 'A virtual layer 2 network.',
  api: networks,
  isWhole: isWholeIn(networks),
  inventory: inventoryOf('network', networks),
  effects: { delete: downtime('It stops carrying traffic, and its subnets go with it.') },
  properties: networkProperties,
  attributes: {
    ...attr.stable({ tenant_id: ['string', 'The project that owns it.'] }),
    ...attr.cached({
      name: ['string', 'Its name.'],
      admin_state_up: ['string', 'Whether it forwards traffic.'],
      port_security_enabled: ['boolean', 'The default for its new ports.'],
      mtu: ['integer', 'Its largest packet, in bytes.'],
      qos_policy_id: ['string', 'Its QoS policy.'],
    }),
    ...attr.live({
      status: ['string', 'Its status.'],
      subnets: ['list', 'The ids of its subnets.'],
      l2_adjacency: ['boolean', 'Whether all its ports share one layer 2 domain.'],
    }),
    segments: segmentsAttribute,
  },
  check({ properties: { value_specs }, report }) {
    for (const key of Object.keys(known(value_specs) ?? {}).filter((name) => Object.hasOwn(networkProperties, name))) {
      report.error(['value_specs', key], `"${key}" is not allowed in value_specs.`, 'Use the property of that name.');
    }
  },
  usage: oneOf('networks'),
  adjust: (fields, { properties }, update) =>
    update?.changed.has('port_security_enabled')
      ? { ...fields, port_security_enabled: properties.port_security_enabled ?? true }
      : fields,
  blockers: async ({ cloud, physicalId }, { kind }) =>
    kind === 'delete' ? portBlockers(cloud, String(physicalId)) : [],
  affects: ({ physicalId }, changed) =>
    changed
      ? [
          ['settings', physicalId],
          ['name', changed.has('name') && physicalId],
        ]
      : [],
  setters: { dhcp_agent_ids: (context, item) => setAgents(item, 'dhcp', context.properties.dhcp_agent_ids) },
});
