import type { Plugin } from '../../plugin/index.js';
import { placeholder } from '../shared/placeholder.js';
import { addressScope } from './address-scope.js';
import { finders } from './api.js';
import { extraRoute, extraRouteSet } from './extra-routes.js';
import { floatingIp } from './floating-ip.js';
import { floatingIpAssociation } from './floating-ip-association.js';
import { importer } from './importer.js';
import { l2GatewayTypes } from './l2-gateways.js';
import { meteringLabel, meteringRule } from './metering.js';
import { network } from './network.js';
import { port } from './port.js';
import { portForward } from './port-forward.js';
import { networkSegment, providerNetwork } from './provider.js';
import { qosPolicy, qosRules } from './qos.js';
import { quota, quotas } from './quota.js';
import { rbacPolicy } from './rbac-policy.js';
import { router } from './router.js';
import { routerGateway } from './router-gateway.js';
import { routerInterface } from './router-interface.js';
import { securityGroup } from './security-group.js';
import { securityGroupRule } from './security-group-rule.js';
import { chainFinders, chainTypes } from './service-chains.js';
import { subnet } from './subnet.js';
import { subnetPool } from './subnet-pool.js';
import { tapFinders, tapTypes } from './taps.js';
import { trunk } from './trunk.js';
import { vpnTypes } from './vpn.js';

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
    portForward,
    routerGateway,
    extraRoute,
    extraRouteSet,
    providerNetwork,
    networkSegment,
    subnetPool,
    addressScope,
    trunk,
    qosPolicy,
    ...qosRules,
    rbacPolicy,
    meteringLabel,
    meteringRule,
    quota,
    ...vpnTypes,
    ...chainTypes,
    ...tapTypes,
    ...l2GatewayTypes,
    ...['LoadBalancer', 'Pool', 'PoolMember', 'HealthMonitor'].map((name) =>
      placeholder(`OS::Neutron::${name}`, `Use OS::Octavia::${name}.`),
    ),
  ],
  finders: [...finders, ...chainFinders, ...tapFinders],
  quotas: [quotas],
  importers: [importer],
};
