import type { Collection, Owned } from '../core/collection.js';
import { type Context, elevated, ok, type Route, route } from '../core/context.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { flag, list, readBody, readForm, readOnly, shape, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { badCall, nameField, neutronCollection, neutronDialect } from './dialect.js';
import { floatingIps } from './floating-ips.js';
import { addressField, cidrsOverlap, holds, routesField } from './ip.js';
import { networks } from './networks.js';
import { type FixedIp, type Port, ports } from './ports.js';
import { checkQosPolicy } from './qos.js';
import { isExternal } from './rbac.js';
import { type Subnet, subnets } from './subnets.js';

interface Gateway extends Json {
  network_id?: string;
  enable_snat?: boolean;
  external_fixed_ips?: FixedIp[];
}

interface StaticRoute {
  destination: string;
  nexthop: string;
}

export interface Router extends Owned {
  external_gateway_info: Gateway | null;
  routes: StaticRoute[];
}

export const INTERFACE = 'network:router_interface';
const GATEWAY = 'network:router_gateway';

const portsOf = (context: Context, router: Router, device_owner?: string): Port[] =>
  ports.find(context, { device_id: router.id, ...(device_owner && { device_owner }) });

const subnetsOf = (context: Context, held: readonly Port[]): Subnet[] =>
  held.flatMap((port) => port.fixed_ips).flatMap((ip) => subnets.peek(context, ip.subnet_id) ?? []);

function checkNoOverlap(context: Context, router: Router, added: readonly Subnet[]): void {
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
  if (!context.caller.admin && (enable_snat === false || fixed_ips?.some((ip) => ip.ip_address))) {
    throw neutronDialect.forbidden(
      action,
      'router',
      `external_gateway_info:${enable_snat === false ? 'enable_snat' : 'external_fixed_ips'}`,
    );
  }
  let [port] = portsOf(context, router, GATEWAY);
  if (port && port.network_id !== network_id) {
    if (floatingIps.first(context, { router_id: router.id })) {
      throw conflict(
        `Gateway cannot be updated for router ${router.id}, since a gateway to external network ${port.network_id} is required by one or more floating IPs.`,
        'RouterExternalGatewayInUseByFloatingIp',
      );
    }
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

const routeKey = ({ destination, nexthop }: StaticRoute): string => `${destination} ${nexthop}`;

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

function interfaceRequest(context: Context): { subnet_id?: string; port_id?: string } {
  const fields = { subnet_id: text().nullable(), port_id: text().nullable() };
  const given = readForm(
    context,
    { dialect: neutronDialect, singular: 'router', fields, extensible: true },
    context.body ?? {},
  );
  if (!given.subnet_id && !given.port_id) throw badCall('router', 'Either subnet_id or port_id must be specified');
  return given;
}

function interfaceBody(router: Router, port: Port): Json {
  const subnet_ids = port.fixed_ips.map((ip) => ip.subnet_id);
  return {
    id: router.id,
    tenant_id: port.project_id,
    port_id: port.id,
    network_id: port.network_id,
    subnet_id: subnet_ids[0],
    subnet_ids,
  };
}

export function addInterface(context: Context, router: Router): Port {
  const { subnet_id, port_id } = interfaceRequest(context);
  const device = { device_id: router.id, device_owner: INTERFACE };
  if (subnet_id && port_id) throw badCall('router', 'Cannot specify both subnet-id and port-id');
  if (port_id) {
    const port = ports.own(context, port_id);
    if (port.device_id) {
      throw conflict(
        `Unable to complete operation on port ${port.id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
        'PortInUse',
      );
    }
    if (!port.fixed_ips.length) throw badCall('router', 'Router port must have at least one fixed IP');
    checkNoOverlap(context, router, subnetsOf(context, [port]));
    return ports.save(context, port, { ...device, _router_network_id: port.network_id });
  }
  const subnet = subnets.get(context, subnet_id);
  if (!subnet.gateway_ip) throw badCall('router', 'Subnet for router interface must have a gateway IP');
  if (!context.caller.admin && !subnets.isOwner(context, subnet)) {
    throw badCall(
      'router',
      `Cannot add interface to router because subnet ${subnet.id} is not owned by project making the request`,
    );
  }
  checkNoOverlap(context, router, [subnet]);
  const fixed_ips = [{ subnet_id, ip_address: subnet.gateway_ip }];
  return ports.create(
    elevated(context, router.project_id),
    { network_id: subnet.network_id, fixed_ips, ...device },
    { _router_network_id: subnet.network_id },
  );
}

function removeInterface(context: Context, router: Router): Port {
  const { subnet_id, port_id } = interfaceRequest(context);
  if (subnet_id) subnets.get(context, subnet_id);
  const port = portsOf(context, router, INTERFACE).find((one) =>
    port_id ? one.id === port_id : one.fixed_ips.some((ip) => ip.subnet_id === subnet_id),
  );
  if (!port) {
    throw port_id
      ? notFound(`Router ${router.id} does not have an interface with id ${port_id}`, 'RouterInterfaceNotFound')
      : notFound(`Router ${router.id} has no interface on subnet ${subnet_id}`, 'RouterInterfaceNotFoundForSubnet');
  }
  for (const { id, cidr } of subnetsOf(context, [port])) {
    const refusal = `Router interface for subnet ${id} on router ${router.id} cannot be deleted, as it is required by one or more`;
    if (floatingIps.first(context, { _subnet_ids: id, router_id: router.id }))
      throw conflict(`${refusal} floating IPs.`, 'RouterInterfaceInUseByFloatingIP');
    if (router.routes.some(({ nexthop }) => holds(cidr, nexthop)))
      throw conflict(`${refusal} routes.`, 'RouterInterfaceInUseByRoute');
  }
  ports.remove(context, port);
  return port;
}

function extraRoutesRoute(action: 'add' | 'remove'): Route {
  return route('PUT', `/routers/:id/${action}_extraroutes`, (context) => {
    const router = routers.own(context);
    const given = readBody<{ routes: StaticRoute[] }>(context, neutronDialect, 'router', {
      routes: routesField.default([]),
    }).routes;
    const named = new Set(given.map(routeKey));
    const others = router.routes.filter((one) => !named.has(routeKey(one)));
    return ok(
      routers.wrap(
        context,
        routers.update(context, router, { routes: action === 'add' ? [...others, ...given] : others }),
      ),
    );
  });
}

export const routerRoutes: Route[] = [
  ...Object.entries({ add: addInterface, remove: removeInterface }).map(([action, change]) =>
    route('PUT', `/routers/:id/${action}_router_interface`, (context) => {
      const router = routers.own(context);
      return ok(interfaceBody(router, change(context, router)));
    }),
  ),
  extraRoutesRoute('add'),
  extraRoutesRoute('remove'),
];
