import { type Context, defineResource, type Infer, prop } from '../../plugin/index.js';
import { effectHandlers } from '../shared/effects.js';
import { driftedFields } from '../shared/observed.js';
import { RestItem } from '../shared/rest-item.js';
import { floatingIps } from './api.js';
import { DISSOCIATED, floatingClaim, linkOnly, targetClaim, unlinkAll } from './association.js';
import { linkKey } from './keys.js';
import { routesNeeded } from './order.js';

const properties = {
  floatingip_id: prop.string("The floating IP's id.").required().updatable(),
  port_id: prop.idOf('neutron.port', 'The port that it leads to.').required().updatable(),
  fixed_ip_address: prop.string("Which of the port's addresses it leads to.").constraint('ip_addr').updatable(),
};

type Properties = Infer<typeof properties>;

const link = (context: Context<Properties>): Promise<void> =>
  linkOnly(context, context.properties.floatingip_id, context.properties.port_id, context.properties.fixed_ip_address);

export const floatingIpAssociation = defineResource({
  type: 'OS::Neutron::FloatingIPAssociation',
  description: 'Points an existing floating IP at a port.',
  service: 'network',
  ...effectHandlers({
    delete: DISSOCIATED,
    update: { floatingip_id: DISSOCIATED, port_id: DISSOCIATED, fixed_ip_address: DISSOCIATED },
  }),
  properties,
  order: (context) => ({ after: routesNeeded(context, { port: context.properties.port_id }) }),
  claims: ({ properties: given }) => [targetClaim(given.floatingip_id), floatingClaim(given.port_id)],
  footprint: ({ properties: given }) => ({ is: linkKey(given.floatingip_id, given.port_id) }),
  affects: ({ properties: given }) => [['floating IP', given.port_id]],
  release: unlinkAll,
  reclaim: link,
  usable: async () => true,
  handover: { adopt: ({ keep, properties: given }) => keep({ links: [[given.floatingip_id, given.port_id]] }) },
  create: link,
  update: link,
  delete: unlinkAll,
  async observe({ cloud, properties: given }) {
    const floatingIp = await new RestItem(floatingIps, cloud, given.floatingip_id).read();
    return floatingIp && driftedFields(properties, given, floatingIp, () => true);
  },
  async read({ cloud, properties: given }) {
    const floatingIp = await new RestItem(floatingIps, cloud, given.floatingip_id).read();
    return floatingIp?.port_id === given.port_id ? floatingIp : undefined;
  },
});
