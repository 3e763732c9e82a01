import { component, OS, type Text } from 'convect/dsl';

/** A subnet with a way out. */
export const routedNetwork = component(({ cidr, gateway }: { cidr: string; gateway: Text }) => {
  const network = OS.Neutron.Net('net');
  const subnet = OS.Neutron.Subnet('subnet', { network, cidr });
  const router = OS.Neutron.Router('router', { external_gateway_info: { network: gateway } });
  const uplink = OS.Neutron.RouterInterface('uplink', { router, subnet });
  return { network, subnet, cidr, uplink };
});

export type Network = ReturnType<typeof routedNetwork>;

/** Lets the network's own addresses reach one TCP port. */
export const firewall = ({ cidr }: Network, port: number): Text =>
  OS.Neutron.SecurityGroup('firewall', {
    rules: [{ protocol: 'tcp', port_range_min: port, port_range_max: port, remote_ip_prefix: cidr }],
  });
