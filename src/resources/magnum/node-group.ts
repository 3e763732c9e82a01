import { attr, dataLoss, prop } from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { clusters, nodeGroupsOf, nodeGroupsPath } from './api.js';
import { dockerVolumeSize, flavorFor, labels, magnumResource, resize, whenFewer } from './magnum-resource.js';

const count = (about: string): ReturnType<typeof prop.integer> => prop.integer(about).range({ min: 0 }).updatable();

export const nodeGroup = magnumResource({
  type: 'OS::Magnum::NodeGroup',
  description: 'More workers for a cluster, which can have a flavor and an image of their own.',
  api: nodeGroupsOf('any'),
  pathOf: ({ cluster }) => nodeGroupsPath(cluster),
  listed: {
    kind: 'node_group',
    partOf: 'cluster',
    under: clusters,
    leftOut: ({ is_default }) => (is_default ? 'Magnum makes it with its cluster.' : undefined),
    async read(_item, rest) {
      const { docker_volume_size, labels: held, min_node_count, max_node_count } = await rest.get();
      return { docker_volume_size, labels: held, min_node_count, max_node_count };
    },
  },
  effects: { delete: dataLoss('Its nodes are deleted, with their disks.'), update: { node_count: whenFewer } },
  properties: {
    cluster: prop.idOf('magnum.cluster', 'Its cluster.').required(),
    name: prop.string('Its name, which is unique in the cluster.'),
    role: prop.string("The role in its nodes' labels.").default('worker'),
    node_count: count('How many nodes.').default(1),
    min_node_count: count('The fewest that autoscaling may leave.').default(0),
    max_node_count: count('The most that autoscaling may make.'),
    flavor: flavorFor("its nodes, if not the cluster's").sentAs('flavor_id'),
    image: prop.idOf('glance.image', "Its nodes' image, if not the cluster's.").sentAs('image_id'),
    docker_volume_size: dockerVolumeSize,
    labels,
    merge_labels: prop.boolean("Whether its labels are added to the cluster's, and do not replace them."),
  },
  unsent: ['cluster'],
  attributes: attr.live({ node_addresses: ['list', "Its nodes' addresses."], status: ['string', 'Its status.'] }),
  check({ properties: { node_count, min_node_count, max_node_count }, report }) {
    const wanted = known(node_count);
    if (wanted !== undefined && (wanted < (known(min_node_count) ?? 0) || wanted > (known(max_node_count) ?? wanted)))
      report.error('node_count', '"node_count" must lie between "min_node_count" and "max_node_count".');
  },
  claims: ({ properties: { cluster, name } }) => (name ? [`node group ${name} of ${cluster}`] : []),
  async update(context) {
    const { cluster, node_count, min_node_count, max_node_count = null } = context.properties;
    const item = new RestItem(nodeGroupsOf(cluster), context.cloud, idOf(context));
    async function limit(min: number, max: number | null): Promise<void> {
      const held = await item.idle(context);
      const limits = Object.entries({ min_node_count: min, max_node_count: max });
      const changed = limits.filter(([field, value]) => (held[field] ?? null) !== value);
      if (changed.length === 0) return;
      await item.change(context, Object.fromEntries(changed));
      await context.waitFor(`the node group ${item.id} to take its limits`, async () => {
        const now = await item.get();
        return !item.is('busy', now) && changed.every(([field, value]) => (now[field] ?? null) === value);
      });
    }
    // Magnum holds the count within the limits at each step, so they first take in both the old count and the new.
    const held = Number((await item.idle(context)).node_count);
    await limit(Math.min(min_node_count, held), max_node_count === null ? null : Math.max(max_node_count, held));
    await resize(context, cluster, item.id, node_count);
    await limit(min_node_count, max_node_count);
  },
});
