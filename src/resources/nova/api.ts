// Nova's collections, and the finders for their names.
import { type Cloud, type CloudError, type Document, type Finder, LookupFailed } from '../../plugin/index.js';
import { notFound, restFinder } from '../shared/finder.js';
import type { Outlook } from '../shared/patience.js';
import type { RestApi } from '../shared/rest-item.js';

/** A lock or a task ends; a state such as "suspended" may not. */
export function novaOutlook({ status, message }: CloudError): Outlook {
  if (status !== 409) return 'never';
  return /is locked|task_state|vm_state (building|resized)/.test(message) ? 'later' : 'perhaps';
}

export const servers: RestApi = {
  service: 'compute',
  noun: 'server',
  collection: { path: '/servers', item: 'server', items: 'servers', listPath: '/servers/detail' },
  statuses: {
    busy: /^(BUILD|REBUILD|RESIZE|REVERT_RESIZE|MIGRATING|PASSWORD|(HARD_)?REBOOT)\b/,
    failed: /^(ERROR|(SOFT_)?DELETED)\b/,
    patienceMs: 2048,
    reason: async ({ fault }) => (fault as Document | undefined)?.message?.toString().slice(0, 1000),
  },
  outlook: novaOutlook,
};

export const flavors: RestApi = {
  service: 'compute',
  noun: 'flavor',
  collection: { path: '/flavors', item: 'flavor', items: 'flavors' },
};

export const serverGroups: RestApi = {
  service: 'compute',
  noun: 'server group',
  collection: { path: '/os-server-groups', item: 'server_group', items: 'server_groups' },
};

/** Nova reads a server's name as a regular expression, in whichever dialect its database speaks. */
export const namePattern = (name: string): string => name.replace(/[^A-Za-z0-9]+/g, '.*');

const keyPairFinder: Finder = {
  kind: 'nova.keypair',
  service: 'compute',
  async find(cloud, name) {
    // Templates pass "" for no key.
    if (name === '') return name;
    // Nova cannot be asked for one name: it takes a "/" in that for another route.
    const all = await cloud.service('compute').list<{ keypair: { name: string } }>('/os-keypairs', 'keypairs');
    const names = all.map(({ keypair }) => keypair.name);
    if (names.includes(name)) return name;
    const { message, suggestion } = notFound(cloud, 'key pair', name, names);
    const scope = `A key pair belongs to one user, and only those of ${(await cloud.identity()).userName} can be used here.`;
    throw new LookupFailed(message, suggestion ? `${suggestion} ${scope}` : scope);
  },
};

const hostFinder: Finder = {
  kind: 'nova.host',
  service: 'compute',
  async find(cloud, name) {
    const all = await cloud.service('compute').list('/os-services', 'services', { query: { binary: 'nova-compute' } });
    const hosts = all.map(({ host }) => String(host));
    if (!hosts.includes(name)) throw notFound(cloud, 'compute host', name, hosts);
    return name;
  },
};

export const finders: readonly Finder[] = [
  restFinder('nova.flavor', flavors, {
    byName: () => ({ is_public: 'None' }),
    wholeItemsAt: '/flavors/detail',
    isSource: true,
  }),
  restFinder('nova.server', servers, { byName: (name) => ({ name: namePattern(name) }) }),
  keyPairFinder,
  hostFinder,
];

export async function listZones(cloud: Cloud): Promise<string[]> {
  const zones = await cloud
    .service('compute')
    .list<{ zoneName: string }>('/os-availability-zone', 'availabilityZoneInfo');
  return zones.map(({ zoneName }) => zoneName);
}
