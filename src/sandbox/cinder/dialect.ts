import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { badRequest, Fault } from '../core/fault.js';
import { map, text } from '../core/fields.js';
import { type Excess, Quotas } from '../core/quotas.js';
import type { Json } from '../core/store.js';
import { isoMicroseconds } from '../core/values.js';

export const cinderDialect: Dialect = {
  ...commonDialect,
  createdStatus: 202,
  newestFirst: true,
  listsOwnProject: true,
  stamp: (before) => ({
    created_at: before?.created_at ?? isoMicroseconds(),
    updated_at: before ? isoMicroseconds() : null,
  }),
};

/** The members that volumes, snapshots and backups share. */
export const labelFields = {
  name: text().default(null),
  description: text().default(null),
  metadata: map(text()).default({}).nullable(),
};

export const invalidVolume = (reason: string): Fault => badRequest(`Invalid volume: ${reason}`);

export function linksOf({ url, caller }: Context, path: string): Json[] {
  return [
    { rel: 'self', href: `${url.origin}/volume/v3/${caller.projectId}${path}` },
    { rel: 'bookmark', href: `${url.origin}/volume/${caller.projectId}${path}` },
  ];
}

function exceeded({ name, requested, used, limit }: Excess): Fault {
  if (name === 'per_volume_gigabytes') {
    return new Fault(
      413,
      `VolumeSizeExceedsLimit: Requested volume size ${requested}G is larger than maximum allowed limit ${limit}G.`,
    );
  }
  if (name.includes('gigabytes')) {
    const figures = `Requested ${requested}G, quota is ${limit}G and ${used}G has been consumed.`;
    return new Fault(
      413,
      `VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed ${name} quota. ${figures}`,
    );
  }
  const [things = name] = name.split('_');
  const title = { snapshots: 'Snapshot', backups: 'Backup' }[things] ?? 'Volume';
  return new Fault(
    413,
    `${title}LimitExceeded: Maximum number of ${things} allowed (${limit}) exceeded for quota '${name}'.`,
  );
}

export const cinderQuotas = new Quotas(
  'volume',
  ({ store }) => ({
    volumes: 1000,
    snapshots: 1000,
    backups: 1000,
    gigabytes: 100_000,
    backup_gigabytes: 100_000,
    per_volume_gigabytes: -1,
    groups: 10,
    ...Object.fromEntries(
      [...store.scan('volume_types')].flatMap(({ name }) =>
        ['volumes', 'gigabytes', 'snapshots'].map((quota) => [`${quota}_${name}`, -1]),
      ),
    ),
  }),
  exceeded,
);
