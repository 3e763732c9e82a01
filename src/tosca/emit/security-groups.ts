// Security groups that open the ports of a server's endpoints.

import { stringifyJson } from '../../template/index.js';
import { type Data, textOf, toValue } from '../read/data.js';
import { type Capability, concrete, type Node, serverOf } from '../topology/entities.js';
import { switchFlag } from '../topology/inputs.js';
import { writtenAt } from '../topology/members.js';
import { fixedProperty, property } from '../topology/properties.js';
import { resource } from './hot.js';
import type { Networks } from './networks.js';
import { endpointsOf, isPublicEndpoint } from './servers.js';
import type { Writer } from './writer.js';

const SWITCH = 'open_endpoints';
const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];
const USUAL_PORTS = new Map([
  ['http', 80],
  ['https', 443],
  ['ssh', 22],
]);

interface Ports {
  readonly protocol: string;
  readonly port_range_min?: Data;
  readonly port_range_max?: Data;
}

function portsOf(endpoint: Capability): Ports[] {
  const [port, specs] = [property(endpoint, 'port'), property(endpoint, 'ports')];
  const listed = Array.from(specs instanceof Map ? specs.values() : [], (spec): Ports[] => {
    if (!(spec instanceof Map)) return [];
    const protocol = textOf(spec.get('protocol'));
    const ports = spec.get('target') ?? spec.get('target_range') ?? spec.get('source') ?? spec.get('source_range');
    if (protocol === 'igmp') return [{ protocol }];
    const [low, high] = Array.isArray(ports) ? ports : [ports, ports];
    return low === undefined
      ? []
      : [{ protocol, port_range_min: low, port_range_max: high === 'UNBOUNDED' ? 65_535 : high }];
  }).flat();
  // The protocol is an application's, such as http, unless it is udp.
  const named = textOf(fixedProperty(endpoint, 'protocol') ?? 'tcp').toLowerCase();
  const only = port ?? (listed.length > 0 ? undefined : USUAL_PORTS.get(named));
  if (only === undefined) return listed;
  return [{ protocol: named === 'udp' ? 'udp' : 'tcp', port_range_min: only, port_range_max: only }, ...listed];
}

/** Who may reach an endpoint, beyond the project's other servers, which the default group lets in. */
function sourcesOf(endpoint: Capability, network: Node | undefined, isBalanced: boolean): object[] {
  if (isPublicEndpoint(endpoint)) return [{ remote_ip_prefix: '0.0.0.0/0' }];
  const cidr = property(network, 'cidr');
  if (cidr !== undefined)
    return [{ remote_ip_prefix: cidr, ethertype: fixedProperty(network, 'ip_version') === 6 ? 'IPv6' : undefined }];
  return isBalanced ? PRIVATE_RANGES.map((remote_ip_prefix) => ({ remote_ip_prefix })) : [];
}

/** A stack whose earlier choices lack this one was made with no groups, and to add one may replace a server. */
function isWanted({ scope, earlier, choices }: Writer): boolean {
  const asked = switchFlag(scope, SWITCH, 'Whether security groups open the ports of endpoints.', scope.doc);
  const wanted = asked ?? (earlier.size === 0 || earlier.has(SWITCH));
  if (wanted) choices.set(SWITCH, 'true');
  return wanted;
}

export function addSecurityGroups(writer: Writer, networks: Networks): void {
  const { nodes } = writer.solved;
  if (!nodes.some(({ kind, isNfv }) => kind === 'server' && !isNfv) || !isWanted(writer)) return;
  const balanced = new Set(
    nodes
      .filter(({ kind }) => kind === 'balancer')
      .flatMap((node) => node.links('RoutesTo').map(({ target }) => concrete(target).capability)),
  );
  const rules = new Map<Node, Map<string, object>>();
  for (const endpoint of nodes.filter(({ kind }) => kind !== 'abstract').flatMap(endpointsOf)) {
    const server = serverOf(endpoint.node);
    if (!server || server.isNfv || writtenAt(server, 'security_groups')) continue;
    const sources = sourcesOf(endpoint, networks.ownNetworkOf(server), balanced.has(endpoint));
    if (sources.length === 0 || fixedProperty(endpoint, 'initiator') === 'target') continue;
    for (const rule of portsOf(endpoint).flatMap((ports) => sources.map((source) => ({ ...ports, ...source }))))
      rules.set(server, (rules.get(server) ?? new Map()).set(stringifyJson(toValue(rule)), rule));
  }
  for (const [server, distinct] of rules) {
    const comments = [`Opens the endpoints on ${server.id}.`];
    const group = writer.add(
      server,
      'security_group',
      'OS::Neutron::SecurityGroup',
      { rules: [...distinct.values()] },
      { comments },
      null,
    );
    // The first port has the addresses that the endpoints report.
    const holder = writer.hot.resources.get(writer.nameOf(networks.portsOf(server)[0] ?? server));
    if (holder) holder.body.properties.security_groups = ['default', resource(group)];
  }
}
