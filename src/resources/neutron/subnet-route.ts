// Routes that resources add to a subnet. Neutron takes only the whole list, so a change names the revision that it read.
// Neutron lets calls that overlap pass that check, so this process also sends them one at a time.
import { type Context, type Document, downtime, hasStatus, prop, type ReadContext } from '../../plugin/index.js';
import { namedKey, namedResource } from '../shared/named-resource.js';
import { queued } from '../shared/queue.js';
import { RestItem } from '../shared/rest-item.js';
import { subnets } from './api.js';
import { networkOf, type Route } from './keys.js';
import { canonicalIp } from './port-settings.js';

const TYPE = 'OS::Neutron::SubnetRoute';
const NOUN = 'host route';

type Properties = Route & { subnet: string };

const routeId = ({ subnet, destination, nexthop }: Properties): string =>
  `${subnet}:${networkOf(destination)}:${canonicalIp(nexthop)}`;
const isSame = (route: Route, given: Properties): boolean => routeId({ ...given, ...route }) === routeId(given);

export const hostRouteKey = (subnet: unknown, route: Route): string =>
  namedKey(NOUN, routeId({ ...route, subnet: String(subnet) }));

/** Those of a subnet's routes that are resources of their own, and that it does not list itself. */
export async function routesApart(
  context: ReadContext<unknown>,
  subnet: Document,
  listed: readonly Route[] = [],
): Promise<Route[]> {
  const held = (subnet.host_routes ?? []) as Route[];
  const recorded = held.length > 0 ? await context.recordedIds(TYPE) : undefined;
  return held.filter((route) => {
    const whole = { ...route, subnet: String(subnet.id) };
    return recorded?.has(routeId(whole)) && !listed.some((each) => isSame(each, whole));
  });
}

function setRoute(context: Context<Properties>, isWanted: boolean): Promise<unknown> {
  const { subnet, destination, nexthop } = context.properties;
  const item = new RestItem(subnets, context.cloud, subnet);
  const attempt = async (): Promise<Document | undefined> => {
    const { host_routes: held, revision_number } = await item.get<{ host_routes: Route[]; revision_number: number }>();
    const others = held.filter((route) => !isSame(route, context.properties));
    const host_routes = isWanted ? [...others, { destination, nexthop }] : others;
    const headers = { 'if-match': `revision_number=${revision_number}` };
    return item.service.put(item.path, { subnet: { host_routes } }, { headers }).catch((error) => {
      if (!hasStatus(error, 412)) throw error;
      return undefined;
    });
  };
  return queued(subnet, context.signal, () => context.waitFor(`the subnet ${subnet} to take a route`, attempt));
}

export const subnetRoute = namedResource({
  type: TYPE,
  description: "One route for a subnet's hosts. Its other routes stay.",
  service: subnets.service,
  noun: NOUN,
  effects: { delete: downtime("The subnet's hosts lose a route.") },
  properties: {
    subnet: prop.idOf('neutron.subnet', 'The subnet.').required(),
    destination: prop.string('Where it leads.').required().constraint('net_cidr'),
    nexthop: prop.string('The address to go through.').required().constraint('ip_addr'),
  },
  idOf: routeId,
  affects: ({ properties }) => [['settings', properties.subnet]],
  async read({ cloud, properties }) {
    const subnet = await new RestItem(subnets, cloud, properties.subnet).read<{ host_routes: Route[] }>();
    return subnet?.host_routes.find((route) => isSame(route, properties));
  },
  make: (context) => setRoute(context, true),
  remove: (context) => setRoute(context, false),
});
