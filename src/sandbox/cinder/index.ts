import { type Context, ok, route } from '../core/context.js';
import { quotaSetRoutes } from '../core/quota-sets.js';
import { actionRoute, mapRoutes } from '../core/rest.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { volumeActions } from './actions.js';
import { backupRoutes } from './backup-routes.js';
import { backups, snapshots } from './copies.js';
import { cinderDialect, cinderQuotas } from './dialect.js';
import { qosRoutes, qosSpecs } from './qos-specs.js';
import { relations } from './relations.js';
import { typeRoutes } from './type-routes.js';
import { DEFAULT_TYPE, volumeTypes } from './types.js';
import { messages, volumes, ZONE } from './volumes.js';

const microversions = { name: 'volume', major: 3, min: 0, max: 70 };
const metadata = { field: 'metadata', entryKey: 'meta', deletedStatus: 200 };

function versions({ url }: Context): Json {
  const version = {
    id: 'v3.0',
    status: 'CURRENT',
    version: `3.${microversions.max}`,
    min_version: '3.0',
    updated: '2022-08-31T00:00:00Z',
    links: [{ rel: 'self', href: `${url.origin}/volume/v3/` }],
    'media-types': [{ base: 'application/json', type: 'application/vnd.openstack.volume+json;version=3' }],
  };
  return { versions: [version] };
}

export const cinder: Service = {
  type: 'volumev3',
  name: 'cinder',
  prefix: '/volume',
  endpoint: '/v3/%(project_id)s',
  root: '/v3/:project',
  dialect: cinderDialect,
  microversions,
  quotas: cinderQuotas,
  discovery: [
    route('GET', '', (context) => ({ status: 300, body: versions(context) })),
    route('GET', '/v3', (context) => ok(versions(context))),
  ],
  collections: [volumes, snapshots, backups, volumeTypes, qosSpecs, messages],
  relations,
  routes: [
    actionRoute(volumes, volumeActions),
    ...mapRoutes(volumes, metadata),
    ...mapRoutes(snapshots, metadata),
    ...backupRoutes,
    ...typeRoutes,
    ...qosRoutes,
    route('GET', '/os-availability-zone', () =>
      ok({ availabilityZoneInfo: [{ zoneName: ZONE, zoneState: { available: true } }] }),
    ),
    ...quotaSetRoutes(cinderDialect, cinderQuotas, {
      volumes: ['maxTotalVolumes', 'totalVolumesUsed'],
      snapshots: ['maxTotalSnapshots', 'totalSnapshotsUsed'],
      gigabytes: ['maxTotalVolumeGigabytes', 'totalGigabytesUsed'],
      backups: ['maxTotalBackups', 'totalBackupsUsed'],
      backup_gigabytes: ['maxTotalBackupGigabytes', 'totalBackupGigabytesUsed'],
    }),
  ],
  seed: (context) => volumeTypes.create(context, { name: DEFAULT_TYPE, description: 'Default Volume Type' }),
};
