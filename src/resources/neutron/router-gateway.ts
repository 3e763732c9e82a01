import { type Document, defineResource, downtime, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { exactlyOne } from '../shared/checks.js';
import { effectHandlers } from '../shared/effects.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf, RestItem } from '../shared/rest-item.js';
import { routers } from './api.js';
import { gatewayBlockers, gatewayClaim, gatewayKey, wayOutKey } from './keys.js';
import { ANY_NETWORK, gatewayTo, legOf, subnetOf } from './order.js';

const properties = {
  router_id: prop.idOf('neutron.router', 'The router.').required(),
  network_id: prop.string('An old name of "network".').replacedBy('network'),
  network: prop.idOf('neutron.network', 'The external network.'),
};

type Gateway = ReadContext<Infer<typeof properties>>;

const routerOf = (context: Gateway): RestItem => new RestItem(routers, context.cloud, context.properties.router_id);

async function read(context: Gateway): Promise<Document | undefined> {
  const gateway = (await routerOf(context).read())?.external_gateway_info as Document | undefined;
  return gateway?.network_id === context.properties.network ? gateway : undefined;
}

export const routerGateway = defineResource({
  type: 'OS::Neutron::RouterGateway',
  description: 'Gives a router its way out.',
  deprecated: 'Use "external_gateway_info" of OS::Neutron::Router.',
  service: 'network',
  ...effectHandlers({ delete: downtime('The router loses its way out.') }),
  properties,
  check: (context) => exactlyOne(context, 'network'),
  order: ({ properties: { router_id, network } }) => ({
    provides: [gatewayTo(network), gatewayTo(ANY_NETWORK), legOf(router_id)],
    after: [subnetOf(network)],
  }),
  claims: ({ properties: { router_id } }) => [gatewayClaim(router_id)],
  footprint: ({ properties: { router_id, network } }) => ({
    is: gatewayKey(router_id, network),
    keys: [wayOutKey(network)],
  }),
  blockers: async (context, { kind }) =>
    kind === 'delete' && (await read(context))
      ? gatewayBlockers(context.cloud, context.properties.router_id, context.properties.network)
      : [],
  read,
  async create(context) {
    const { router_id, network } = context.properties;
    const held = await read(context);
    if (!held || held.enable_snat === false)
      await routerOf(context).change(context, { external_gateway_info: { network_id: network } });
    await context.record({ physicalId: `${router_id}:${network}` });
  },
  async delete(context) {
    if (!(await read(context))) return;
    await whenAllowed(context, outlookOf(routers, 'delete'), () =>
      routerOf(context).change(context, { external_gateway_info: null }),
    );
  },
});
