import { isIP } from 'node:net';
import { type Attribute, attr, CloudError, type Document, type ReadContext, segment } from '../../../plugin/index.js';
import { networks } from '../../neutron/api.js';
import { type Port, subnetsOfPort } from '../../neutron/port-settings.js';
import { isUuid } from '../../shared/finder.js';
import { idOf } from '../../shared/identity.js';
import { RestItem } from '../../shared/rest-item.js';
import { serverAgentSettings, takesDeployments } from './agent.js';
import { firstAddress, type Server } from './machine.js';
import { portsOf } from './ports.js';
import type { Properties } from './properties.js';

type Read = ReadContext<Properties>;

const CONSOLE_PROTOCOLS = {
  novnc: 'vnc',
  xvpvnc: 'vnc',
  'spice-html5': 'spice',
  'rdp-html5': 'rdp',
  serial: 'serial',
  webmks: 'mks',
};

/** The server's ports in the order of its interfaces, each with its network. */
async function plugs(context: Read, server: Server): Promise<{ port: Port; network: Document }[]> {
  const macs = Object.values(server.addresses).flatMap((list) => list.map((each) => each['OS-EXT-IPS-MAC:mac_addr']));
  const all = (await portsOf(context)).toSorted((a, b) => macs.indexOf(a.mac_address) - macs.indexOf(b.mac_address));
  return Promise.all(
    all.map(async (port) => ({ port, network: await new RestItem(networks, context.cloud, port.network_id).get() })),
  );
}

/** Lists under both the name and the id of their network. */
function byNetwork<T>(lists: readonly (readonly [network: Document, items: readonly T[]])[]): Map<unknown, T[]> {
  const grouped = new Map<unknown, T[]>();
  for (const member of ['name', 'id']) {
    for (const [network, items] of lists)
      grouped.set(network[member], [...(grouped.get(network[member]) ?? []), ...items]);
  }
  return grouped;
}

/** A port's fixed addresses, and then its floating ones. */
async function addressesOf({ cloud }: Read, port: Port, more: Document = {}): Promise<Document[]> {
  const floating = await cloud.service('network').list('/floatingips', 'floatingips', { query: { port_id: port.id } });
  const entry = (addr: string, type: string): Document => ({
    addr,
    version: isIP(addr),
    'OS-EXT-IPS:type': type,
    'OS-EXT-IPS-MAC:mac_addr': port.mac_address,
  });
  return [
    ...port.fixed_ips.map(({ ip_address }) => ({ ...entry(ip_address, 'fixed'), port: port.id, ...more })),
    ...floating.map((each) => ({ ...entry(String(each.floating_ip_address), 'floating'), port: null })),
  ];
}

function perNetwork(
  itemsOf: (context: Read, port: Port, network: Document) => Promise<unknown[]>,
): (context: Read, document: () => Promise<Document>) => Promise<unknown> {
  return async (context, document) => {
    const all = await plugs(context, (await document()) as Server);
    const lists = all.map(async ({ port, network }) => [network, await itemsOf(context, port, network)] as const);
    return byNetwork(await Promise.all(lists));
  };
}

async function consoleUrls(context: Read): Promise<Record<string, string>> {
  const urls = Object.entries(CONSOLE_PROTOCOLS).map(async ([type, protocol]) => {
    const path = `/servers/${segment(idOf(context))}/remote-consoles`;
    const body = { remote_console: { protocol, type } };
    try {
      const reply = await context.cloud.service('compute').post<{ remote_console: { url: string } }>(path, body);
      return [type, reply.remote_console.url];
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      return [type, `Cannot get console url: ${error.message}`];
    }
  });
  return Object.fromEntries(await Promise.all(urls));
}

/** Whether a change to a port, a network or a floating IP can alter this part of a map from networks to addresses. */
function followsAddresses(kind: string, [network, index]: readonly unknown[]): boolean {
  if (kind === 'name') return !isUuid(String(network));
  // A port's floating addresses come after its fixed ones.
  return kind === 'floating IP' ? Number(index) !== 0 : kind === 'addresses';
}

const NETWORKS = ['networks'];

export const attributes: Record<string, Attribute<Properties>> = {
  ...attr.cached({
    name: ['string', 'Its name.', ['name']],
    accessIPv4: ['string', 'An IPv4 address that somebody has noted on it.', []],
    accessIPv6: ['string', 'An IPv6 address that somebody has noted on it.', []],
    tags: ['list', 'Its tags.', ['tags']],
  }),
  instance_name: attr.field('stable', 'OS-EXT-SRV-ATTR:instance_name', {
    kind: 'string',
    description: "The hypervisor's name for it, which only an administrator sees.",
  }),
  addresses: {
    kind: 'map',
    description: 'Its addresses in detail, by the name and the id of each network.',
    freshness: 'cached',
    dependsOn: NETWORKS,
    follows: (kind, path) =>
      kind === 'settings' ? path[2] !== 'addr' && path[2] !== 'port' : followsAddresses(kind, path),
    fetch: perNetwork(async (context, port, network) =>
      addressesOf(context, port, { subnets: await subnetsOfPort(context.cloud, port), network }),
    ),
  },
  networks: {
    kind: 'map',
    description: 'Its addresses, by the name and the id of each network.',
    freshness: 'cached',
    dependsOn: NETWORKS,
    follows: followsAddresses,
    fetch: perNetwork(async (context, port) => (await addressesOf(context, port)).map(({ addr }) => addr)),
  },
  first_address: {
    kind: 'string',
    description: 'One of its addresses. Prefer "networks".',
    freshness: 'cached',
    dependsOn: NETWORKS,
    follows: (kind) => kind === 'addresses',
    fetch: async (_context, document) => firstAddress((await document()) as Server) ?? '',
  },
  console_urls: {
    kind: 'map',
    description: 'The URL of each kind of console. Nova makes them when they are asked for, and they need no login.',
    secret: true,
    onRequest: true,
    freshness: 'cached',
    fetch: consoleUrls,
  },
  os_collect_config: {
    kind: 'map',
    description: 'The settings of the agent that polls for deployments.',
    secret: true,
    compute: (state) => (takesDeployments(state) ? serverAgentSettings(state) : {}),
  },
};
