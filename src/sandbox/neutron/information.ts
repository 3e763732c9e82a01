// What Neutron says about itself: extensions and quotas.

import { type Context, noContent, ok, param, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { notFound } from '../core/fault.js';
import { flag } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { type Amounts, EVERY_PROJECT, quotaProject } from '../core/quotas.js';
import type { Json } from '../core/store.js';
import { omit } from '../core/values.js';
import { neutronDialect, neutronQuotas } from './dialect.js';
import { QOS_RULE_TYPES } from './qos.js';

const EXTENSIONS =
  `address-group address-scope agent allowed-address-pairs availability_zone binding default-subnetpools
  dhcp_agent_scheduler dns-integration dvr empty-string-filtering expose-port-forwarding-in-fip ext-gw-mode external-net extra_dhcp_opt
  extraroute extraroute-atomic filter-validation fip-port-details floating-ip-port-forwarding
  floating-ip-port-forwarding-description floating-ip-port-forwarding-port-ranges ip-substring-filtering ip_allocation
  l2_adjacency l3-ha l3_agent_scheduler metering multi-provider net-mtu net-mtu-writable network-segment-range
  network_availability_zone pagination port-device-profile port-mac-address-regenerate port-numa-affinity-policy
  port-security port-security-groups-filtering project-id provider qos qos-bw-limit-direction qos-bw-minimum-ingress
  qos-default qos-fip qos-gateway-ip qos-port-network-policy qos-pps qos-pps-minimum quota_details quotas
  rbac-address-group rbac-address-scope rbac-policies rbac-security-groups rbac-subnetpool router
  router_availability_zone security-group security-groups-normalized-cidr security-groups-remote-address-group
  security-groups-shared-filtering segment sorting standard-attr-description standard-attr-revisions standard-attr-segment
  standard-attr-tag standard-attr-timestamp stateful-security-group subnet-segmentid-writable subnet_allocation trunk
  trunk-details uplink-status-propagation vpnaas sfc flow_classifier taas l2-gateway l2-gateway-connection`.split(
    /\s+/,
  );

const extension = (alias: string): Json => ({
  alias,
  name: alias,
  description: '',
  updated: '2022-10-05T00:00:00-00:00',
  links: [],
});

const limitsOf = (context: Context): Json => ({
  quota: neutronQuotas.limits(context, quotaProject(context, neutronDialect)),
});

const quotaRoutes: Route[] = [
  route('GET', '/quotas', (context) => {
    requireAdmin(context, neutronDialect, 'get', 'quota');
    const projects = neutronQuotas.projectsWithOwnLimits(context);
    return ok({
      quotas: projects.map((id) => ({ ...neutronQuotas.limits(context, id), project_id: id, tenant_id: id })),
    });
  }),
  route('GET', '/quotas/:id', (context) => ok(limitsOf(context))),
  route('GET', '/quotas/:id/default', (context) => ok({ quota: neutronQuotas.limits(context, EVERY_PROJECT) })),
  ...['details', 'details.json'].map((last) =>
    route('GET', `/quotas/:id/${last}`, (context) =>
      ok({ quota: neutronQuotas.details(context, quotaProject(context, neutronDialect), 'used') }),
    ),
  ),
  route('PUT', '/quotas/:id', (context) => {
    requireAdmin(context, neutronDialect, 'update', 'quota');
    const given = readBody<Amounts>(context, neutronDialect, 'quota', {
      ...neutronQuotas.fields(context),
      force: flag(),
    });
    neutronQuotas.set(context, param(context), omit(given, 'force'));
    return ok(limitsOf(context));
  }),
  route('DELETE', '/quotas/:id', (context) => {
    requireAdmin(context, neutronDialect, 'delete', 'quota');
    neutronQuotas.reset(context, param(context));
    return noContent;
  }),
];

export const informationRoutes: Route[] = [
  route('GET', '/extensions', () => ok({ extensions: EXTENSIONS.map(extension) })),
  route('GET', '/extensions/:id', (context) => {
    if (!EXTENSIONS.includes(param(context))) throw notFound(`Extension with alias ${param(context)} does not exist`);
    return ok({ extension: extension(param(context)) });
  }),
  route('GET', '/qos/rule-types', () => ok({ rule_types: Object.keys(QOS_RULE_TYPES).map((type) => ({ type })) })),
  route('GET', '/availability_zones', () => ok({ availability_zones: [] })),
  ...quotaRoutes,
];
