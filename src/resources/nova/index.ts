import type { Plugin } from '../../plugin/index.js';
import { finders, listZones } from './api.js';
import { flavor } from './flavor.js';
import { floatingIp, floatingIpAssociation } from './floating-ip.js';
import { hostAggregate } from './host-aggregate.js';
import { importer } from './importer.js';
import { keyPair } from './key-pair.js';
import { quota, quotas } from './quota.js';
import { server } from './server/index.js';
import { serverGroup } from './server-group.js';
import { serverInterface } from './server-interface.js';

export const nova: Plugin = {
  types: [
    server,
    serverInterface,
    keyPair,
    serverGroup,
    flavor,
    hostAggregate,
    quota,
    floatingIp,
    floatingIpAssociation,
  ],
  finders,
  quotas: [quotas],
  importers: [importer],
  listZones,
};
