import {
  attr,
  type Context,
  type Document,
  dataLoss,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { knownItems } from '../shared/checks.js';
import { effectHandlers } from '../shared/effects.js';
import { fieldsOf } from '../shared/fields.js';
import { idOf } from '../shared/identity.js';
import { byNamesakes } from '../shared/namesakes.js';
import { RestItem } from '../shared/rest-item.js';
import {
  checkDatastore,
  checkNetworks,
  clusters,
  datastoreType,
  datastoreVersion,
  flavor,
  instances,
  networks,
  SERVICE,
  volumeSize,
} from './api.js';

const member = {
  flavor: flavor.sentAs('flavorRef'),
  volume_size: volumeSize,
  networks,
  availability_zone: prop.string('Where it runs.'),
};

const properties = {
  name: prop.string('Display name.').length({ max: 255 }),
  datastore_type: datastoreType.required(),
  datastore_version: datastoreVersion.required(),
  instances: prop.list('Its members.', prop.object('A database instance.', member)).required(),
};

type Cluster = { task: { name: string }; instances: Document[] };

const { path, items } = clusters.collection;
const itemOf = (context: ReadContext<unknown>): RestItem => new RestItem(clusters, context.cloud, idOf(context));

function memberFields(given: Infer<typeof member>): Document {
  const isSent = (name: string): boolean =>
    name !== 'volume_size' && (name !== 'networks' || given.networks.length > 0);
  return { ...fieldsOf(member, given, isSent), volume: { size: given.volume_size } };
}

const made = byNamesakes<Infer<typeof properties>>({
  noun: clusters.noun,
  idsNamed: async ({ cloud }, wanted) =>
    (await cloud.service(SERVICE).list(path, items)).filter(({ name }) => name === wanted).map(({ id }) => String(id)),
  async send({ cloud, properties: given }, name) {
    const datastore = { type: given.datastore_type, version: given.datastore_version };
    const body = { cluster: { name, datastore, instances: given.instances.map(memberFields) } };
    return (await cloud.service(SERVICE).post<{ cluster: { id: string } }>(path, body)).cluster.id;
  },
});

/** Throws if a member has failed. */
async function isReady(context: Context<unknown>): Promise<boolean> {
  const found = await itemOf(context).get<Cluster>();
  for (const each of found.instances) {
    const item = new RestItem(instances, context.cloud, String(each.id));
    if (item.is('failed', each)) throw await item.failure((await item.read()) ?? each);
  }
  return found.task.name === 'NONE';
}

export const cluster = defineResource({
  type: 'OS::Trove::Cluster',
  description: 'Database servers that work as one.',
  service: SERVICE,
  ...effectHandlers({ delete: dataLoss('All its databases are erased.') }),
  properties,
  attributes: {
    instances: {
      kind: 'list',
      description: "Its members' ids.",
      freshness: 'cached',
      fetch: async (_context, document) => ((await document()) as Cluster).instances.map(({ id }) => id),
    },
    ...attr.cached({ ip: ['list', 'Its addresses.'] }),
  },
  check(context) {
    for (const [each, index] of knownItems(context.properties.instances))
      checkNetworks(context.report, ['instances', index, 'networks'], each.networks);
    return checkDatastore(context);
  },
  ...made,
  read: (context) => itemOf(context).read(),
  async create(context) {
    await made.create(context);
    await context.waitFor(`the database cluster ${context.physicalId} to be ready`, () => isReady(context));
  },
  async verify(context) {
    await isReady(context);
  },
  isWhole: async (context) => (await itemOf(context).read<Cluster>())?.task.name === 'NONE',
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = itemOf(context);
    await context.waitFor(`the database cluster ${item.id} to be deleted`, async () => {
      const found = await item.read<Cluster>();
      if (found?.task.name === 'NONE') await item.delete(context);
      return !found;
    });
  },
});
