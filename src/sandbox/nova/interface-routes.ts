// Attaching ports to a server, and detaching them.

import { accepted, type Context, ok, param, type Route, route, since } from '../core/context.js';
import { badRequest, notFound, raise } from '../core/fault.js';
import { list, shape, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Json } from '../core/store.js';
import { addressField } from '../neutron/ip.js';
import type { Port } from '../neutron/ports.js';
import { novaDialect } from './dialect.js';
import { onlyNetwork, plug, portsOf, unplug } from './interfaces.js';
import { tagField } from './server-fields.js';
import { servers } from './servers.js';
import { requireState, type Server } from './state.js';

function view(context: Context, port: Port): Json {
  const { network_id, id, mac_address, status, fixed_ips } = port;
  return {
    net_id: network_id,
    port_id: id,
    mac_addr: mac_address,
    port_state: status,
    fixed_ips,
    ...since(context, 70, { tag: port._tag ?? null }),
  };
}

function attached(context: Context, server: Server): Port {
  const id = param(context, 'port_id');
  return portsOf(context, server).find((port) => port.id === id) ?? raise(notFound(`Port ${id} is not attached`));
}

function attach(context: Context): Port {
  const server = servers.own(context);
  const fields = {
    port_id: text(),
    net_id: text(),
    fixed_ips: list(shape({ ip_address: addressField.required() }), 1),
    tag: tagField.since(49),
  };
  const given = readBody<{ port_id?: string; net_id?: string; fixed_ips?: { ip_address: string }[]; tag?: string }>(
    context,
    novaDialect,
    'interfaceAttachment',
    fields,
  );
  if (given.port_id && given.net_id) throw badRequest('Must not input both network_id and port_id');
  if (given.fixed_ips && !given.net_id) throw badRequest('Must input network_id when request IP address');
  requireState(context, server, 'attach_interface', ['active', 'paused', 'stopped']);
  const uuid = given.port_id ? undefined : (given.net_id ?? onlyNetwork(context, server)?.id);
  // A port made now gets the default security group, not those that the server booted with.
  const port = plug(
    context,
    { ...server, security_groups: [] },
    { uuid, port: given.port_id, fixed_ip: given.fixed_ips?.[0]?.ip_address, tag: given.tag },
  );
  servers.save(context, server);
  return port;
}

const PATH = '/servers/:id/os-interface';

export const interfaceRoutes: Route[] = [
  route('GET', PATH, (context) =>
    ok({ interfaceAttachments: portsOf(context, servers.get(context)).map((port) => view(context, port)) }),
  ),
  route('POST', PATH, (context) => ok({ interfaceAttachment: view(context, attach(context)) })),
  route('GET', `${PATH}/:port_id`, (context) =>
    ok({ interfaceAttachment: view(context, attached(context, servers.get(context))) }),
  ),
  route('DELETE', `${PATH}/:port_id`, (context) => {
    const server = servers.own(context);
    requireState(context, server, 'detach_interface', ['active', 'paused', 'stopped']);
    unplug(context, server, attached(context, server));
    return accepted();
  }),
];
