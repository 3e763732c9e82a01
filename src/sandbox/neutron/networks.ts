import type { Collection, Owned } from '../core/collection.js';
import { flag, integer, list, readOnly, shape, text } from '../core/fields.js';
import { nameField } from './dialect.js';
import { providerFields } from './provider.js';
import { checkQosPolicy, defaultQosPolicy } from './qos.js';
import { shareableCollection } from './rbac.js';

export interface Network extends Owned {
  name: string;
  port_security_enabled: boolean;
  qos_policy_id: string | null;
  mtu: number;
}

export const networks: Collection<Network> = shareableCollection<Network>('network', {
  singular: 'network',
  title: 'Network',
  fields: {
    name: nameField,
    admin_state_up: flag().default(true),
    status: readOnly('ACTIVE'),
    mtu: integer(),
    dns_domain: text(),
    port_security_enabled: flag().default(true),
    qos_policy_id: text().default(null),
    'router:external': flag().default(false).admin(),
    is_default: flag().default(false).admin(),
    availability_zone_hints: list(text()).default([]).fixed(),
    availability_zones: readOnly([]),
    ...providerFields,
    segments: list(shape(providerFields)).adminOnly().fixed(),
  },
  creating(context, network) {
    network.qos_policy_id ??= defaultQosPolicy(context, network.project_id);
    checkQosPolicy(context, network);
  },
  updating: (context, _network, _before, changes) => checkQosPolicy(context, changes),
});
