import type { Collection, Owned } from '../core/collection.js';
import { type Context, elevated } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import { flag, list, readOnly, shape, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import type { FixedIp } from './allocation.js';
import { badCall, nameField, neutronCollection, neutronDialect } from './dialect.js';
import { addressField, cidrsOverlap, holds, routesField } from './ip.js';
import { networks } from './networks.js';
import { type Port, ports } from './ports.js';
import { checkQosPolicy } from './qos.js';
import { isExternal } from './rbac.js';
import { type Subnet, subnets } from './subnets.js';

interface Gateway extends Json {
  network_id?: string;
  enable_snat?: boolean;
  external_fixed_ips?: FixedIp[];
}

export interface StaticRoute {
  destination: string;
  nexthop: string;
}

export interface Router extends Owned {
  external_gateway_info: Gateway | null;
  routes: StaticRoute[];
}

export const INTERFACE = 'network:router_interface';
export const GATEWAY = 'network:router_gateway';

export const portsOf = (context: Context, router: Router, device_owner?: string): Port[] =>
  ports.find(context, { device_id: router.id, ...(device_owner && { device_owner }) });

export const subnetsOf = (context: Context, held: readonly Port[]): Subnet[] =>
  held.flatMap((port) => port.fixed_ips).flatMap((ip) => subnets.peek(context, ip.subnet_id) ?? []);

export function checkNoOverlap(context: Context, router: Router, added: readonly Subnet[]): void {
  for (const old of subnetsOf(context, portsOf(context, router))) {
    for (const { id, cidr } of added) {
      if (old.id === id) throw badCall('router', `Router already has a port on subnet ${id}`);
      if (cidrsOverlap(old.cidr, cidr))
        throw badCall('router', `Cidr ${cidr} of subnet ${id} overlaps with cidr ${old.cidr} of subnet ${old.id}`);
    }
  }
}

function setGateway(context: Context, router: Router, action: string): void {
  const { network_id, external_fixed_ips: fixed_ips, enable_snat, ...rest } = router.external_gateway_info ?? {};
  const reserved = ['enable_snat', 'external_fixed_ips'].find((name) => name in (router.external_gateway_info ?? {}));
  if (reserved && !context.caller.admin)
    throw neutronDialect.forbidden(action, 'router', `external_gateway_info:${reserved}`);
  let [port] = portsOf(context, router, GATEWAY);
  if (port && port.network_id !== network_id) {
    ports.remove(context, port);
    port = undefined;
  }
  router.external_gateway_info = null;
  if (!network_id) return;
  if (!isExternal(context, networks.get(context, network_id).id))
    throw badCall('router', `Network ${network_id} is not an external network`);
  checkQosPolicy(context, rest);
  const addresses = fixed_ips?.length ? { fixed_ips } : {};
  if (port) port = ports.update(elevated(context), port, addresses);
  else {
    checkNoOverlap(context, router, subnets.find(context, { network_id }));
    port = ports.create(elevated(context, ''), {
      network_id,
      device_id: router.id,
      device_owner: GATEWAY,
      ...addresses,
    });
  }
  router.external_gateway_info = {
    network_id,
    external_fixed_ips: port.fixed_ips,
    enable_snat: enable_snat ?? true,
    ...rest,
  };
}

export const routeKey = ({ destination, nexthop }: StaticRoute): string => `${destination} ${nexthop}`;

function checkRoutes(context: Context, router: Router): void {
  const held = portsOf(context, router);
  const connected = subnetsOf(context, held);
  if (new Set(router.routes.map(routeKey)).size < router.routes.length)
    throw neutronDialect.badField('routes', 'Duplicate hostroute');
  for (const { nexthop } of router.routes) {
    const isOwn = held.some((port) => port.fixed_ips.some((ip) => ip.ip_address === nexthop));
    if (!isOwn && connected.some(({ cidr }) => holds(cidr, nexthop))) continue;
    const reason = isOwn ? 'the nexthop is used by router' : 'the nexthop is not connected with router';
    throw badRequest(`Invalid format for routes: ${JSON.stringify(router.routes)}, ${reason}`, 'InvalidRoutes');
  }
}

export const routers: Collection<Router> = neutronCollection<Router>({
  kind: 'routers',
  singular: 'router',
  title: 'Router',
  fields: {
    name: nameField,
    admin_state_up: flag().default(true),
    status: readOnly('ACTIVE'),
    external_gateway_info: shape({
      network_id: text(),
      enable_snat: flag(),
      external_fixed_ips: list(shape({ subnet_id: text(), ip_address: addressField })).nullable(),
      qos_policy_id: text().nullable(),
    }).default(null),
    routes: routesField.default([]).nullable().updateOnly(),
    distributed: flag().default(false).adminOnly(),
    ha: flag().default(false).adminOnly(),
    availability_zone_hints: list(text()).default([]).fixed(),
    availability_zones: readOnly([]),
    flavor_id: text().default(null).fixed(),
  },
  creating: (context, router) => setGateway(context, router, 'create'),
  updating(context, router, _before, changes) {
    if ('external_gateway_info' in changes) setGateway(context, router, 'update');
    router.routes ??= [];
    if (changes.routes) checkRoutes(context, router);
  },
  deleting(context, router) {
    const attached = portsOf(context, router, INTERFACE).map(({ id }) => id);
    if (attached.length)
      throw conflict(`Router ${router.id} has ports still attached: ${attached.join(', ')}`, 'RouterInUse');
  },
  removed: (context, { id }) => ports.removeAll(context, { device_id: id, device_owner: GATEWAY }),
});
