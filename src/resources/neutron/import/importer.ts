// A project's networking, for `import`.

import type { Cloud, Document, Importable, Importer, Links } from '../../../plugin/index.js';
import { isMark } from '../../shared/identity.js';
import { byOwner, common, type Item, some } from '../../shared/importing.js';
import type { RestApi } from '../../shared/rest-item.js';
import { floatingIps, networks, ports, routers, securityGroups, subnets } from '../api.js';
import { hasMadeUpName, type Port } from '../port-settings.js';
import { groupsIn } from './groups.js';
import { isServers, Neighbours } from './neighbours.js';

const isInterface = ({ device_owner }: Port): boolean =>
  /^network:.*interface/.test(String(device_owner)) && device_owner !== 'network:router_ha_interface';

function networkOf(item: Item, own: readonly Item[]): Importable {
  return {
    ...common('OS::Neutron::Net', 'network', item),
    needs: own.map(({ id }) => id),
    leftOut: item['router:external'] ? "It is an external network, which is the operator's." : undefined,
    properties: (links) => ({
      ...named(item),
      admin_state_up: item.admin_state_up,
      shared: item.shared,
      port_security_enabled: item.port_security_enabled === false ? false : undefined,
      qos_policy: links.to(item.qos_policy_id, { kind: 'neutron.qos_policy' }),
      dns_domain: item.dns_domain || undefined,
    }),
  };
}

function named({ name, tags, description }: Document): Document {
  return {
    name: name || undefined,
    tags: some(tags),
    value_specs: description && !isMark(description) ? { description } : undefined,
  };
}

function subnetOf(item: Item, near: Neighbours): Importable {
  return {
    ...common('OS::Neutron::Subnet', 'subnet', item),
    needs: [item.network_id],
    after: [item.subnetpool_id],
    leftOut: near.get(item.network_id)?.['router:external'] ? 'It is on an external network.' : undefined,
    properties: (links) => ({
      ...named(item),
      network: near.link(links, 'network', item.network_id),
      cidr: item.cidr,
      ip_version: item.ip_version,
      gateway_ip: item.gateway_ip ?? '',
      allocation_pools: some(item.allocation_pools),
      enable_dhcp: item.enable_dhcp,
      dns_nameservers: item.dns_nameservers,
      host_routes: some(item.host_routes),
      ipv6_ra_mode: item.ipv6_ra_mode,
      ipv6_address_mode: item.ipv6_address_mode,
    }),
  };
}

function routerOf(item: Item, legs: readonly Port[], near: Neighbours): Importable[] {
  const gateway = item.external_gateway_info as Document | null;
  const router: Importable = {
    ...common('OS::Neutron::Router', 'router', item),
    properties: (links) => ({
      ...named(item),
      admin_state_up: item.admin_state_up,
      external_gateway_info: gateway && {
        network: near.link(links, 'network', gateway.network_id),
        // Only an administrator may say it, even where it is true.
        enable_snat: gateway.enable_snat === false ? false : undefined,
      },
    }),
  };
  const interfaces = legs.flatMap((port) => {
    const ends = near.isGateway(port)
      ? port.fixed_ips.map(({ subnet_id }) => ['subnet', subnet_id] as const)
      : [['port', port.id] as const];
    return ends.map(
      ([kind, id]): Importable => ({
        type: 'OS::Neutron::RouterInterface',
        noun: 'router interface',
        physicalId: `${item.id}:${kind}_id=${id}`,
        name: `${item.name || 'router'} to ${near.get(id)?.name || kind}`,
        madeBy: kind === 'port' ? id : undefined,
        joins: [item.id, id],
        properties: (links) => ({ router: near.link(links, 'router', item.id), [kind]: near.link(links, kind, id) }),
      }),
    );
  });
  const routes: Importable = {
    type: 'OS::Neutron::ExtraRouteSet',
    noun: 'set of routes',
    physicalId: item.id,
    id: `routes of ${item.id}`,
    name: `${item.name || 'router'} routes`,
    joins: [item.id],
    properties: (links) => ({ router: near.link(links, 'router', item.id), routes: item.routes }),
  };
  return [router, ...interfaces, ...(some(item.routes) ? [routes] : [])];
}

function portOf(port: Port, near: Neighbours, isClaimed: boolean): Importable {
  const isUsers = isClaimed || !port.device_owner || isServers(port) || (isInterface(port) && !near.isGateway(port));
  const addresses = (links: Links): Document[] =>
    near.chosenAddresses(port).map(({ subnet_id, ip_address }) => ({
      subnet: near.link(links, 'subnet', subnet_id),
      ip_address: links.has(subnet_id) ? ip_address : undefined,
    }));
  const pairs = (port.allowed_address_pairs ?? []) as Document[];
  return {
    ...common('OS::Neutron::Port', 'port', port),
    needs: [port.network_id, ...((port.security_groups ?? []) as string[])],
    madeBy: hasMadeUpName(port) && !isClaimed ? port.device_id : undefined,
    leftOut: isUsers ? undefined : `The cloud made it, for ${port.device_owner}.`,
    properties: (links) => ({
      ...named(port),
      network: near.link(links, 'network', port.network_id),
      fixed_ips: some(addresses(links)),
      no_fixed_ips: port.fixed_ips.length === 0,
      // Octavia puts a load balancer's port in a group of its own.
      security_groups: port.device_owner === 'Octavia' ? undefined : near.groupsOf(links, port),
      port_security_enabled: port.port_security_enabled === false ? false : undefined,
      allowed_address_pairs: some(
        pairs.map(({ ip_address, mac_address }) => ({
          ip_address,
          mac_address: mac_address === port.mac_address ? undefined : mac_address,
        })),
      ),
      admin_state_up: port.admin_state_up,
      'binding:vnic_type': port['binding:vnic_type'],
      qos_policy: links.to(port.qos_policy_id, { kind: 'neutron.qos_policy' }),
    }),
  };
}

function floatingIpOf(item: Item, near: Neighbours): Importable {
  const port = near.get(item.port_id) as Port | undefined;
  // Octavia names a load balancer's port after it.
  const balancer = /^lb-(.*)/.exec(port?.device_id ?? '')?.[1];
  return {
    ...common('OS::Neutron::FloatingIP', 'floating IP', item),
    needs: [item.port_id, item.router_id, balancer],
    partOf: balancer,
    properties: (links) => {
      const port_id = near.link(links, 'port', item.port_id);
      return {
        floating_network: near.link(links, 'network', item.floating_network_id),
        port_id,
        fixed_ip_address: port_id && port && port.fixed_ips.length > 1 ? item.fixed_ip_address : undefined,
        value_specs: named(item).value_specs,
      };
    },
  };
}

async function list(cloud: Cloud, claimed: ReadonlySet<string>): Promise<Importable[]> {
  const near = await Neighbours.of(cloud);
  const own = <T extends Item = Item>(api: RestApi): T[] => near.own(api) as T[];
  const subnetsOn = byOwner(own(subnets), 'network_id');
  const legsOf = byOwner(own<Port>(ports).filter(isInterface), 'device_id');
  return [
    ...own(networks).map((item) => networkOf(item, subnetsOn.get(item.id) ?? [])),
    ...own(subnets).map((item) => subnetOf(item, near)),
    ...own(routers).flatMap((item) => routerOf(item, legsOf.get(item.id) ?? [], near)),
    ...own(securityGroups).flatMap((item) => groupsIn(item, near, claimed)),
    ...own<Port>(ports).map((port) => portOf(port, near, claimed.has(port.id))),
    ...own(floatingIps).map((item) => floatingIpOf(item, near)),
  ];
}

export const importer: Importer = { service: 'network', list };
