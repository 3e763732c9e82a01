import { downtime, prop } from '../../plugin/index.js';
import { whenItemLeaves } from '../shared/effects.js';
import { sameSet } from '../shared/observed.js';
import { addressGroups } from './api.js';
import { networkOf } from './keys.js';
import { description, name, neutronResource } from './neutron-resource.js';

export const addressGroup = neutronResource({
  type: 'OS::Neutron::AddressGroup',
  description: 'Blocks of addresses that security group rules can name together.',
  api: addressGroups,
  listed: { kind: 'address_group' },
  effects: { update: { addresses: whenItemLeaves(downtime('Traffic with a removed block is cut off.')) } },
  properties: {
    name,
    description,
    addresses: prop.list('Its blocks.', prop.string('A block.').constraint('net_cidr')).default([]).updatable(),
  },
  setters: {
    async addresses({ properties }, item) {
      const held = (await item.get<{ addresses: string[] }>()).addresses;
      const wanted = [...new Set(properties.addresses.map(networkOf))];
      const steps = {
        add_addresses: wanted.filter((block) => !held.includes(block)),
        remove_addresses: held.filter((block) => !wanted.includes(block)),
      };
      for (const [action, addresses] of Object.entries(steps))
        if (addresses.length > 0)
          await item.service.put(`${item.path}/${action}`, { addresses }, { repeatable: false });
    },
  },
  drift: (found, { properties }, { addresses }) =>
    sameSet(addresses as string[], properties.addresses.map(networkOf)) ? found : { ...found, addresses },
});
