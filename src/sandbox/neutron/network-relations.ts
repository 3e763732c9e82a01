// What segments, subnets and ports mean for their networks and pools.

import { type Relation, relate } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import type { Json } from '../core/store.js';
import { invalidInput } from './dialect.js';
import { type Network, networks } from './networks.js';
import { ports } from './ports.js';
import { providerFields } from './provider.js';
import { isExternal } from './rbac.js';
import { createSegments, providerView, segments } from './segments.js';
import { subnetPools } from './subnet-pools.js';
import { type Subnet, subnets } from './subnets.js';

const PHYSICAL_MTU = 1500;
const TUNNEL_MTU = 1450;

function checkMtu(context: Context, network: Network): void {
  const tunnelled = segments.find(context, { network_id: network.id }).some((segment) => !segment.physical_network);
  const most = tunnelled ? TUNNEL_MTU : PHYSICAL_MTU;
  network.mtu ||= most;
  if (network.mtu > most) throw invalidInput(`Requested MTU is too big, maximum is ${most}`);
}

function addressScope(context: Context, own: readonly Subnet[], version: number): unknown {
  const pool = own.find((subnet) => subnet.ip_version === version)?.subnetpool_id;
  return subnetPools.peek(context, pool)?.address_scope_id ?? null;
}

function view(context: Context, network: Network): Json {
  const own = subnets.find(context, { network_id: network.id });
  return {
    subnets: own.map(({ id }) => id),
    'router:external': isExternal(context, network.id),
    ipv4_address_scope: addressScope(context, own, 4),
    ipv6_address_scope: addressScope(context, own, 6),
    l2_adjacency: !own.some((subnet) => subnet.segment_id),
    ...(context.caller.admin && providerView(context, network)),
  };
}

export const networkRelations: Relation[] = [
  relate(networks, {
    creating(context, network) {
      createSegments(context, network);
      checkMtu(context, network);
    },
    updating(context, network, before, changes) {
      checkMtu(context, network);
      const provider = providerView(context, before);
      for (const field of Object.keys(providerFields).filter((name) => name in changes)) {
        if (changes[field] !== provider[field])
          throw invalidInput(`Plugin does not support updating the provider attribute ${field}`);
        delete network[field];
      }
      if (
        changes['router:external'] === false &&
        ports.first(context, { network_id: network.id, device_owner: 'network:router_gateway' })
      ) {
        throw conflict(
          `External network ${network.id} cannot be updated to be made non-external, since it has existing gateway ports.`,
          'ExternalNetworkInUse',
        );
      }
    },
    deleting(context, { id }) {
      const used = ports.find(context, { network_id: id }).map((port) => port.id);
      if (!used.length) return;
      throw conflict(
        `Unable to complete operation on network ${id}. There are one or more ports still in use on the network, id for these ports is: ${used.join(',')}.`,
        'NetworkInUse',
      );
    },
    removed(context, { id }) {
      subnets.removeAll(context, { network_id: id });
      segments.removeAll(context, { network_id: id });
    },
    view,
  }),
  relate(segments, {
    deleting(context, { id }) {
      const subnet = subnets.first(context, { segment_id: id });
      if (subnet)
        throw conflict(
          `Segment '${id}' cannot be deleted: The segment is still associated with subnet(s) ${subnet.id}.`,
          'SegmentInUse',
        );
    },
  }),
  relate(subnetPools, {
    deleting(context, { id }) {
      if (subnets.first(context, { subnetpool_id: id })) {
        throw badRequest(
          'Unable to delete subnet pool: Subnet pool has existing allocations.',
          'SubnetPoolDeleteError',
        );
      }
    },
  }),
];
