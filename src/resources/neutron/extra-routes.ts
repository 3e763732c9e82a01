// Routes that resources add to a router. Neutron adds and removes them atomically, so several may share a router.
import { type Context, defineResource, downtime, prop, type ReadContext, unlessGone } from '../../plugin/index.js';
import { effectHandlers, whenItemLeaves } from '../shared/effects.js';
import { RestItem } from '../shared/rest-item.js';
import { routers } from './api.js';
import { type Route, routeKey } from './keys.js';
import { legOf } from './order.js';

const keyOf = (route: Route): string => routeKey('', route);

function among(routes: readonly Route[]): (route: Route) => boolean {
  const keys = new Set(routes.map(keyOf));
  return (route) => keys.has(keyOf(route));
}

async function routesOf({ cloud }: ReadContext<unknown>, router: string): Promise<Route[] | undefined> {
  return (await new RestItem(routers, cloud, router).read<{ routes: Route[] }>())?.routes;
}

/** The resource's own routes are recorded before they are added, and only if the router lacked them. */
async function setRoutes(
  context: Context<unknown>,
  router: string,
  wanted: readonly Route[],
  adopted: readonly Route[] = [],
  mayLend = true,
): Promise<void> {
  const { service, path } = new RestItem(routers, context.cloud, router);
  const own = (context.data.routes as Route[] | undefined) ?? adopted;
  const held = (await routesOf(context, router)) ?? [];
  const [isOwn, isHeld, isWanted] = [among(own), among(held), among(wanted)];
  const taken = wanted.find(
    (route) => isHeld(route) && !isOwn(route) && !context.holdersOf(routeKey(router, route)).length,
  );
  if (taken) {
    throw new Error(
      `The router ${router} already has a route to ${taken.destination} through ${taken.nexthop}, and not from this resource.`,
    );
  }
  await context.record({ data: { routes: [...own, ...wanted] } });
  const [stale, lent]: [Route[], Route[]] = [[], []];
  for (const route of held.filter((each) => isOwn(each) && !isWanted(each)))
    (mayLend && (await context.isWanted(routeKey(router, route))) ? lent : stale).push(route);
  const missing = wanted.filter((route) => !isHeld(route));
  if (stale.length > 0) await unlessGone(service.put(`${path}/remove_extraroutes`, { router: { routes: stale } }));
  if (missing.length > 0) await service.put(`${path}/add_extraroutes`, { router: { routes: missing } });
  await context.record({ data: { routes: [...wanted, ...lent] } });
}

async function removeRoutes(context: Context<unknown>, router: string, routes: readonly Route[]): Promise<void> {
  await setRoutes(context, router, [], context.physicalId === undefined ? [] : routes);
}

const router = prop.idOf('neutron.router', 'The router.').required();
const destination = prop.string('The block of addresses that it leads to.').required();
const nexthop = prop.string('The address to go through.').required();

const routeOf = (given: Route): Route => ({ destination: given.destination, nexthop: given.nexthop });

const UNROUTED = downtime('The router loses a route.');

export const extraRoute = defineResource({
  type: 'OS::Neutron::ExtraRoute',
  description: 'One static route of a router.',
  service: 'network',
  ...effectHandlers({ delete: UNROUTED }),
  properties: { router_id: router, destination, nexthop },
  order: ({ properties }) => ({ after: [legOf(properties.router_id)] }),
  claims: ({ properties }) => [routeKey(properties.router_id, properties)],
  footprint: ({ properties }) => ({ is: routeKey(properties.router_id, properties) }),
  release: (context) => setRoutes(context, context.properties.router_id, [], [routeOf(context.properties)], false),
  reclaim: (context) => setRoutes(context, context.properties.router_id, [routeOf(context.properties)]),
  async create(context) {
    const given = context.properties;
    await setRoutes(context, given.router_id, [routeOf(given)]);
    await context.record({ physicalId: `${given.router_id}:${given.destination}:${given.nexthop}` });
  },
  delete: (context) => removeRoutes(context, context.properties.router_id, [routeOf(context.properties)]),
  read: async (context) => (await routesOf(context, context.properties.router_id))?.find(among([context.properties])),
});

const route = prop.object('A route.', {
  destination: destination.constraint('net_cidr'),
  nexthop: nexthop.constraint('ip_addr'),
});

export const extraRouteSet = defineResource({
  type: 'OS::Neutron::ExtraRouteSet',
  description: 'Static routes of a router. Its other routes stay.',
  service: 'network',
  ...effectHandlers({ delete: UNROUTED, update: { routes: whenItemLeaves(UNROUTED) } }),
  properties: { router, routes: prop.list('The routes.', route).default([]).updatable() },
  order: ({ properties }) => ({ after: [legOf(properties.router)] }),
  footprint: ({ properties }) => ({
    has: { routes: properties.routes.map((each) => routeKey(properties.router, each)) },
  }),
  release(context, keys) {
    const { router, routes } = context.properties;
    const own = (context.data.routes as Route[] | undefined) ?? routes;
    return setRoutes(
      context,
      router,
      own.filter((each) => !keys.includes(routeKey(router, each))),
      routes,
      false,
    );
  },
  reclaim: (context) => setRoutes(context, context.properties.router, context.properties.routes),
  usable: async () => true,
  // The properties stand in for a record of its routes.
  handover: { sharesId: true, adopt: () => {} },
  async create(context) {
    await setRoutes(context, context.properties.router, context.properties.routes);
    await context.record({ physicalId: context.properties.router });
  },
  update: (context, { previous }) =>
    setRoutes(context, context.properties.router, context.properties.routes, previous.routes),
  delete: (context) => removeRoutes(context, context.properties.router, context.properties.routes),
  async observe(context) {
    const held = await routesOf(context, context.properties.router);
    return held && { routes: context.properties.routes.filter(among(held)) };
  },
});
