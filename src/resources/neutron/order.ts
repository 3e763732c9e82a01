// Neutron's hidden ordering rules, as keys.
import type { Key, OrderContext } from '../../plugin/index.js';
import { mapsIn } from '../shared/checks.js';

type Siblings = Pick<OrderContext<unknown>, 'sibling'>;

export const subnetOf = (network: unknown): Key => ['subnet', network];
export const gatewayTo = (network: unknown): Key => ['gateway', network];
/** For a floating IP that does not say which network it is on. */
export const ANY_NETWORK = '*';
/** An interface or the gateway of a router. */
export const legOf = (router: unknown): Key => ['leg', router];
const routeToSubnet = (subnet: unknown): Key => ['route to subnet', subnet];
const routeToNetwork = (network: unknown): Key => ['route to network', network];

/** Where something is plugged in: an entry of a server's `networks` has this shape. */
export interface Plug {
  readonly network?: unknown;
  readonly subnet?: unknown;
  readonly port?: unknown;
}

/** The subnets and networks behind a plug, as far as the template shows them. */
function placesOf(context: Siblings, plug: Plug): Plug[] {
  const port = context.sibling(plug.port)?.properties;
  if (!port)
    return [{ subnet: plug.subnet, network: plug.network ?? context.sibling(plug.subnet)?.properties.network }];

  const addresses = mapsIn(port.fixed_ips);
  return (addresses.length > 0 ? addresses : [{}]).map(({ subnet }: Plug) => ({ subnet, network: port.network }));
}

/** What a router interface on this plug provides. */
export function routesGiven(context: Siblings, plug: Plug): Key[] {
  return placesOf(context, plug).flatMap(({ subnet, network }) => [routeToSubnet(subnet), routeToNetwork(network)]);
}

/** What a floating IP for this plug comes after. */
export function routesNeeded(context: Siblings, plug: Plug): Key[] {
  return placesOf(context, plug).map(({ subnet, network }) =>
    subnet ? routeToSubnet(subnet) : routeToNetwork(network),
  );
}
