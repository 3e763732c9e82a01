// Neutron's collections, and the finders for their names.
import { isIP } from 'node:net';
import type { Cloud, CloudError, Finder, Inventory } from '../../plugin/index.js';
import { isUuid, notFound, restFinder } from '../shared/finder.js';
import { lookedUp } from '../shared/inventory.js';
import type { Outlook } from '../shared/patience.js';
import type { RestApi } from '../shared/rest-item.js';

export function neutronOutlook({ status, fault = '', message }: CloudError, action: string): Outlook {
  // The route that a floating IP needs may be on its way, from a resource that nothing ties it to.
  if (fault === 'ExternalGatewayForFloatingIPNotFound') return 'perhaps';
  if (action !== 'delete') return 'never';
  // Some clouds report a busy subnet as a bad request.
  return status === 409 || (status === 400 && /in ?use|IP allocation/i.test(fault + message)) ? 'perhaps' : 'never';
}

/** `item` is Neutron's word for one, such as `security_group`. */
export function neutronApi(item: string, items = `${item}s`, path = `/${items.replaceAll('_', '-')}`): RestApi {
  return {
    service: 'network',
    noun: item.replaceAll('_', ' '),
    collection: { path, item, items, filtersById: true },
    statuses: { busy: /^(BUILD|ALLOCATING|PENDING_\w+)$/, failed: /^(ERROR|DEGRADED)$/ },
    outlook: neutronOutlook,
  };
}

/** A collection of an add-on. Newer Neutrons check their filters too, and few add-ons declare any. */
export function addOnApi(item: string, items?: string, path?: string): RestApi {
  const api = neutronApi(item, items, path);
  return { ...api, collection: { ...api.collection, filtersById: false }, isUnfiltered: true };
}

/** A collection under another item, whose path each resource supplies. */
export function nestedApi(item: string): RestApi {
  return { ...neutronApi(item), collection: { path: '', item, items: `${item}s` } };
}

/** For the types that Neutron's importer finds, since they depend on each other too much to be read one by one. */
export const inventoryOf = (kind: string, api: RestApi): Inventory => lookedUp(kind, api, ['name', 'network_id']);

export const networks = neutronApi('network');
export const subnets = neutronApi('subnet');
export const ports = neutronApi('port');
export const routers = neutronApi('router');
export const securityGroups = neutronApi('security_group');
export const securityGroupRules = neutronApi('security_group_rule');
export const subnetPools: RestApi = { ...neutronApi('subnetpool'), noun: 'subnet pool' };
export const addressScopes = neutronApi('address_scope');
export const addressGroups = neutronApi('address_group');
export const segments = neutronApi('segment');
export const qosPolicies: RestApi = { ...neutronApi('policy', 'policies', '/qos/policies'), noun: 'QoS policy' };
export const rbacPolicies: RestApi = { ...neutronApi('rbac_policy', 'rbac_policies'), noun: 'RBAC policy' };
export const floatingIps: RestApi = { ...neutronApi('floatingip'), noun: 'floating IP' };

/** An administrator sees every project's groups, and each project has one called "default". */
export const securityGroupFinder = restFinder('neutron.security_group', securityGroups, {
  scope: async (cloud) => ({ project_id: (await cloud.identity()).projectId }),
});

/** Resolved at the last moment, since a template may name a group that it also makes. */
export async function securityGroupIds(cloud: Cloud, groups: readonly unknown[]): Promise<string[]> {
  const ids = groups.map(String).map((group) => (isUuid(group) ? group : securityGroupFinder.find(cloud, group)));
  return [...new Set(await Promise.all(ids))];
}

const floatingIpFinder: Finder = {
  kind: 'neutron.floatingip',
  service: 'network',
  async find(cloud, given) {
    const query = isIP(given) ? { floating_ip_address: given } : { id: given };
    const [found] = given ? await cloud.service('network').list('/floatingips', 'floatingips', { query }) : [];
    if (!found) throw notFound(cloud, floatingIps.noun, given, []);
    return String(found.id);
  },
};

export const finders: readonly Finder[] = [
  restFinder('neutron.network', networks),
  restFinder('nova.network', networks),
  restFinder('neutron.subnet', subnets),
  restFinder('neutron.port', ports),
  restFinder('neutron.router', routers),
  securityGroupFinder,
  floatingIpFinder,
  restFinder('neutron.qos_policy', qosPolicies),
  restFinder('neutron.subnetpool', subnetPools),
  restFinder('neutron.address_scope', addressScopes),
  restFinder('neutron.address_group', addressGroups),
  restFinder('neutron.segment', segments),
];
