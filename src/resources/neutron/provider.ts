// Networks and segments that are mapped onto the physical network.

import { attr, type CheckContext, type Document, downtime, prop } from '../../plugin/index.js';
import { isSet, known, mayBeSet } from '../shared/checks.js';
import { networks, segments } from './api.js';
import { networkProperties, segmentsAttribute } from './network.js';
import { description, name, neutronResource, oneOf, refuseNewHints, tags, tenantId } from './neutron-resource.js';
import { withoutBlanks } from './rules.js';

const LAST_VLAN = 4094;

const networkType = prop
  .string('How it is carried.')
  .required()
  .oneOf('local', 'vlan', 'vxlan', 'gre', 'geneve', 'flat');
const physicalNetwork = prop.string('The physical network that carries it.');

type Mapping = { network_type: string; physical_network?: string; segmentation_id?: string | number };

function checkMapping({ properties: given, report }: CheckContext<Mapping>): void {
  const type = known(given.network_type);
  if (!type) return;
  const refuse = (property: string): void => report.error(property, `A ${type} network takes no "${property}".`);
  if (isSet(given.segmentation_id) && ['local', 'flat'].includes(type)) refuse('segmentation_id');
  if (isSet(given.physical_network) && !['vlan', 'flat'].includes(type)) refuse('physical_network');
  if (type === 'vlan' && Number(known(given.segmentation_id)) > LAST_VLAN) {
    report.error('segmentation_id', `A VLAN's id is at most ${LAST_VLAN}.`);
  }
}

function mappingClaims({ properties: given }: { properties: Mapping }): string[] {
  const isFixed = given.segmentation_id || given.network_type === 'flat';
  return isFixed
    ? [`segment ${given.network_type} ${given.physical_network || ''} ${given.segmentation_id || ''}`]
    : [];
}

/** Empty text stands for none in templates, and Neutron refuses it. */
function withoutBlankMapping(fields: Document): Document {
  const isMapping = ([field]: [string, unknown]): boolean => /physical_network|segmentation_id/.test(field);
  const others = Object.entries(fields).filter((entry) => !isMapping(entry));
  return { ...withoutBlanks(fields), ...Object.fromEntries(others) };
}

const MOVED = downtime('Its traffic stops while it moves to another segment.');

export const providerNetwork = neutronResource({
  type: 'OS::Neutron::ProviderNet',
  description: 'A network that is mapped onto the physical one. It takes an administrator.',
  api: networks,
  effects: {
    delete: downtime('It stops carrying traffic, and its subnets go with it.'),
    update: { network_type: MOVED, physical_network: MOVED, segmentation_id: MOVED },
  },
  properties: {
    name,
    network_type: networkType.sentAs('provider:network_type').updatable(),
    physical_network: physicalNetwork.sentAs('provider:physical_network').updatable(),
    segmentation_id: prop.string('Its VLAN or tunnel id.').sentAs('provider:segmentation_id').updatable(),
    admin_state_up: networkProperties.admin_state_up,
    shared: networkProperties.shared.default(true),
    port_security_enabled: networkProperties.port_security_enabled,
    router_external: prop
      .boolean('Whether routers may use it as their way out.')
      .default(false)
      .sentAs('router:external')
      .updatable(),
    tags,
    dns_domain: networkProperties.dns_domain,
    availability_zone_hints: networkProperties.availability_zone_hints.updatable(),
    tenant_id: tenantId,
  },
  attributes: {
    ...attr.live({ status: ['string', 'Its status.'], subnets: ['list', 'The ids of its subnets.'] }),
    segments: segmentsAttribute,
  },
  check(context) {
    checkMapping(context);
    refuseNewHints(context);
  },
  claims: mappingClaims,
  usage: oneOf('networks'),
  adjust: withoutBlankMapping,
});

export const networkSegment = neutronResource({
  type: 'OS::Neutron::Segment',
  description: 'One layer 2 domain of a routed network.',
  api: segments,
  effects: { delete: downtime('The hosts on it lose the network.') },
  properties: {
    network: prop.idOf('neutron.network', 'The network that it is part of.').required().sentAs('network_id'),
    network_type: networkType,
    physical_network: physicalNetwork,
    segmentation_id: prop.integer('Its VLAN or tunnel id.').range({ min: 1 }),
    name,
    description,
  },
  check(context) {
    checkMapping(context);
    const { properties: given, report } = context;
    const needs = { vlan: ['physical_network', 'segmentation_id'], flat: ['physical_network'] } as const;
    const type = given.network_type;
    for (const property of type === 'vlan' || type === 'flat' ? needs[type] : []) {
      if (!mayBeSet(given[property])) report.error([], `A ${String(type)} segment needs "${property}".`);
    }
  },
  claims: mappingClaims,
  adjust: withoutBlankMapping,
});
