// Servers, and the groups that place them.
import { type Data, textOf } from '../read/data.js';
import { type Capability, concrete, type Node, serverOf } from '../topology/entities.js';
import type { Placement } from '../topology/policies.js';
import { fixedProperty, property } from '../topology/properties.js';
import { resource } from './hot.js';
import type { Networks } from './networks.js';
import { addAttachment } from './storage.js';
import type { Writer } from './writer.js';

/** A type derived from Compute may define these, and they then mean what they do in Nova. */
const PASSED_ON = ['name', 'key_name', 'availability_zone', 'config_drive', 'metadata', 'user_data'];

/** The servers on which a policy's targets run. */
export function serversOf(writer: Writer, { targets, doc }: Pick<Placement, 'targets' | 'doc'>): Node[] {
  const isWithin = (node: Node | undefined, target: Node): boolean =>
    node !== undefined && (node === target || isWithin(node.scope.outer, target));
  const servers = targets.flatMap((target) => {
    const nodes =
      target.kind === 'abstract'
        ? writer.solved.nodes.filter((node) => node !== target && isWithin(node, target))
        : [target];
    const found = nodes.flatMap((node) => serverOf(node) ?? []);
    return found.length > 0
      ? found
      : doc.unsupported(`this policy on "${target.name}", which runs on no server of this template`);
  });
  return [...new Set(servers)];
}

export const endpointsOf = (node: Node): Capability[] =>
  [...node.capabilities.values()].filter(({ type }) => type.is('Endpoint'));

export const isPublicEndpoint = (endpoint: Capability): boolean =>
  fixedProperty(endpoint, 'floating') === true ||
  (endpoint.node.kind !== 'balancer' && fixedProperty(endpoint, 'network_name') === 'PUBLIC');

export const isPublic = (node: Node): boolean => endpointsOf(node).some(isPublicEndpoint);

export class Servers {
  private readonly groups = new Map<Node, string>();
  private readonly zones = new Map<Node, Data>();

  constructor(
    private readonly writer: Writer,
    private readonly networks: Networks,
  ) {
    for (const policy of writer.solved.policies.placements)
      writer.scope.world.findings.attempt(() => this.place(policy));
  }

  private place(policy: Placement): void {
    const { hot } = this.writer;
    const { id, rule, zone, doc } = policy;
    const name = rule && hot.reserve(id);
    if (name)
      hot.resources.set(name, { body: { type: 'OS::Nova::ServerGroup', properties: { policies: [rule] } }, doc });
    for (const server of serversOf(this.writer, policy)) {
      if (name) this.groups.set(server, name);
      if (zone === undefined) continue;
      if (textOf(this.zones.get(server) ?? zone) !== textOf(zone))
        doc.fail(`Another policy puts "${server.name}" in another zone`);
      this.zones.set(server, zone);
    }
  }

  /** The properties of a server that come from outside its node: its key, its interfaces and its placement. */
  surroundingsOf(node: Node): Record<'key_name' | 'availability_zone' | 'networks' | 'scheduler_hints', unknown> {
    const { writer } = this;
    const group = this.groups.get(node);
    const hasKey = writer.scope.world.given.has('key_name') && !writer.scope.doc.get('inputs').get('key_name').isSet;
    return {
      key_name: property(node, 'key_name') ?? (hasKey ? writer.setting('key_name', node.doc) : undefined),
      availability_zone: this.zones.get(node) ?? property(node, 'availability_zone'),
      networks: this.networks.interfacesOf(node),
      scheduler_hints: group && { group: resource(group) },
    };
  }

  add(node: Node, after: readonly string[]): string[] {
    const { writer } = this;
    const { values, parts } = writer.mapped(node, Object.fromEntries(PASSED_ON.map((name) => [name, name])));
    const { flavor = 'any', image = 'any' } = writer.solved.sizes.get(node) ?? {};
    const secured = fixedProperty(node, 'security_groups');
    const properties = {
      flavor,
      image,
      ...values,
      ...this.surroundingsOf(node),
      security_groups: typeof secured === 'string' ? secured.split(/\s*,\s*/) : secured,
      // Always, since to add it later would replace the server.
      user_data_format: 'SOFTWARE_CONFIG',
    };
    const name = writer.add(node, '', 'OS::Nova::Server', properties, { after, parts });
    for (const address of ['private_address', 'public_address']) {
      const doc = node.assigned('attributes', address);
      if (doc)
        node.scope.world.findings.warn(doc, `"${node.name}" is a new server, and the cloud gives it its ${address}`);
    }
    return [name, ...node.links('AttachesTo').map((link) => addAttachment(writer, link, concrete(link.target).node))];
  }
}
