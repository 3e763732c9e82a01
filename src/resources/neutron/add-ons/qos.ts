// A QoS policy and its kinds of rule.
import { attr, type Prop, type Props, prop, type ResourceType, segment } from '../../../plugin/index.js';
import { uniqueResource } from '../../shared/unique-resource.js';
import { nestedApi, qosPolicies } from '../api.js';
import { description, name, neutronResource, tenantId } from '../neutron-resource.js';

export const qosPolicy = neutronResource({
  type: 'OS::Neutron::QoSPolicy',
  description: 'A set of rules on the traffic of ports or networks.',
  api: qosPolicies,
  listed: { kind: 'qos_policy' },
  properties: {
    name,
    description,
    shared: prop.boolean('Whether all projects may use it.').default(false).updatable(),
    tenant_id: tenantId,
  },
  attributes: attr.live({ rules: ['list', 'Its rules.'] }),
});

/** A policy has one rule of a kind for each direction. */
function qosRule(type: string, item: string, about: string, own: Props): ResourceType {
  return uniqueResource<Props>({
    type: `OS::Neutron::${type}`,
    description: about,
    api: nestedApi(item),
    listed: { kind: `qos_${item}`, partOf: 'policy', under: qosPolicies },
    pathOf: ({ policy }) => `/qos/policies/${segment(String(policy))}/${item}s`,
    properties: {
      ...own,
      policy: prop.idOf('neutron.qos_policy', 'The policy that it is in.').required(),
      tenant_id: tenantId,
    },
    unsent: ['policy'],
    key: ({ properties: { direction } }) => ({ direction }),
    claims: ({ properties: { policy, direction } }) => [`${item} ${policy} ${direction}`],
  });
}

const rate = (about: string): Prop<number | undefined> => prop.integer(about).range({ min: 0 }).updatable();
const direction = (...more: string[]): Prop<string> =>
  prop
    .string('The traffic that it is for, as the port sees it.')
    .default('egress')
    .oneOf(...more, 'egress', 'ingress')
    .updatable();

export const qosRules = [
  qosRule('QoSBandwidthLimitRule', 'bandwidth_limit_rule', 'Limits bandwidth.', {
    max_kbps: rate('The limit, in kilobits a second.').required(),
    max_burst_kbps: rate('The largest burst, in kilobits.').default(0),
    direction: direction(),
  }),
  qosRule('QoSDscpMarkingRule', 'dscp_marking_rule', 'Marks outgoing packets with a class of service.', {
    dscp_mark: prop
      .integer('The mark.')
      .required()
      .oneOf(0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48, 56)
      .updatable(),
  }),
  qosRule('QoSMinimumBandwidthRule', 'minimum_bandwidth_rule', 'Guarantees bandwidth.', {
    min_kbps: rate('The guarantee, in kilobits a second.').required(),
    direction: direction(),
  }),
  qosRule('QoSMinimumPacketRateRule', 'minimum_packet_rate_rule', 'Guarantees a rate of packets.', {
    min_kpps: rate('The guarantee, in thousands of packets a second.').required(),
    direction: direction('any'),
  }),
];
