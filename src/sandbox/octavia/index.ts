import { ok, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import { loadBalancers } from './balancers.js';
import { octaviaDialect } from './dialect.js';
import { l7Policies, l7Rules, listeners } from './listeners.js';
import { healthMonitors, members, pools } from './pools.js';
import { quotaRoutes } from './quotas.js';
import { relations } from './relations.js';
import { flavorProfiles, flavors, PROVIDERS, zoneProfiles, zones } from './settings.js';

export const octavia: Service = {
  type: 'load-balancer',
  name: 'octavia',
  prefix: '/load-balancer',
  endpoint: '',
  root: '/v2/lbaas',
  dialect: octaviaDialect,
  discovery: [
    route('GET', '', ({ url }) =>
      ok({
        versions: [
          { id: 'v2.26', status: 'CURRENT', links: [{ rel: 'self', href: `${url.origin}/load-balancer/v2` }] },
        ],
      }),
    ),
  ],
  collections: [
    loadBalancers,
    listeners,
    pools,
    members,
    healthMonitors,
    l7Policies,
    l7Rules,
    flavors,
    flavorProfiles,
    zones,
    zoneProfiles,
  ],
  relations,
  routes: [...quotaRoutes, route('GET', '/providers', () => ok({ providers: PROVIDERS.map((name) => ({ name })) }))],
};
