// What Trove's instances and clusters share.
import {
  type CheckContext,
  type Document,
  type Finder,
  type Infer,
  type Planned,
  prop,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { flavors } from '../nova/api.js';
import { isSet, knownItems, mayBeSet } from '../shared/checks.js';
import { restFinder } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

export const SERVICE = 'database';

export const instances: RestApi = {
  service: SERVICE,
  noun: 'database instance',
  collection: { path: '/instances', item: 'instance', items: 'instances' },
  statuses: {
    busy: /^(NEW|BUILD|RESIZE|REBOOT|BACKUP|UPGRADE|PROMOTE|EJECT|DETACH)$/,
    failed: /^(ERROR|FAILED)$/,
    failedToDelete: /^(ERROR|FAILED)$/,
    reason: async ({ fault }) => (fault as Document | undefined)?.message?.toString(),
  },
  // Trove's answer while an instance is busy.
  outlook: ({ status }) => (status === 422 ? 'perhaps' : 'never'),
};

export const clusters: RestApi = {
  service: SERVICE,
  noun: 'database cluster',
  collection: { path: '/clusters', item: 'cluster', items: 'clusters' },
  outlook: instances.outlook,
};

export const configurations: RestApi = {
  service: SERVICE,
  noun: 'database configuration',
  collection: { path: '/configurations', item: 'configuration', items: 'configurations' },
  isUnfiltered: true,
  // An instance that is on its way out may still have it.
  outlook: ({ status }, action) => (status === 400 && action === 'delete' ? 'perhaps' : 'never'),
};

/** Trove's flavors are Nova's, and it no longer lists them itself. */
const flavorFinder = restFinder('trove.flavor', flavors, { byName: () => ({}), isSource: true });

export const finders: readonly Finder[] = [
  flavorFinder,
  restFinder('trove.instance', instances, { byName: () => ({}) }),
  restFinder('trove.configuration', configurations),
];

export const flavor = prop.idOf('trove.flavor', "The size of the database's server.").required();
export const volumeSize = prop.integer('The size of its volume, in GB.').required().range({ min: 1, max: 150 });
export const datastoreType = prop.string('The kind of database, such as mysql.').length({ max: 255 });
export const datastoreVersion = prop.string('Its version.').length({ max: 255 });

const network = {
  network: prop.idOf('neutron.network', 'A network to join.').sentAs('net-id'),
  port: prop.idOf('neutron.port', 'A port to use.').sentAs('port-id'),
  fixed_ip: prop.string('Its IPv4 address there.').constraint('ip_addr').sentAs('v4-fixed-ip'),
};

export const networks = prop
  .list('Where it is plugged in.', prop.object('An interface.', network))
  .default([])
  .sentAs('nics');

type Report = CheckContext<unknown>['report'];

export function checkNetworks(
  report: Report,
  path: (string | number)[],
  given: Planned<Infer<typeof network>[]>,
): void {
  for (const [each, index] of knownItems(given)) {
    if ((isSet(each.network) && isSet(each.port)) || !(mayBeSet(each.network) || mayBeSet(each.port)))
      report.error([...path, index], 'An interface needs exactly one of "network" and "port".');
  }
}

export async function checkDatastore(
  context: CheckContext<{ datastore_type: string | undefined; datastore_version: string | undefined }>,
): Promise<void> {
  const { cloud, report } = context;
  const { datastore_type: type, datastore_version: version } = context.properties;
  if (isSet(version) && !mayBeSet(type))
    report.error('datastore_version', '"datastore_version" needs "datastore_type".');
  if (!cloud || typeof type !== 'string' || !type) return;
  const offered = await unlessGone(cloud.service(SERVICE).list(`/datastores/${segment(type)}/versions`, 'versions'));
  if (!offered) return report.error('datastore_type', `The cloud "${cloud.name}" has no datastore "${type}".`);
  if (isSet(version) && !offered.some(({ id, name }) => version === name || version === id)) {
    const choices = `It has: ${offered.map(({ name }) => name).join(', ')}.`;
    report.error('datastore_version', `The datastore "${type}" has no version "${String(version)}".`, choices);
  }
}
