import { OS, output, parameter, stack } from 'convect/dsl';

export default stack({ description: 'A server on a network of its own.' }, () => {
  const image = parameter.string('image', { default: 'cirros' });
  const flavor = parameter.string('flavor', { default: 'm1.tiny' });

  const network = OS.Neutron.Net('network');
  const subnet = OS.Neutron.Subnet('subnet', { network, cidr: '10.10.0.0/24' });
  const server = OS.Nova.Server('server', { image, flavor, networks: [{ subnet, fixed_ip: '10.10.0.10' }] });

  output('url', `http://${server.attr.first_address}/`);
});
