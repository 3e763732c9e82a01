import { condition, fn, OS, output, parameter, type Stack, stack, transform } from 'convect/dsl';
import { database } from './components/database.js';
import { loadBalancer } from './components/load-balancer.js';
import { routedNetwork } from './components/network.js';
import { webTier } from './components/web-tier.js';

export const threeTier = (zones: readonly string[], serversPerZone: number): Stack =>
  stack({ description: 'A load balancer, web servers in each zone, and a database.' }, () => {
    const image = parameter.string('image', { default: 'debian' });
    const flavor = parameter.string('flavor', { default: 'm1.small' });
    const gateway = parameter.string('public_network', { default: 'public' });
    const wantsFloatingIp = parameter.boolean('floating_ip', {
      description: 'Whether the load balancer gets an address on the public network.',
      default: false,
    });
    const signal_transport = parameter.string('signal_transport', {
      description: 'How servers report. With NO_SIGNAL nothing waits for their software.',
      default: 'CFN_SIGNAL',
    });

    transform(OS.Nova.Server, ({ properties }) => {
      properties.tags = ['three-tier'];
    });

    const network = routedNetwork('network', { cidr: '10.30.0.0/24', gateway });
    const platform = { network, image, flavor, signal_transport };
    const db = database('db', { platform, name: 'shop' });
    const members = webTier('web', { platform, zones, serversPerZone, database: db });
    const front = loadBalancer('front', { subnet: network.subnet, members });

    const isPublic = condition('is_public', wantsFloatingIp);
    const floatingIp = OS.Neutron.FloatingIP(
      'floating_ip',
      { floating_network: gateway, port_id: front.port },
      { condition: isPublic, depends_on: network.uplink },
    );

    output('url', `http://${fn.if(isPublic, floatingIp.attr.floating_ip_address, front.address)}/`);
    output('database_address', db.address);
  });

// List your cloud's zones here. The sandbox has one.
export default threeTier(['nova'], 2);
