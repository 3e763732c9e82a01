// Load balancers, whose addresses are real ports.

import type { Collection } from '../core/collection.js';
import { type Context, elevated } from '../core/context.js';
import { asInput, badRequest } from '../core/fault.js';
import { choice, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { ports } from '../neutron/ports.js';
import { subnets } from '../neutron/subnets.js';
import { named } from './fields.js';
import { type Part, type PartSpec, provisioned } from './provisioning.js';
import { flavors, PROVIDERS, zones } from './settings.js';

function requireEnabled(context: Context, collection: Collection, id: unknown): void {
  if (id && !asInput(() => collection.get(context, String(id))).enabled)
    throw badRequest(`The selected ${collection.spec.singular} is not allowed in this deployment: ${id}`);
}

function takeAddress(context: Context, balancer: Part): void {
  const subnet = asInput(() => subnets.get(context, String(balancer.vip_subnet_id)));
  const device = { device_id: `lb-${balancer.id}`, device_owner: 'Octavia' };
  const port = balancer.vip_port_id
    ? ports.save(
        context,
        asInput(() => ports.own(context, String(balancer.vip_port_id))),
        device,
      )
    : ports.create(elevated(context, balancer.project_id), {
        name: `octavia-lb-${balancer.id}`,
        network_id: subnet.network_id,
        fixed_ips: [{ subnet_id: subnet.id, ...(balancer.vip_address ? { ip_address: balancer.vip_address } : {}) }],
        ...device,
      });
  const vip_address = (port.fixed_ips as unknown as Json[])[0]?.ip_address;
  Object.assign(balancer, { vip_address, vip_port_id: port.id, vip_network_id: subnet.network_id });
}

export const loadBalancers: Collection<Part> = provisioned({
  kind: 'loadbalancers',
  singular: 'loadbalancer',
  title: 'Load Balancer',
  fields: {
    ...named,
    provider: choice(...PROVIDERS)
      .default('amphora')
      .fixed(),
    vip_subnet_id: text().required().fixed(),
    vip_address: text().fixed(),
    vip_port_id: text().fixed(),
    flavor_id: text().default(null).fixed(),
    availability_zone: text().default(null).fixed(),
  },
  creating(context, balancer) {
    requireEnabled(context, flavors, balancer.flavor_id);
    requireEnabled(context, zones, balancer.availability_zone);
    takeAddress(context, balancer);
  },
  removed(context, { id }) {
    ports.removeAll(context, { device_id: `lb-${id}`, name: `octavia-lb-${id}` });
    for (const given of ports.find(context, { device_id: `lb-${id}` }))
      ports.save(context, given, { device_id: '', device_owner: '' });
  },
});

export const balancerPart = (spec: PartSpec): Collection<Part> => provisioned(spec, loadBalancers);
