// What ports mean for their subnets, and routers, trunks and floating IPs for what they use.

import { type Relation, relate } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { conflict } from '../core/fault.js';
import { allocations, claim, holderOf } from './allocation.js';
import { floatingIps, releaseFloatingIps } from './floating-ips.js';
import { eui64 } from './ip.js';
import { ports } from './ports.js';
import { GATEWAY, portsOf, routers } from './routers.js';
import { isStateless, type Subnet, subnets } from './subnets.js';
import { checkNotInTrunk, trunkDetails } from './trunks.js';

/** A new stateless subnet gives an address to every host already on its network. */
function autoAddress(context: Context, subnet: Subnet): void {
  for (const port of ports.find(context, { network_id: subnet.network_id })) {
    if (port.device_owner.startsWith('network:')) continue;
    ports.save(context, port, {
      fixed_ips: [...port.fixed_ips, claim(context, port, subnet, eui64(subnet.cidr, port.mac_address))],
    });
  }
}

function releaseSubnet(context: Context, subnet: Subnet): void {
  for (const allocation of allocations.find(context, { subnet_id: subnet.id })) {
    const port = ports.peek(context, allocation.port_id);
    if (port) ports.save(context, port, { fixed_ips: port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id) });
    allocations.remove(context, allocation);
  }
}

export const portRelations: Relation[] = [
  relate(subnets, {
    created(context, subnet) {
      if (isStateless(subnet)) autoAddress(context, subnet);
    },
    updating(context, subnet, { gateway_ip }) {
      const moved = gateway_ip && gateway_ip !== subnet.gateway_ip;
      const port = moved ? ports.peek(context, holderOf(context, subnet, gateway_ip)) : undefined;
      if (port?.device_owner.startsWith('network:router')) {
        throw conflict(
          `Current gateway ip ${gateway_ip} already in use by port ${port.id}. Unable to update.`,
          'GatewayIpInUse',
        );
      }
    },
    deleting(context, subnet) {
      const holders = allocations
        .find(context, { subnet_id: subnet.id })
        .map(({ port_id }) => ports.peek(context, port_id));
      if (!holders.some((port) => !isStateless(subnet) || port?.device_owner === 'network:router_interface')) return;
      throw conflict(
        `Unable to complete operation on subnet ${subnet.id}: One or more ports have an IP allocation from this subnet.`,
        'SubnetInUse',
      );
    },
    removed(context, subnet) {
      releaseSubnet(context, subnet);
      context.store.delete('cursors', subnet.id);
    },
  }),
  relate(ports, {
    deleting(context, port) {
      if (
        port.device_owner === 'network:floatingip' ||
        (port.device_owner.startsWith('network:router') && routers.peek(context, port.device_id))
      ) {
        throw conflict(
          `Port ${port.id} cannot be deleted directly via the port API: has device owner ${port.device_owner}.`,
          'ServicePortInUse',
        );
      }
      checkNotInTrunk(context, port.id);
    },
    removed: (context, { id }) => releaseFloatingIps(context, id),
    view: (context, { id }) => ({ trunk_details: trunkDetails(context, id) }),
  }),
  relate(routers, {
    updating(context, router) {
      const [port] = portsOf(context, router, GATEWAY);
      if (!port || port.network_id === router.external_gateway_info?.network_id) return;
      if (!floatingIps.first(context, { router_id: router.id })) return;
      throw conflict(
        `Gateway cannot be updated for router ${router.id}, since a gateway to external network ${port.network_id} is required by one or more floating IPs.`,
        'RouterExternalGatewayInUseByFloatingIp',
      );
    },
  }),
];
