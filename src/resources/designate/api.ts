import { prop } from '../../plugin/index.js';
import { restFinder } from '../shared/finder.js';
import type { RestApi, Statuses } from '../shared/rest-item.js';

const statuses: Statuses = {
  busy: /^PENDING$/,
  failed: /^ERROR$/,
  // The name servers did not take a change. Designate still has the records, and sends them again by itself.
  isIntact: ({ action }) => action === 'UPDATE',
  failedToDelete: /^ERROR$/,
};

export const zones: RestApi = {
  service: 'dns',
  noun: 'DNS zone',
  collection: { path: '/zones', items: 'zones' },
  updateMethod: 'patch',
  statuses,
};

export const recordSets: RestApi = {
  service: 'dns',
  noun: 'record set',
  collection: { path: '/recordsets', items: 'recordsets' },
  statuses,
};

export const zoneFinder = restFinder('designate.zone', zones);

export const ttl = prop
  .integer('How long answers may be cached, in seconds.')
  .range({ min: 1, max: 2 ** 31 - 1 })
  .updatable();
export const description = prop.string('What it is for.').length({ max: 160 }).updatable();
