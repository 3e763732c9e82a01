// Manila's collections, and the finders for their names.
import { type Finder, prop, unlessGone } from '../../plugin/index.js';
import { restFinder } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

function manilaApi(item: string, path: string): RestApi {
  return {
    service: 'shared-file-system',
    noun: item.replaceAll('_', ' '),
    collection: { path, item, items: `${item}s` },
  };
}

function detailed(api: RestApi): RestApi {
  return { ...api, collection: { ...api.collection, listPath: `${api.collection.path}/detail` } };
}

export const shareTypes = manilaApi('share_type', '/types');
export const shareNetworks = detailed(manilaApi('share_network', '/share-networks'));
export const securityServices = detailed(manilaApi('security_service', '/security-services'));
export const shares: RestApi = {
  ...detailed(manilaApi('share', '/shares')),
  statuses: {
    busy: /^(creating|creating_from_snapshot|deleting|extending|shrinking|migrating|reverting)$/,
    failed: /error/,
    isIntact: ({ status }) => /^(extending|shrinking)_/.test(String(status)),
    failedToDelete: /^error_deleting$/,
    async reason({ id }, service) {
      const messages = await unlessGone(service.list('/messages', 'messages', { query: { resource_id: String(id) } }));
      return messages?.map(({ user_message }) => user_message).join(' ');
    },
  },
};

export const finders: readonly Finder[] = [
  restFinder('manila.share_network', shareNetworks),
  restFinder('manila.share_type', shareTypes, { byName: () => ({}), scope: async () => ({ is_public: 'all' }) }),
  restFinder(
    'manila.share_snapshot',
    { ...manilaApi('snapshot', '/snapshots'), noun: 'share snapshot' },
    { isSource: true },
  ),
  restFinder('manila.security_service', securityServices),
];

export const name = prop.string('Display name.').updatable();
export const description = prop.string('What it is for.').updatable();
