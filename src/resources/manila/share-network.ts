import { attr, downtime, prop } from '../../plugin/index.js';
import { subnets } from '../neutron/api.js';
import { isSet, mayBeSet } from '../shared/checks.js';
import { idOf } from '../shared/identity.js';
import { syncMembers } from '../shared/members.js';
import { sameSet } from '../shared/observed.js';
import { RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { description, name, securityServices, shareNetworks } from './api.js';

async function servicesOf(item: RestItem): Promise<string[]> {
  const { path, items } = securityServices.collection;
  return (await item.service.list(path, items, { query: { share_network_id: item.id } })).map(({ id }) => String(id));
}

async function setServices(item: RestItem, wanted: readonly string[]): Promise<void> {
  await syncMembers(await servicesOf(item), wanted, (security_service_id, how) =>
    item.service.post(`${item.path}/action`, { [`${how}_security_service`]: { security_service_id } }),
  );
}

export const shareNetwork = restResource({
  type: 'OS::Manila::ShareNetwork',
  description: 'The network on which shares are served.',
  api: shareNetworks,
  listed: { kind: 'share_network', read: async (_item, rest) => ({ security_services: await servicesOf(rest) }) },
  foundByName: true,
  effects: { delete: downtime('The servers that export its shares are deleted.') },
  properties: {
    name,
    neutron_network: prop
      .idOf('neutron.network', "The network. By default, the subnet's.")
      .sentAs('neutron_net_id')
      .updatable(),
    neutron_subnet: prop.idOf('neutron.subnet', 'The subnet.').sentAs('neutron_subnet_id').updatable(),
    nova_network: prop.string('No longer possible.').deprecated('Use "neutron_subnet".').updatable(),
    description,
    security_services: prop
      .list('The directories of its clients.', prop.idOf('manila.security_service', 'A security service.'))
      .default([])
      .updatable(),
  },
  unsent: ['nova_network'],
  attributes: attr.live({
    segmentation_id: ['string', "The network's segment."],
    cidr: ['string', "The subnet's addresses."],
    ip_version: ['string', "The subnet's IP version."],
    network_type: ['string', "The network's type."],
  }),
  check({ properties, report }) {
    if (isSet(properties.nova_network)) report.error('nova_network', 'Nova no longer has networks.');
    if (isSet(properties.neutron_network) && !mayBeSet(properties.neutron_subnet))
      report.error('neutron_network', '"neutron_network" needs "neutron_subnet".');
  },
  async adjust(fields, { cloud, properties: { neutron_network, neutron_subnet } }) {
    if (!neutron_subnet || !('neutron_net_id' in fields || 'neutron_subnet_id' in fields)) return fields;
    const { network_id } = await new RestItem(subnets, cloud, neutron_subnet).get();
    if (neutron_network && neutron_network !== network_id)
      throw new Error(`The subnet ${neutron_subnet} is not on the network ${neutron_network}.`);
    return { ...fields, neutron_net_id: network_id, neutron_subnet_id: neutron_subnet };
  },
  setters: { security_services: ({ properties }, item) => setServices(item, properties.security_services) },
  async drift(found, context) {
    const present = await servicesOf(new RestItem(shareNetworks, context.cloud, idOf(context)));
    return sameSet(present, context.properties.security_services) ? found : { ...found, security_services: present };
  },
});
