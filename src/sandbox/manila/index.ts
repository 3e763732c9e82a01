import { type Context, ok, type Reply, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import { manilaDialect } from './dialect.js';
import { securityServices, shareNetworkActions, shareNetworks } from './networks.js';
import { relations } from './relations.js';
import { shareMessages, shareRoutes, shareSnapshots, shares, shareTypes } from './shares.js';

const microversions = {
  name: 'shared-file-system',
  major: 2,
  min: 0,
  max: 44,
  legacyHeader: 'x-openstack-manila-api-version',
};

function versions({ url }: Context): Reply {
  const links = [{ rel: 'self', href: `${url.origin}/share/v2/` }];
  return ok({
    versions: [{ id: 'v2.0', status: 'CURRENT', min_version: '2.0', version: `2.${microversions.max}`, links }],
  });
}

export const manila: Service = {
  type: 'sharev2',
  name: 'manilav2',
  prefix: '/share',
  endpoint: '/v2',
  root: '/v2',
  dialect: manilaDialect,
  microversions,
  discovery: [route('GET', '', versions), route('GET', '/v2', versions)],
  collections: [shares, shareTypes, shareNetworks, securityServices, shareSnapshots, shareMessages],
  relations,
  routes: [...shareRoutes, shareNetworkActions],
  seed(context) {
    shareTypes.create(context, { name: 'default', extra_specs: { driver_handles_share_servers: 'False' } });
  },
};
