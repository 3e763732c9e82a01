import { OS, type Ref, type Resource, type Text } from 'convect/dsl';
import type { Network } from './network.js';

/** What all the servers of a stack have in common. */
export interface Platform {
  readonly network: Network;
  readonly image: Text;
  readonly flavor: Text;
  readonly signal_transport: Ref<string>;
}

/** A server that takes software deployments. Its address outlives a replacement, since the port holds it. */
export function machine(
  name: string,
  { network: { network, subnet, uplink }, image, flavor }: Platform,
  firewall: Text,
  zone?: string,
): { server: Resource; address: Ref<string> } {
  const port = OS.Neutron.Port(`${name}-port`, { network, fixed_ips: [{ subnet }], security_groups: [firewall] });
  const server = OS.Nova.Server(
    name,
    { image, flavor, availability_zone: zone, networks: [{ port }], user_data_format: 'SOFTWARE_CONFIG' },
    // It needs the way out to fetch its software.
    { depends_on: uplink },
  );
  return { server, address: port.attr.fixed_ips.at(0, 'ip_address') };
}
