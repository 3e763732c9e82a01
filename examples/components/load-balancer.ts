import { component, OS, type Resource, type Text } from 'convect/dsl';

export interface LoadBalancer {
  readonly subnet: Text;
  /** Each joins once it is `ready`. */
  readonly members: readonly { name: string; address: Text; ready: Resource }[];
}

/** Spreads HTTP over the members that answer. */
export const loadBalancer = component(({ subnet, members }: LoadBalancer) => {
  const loadbalancer = OS.Octavia.LoadBalancer('balancer', { vip_subnet: subnet });
  const listener = OS.Octavia.Listener('listener', { loadbalancer, protocol: 'HTTP', protocol_port: 80 });
  const pool = OS.Octavia.Pool('pool', { listener, protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' });
  OS.Octavia.HealthMonitor('monitor', { pool, type: 'HTTP', delay: 5, timeout: 3, max_retries: 3 });
  for (const { name, address, ready } of members)
    OS.Octavia.PoolMember(`member-${name}`, { pool, subnet, address, protocol_port: 80 }, { depends_on: ready });
  return { address: loadbalancer.attr.vip_address, port: loadbalancer.attr.vip_port_id };
});
