// Networks, ports and addresses.
import { type Data, numberOf, textOf } from '../read/data.js';
import { concrete, type Node } from '../topology/entities.js';
import { writtenAt } from '../topology/members.js';
import { fixedProperty, property } from '../topology/properties.js';
import { attribute, resource } from './hot.js';
import type { Writer } from './writer.js';

export const linked = (port: Node, relationship: string): Node | undefined => {
  const [link] = port.links(relationship);
  return link && concrete(link.target).node;
};

/** The id or the name of a network that is there already. One with a `cidr` is made. */
const existing = (network: Node): Data | undefined =>
  property(network, 'network_id') ??
  (property(network, 'cidr') === undefined ? property(network, 'network_name') : undefined);

export class Networks {
  private readonly ports = new Map<Node, Node[]>();
  private readonly subnets = new Map<Node, string>();
  private readonly routes = new Map<Node, string>();
  private readonly floating = new Map<Node, string>();

  constructor(private readonly writer: Writer) {
    const rank = (port: Node): number =>
      fixedProperty(port, 'is_default') ? -1 : (numberOf(fixedProperty(port, 'order')) ?? Number.MAX_SAFE_INTEGER);
    const ports = writer.solved.nodes.filter(({ kind }) => kind === 'port').sort((a, b) => rank(a) - rank(b));
    for (const port of ports) {
      const server = linked(port, 'network.BindsTo');
      if (server && server.kind !== 'server') port.doc.unsupported('a port that is bound to other than a Compute node');
      if (server) this.ports.set(server, [...(this.ports.get(server) ?? []), port]);
    }
  }

  addNetwork(node: Node, after: readonly string[]): readonly string[] {
    const { writer } = this;
    const subnet = writer.mapped(node, { cidr: 'cidr', gateway_ip: 'gateway_ip', enable_dhcp: 'dhcp_enabled' });
    const provider = writer.mapped(node, {
      network_type: 'network_type',
      physical_network: 'physical_network',
      segmentation_id: 'segmentation_id',
    });
    const [start, end] = [property(node, 'start_ip'), property(node, 'end_ip')];
    const isProvider = Object.values(provider.values).some((value) => value !== undefined);
    if (existing(node) !== undefined) {
      if (isProvider || [start, end, ...Object.values(subnet.values)].some((value) => value !== undefined))
        node.scope.world.findings.warn(
          node.doc,
          `"${node.name}" names a network that exists, so its other properties are not applied`,
        );
      return after;
    }
    if (subnet.values.cidr === undefined)
      node.doc.fail('A network needs a cidr, or the network_name or network_id of one that exists');
    if ((start === undefined) !== (end === undefined))
      node.doc.get('properties').fail('Give both start_ip and end_ip, or neither');
    const type = isProvider ? 'OS::Neutron::ProviderNet' : 'OS::Neutron::Net';
    const name = writer.add(
      node,
      '',
      type,
      { name: property(node, 'network_name'), ...provider.values },
      { after, parts: provider.parts },
    );
    const properties = {
      network: resource(name),
      ip_version: property(node, 'ip_version'),
      ...subnet.values,
      allocation_pools: start && [{ start, end }],
    };
    this.subnets.set(node, writer.add(node, 'subnet', 'OS::Neutron::Subnet', properties, { parts: subnet.parts }));
    return [this.subnets.get(node) as string];
  }

  idOf(network: Node): Data {
    return existing(network) ?? resource(this.writer.nameOf(network));
  }

  addPort(node: Node, after: readonly string[]): string[] {
    for (const name of ['ip_range_start', 'ip_range_end'])
      writtenAt(node, name)?.unsupported(
        `${name} on a port`,
        'Give the network start_ip and end_ip, or the port an ip_address.',
      );
    const network = linked(node, 'network.LinksTo');
    if (network?.kind !== 'network') return node.doc.unsupported('a port that is linked to other than a Network node');
    const address = property(node, 'ip_address');
    const properties = { network: this.idOf(network), fixed_ips: address && [{ ip_address: address }] };
    const draft = { after, parts: { fixed_ips: writtenAt(node, 'ip_address') } };
    return [this.writer.add(node, '', 'OS::Neutron::Port', properties, draft, linked(node, 'network.BindsTo'))];
  }

  /** For a server with no ports. */
  private networkOf(server: Node): Data {
    const named = fixedProperty(server.capabilities.get('endpoint'), 'network_name');
    const isRole = named === undefined || ['PRIVATE', 'PUBLIC'].includes(textOf(named));
    return property(server, 'network') ?? (isRole ? this.writer.setting('private_network', server.doc) : named);
  }

  portsOf(server: Node): readonly Node[] {
    return this.ports.get(server) ?? [];
  }

  interfacesOf(server: Node): object[] {
    const ports = this.ports.get(server)?.map((port) => ({ port: resource(this.writer.nameOf(port)) }));
    return ports ?? [{ network: this.networkOf(server) }];
  }

  /** Of a server, a port or a load balancer. */
  privateAddress(node: Node): Data {
    const port = node.kind === 'port' ? node : this.ports.get(node)?.[0];
    if (port) return attribute(this.writer.nameOf(port), 'fixed_ips', 0, 'ip_address');
    const name = this.writer.nameOf(node);
    return node.kind === 'balancer'
      ? attribute(name, 'vip_address')
      : attribute(name, 'networks', this.networkOf(node), 0);
  }

  /** The network of a server's first port, if this template makes it. */
  ownNetworkOf(server: Node | undefined): Node | undefined {
    const port = server && this.ports.get(server)?.[0];
    const network = port && linked(port, 'network.LinksTo');
    return network && existing(network) === undefined ? network : undefined;
  }

  noteSubnet(network: Node, name: string): void {
    this.subnets.set(network, name);
  }

  subnetOf(network: Node): Data {
    return resource(this.subnets.get(network) as string);
  }

  private routeOf(network: Node): string {
    const { writer } = this;
    const known = this.routes.get(network);
    if (known) return known;
    const gateway = { network: writer.setting('public_network', network.doc) };
    const comments = [`A public address on ${network.id} needs a way out.`];
    const router = writer.add(
      network,
      'router',
      'OS::Neutron::Router',
      { external_gateway_info: gateway },
      { comments },
    );
    const name = writer.add(network, 'route', 'OS::Neutron::RouterInterface', {
      router: resource(router),
      subnet: this.subnetOf(network),
    });
    this.routes.set(network, name);
    return name;
  }

  /** Of a server or a load balancer, which is on `network` if this template makes that. It is made when first asked for. */
  publicAddress(node: Node, network = this.ownNetworkOf(node)): Data {
    const { writer } = this;
    if (!this.floating.has(node)) {
      const [name, port] = [writer.nameOf(node), this.ports.get(node)?.[0]];
      const own = node.kind === 'balancer' ? attribute(name, 'vip_port_id') : port && resource(writer.nameOf(port));
      const port_id = own ?? attribute(name, 'addresses', this.networkOf(node), 0, 'port');
      const properties = { floating_network: writer.setting('public_network', node.doc), port_id };
      const draft = {
        after: network ? [this.routeOf(network)] : [],
        comments: [`The template asks for a public address of ${node.id}.`],
      };
      this.floating.set(node, writer.add(node, 'floating_ip', 'OS::Neutron::FloatingIP', properties, draft));
    }
    return attribute(this.floating.get(node) as string, 'floating_ip_address');
  }
}
