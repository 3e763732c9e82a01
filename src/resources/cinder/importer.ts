// A project's volumes, for `import`.
import type { Document, Importable, Importer } from '../../plugin/index.js';
import { common, type Item, zoneOf } from '../shared/importing.js';
import { lookedUp } from '../shared/inventory.js';
import type { Volume } from './api.js';
import { CINDERS_KEYS } from './volume.js';

function volumeOf(volume: Volume & Item): Importable {
  const { image_id, image_name } = (volume.volume_image_metadata ?? {}) as Document;
  const metadata = (volume.metadata ?? {}) as Document;
  const isCopy = Boolean(volume.snapshot_id || volume.source_volid);
  return {
    ...common('OS::Cinder::Volume', 'volume', volume),
    // A server's own disks have no name.
    madeBy: volume.name ? undefined : volume.attachments[0]?.server_id,
    leftOut: /^(error|deleting|creating)/.test(volume.status) ? `Its status is ${volume.status}.` : undefined,
    notices: isCopy ? ['the template does not say which snapshot or volume it was copied from.'] : [],
    properties: (links) => ({
      name: volume.name || undefined,
      description: volume.description || undefined,
      size: volume.size,
      image: links.to(image_id, { kind: 'glance.image', name: image_name }),
      volume_type: volume.volume_type === '__DEFAULT__' ? undefined : volume.volume_type,
      availability_zone: zoneOf(volume.availability_zone),
      metadata: Object.fromEntries(Object.entries(metadata).filter(([key]) => !CINDERS_KEYS.includes(key))),
      read_only: metadata.readonly === 'True' || undefined,
    }),
  };
}

/** No type makes snapshots, but look-ups find them. */
export const volumeSnapshots = lookedUp('volume_snapshot', {
  service: 'block-storage',
  noun: 'volume snapshot',
  collection: { path: '/snapshots/detail', items: 'snapshots' },
});

export const importer: Importer = {
  service: 'block-storage',
  list: async (cloud) =>
    (await cloud.service('block-storage').list<Volume & Item>('/volumes/detail', 'volumes')).map(volumeOf),
};
