import { ok, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import { zoneShares } from './shares.js';
import { designateDialect, recordSets, zones } from './zones.js';

export const designate: Service = {
  type: 'dns',
  name: 'designate',
  prefix: '/dns',
  endpoint: '',
  root: '/v2',
  dialect: designateDialect,
  discovery: [
    route('GET', '', ({ url }) =>
      ok({ versions: [{ id: 'v2', status: 'CURRENT', links: [{ rel: 'self', href: `${url.origin}/dns/v2` }] }] }),
    ),
  ],
  collections: [zones, recordSets, zoneShares],
  routes: [],
};
