import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { floatingIp } from './floating-ip.js';
import { floatingIpAssociation } from './floating-ip-association.js';
import { network } from './network.js';
import { port } from './port.js';
import { router } from './router.js';
import { routerInterface } from './router-interface.js';
import { securityGroup } from './security-group.js';
import { securityGroupRule } from './security-group-rule.js';
import { subnet } from './subnet.js';

export const neutron: Plugin = {
  types: [
    network,
    subnet,
    port,
    router,
    routerInterface,
    securityGroup,
    securityGroupRule,
    floatingIp,
    floatingIpAssociation,
  ],
  finders,
};
