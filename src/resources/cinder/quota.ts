import { absoluteLimits, limit, quotaResource } from '../shared/quota.js';

export const quotas = absoluteLimits('block-storage', {
  volumes: ['maxTotalVolumes', 'totalVolumesUsed'],
  gigabytes: ['maxTotalVolumeGigabytes', 'totalGigabytesUsed'],
});

export const quota = quotaResource({
  type: 'OS::Cinder::Quota',
  description: "Limits on a project's volumes.",
  service: 'block-storage',
  path: '/os-quota-sets',
  item: 'quota_set',
  defaults: 'defaults',
  limits: {
    gigabytes: limit('gigabytes of volumes and snapshots'),
    volumes: limit('volumes'),
    backups: limit('backups'),
    backup_gigabytes: limit('gigabytes of backups'),
    snapshots: limit('snapshots'),
  },
});
