import { type Prop, prop } from '../../plugin/index.js';
import { clusterTemplates } from './api.js';
import { dockerVolumeSize, flavorFor, labels, magnumResource } from './magnum-resource.js';

const flag = (about: string, usual: boolean): Prop<boolean> => prop.boolean(about).default(usual);

export const clusterTemplate = magnumResource({
  type: 'OS::Magnum::ClusterTemplate',
  description: 'What clusters of containers are made from.',
  api: clusterTemplates,
  // Without one, Magnum's drivers take overlay2, and the default here is Heat's.
  listed: {
    kind: 'cluster_template',
    read: (item) => ({ docker_storage_driver: item.docker_storage_driver ?? 'overlay2' }),
  },
  properties: {
    name: prop.string('Display name.'),
    coe: prop.string('What runs the containers.').required().oneOf('kubernetes', 'swarm', 'swarm-mode', 'mesos'),
    image: prop
      .idOf('glance.image', "The nodes' image, which needs the property os_distro.")
      .required()
      .sentAs('image_id'),
    flavor: flavorFor('the workers').sentAs('flavor_id'),
    master_flavor: flavorFor('the masters').sentAs('master_flavor_id'),
    keypair: prop.string('The key pair to log in to nodes with.').constraint('nova.keypair').sentAs('keypair_id'),
    external_network: prop.idOf('neutron.network', 'The way out.').required().sentAs('external_network_id'),
    fixed_network: prop.idOf('neutron.network', "The nodes' network. By default, each cluster gets its own."),
    fixed_subnet: prop.idOf('neutron.subnet', "The nodes' subnet."),
    dns_nameserver: prop.string("The nodes' DNS server."),
    apiserver_port: prop.integer("The port of a cluster's API."),
    docker_volume_size: dockerVolumeSize,
    docker_storage_driver: prop.string('How containers are stored.').default('devicemapper'),
    network_driver: prop.string('How containers are networked, such as calico.'),
    volume_driver: prop.string('How containers get volumes.').oneOf('cinder', 'rexray'),
    http_proxy: prop.string('A proxy for HTTP.'),
    https_proxy: prop.string('A proxy for HTTPS.'),
    no_proxy: prop.string('The hosts that need no proxy, with commas between.'),
    insecure_registry: prop.string('A registry to use without TLS.'),
    labels,
    tls_disabled: flag("Whether a cluster's API does without TLS.", false),
    public: flag('Whether all projects may use it.', false).updatable(),
    registry_enabled: flag('Whether each cluster runs a registry.', false),
    server_type: prop.string('Whether nodes are virtual or bare metal.').default('vm').oneOf('vm', 'bm'),
    master_lb_enabled: flag('Whether the masters get a load balancer.', true),
    floating_ip_enabled: flag('Whether nodes get floating IPs.', true),
  },
});
