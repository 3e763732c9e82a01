import {
  type Context,
  type Document,
  downtime,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { ports } from '../neutron/api.js';
import type { Port } from '../neutron/port-settings.js';
import { namedResource } from '../shared/named-resource.js';
import { whenAllowed } from '../shared/patience.js';
import { RestItem } from '../shared/rest-item.js';
import { novaOutlook, servers } from './api.js';
import type { Server } from './server/machine.js';

type Properties = { server: string; port: string };

const pathOf = ({ properties }: ReadContext<Properties>): string =>
  `/servers/${segment(properties.server)}/os-interface`;

async function attachedPort({ cloud, properties }: ReadContext<Properties>): Promise<Port | undefined> {
  const port = await new RestItem(ports, cloud, properties.port).read<Port>();
  return port?.device_id === properties.server ? port : undefined;
}

/** Nova's view of the addresses lags behind Neutron's. */
async function isShown({ cloud, properties }: ReadContext<Properties>, { mac_address }: Document): Promise<boolean> {
  const addresses = (await new RestItem(servers, cloud, properties.server).read<Server>())?.addresses ?? {};
  return Object.values(addresses).some((list) => list.some((each) => each['OS-EXT-IPS-MAC:mac_addr'] === mac_address));
}

async function detach(context: Context<Properties>): Promise<void> {
  const [port, path] = [await attachedPort(context), `${pathOf(context)}/${segment(context.properties.port)}`];
  if (!port) return;
  await whenAllowed(context, novaOutlook, () => unlessGone(context.cloud.service(servers.service).delete(path)));
  await context.waitFor(
    `the port ${port.id} to be detached`,
    async () => !(await attachedPort(context)) && !(await isShown(context, port)),
  );
}

export const serverInterface = namedResource({
  type: 'OS::Nova::ServerInterface',
  description: 'Plugs a port into a server that is running.',
  service: servers.service,
  noun: 'interface',
  effects: { delete: downtime('The server loses this interface and its addresses.') },
  properties: {
    server: prop.idOf('nova.server', 'The server.').required(),
    port: prop.idOf('neutron.port', 'The port.').required(),
    tag: prop.string("The interface's tag in the guest's metadata."),
  },
  idOf: ({ server, port }) => `${server}/${port}`,
  // A server's `networks` claim a port under the same key.
  claims: ({ properties }) => [`port ${properties.port}`],
  affects: ({ properties }) => [['addresses', properties.server]],
  read: attachedPort,
  make(context) {
    const body = {
      interfaceAttachment: { port_id: context.properties.port, tag: context.properties.tag || undefined },
    };
    return whenAllowed(context, novaOutlook, () => context.cloud.service(servers.service).post(pathOf(context), body));
  },
  settle: (context) =>
    context.waitFor(`the server ${context.properties.server} to show its new addresses`, async () => {
      const port = await attachedPort(context);
      return port && (port.fixed_ips.length === 0 || isShown(context, port));
    }),
  remove: detach,
});
