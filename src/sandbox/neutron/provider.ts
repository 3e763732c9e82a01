// The members that say what carries a network.

import { choice, type Fields, integer, text } from '../core/fields.js';

export const networkType = choice('vxlan', 'geneve', 'gre', 'vlan', 'flat', 'local');

export const providerFields: Fields = {
  'provider:network_type': networkType.adminOnly(),
  'provider:physical_network': text(64).nullable().adminOnly(),
  'provider:segmentation_id': integer(1).nullable().adminOnly(),
};
