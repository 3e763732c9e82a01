import type { Collection } from '../core/collection.js';
import { type Context, elevated, ok, type Route, route } from '../core/context.js';
import { member } from '../core/form.js';
import { pathOf, tagRoutes } from '../core/rest.js';
import type { Service } from '../core/service.js';
import { projectNamed } from '../keystone/directory.js';
import { addOnCollections } from './add-ons.js';
import { addressGroupRoutes, addressGroups } from './address-groups.js';
import { agentRoutes, agents, seedAgents } from './agents.js';
import { allocations } from './allocation.js';
import { neutronDialect, neutronQuotas } from './dialect.js';
import { floatingIps, portForwardings } from './floating-ips.js';
import { informationRoutes } from './information.js';
import { meteringLabels, meteringRules } from './metering.js';
import { networkRelations } from './network-relations.js';
import { networks } from './networks.js';
import { portRelations } from './port-relations.js';
import { ports } from './ports.js';
import { qosPolicies, qosRules } from './qos.js';
import { rbacPolicies } from './rbac.js';
import { addInterface, routerRoutes } from './router-actions.js';
import { routers } from './routers.js';
import { securityGroupRules } from './security-group-rules.js';
import { defaultSecurityGroup, securityGroupRoutes, securityGroups } from './security-groups.js';
import { securityRelations } from './security-relations.js';
import { segmentRanges, segments } from './segments.js';
import { addressScopes, subnetPools } from './subnet-pools.js';
import { subnets } from './subnets.js';
import { trunkRoutes, trunks } from './trunks.js';
import { vpnCollections } from './vpn.js';

const tagged: Collection[] = [
  networks,
  subnets,
  ports,
  routers,
  floatingIps,
  securityGroups,
  subnetPools,
  trunks,
  qosPolicies,
  segmentRanges,
];

/** A create that also takes a list under the plural key: all are made, or none. */
function bulkRoute(collection: Collection): Route {
  const { kind, singular } = collection.spec;
  return route('POST', pathOf(collection), (context) => {
    const many = member(context.body, kind);
    const create = (input: unknown): unknown => collection.view(context, collection.create(context, input));
    return {
      status: 201,
      body: Array.isArray(many) ? { [kind]: many.map(create) } : { [singular]: create(member(context.body, singular)) },
    };
  });
}

function seed(admin: Context): void {
  seedAgents(admin);
  const outer = networks.create(admin, { name: 'public', 'router:external': true });
  subnets.create(admin, {
    name: 'public',
    network_id: outer.id,
    cidr: '203.0.113.0/24',
    ip_version: 4,
    enable_dhcp: false,
  });
  const demo = elevated(admin, projectNamed(admin, 'demo').id);
  const inner = networks.create(demo, { name: 'private' });
  const subnet = subnets.create(demo, { name: 'private', network_id: inner.id, cidr: '192.0.2.0/24', ip_version: 4 });
  const router = routers.create(demo, { name: 'router', external_gateway_info: { network_id: outer.id } });
  addInterface({ ...demo, body: { subnet_id: subnet.id } }, router);
  for (const project of ['admin', 'demo', 'other']) defaultSecurityGroup(admin, projectNamed(admin, project).id);
}

export const neutron: Service = {
  type: 'network',
  name: 'neutron',
  prefix: '/network',
  endpoint: '',
  root: '/v2.0',
  dialect: neutronDialect,
  quotas: neutronQuotas,
  discovery: [
    route('GET', '', ({ url }) =>
      ok({
        versions: [{ id: 'v2.0', status: 'CURRENT', links: [{ rel: 'self', href: `${url.origin}/network/v2.0/` }] }],
      }),
    ),
  ],
  collections: [
    ...tagged,
    ...qosRules,
    securityGroupRules,
    addressGroups,
    addressScopes,
    agents,
    allocations,
    portForwardings,
    rbacPolicies,
    segments,
    meteringLabels,
    meteringRules,
    ...vpnCollections,
    ...addOnCollections,
  ],
  relations: [...networkRelations, ...portRelations, ...securityRelations],
  routes: [
    ...tagged.flatMap((collection) => tagRoutes(collection)),
    ...[networks, subnets, ports, securityGroupRules].map(bulkRoute),
    ...routerRoutes,
    ...securityGroupRoutes,
    ...addressGroupRoutes,
    ...agentRoutes,
    ...trunkRoutes,
    ...informationRoutes,
  ],
  seed,
};
