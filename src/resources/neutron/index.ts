import type { Plugin } from '../../plugin/index.js';
import { placeholder } from '../shared/placeholder.js';
import { bgpVpnFinder, bgpVpnTypes } from './add-ons/bgp-vpns.js';
import { firewallFinders, firewallTypes } from './add-ons/firewalls.js';
import { l2GatewayTypes } from './add-ons/l2-gateways.js';
import { meteringLabel, meteringRule } from './add-ons/metering.js';
import { portForward } from './add-ons/port-forward.js';
import { qosPolicy, qosRules } from './add-ons/qos.js';
import { chainFinders, chainTypes } from './add-ons/service-chains.js';
import { tapFinders, tapTypes } from './add-ons/taps.js';
import { trunk } from './add-ons/trunk.js';
import { vpnFinder, vpnTypes } from './add-ons/vpn.js';
import { addressGroup } from './address-group.js';
import { addressScope } from './address-scope.js';
import { finders } from './api.js';
import { extraRoute, extraRouteSet } from './extra-routes.js';
import { floatingIp } from './floating-ip.js';
import { floatingIpAssociation } from './floating-ip-association.js';
import { importer } from './import/importer.js';
import { network } from './network.js';
import { port } from './port.js';
import { networkSegment, providerNetwork } from './provider.js';
import { quota, quotas } from './quota.js';
import { rbacPolicy } from './rbac-policy.js';
import { router } from './router.js';
import { routerGateway } from './router-gateway.js';
import { routerInterface } from './router-interface.js';
import { securityGroup } from './security-group.js';
import { securityGroupRule } from './security-group-rule.js';
import { subnet } from './subnet.js';
import { subnetPool } from './subnet-pool.js';
import { subnetRoute } from './subnet-route.js';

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
    addressGroup,
    trunk,
    qosPolicy,
    ...qosRules,
    rbacPolicy,
    meteringLabel,
    meteringRule,
    quota,
    subnetRoute,
    ...vpnTypes,
    ...bgpVpnTypes,
    ...firewallTypes,
    ...chainTypes,
    ...tapTypes,
    ...l2GatewayTypes,
    ...['LoadBalancer', 'Pool', 'PoolMember', 'HealthMonitor'].map((name) =>
      placeholder(`OS::Neutron::${name}`, `Use OS::Octavia::${name}.`),
    ),
  ],
  finders: [...finders, ...chainFinders, ...tapFinders, ...firewallFinders, vpnFinder, bgpVpnFinder],
  quotas: [quotas],
  importers: [importer],
};
