import { type Prop, prop } from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { subnetPools } from './api.js';
import { name, neutronResource, oneOf, tags, tenantId } from './neutron-resource.js';

const count = (about: string): Prop<number | undefined> => prop.integer(about).range({ min: 0 }).updatable();

const ORDERED = [
  ['min_prefixlen', 'max_prefixlen'],
  ['min_prefixlen', 'default_prefixlen'],
  ['default_prefixlen', 'max_prefixlen'],
] as const;

export const subnetPool = neutronResource({
  type: 'OS::Neutron::SubnetPool',
  description: 'Blocks of addresses from which subnets are cut.',
  api: subnetPools,
  listed: { kind: 'subnet_pool' },
  properties: {
    name,
    prefixes: prop
      .list('Its blocks. They can grow but not shrink.', prop.string('A block.').constraint('net_cidr'))
      .required()
      .length({ min: 1 })
      .updatable(),
    address_scope: prop.idOf('neutron.address_scope', 'Its address scope.').sentAs('address_scope_id').updatable(),
    default_quota: count('How much one project may take: addresses of IPv4, or /64 blocks of IPv6.'),
    default_prefixlen: count("The length of a subnet's prefix, where the subnet gives none."),
    min_prefixlen: count('The shortest prefix of a subnet.'),
    max_prefixlen: count('The longest prefix of a subnet.'),
    is_default: prop.boolean("Whether it is the cloud's default for its version of IP.").default(false).updatable(),
    tenant_id: tenantId,
    shared: prop.boolean('Whether all projects may use it.').default(false),
    tags,
  },
  check({ properties, report }) {
    for (const [low, high] of ORDERED) {
      const isBackwards = (known(properties[low]) ?? 0) > (known(properties[high]) ?? Number.POSITIVE_INFINITY);
      if (isBackwards) report.error(high, `${high} must not be less than ${low}.`);
    }
  },
  usage: oneOf('subnet pools'),
  // Neutron merges blocks that touch, and lets nobody take one away.
  drift: ({ prefixes: _merged, ...found }) => found,
});
