// Adding and removing a router's interfaces and routes.

import { type Context, elevated, ok, type Route, route } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { text } from '../core/fields.js';
import { readBody, readForm } from '../core/form.js';
import type { Json } from '../core/store.js';
import { badCall, neutronDialect } from './dialect.js';
import { floatingIps } from './floating-ips.js';
import { holds, routesField, versionOf } from './ip.js';
import { type Port, ports } from './ports.js';
import {
  checkNoOverlap,
  INTERFACE,
  portsOf,
  type Router,
  routeKey,
  routers,
  type StaticRoute,
  subnetsOf,
} from './routers.js';
import { subnets } from './subnets.js';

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

function interfaceBody(context: Context, router: Router, port: Port): Json {
  const { subnet_id } = interfaceRequest(context);
  const subnet_ids = subnet_id ? [subnet_id] : port.fixed_ips.map((ip) => ip.subnet_id);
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
  // A network's IPv6 subnets share one port.
  const shared = portsOf(context, router, INTERFACE).find(
    (port) => port.network_id === subnet.network_id && port.fixed_ips.some((ip) => versionOf(ip.ip_address) === 6),
  );
  if (shared && subnet.ip_version === 6)
    return ports.update(elevated(context), shared, { fixed_ips: [...shared.fixed_ips, ...fixed_ips] });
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
  const kept = port_id ? [] : port.fixed_ips.filter((ip) => ip.subnet_id !== subnet_id);
  const leaving = { ...port, fixed_ips: port.fixed_ips.filter((ip) => !kept.includes(ip)) };
  for (const { id, cidr } of subnetsOf(context, [leaving])) {
    const refusal = `Router interface for subnet ${id} on router ${router.id} cannot be deleted, as it is required by one or more`;
    if (floatingIps.first(context, { _subnet_ids: id, router_id: router.id }))
      throw conflict(`${refusal} floating IPs.`, 'RouterInterfaceInUseByFloatingIP');
    if (router.routes.some(({ nexthop }) => holds(cidr, nexthop)))
      throw conflict(`${refusal} routes.`, 'RouterInterfaceInUseByRoute');
  }
  if (kept.length > 0) ports.update(elevated(context), port, { fixed_ips: kept });
  else ports.remove(context, port);
  return leaving;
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
      return ok(interfaceBody(context, router, change(context, router)));
    }),
  ),
  extraRoutesRoute('add'),
  extraRoutesRoute('remove'),
];
