import {
  type Blocker,
  type Claim,
  type Context,
  defineResource,
  downtime,
  type Infer,
  type KeyContext,
  objectKey,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { exactlyOne } from '../shared/checks.js';
import { byUniqueKey } from '../shared/identity.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf, RestItem } from '../shared/rest-item.js';
import { routers, subnets } from './api.js';
import type { Route } from './keys.js';
import {
  ANY_PORT_INTERFACE,
  floatingBlockers,
  gatewayAddressClaim,
  isWithin,
  listFloatingIps,
  portInterfaceKey,
  rangeOf,
  routeKey,
} from './keys.js';
import { legOf, routesGiven } from './order.js';
import type { Port } from './port-settings.js';

const properties = {
  router: prop.idOf('neutron.router', 'The router.').required(),
  router_id: prop.string('An old name of "router".').replacedBy('router'),
  subnet_id: prop.string('An old name of "subnet".').replacedBy('subnet'),
  subnet: prop.idOf('neutron.subnet', 'A subnet, whose gateway address the router takes.'),
  port_id: prop.string('An old name of "port".').replacedBy('port'),
  port: prop.idOf('neutron.port', 'A port for the router to use.'),
};

type Properties = Infer<typeof properties>;

const targetOf = ({ subnet, port }: Properties): Record<string, string | undefined> =>
  subnet ? { subnet_id: subnet } : { port_id: port };

/** Heat's form of the id. */
const physicalIdOf = ({ router, subnet, port }: Properties): string =>
  subnet ? `${router}:subnet_id=${subnet}` : `${router}:port_id=${port}`;

async function routerPort({ cloud, properties: given }: ReadContext<Properties>): Promise<Port | undefined> {
  const all = await cloud.service('network').list<Port>('/ports', 'ports', { query: { device_id: given.router } });
  return all
    .filter(({ device_owner }) => /interface/.test(String(device_owner)))
    .find(({ id, fixed_ips }) => id === given.port || fixed_ips.some(({ subnet_id }) => subnet_id === given.subnet));
}

async function add({ cloud, properties: given }: Context<Properties>): Promise<string> {
  const path = `/routers/${segment(given.router)}/add_router_interface`;
  await cloud.service('network').put(path, targetOf(given), { repeatable: false });
  return physicalIdOf(given);
}

async function remove(context: Context<Properties>): Promise<void> {
  // Once it is released, an interface in its place is another resource's.
  if (context.physicalId === undefined || context.data.isReleased) return;
  const path = `/routers/${segment(context.properties.router)}/remove_router_interface`;
  const call = (): Promise<unknown> => context.cloud.service('network').put(path, targetOf(context.properties));
  await whenAllowed(context, outlookOf(routers, 'delete'), () => unlessGone(call()));
}

const addressesBehind = (router: string): string => `addresses behind ${router}`;

function claimsOf({ properties: given, sibling }: KeyContext<Properties>): Claim[] {
  // Neutron deletes an interface's port with it, so such an interface cannot come back.
  if (!given.subnet) return [{ key: portInterfaceKey(given.port), isFixed: true }];
  const range = rangeOf(sibling(given.subnet)?.properties.cidr);
  const block = {
    key: addressesBehind(given.router),
    range,
    what: 'a subnet that overlaps another on their router',
  };
  return [
    { key: gatewayAddressClaim(given.subnet), what: 'the gateway address of one subnet' },
    ...(range ? [block] : []),
  ];
}

async function blockersOf(context: ReadContext<Properties>): Promise<Blocker[]> {
  const { cloud, properties: given } = context;
  const port = await routerPort(context);
  const served = port?.fixed_ips.filter(({ subnet_id }) => !given.subnet || subnet_id === given.subnet) ?? [];
  const found = served.map(async ({ subnet_id }) => {
    const [ips, router, subnet] = await Promise.all([
      listFloatingIps(cloud, { router_id: given.router }),
      new RestItem(routers, cloud, given.router).read<{ routes?: Route[] }>(),
      new RestItem(subnets, cloud, subnet_id).read(),
    ]);
    const isHit = (address: unknown): boolean => isWithin(address, rangeOf(subnet?.cidr));
    const needs = [gatewayAddressClaim(subnet_id), ANY_PORT_INTERFACE];
    const routes = (router?.routes ?? []).filter(({ nexthop }) => isHit(nexthop));
    // The ports of a subnet that goes get addresses on another, where their floating IPs can follow them.
    const goes = context.holdersOf(objectKey(subnet_id)).length > 0 && !(await context.isWanted(objectKey(subnet_id)));
    return [
      ...floatingBlockers(ips, goes ? [...needs, addressesBehind(given.router)] : needs, isHit),
      ...routes.map((route) => ({
        what: `the route to ${route.destination}`,
        heldBy: [routeKey(given.router, route)],
        needs,
      })),
    ];
  });
  return (await Promise.all(found)).flat();
}

export const routerInterface = defineResource({
  type: 'OS::Neutron::RouterInterface',
  description: 'Joins a router to a subnet.',
  service: 'network',
  properties,
  check: (context) => exactlyOne(context, 'subnet', 'port'),
  order: (context) => ({ provides: [...routesGiven(context, context.properties), legOf(context.properties.router)] }),
  claims: claimsOf,
  footprint: ({ properties: given }) => ({ is: physicalIdOf(given), keys: given.port ? [ANY_PORT_INTERFACE] : [] }),
  blockers: async (context, { kind }) => (kind === 'update' ? [] : blockersOf(context)),
  async release(context) {
    await remove(context);
    await context.record({ data: { isReleased: true } });
  },
  async reclaim(context) {
    await context.record({ data: { isReleased: undefined } });
    if (!(await routerPort(context))) await add(context);
  },
  usage: ({ subnet }) => ({ ports: subnet ? 1 : 0 }),
  deleteEffect: ({ properties: { port } }) => ({
    ...downtime('The subnet loses its route through the router.'),
    // Neutron deletes an interface's port, whoever made it.
    cascades: port ? [{ noun: 'port', physicalId: port }] : [],
  }),
  read: routerPort,
  usable: async (context) => context.physicalId !== undefined && (await routerPort(context)) !== undefined,

  ...byUniqueKey<Properties>({
    describe: ({ router, subnet, port }) => `An interface of the router ${router} on ${subnet || port}`,
    look: async (context) => ((await routerPort(context)) ? physicalIdOf(context.properties) : undefined),
    send: add,
  }),
  delete: remove,
});
