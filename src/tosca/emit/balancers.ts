// A load balancer with one listener, and a member for each application.
import { textOf } from '../read/data.js';
import { concrete, type Node, serverOf } from '../topology/entities.js';
import { fixedProperty, property } from '../topology/properties.js';
import { resource } from './hot.js';
import type { Networks } from './networks.js';
import type { Writer } from './writer.js';

const PORTS = new Map([
  ['HTTP', 80],
  ['HTTPS', 443],
]);

const constant = (text: string): string => text.toUpperCase().replace(/[- ]/g, '_');

/** That of its first member, if this template makes it. */
export function balancerNetwork(networks: Networks, node: Node): Node | undefined {
  const [link] = node.links('RoutesTo');
  return networks.ownNetworkOf(link && serverOf(concrete(link.target).node));
}

export function addBalancer(
  writer: Writer,
  networks: Networks,
  node: Node,
  after: (member?: Node) => readonly string[],
): string[] {
  const client = node.capabilities.get('client');
  const members = node.links('RoutesTo').map((link) => ({ doc: link.doc, ...concrete(link.target) }));
  const protocol = constant(textOf(fixedProperty(client, 'protocol') ?? 'tcp'));
  const port = property(client, 'port') ?? PORTS.get(protocol) ?? property(members[0]?.capability, 'port');
  if (port === undefined) node.doc.fail(`"${node.name}" needs a port, in its capability "client"`);
  if (client?.assigned('properties', 'dns_name')) client.doc.unsupported('dns_name on an endpoint');
  const network = balancerNetwork(networks, node);
  const vip_subnet = network ? networks.subnetOf(network) : writer.setting('private_subnet', node.doc);
  const balancer = writer.add(node, '', 'OS::Octavia::LoadBalancer', { vip_subnet }, { after: after() });
  const listener = writer.add(node, 'listener', 'OS::Octavia::Listener', {
    loadbalancer: resource(balancer),
    protocol,
    protocol_port: port,
  });
  const lb_algorithm = constant(textOf(fixedProperty(node, 'algorithm') ?? 'round robin'));
  const pool = writer.add(node, 'pool', 'OS::Octavia::Pool', { listener: resource(listener), protocol, lb_algorithm });
  const added = members.map(({ node: member, capability, doc }) => {
    const server =
      serverOf(member) ?? doc.unsupported(`routing to "${member.name}", which runs on no server of this template`);
    const own = networks.ownNetworkOf(server);
    const properties = {
      pool: resource(pool),
      address: networks.privateAddress(server),
      protocol_port: property(capability, 'port') ?? port,
      subnet: own && networks.subnetOf(own),
    };
    return writer.add(
      node,
      `${member.id}_member`,
      'OS::Octavia::PoolMember',
      properties,
      { doc, after: after(member) },
      server,
    );
  });
  return [pool, ...added];
}
