import { type Context, defineResource, type Infer, prop } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { floatingIps } from './api.js';
import { associate, dissociate, floatingClaim, targetClaim } from './association.js';
import { routesNeeded } from './order.js';

const properties = {
  floatingip_id: prop.string("The floating IP's id.").required().updatable(),
  port_id: prop.idOf('neutron.port', 'The port that it leads to.').required().updatable(),
  fixed_ip_address: prop.string("Which of the port's addresses it leads to.").constraint('ip_addr').updatable(),
};

type Properties = Infer<typeof properties>;
type Link = [floatingIp: string, port: string];

/** The links that this resource has made, or may have. */
const linksOf = ({ data }: Context<Properties>): Link[] => (data.links as Link[] | undefined) ?? [];

async function link(context: Context<Properties>): Promise<void> {
  const { floatingip_id, port_id, fixed_ip_address } = context.properties;
  const goal: Link = [floatingip_id, port_id];
  const earlier = linksOf(context);
  await context.record({ data: { links: [...earlier, goal] } });
  for (const [ip, port] of earlier) if (ip !== floatingip_id) await dissociate(context, ip, port);
  await associate(context, floatingip_id, port_id, fixed_ip_address);
  await context.record({ data: { links: [goal] } });
}

export const floatingIpAssociation = defineResource({
  type: 'OS::Neutron::FloatingIPAssociation',
  description: 'Points an existing floating IP at a port.',
  service: 'network',
  properties,
  order: (context) => ({ after: routesNeeded(context, { port: context.properties.port_id }) }),
  claims: ({ properties: given }) => [targetClaim(given.floatingip_id), floatingClaim(given.port_id)],
  usable: async () => true,
  create: link,
  update: link,
  async delete(context) {
    for (const [ip, port] of linksOf(context)) await dissociate(context, ip, port);
  },
  async read({ cloud, properties: given }) {
    const floatingIp = await new RestItem(floatingIps, cloud, given.floatingip_id).read();
    return floatingIp?.port_id === given.port_id ? floatingIp : undefined;
  },
});
