import { attr, dataLoss, prop } from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';
import { clusters } from './api.js';
import {
  defaultWorkers,
  dockerVolumeSize,
  flavorFor,
  labels,
  magnumResource,
  resize,
  whenFewer,
} from './magnum-resource.js';

export const cluster = magnumResource({
  type: 'OS::Magnum::Cluster',
  description: 'A cluster that runs containers, such as one of Kubernetes.',
  api: clusters,
  listed: {
    kind: 'cluster',
    async read({ id }, rest, cloud) {
      const whole = await rest.get();
      const shown = ['master_lb_enabled', 'floating_ip_enabled', 'fixed_network', 'fixed_subnet'];
      return {
        ...Object.fromEntries(shown.map((name) => [name, whole[name]])),
        node_count: (await defaultWorkers(cloud, id)).node_count,
      };
    },
  },
  effects: { delete: dataLoss('Its nodes and all that runs on them are erased.'), update: { node_count: whenFewer } },
  properties: {
    name: prop.string('Display name.').pattern('[a-zA-Z][a-zA-Z0-9_.-]*').length({ max: 242 }),
    cluster_template: prop
      .idOf('magnum.cluster_template', 'What it is made from.')
      .required()
      .sentAs('cluster_template_id'),
    keypair: prop
      .string("The key pair to log in to nodes with. By default, the template's.")
      .constraint('nova.keypair'),
    node_count: prop.integer('How many workers its default group has.').default(1).range({ min: 0 }).updatable(),
    master_count: prop.integer('How many masters.').default(1).range({ min: 1 }).immutable(),
    discovery_url: prop.string('Where its members of etcd find each other.'),
    create_timeout: prop
      .integer('The minutes that making it may take, or 0 for any.')
      .default(60)
      .range({ min: 0 })
      .updatable(),
    flavor: flavorFor("the workers, if not the template's").sentAs('flavor_id'),
    master_flavor: flavorFor("the masters, if not the template's").sentAs('master_flavor_id'),
    docker_volume_size: dockerVolumeSize,
    labels,
    merge_labels: prop.boolean("Whether its labels are added to the template's, and do not replace them."),
    fixed_network: prop.idOf('neutron.network', "The nodes' network, if not the template's."),
    fixed_subnet: prop.idOf('neutron.subnet', "The nodes' subnet, if not the template's."),
    master_lb_enabled: prop.boolean('Whether the masters get a load balancer. By default, as the template says.'),
    floating_ip_enabled: prop.boolean('Whether nodes get floating IPs. By default, as the template says.'),
  },
  attributes: {
    ...attr.stable({
      name: ['string', 'Its name.'],
      api_address: ['string', 'The URL of its API.'],
      cluster_template_id: ['string', 'Its template.'],
      stack_id: ['string', 'The stack that Magnum made for it.'],
      keypair: ['string', 'Its key pair.'],
      discovery_url: ['string', 'Where its members of etcd find each other.'],
      create_timeout: ['integer', 'The minutes that making it could take.'],
    }),
    ...attr.live({
      status: ['string', 'Its status.'],
      status_reason: ['string', 'The reason for its status.'],
      coe_version: ['string', 'The version of what runs its containers.'],
      container_version: ['string', 'The version of its container engine.'],
      master_addresses: ['list', "Its masters' addresses."],
      node_addresses: ['list', "Its workers' addresses."],
      master_count: ['integer', 'How many masters it has.'],
      node_count: ['integer', 'How many workers it has, in all groups.'],
    }),
  },
  async update(context, { changed }) {
    if (!changed.has('node_count')) return;
    const { uuid } = await defaultWorkers(context.cloud, idOf(context));
    await resize(context, idOf(context), String(uuid), context.properties.node_count);
  },
  // Nothing else can change by hand.
  async drift(_found, context) {
    const { node_count } = await defaultWorkers(context.cloud, idOf(context));
    return node_count === context.properties.node_count ? {} : { node_count };
  },
});
