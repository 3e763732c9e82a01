// Magnum's collections, and the finders for their names.
import { type Cloud, type Document, type Finder, segment } from '../../plugin/index.js';
import { restFinder } from '../shared/finder.js';
import type { RestApi, Statuses } from '../shared/rest-item.js';

const statuses: Statuses = {
  busy: /_IN_PROGRESS$/,
  failed: /_FAILED$/,
  isIntact: ({ status }) => status === 'UPDATE_FAILED',
  failedToDelete: /^DELETE_FAILED$/,
  reason: async ({ status_reason }) => (status_reason ? String(status_reason) : undefined),
};

/** Magnum takes changes as a JSON patch, whose values are text or whole numbers. */
const patchOf = (fields: Document): Document[] =>
  Object.entries(fields).map(([field, value]) =>
    value === null
      ? { op: 'remove', path: `/${field}` }
      : { op: 'replace', path: `/${field}`, value: typeof value === 'boolean' ? String(value) : value },
  );

function magnumApi(noun: string, items: string, path = `/${items}`): RestApi {
  return {
    service: 'container-infrastructure-management',
    noun,
    collection: { path, items, id: 'uuid' },
    isUnfiltered: true,
    updateMethod: 'patch',
    changeBody: patchOf,
  };
}

export const clusterTemplates: RestApi = {
  ...magnumApi('cluster template', 'clustertemplates'),
  // A cluster that is on its way out may still use it.
  outlook: ({ status }, action) => (status === 400 && action === 'delete' ? 'perhaps' : 'never'),
};
export const clusters: RestApi = { ...magnumApi('cluster', 'clusters'), statuses };

export const nodeGroupsPath = (cluster: string): string => `/clusters/${segment(cluster)}/nodegroups`;
export const nodeGroupsOf = (cluster: string): RestApi => ({
  ...magnumApi('node group', 'nodegroups', nodeGroupsPath(cluster)),
  statuses,
});

export const listAll = (cloud: Cloud, { service, collection }: RestApi): Promise<Document[]> =>
  cloud.service(service).list(collection.path, collection.items);

export const finders: readonly Finder[] = [
  restFinder('magnum.cluster_template', clusterTemplates),
  restFinder('magnum.cluster', clusters),
];
