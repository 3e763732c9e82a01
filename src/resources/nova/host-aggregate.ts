import { type Document, prop } from '../../plugin/index.js';
import { syncMembers } from '../shared/members.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { sameSet } from '../shared/observed.js';
import { type RestApi, RestItem } from '../shared/rest-item.js';
import { uniqueResource } from '../shared/unique-resource.js';

/** Nova keeps the zone in the metadata too. */
const ZONE = 'availability_zone';

const aggregates: RestApi = {
  service: 'compute',
  noun: 'host aggregate',
  collection: { path: '/os-aggregates', item: 'aggregate', items: 'aggregates' },
};

async function setHosts(item: RestItem, wanted: readonly string[] = []): Promise<void> {
  await syncMembers((await item.read<{ hosts: string[] }>())?.hosts ?? [], wanted, (host, how) =>
    item.service.post(`${item.path}/action`, { [`${how}_host`]: { host } }),
  );
}

async function setMetadata(item: RestItem, wanted: Document): Promise<void> {
  const held = Object.keys((await item.get<{ metadata: Document }>()).metadata).filter((key) => key !== ZONE);
  const metadata = { ...Object.fromEntries(held.map((key) => [key, null])), ...wanted };
  if (Object.keys(metadata).length > 0) await item.service.post(`${item.path}/action`, { set_metadata: { metadata } });
}

export const hostAggregate = uniqueResource({
  type: 'OS::Nova::HostAggregate',
  description: 'A group of compute hosts. It takes an administrator.',
  api: aggregates,
  properties: {
    name: prop.string('Its name.').required().updatable(),
    availability_zone: prop.string('The zone that its hosts form.').updatable(),
    hosts: prop.list('Its hosts.', prop.string('A compute host.').constraint('nova.host')).updatable(),
    metadata: prop.map('Keys and values for the scheduler.').default({}).updatable(),
  },
  key: ({ properties: { name } }) => ({ name }),
  claims: ({ properties: { name } }) => [`host aggregate ${name}`],
  // Nova can rename an aggregate's zone, but not take it away.
  replaceOn: (next, { previous }) => (previous[ZONE] && !next[ZONE] ? [ZONE] : []),
  adjust: ({ [ZONE]: zone, ...fields }) => (zone ? { ...fields, [ZONE]: zone } : fields),
  setters: {
    metadata: ({ values }, item) => setMetadata(item, metadataText(values.get('metadata'))),
    hosts: ({ properties }, item) => setHosts(item, properties.hosts),
  },
  drift: (found, { properties: given, values }, { hosts, metadata }) => ({
    ...found,
    ...driftedMap('metadata', values, metadata as Document, [ZONE]),
    ...(given.hosts && !sameSet(hosts as string[], given.hosts) && { hosts }),
  }),
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = new RestItem(aggregates, context.cloud, context.physicalId);
    await setHosts(item);
    await item.delete(context);
  },
});
