// The attributes that the cloud gives values.
import type { Data } from '../read/data.js';
import { Capability, type Entity, Node, Scope, serverOf } from '../topology/entities.js';
import { writtenAt } from '../topology/members.js';
import { balancerNetwork } from './balancers.js';
import { attribute, resource } from './hot.js';
import type { Networks } from './networks.js';
import { isPublic } from './servers.js';
import { volumeId } from './storage.js';
import type { Writer } from './writer.js';

export const publicAddressOf = (networks: Networks, node: Node): Data =>
  node.kind === 'balancer'
    ? networks.publicAddress(node, balancerNetwork(networks, node))
    : networks.publicAddress(node);

export function cloudAttribute(writer: Writer, networks: Networks, entity: Entity, name: string): Data | undefined {
  if (entity instanceof Capability) {
    const holder = entity.node.kind === 'balancer' ? entity.node : serverOf(entity.node);
    if (!holder || name !== 'ip_address' || !entity.type.is('Endpoint')) return undefined;
    return isPublic(entity.node) && entity.type.is('Endpoint.Public')
      ? publicAddressOf(networks, holder)
      : networks.privateAddress(holder);
  }
  if (name === 'tosca_name') return entity.name;
  if (!(entity instanceof Node)) return undefined;
  const { kind, substitute } = entity;
  const main = writer.nameOf(entity);
  const isProvided = substitute !== undefined && !(substitute instanceof Scope);
  if (name === 'state') return 'started';
  if (name === 'tosca_id' || (name === 'id' && entity.nativeKind && !writtenAt(entity, name))) {
    if (kind === 'volume') return volumeId(writer, entity);
    if (kind === 'network') return networks.idOf(entity);
    return isProvided || (kind !== 'software' && kind !== 'abstract') ? resource(main) : entity.id;
  }
  if (isProvided)
    return writtenAt(entity, name) || !entity.definitions('attributes').has(name) ? undefined : attribute(main, name);
  switch (`${kind} ${name}`) {
    case 'server private_address':
    case 'balancer private_address':
    case 'port ip_address':
      return networks.privateAddress(entity);
    case 'server public_address':
    case 'balancer public_address':
      return publicAddressOf(networks, entity);
    case 'server networks':
    case 'server ports':
      return entity.doc.unsupported(`the attribute "${name}" of a server`, 'Read ip_address from a Port node.');
    case 'volume volume_id':
      return volumeId(writer, entity);
    case 'network network_id':
      return networks.idOf(entity);
    default:
      return undefined;
  }
}
