// Cluster templates, clusters and node groups. No cluster runs, and they take nothing from the other services.
import { Collection, type CollectionSpec, type Owned } from '../core/collection.js';
import { accepted, type Context, ok, param, type Route, route } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { takeFailure } from '../core/failures.js';
import { asInput, badRequest, conflict } from '../core/fault.js';
import { choice, type Fields, flag, integer, map, matching, readOnly, text } from '../core/fields.js';
import { readMember } from '../core/form.js';
import { pathOf } from '../core/rest.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { images } from '../glance/images.js';

const dialect: Dialect = {
  ...commonDialect,
  updateMethod: 'PATCH',
  createdStatus: 202,
  deletedStatus: 204,
  stamp: () => ({ updated_at: new Date().toISOString() }),
  pageLinks: (_context, _plural, next) => (next ? { next: next.href } : {}),
  faultReply: ({ status, message }) => ({
    status,
    body: { errors: [{ code: 'client', status, title: message, detail: message }] },
  }),
};

const texts = (...names: string[]): Fields =>
  Object.fromEntries(names.map((name) => [name, text().default(null).fixed()]));
const flags = (...names: string[]): Fields =>
  Object.fromEntries(names.map((name) => [name, flag().default(false).fixed()]));
const nodes = { labels: map(text()).default({}).fixed(), docker_volume_size: integer(1).default(null).fixed() };

function magnumCollection(spec: Omit<CollectionSpec<Owned>, 'dialect'>): Collection<Owned> {
  return new Collection<Owned>({
    ...spec,
    dialect,
    bare: true,
    view: (context, doc) => ({ id: undefined, uuid: doc.id, ...spec.view?.(context, doc) }),
  });
}

const templates: Collection<Owned> = magnumCollection({
  kind: 'clustertemplates',
  singular: 'clustertemplate',
  title: 'ClusterTemplate',
  createdStatus: 201,
  fields: {
    ...nodes,
    ...texts(
      'name',
      'flavor_id',
      'master_flavor_id',
      'keypair_id',
      'external_network_id',
      'fixed_network',
      'fixed_subnet',
    ),
    ...texts('dns_nameserver', 'docker_storage_driver', 'network_driver', 'volume_driver', 'insecure_registry'),
    ...texts('http_proxy', 'https_proxy', 'no_proxy'),
    ...flags('tls_disabled', 'registry_enabled', 'master_lb_enabled', 'floating_ip_enabled'),
    coe: choice('kubernetes', 'swarm', 'swarm-mode', 'mesos').required().fixed(),
    image_id: text().required().fixed(),
    apiserver_port: integer(1024, 65_535).default(null).fixed(),
    server_type: choice('vm', 'bm').default('vm').fixed(),
    public: flag().default(false),
  },
  visible: (_context, template) => template.public === true,
  creating: (context, { image_id }) => void asInput(() => images.get(context, String(image_id))),
  deleting(context, { id }) {
    if (clusters.first(context, { cluster_template_id: id }))
      throw badRequest(`ClusterTemplate ${id} is referenced by one or multiple clusters.`);
  },
});

function begin(context: Context, collection: Collection<Owned>, doc: Owned, action: string): void {
  const status_reason = takeFailure(context, 'cluster');
  const outcome = {
    status: `${action}_${status_reason ? 'FAILED' : 'COMPLETE'}`,
    status_reason: status_reason ?? null,
  };
  collection.transition(context, doc, 'cluster', { status: `${action}_IN_PROGRESS` }, outcome);
}

function startDeleting(context: Context, collection: Collection<Owned>, doc: Owned): true {
  collection.transition(context, doc, 'cluster', { status: 'DELETE_IN_PROGRESS' }, null);
  return true;
}

const workersOf = (context: Context, cluster_id: string): Owned[] =>
  nodeGroups.find(context, { cluster_id }).filter(({ role }) => role !== 'master');

const clusters: Collection<Owned> = magnumCollection({
  kind: 'magnum_clusters',
  plural: 'clusters',
  singular: 'cluster',
  title: 'Cluster',
  operations: ['list', 'show', 'create', 'delete'],
  fields: {
    ...nodes,
    ...texts('keypair', 'discovery_url', 'flavor_id', 'master_flavor_id', 'fixed_network', 'fixed_subnet'),
    ...flags('merge_labels', 'master_lb_enabled', 'floating_ip_enabled'),
    name: matching((name) => /^[a-zA-Z][\w.-]*$/.test(name), 'a name that starts with a letter').required(),
    cluster_template_id: text().required(),
    node_count: integer().default(1),
    master_count: integer(1).default(1),
    create_timeout: integer().default(60),
    status: readOnly(),
  },
  creating: (context, { cluster_template_id }) => void templates.get(context, String(cluster_template_id)),
  created(context, cluster) {
    for (const [role, node_count] of Object.entries({ master: cluster.master_count, worker: cluster.node_count }))
      nodeGroups.create(
        context,
        { name: `default-${role}`, role, node_count },
        { cluster_id: cluster.id, is_default: true },
      );
    begin(context, clusters, cluster, 'CREATE');
  },
  deleting: (context, cluster) => startDeleting(context, clusters, cluster),
  removed: (context, { id }) => nodeGroups.removeAll(context, { cluster_id: id }),
  view: (context, { id }) => ({
    api_address: `https://${id}.cluster.sandbox.invalid:6443`,
    node_count: workersOf(context, id).reduce((sum, group) => sum + Number(group.node_count), 0),
  }),
});

function checkCount(_context: Context, { node_count, min_node_count, max_node_count }: Owned): void {
  if (Number(node_count) < Number(min_node_count) || Number(node_count) > Number(max_node_count ?? node_count))
    throw badRequest(`node_count ${node_count} is outside the limits of the nodegroup.`);
}

const nodeGroups: Collection<Owned> = magnumCollection({
  kind: 'nodegroups',
  singular: 'nodegroup',
  title: 'Nodegroup',
  path: '/clusters/:cluster_id/nodegroups',
  parent: { field: 'cluster_id', collection: () => clusters },
  fields: {
    ...nodes,
    ...texts('flavor_id', 'image_id'),
    ...flags('merge_labels'),
    name: text(255, 1).required().fixed(),
    role: text().default('worker').fixed(),
    node_count: integer().default(1).fixed(),
    min_node_count: integer().default(0),
    max_node_count: integer().default(null),
    is_default: readOnly(false),
    status: readOnly(),
  },
  creating(context, group) {
    checkCount(context, group);
    if (nodeGroups.first(context, { cluster_id: group.cluster_id, name: group.name }))
      throw conflict(`A node group with name ${group.name} already exists in the cluster.`);
  },
  created: (context, group) => begin(context, nodeGroups, group, 'CREATE'),
  updating: checkCount,
  deleting(context, group) {
    if (group.is_default) throw badRequest('Deleting a default nodegroup is not supported.');
    return startDeleting(context, nodeGroups, group);
  },
});

function patchRoute(collection: Collection<Owned>): Route {
  return route('PATCH', `${pathOf(collection)}/:id`, (context) => {
    if (!Array.isArray(context.body)) throw badRequest('The body is not a JSON patch.');
    const changes = context.body.map(({ op, path, value }: Json) => [
      String(path).slice(1),
      op === 'remove' ? null : value,
    ]);
    return accepted(
      collection.view(context, collection.update(context, collection.own(context), Object.fromEntries(changes))),
    );
  });
}

const resizeRoute = route('POST', '/clusters/:id/actions/resize', (context) => {
  const { id } = clusters.own(context);
  const wanted = (context.body as Json).nodegroup;
  const group = workersOf(context, id).find((each) => (wanted ? each.id === wanted : each.is_default));
  if (!group) throw nodeGroups.missing(String(wanted));
  group.node_count = readMember(context, dialect, 'node_count', integer());
  checkCount(context, group);
  begin(context, nodeGroups, group, 'UPDATE');
  return accepted({ uuid: param(context) });
});

export const magnum: Service = {
  type: 'container-infra',
  name: 'magnum',
  prefix: '/container-infra',
  endpoint: '/v1',
  root: '/v1',
  dialect,
  microversions: { name: 'container-infra', major: 1, min: 1, max: 10 },
  discovery: [
    route('GET', '', () =>
      ok({ versions: [{ id: 'v1', status: 'CURRENT', min_version: '1.1', max_version: '1.10' }] }),
    ),
  ],
  collections: [templates, clusters, nodeGroups],
  routes: [patchRoute(templates), patchRoute(nodeGroups), resizeRoute],
};
