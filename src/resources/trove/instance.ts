import {
  type Context,
  type Document,
  dataLoss,
  downtime,
  isUnknown,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { known, knownItems } from '../shared/checks.js';
import { whenItemLeaves } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import {
  checkDatastore,
  checkNetworks,
  datastoreType,
  datastoreVersion,
  flavor,
  instances,
  networks,
  SERVICE,
  volumeSize,
} from './api.js';
import { contents, footprint, namesIn, setDatabases, setUsers, userFields } from './contents.js';

const itemOf = (context: ReadContext<unknown>, id = idOf(context)): RestItem =>
  new RestItem(instances, context.cloud, id);
const sizesOf = (found: Document): Document => ({
  flavor: String((found.flavor as Document).id),
  size: (found.volume as Document | undefined)?.size,
});

const configurationOf = (found: Document): unknown => (found.configuration as Document | undefined)?.id;

/** Trove gives no instance a configuration while it has another. */
async function setConfiguration(
  context: Context<{ configuration: string | undefined }>,
  item: RestItem,
): Promise<void> {
  const [held, wanted] = [configurationOf(await item.get()), context.properties.configuration];
  for (const configuration of held === wanted ? [] : [...(held ? [null] : []), ...(wanted ? [wanted] : [])]) {
    await item.change(context, { configuration });
    await item.ready(context);
  }
}

/** With `replica_count`, one call makes several, and Trove adds a suffix to each name. */
async function madeTogether(context: ReadContext<unknown>): Promise<Document[]> {
  const all = await context.cloud.service(SERVICE).list(instances.collection.path, instances.collection.items);
  return all.filter(({ name }) => String(name).startsWith(context.defaultName()));
}

const base = restResource({
  type: 'OS::Trove::Instance',
  description: 'A database server that the cloud runs.',
  api: instances,
  marking: { mark: underDefaultName.mark, look: async (context) => (await madeTogether(context))[0] },
  effects: {
    delete: dataLoss('All its databases are erased.'),
    update: {
      flavor: downtime('It is restarted to be resized.'),
      configuration: downtime('It gets other settings, and may need a restart.'),
      size: downtime('It may be restarted while its volume grows.'),
      databases: whenItemLeaves(
        dataLoss('Each database that leaves the list is dropped, with its data.'),
        ({ name }) => name,
      ),
      users: whenItemLeaves(downtime('A user is deleted, or gets another password or other access.')),
    },
  },
  properties: {
    name: prop.string('Display name.').length({ max: 255 }).updatable(),
    flavor: flavor.sentAs('flavorRef').updatable(),
    datastore_type: datastoreType,
    datastore_version: datastoreVersion,
    size: volumeSize.updatable(),
    networks,
    ...contents,
    configuration: prop.idOf('trove.configuration', 'The settings of its database.').updatable(),
    availability_zone: prop.string('Where it runs.'),
    restore_point: prop.string('A backup to start from.'),
    replica_of: prop.string('The instance that it replicates.'),
    replica_count: prop.integer('How many replicas to make.'),
  },
  unsent: ['datastore_type', 'datastore_version', 'size', 'users', 'restore_point'],
  attributes: {
    hostname: {
      kind: 'string',
      description: 'Its host name or, where the cloud gives it none, its address.',
      freshness: 'cached',
      async fetch(_context, document) {
        const { hostname, ip } = await document();
        return hostname ?? (ip as string[] | undefined)?.[0];
      },
    },
    href: {
      kind: 'string',
      description: "Its URL in Trove's API.",
      freshness: 'stable',
      fetch: async (_context, document) =>
        ((await document()).links as Document[] | undefined)?.find(({ rel }) => rel === 'self')?.href,
    },
  },
  async check(context) {
    const { properties, report } = context;
    checkNetworks(report, ['networks'], properties.networks);
    const names = known(properties.databases)?.map((each) => (isUnknown(each) ? each : each.name));
    for (const [user, index] of names && !names.some(isUnknown) ? knownItems(properties.users) : []) {
      for (const [name, position] of knownItems(user.databases))
        if (!names?.includes(name))
          report.error(['users', index, 'databases', position], `"${name}" is not among "databases".`);
    }
    await checkDatastore(context);
  },
  adjust(fields, { properties }, update) {
    if (update) return {};
    const { size, users, restore_point, datastore_type: type, datastore_version: version } = properties;
    const all = {
      ...fields,
      // A replica takes its source's sizes, and Trove refuses others.
      ...(properties.replica_of ? { flavorRef: undefined } : { volume: { size } }),
      users: users.map(userFields),
      datastore: type && { type, version },
      restorePoint: restore_point && { backupRef: restore_point },
    };
    return Object.fromEntries(
      Object.entries(all).filter(([, value]) => value !== '' && !(Array.isArray(value) && value.length === 0)),
    );
  },
  footprint: ({ physicalId, properties }) => footprint(physicalId, properties),
  setters: { name: rename() },
  async drift(_found, context, document) {
    const { properties } = context;
    const sizes = Object.entries(properties.replica_of ? {} : sizesOf(document));
    const resized = sizes.filter(([name, value]) => value !== (properties as Document)[name]);
    const drift = withNameDrift(Object.fromEntries(resized), context, document);
    if (properties.configuration && configurationOf(document) !== properties.configuration)
      drift.configuration = configurationOf(document);
    for (const kind of ['databases', 'users'] as const) {
      const present = properties[kind].length > 0 ? await namesIn(itemOf(context), kind) : [];
      const kept = properties[kind].filter(({ name }) => present.includes(name));
      if (kept.length < properties[kind].length) drift[kind] = kept;
    }
    return drift;
  },
});

export const instance: typeof base = {
  ...base,
  async update(context, change) {
    const { changed, previous } = change;
    const { flavor: flavorRef, size } = context.properties;
    const item = itemOf(context);
    await base.update(context, change);
    const current = sizesOf(await item.ready(context));
    const resizes = [
      changed.has('flavor') && current.flavor !== flavorRef && { flavorRef },
      changed.has('size') && current.size !== size && { volume: { size } },
    ];
    for (const resize of resizes.filter(Boolean)) {
      await item.service.post(`${item.path}/action`, { resize });
      await item.ready(context);
    }
    if (changed.has('configuration')) await setConfiguration(context, item);
    if (changed.has('databases')) await setDatabases(context, item, previous);
    if (changed.has('users')) await setUsers(context, item, previous);
  },
  async delete(context) {
    if ((context.properties.replica_count ?? 1) > 1)
      await Promise.all((await madeTogether(context)).map(({ id }) => itemOf(context, String(id)).delete(context)));
    await base.delete(context);
  },
  async isWhole(context) {
    // A delete may have taken some of several replicas, and they hold nothing of their own.
    if ((context.properties.replica_count ?? 1) > 1) return false;
    // Trove shows a delete that it has accepted as SHUTDOWN.
    return /^(ACTIVE|HEALTHY|RESTART_REQUIRED)$/.test(String((await itemOf(context).read())?.status));
  },
};
