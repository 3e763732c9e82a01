import { restFinder } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

export const images: RestApi = {
  service: 'image',
  noun: 'image',
  collection: { path: '/images', items: 'images' },
  statuses: { busy: /^(queued|saving|uploading|importing)$/, failed: /^(killed|deleted|pending_delete)$/ },
};

export const imageFinder = restFinder('glance.image', images, {
  // Glance reads what comes before a colon as an operator.
  byName: (name) => ({ name: /^(in|eq):/.test(name) ? undefined : name }),
  wholeItemsAt: '/images',
  isSource: true,
});
