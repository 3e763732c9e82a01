// Octavia's collections, and the finders for their names.
import type { CloudError, Collection, Finder } from '../../plugin/index.js';
import { notFound, restFinder } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

export const SERVICE = 'load-balancer';

/** Octavia's refusal of any change while the load balancer is not ACTIVE. */
export const isLocked = ({ status, message }: CloudError): boolean =>
  status === 409 && /is immutable|Invalid state/.test(message);

function setting(noun: string, path: string, item: string): RestApi {
  return { service: SERVICE, noun, collection: { path: `/lbaas/${path}`, item, items: `${item}s` } };
}

function provisioned(noun: string, item: string, items = `${item}s`): RestApi {
  return {
    service: SERVICE,
    noun,
    collection: { path: `/lbaas/${items}`, item, items },
    statuses: { field: 'provisioning_status', busy: /^PENDING_/, failed: /^ERROR$/, failedToDelete: /^ERROR$/ },
    // `inTurn` tries again after a lock, since it can tell a busy load balancer from a broken one.
    outlook: (refusal, action) =>
      refusal.status === 409 && action === 'delete' && !isLocked(refusal) ? 'perhaps' : 'never',
  };
}

export const loadBalancers = provisioned('load balancer', 'loadbalancer');
export const listeners = provisioned('listener', 'listener');
export const pools = provisioned('pool', 'pool');
export const members = provisioned('pool member', 'member');
export const healthMonitors = provisioned('health monitor', 'healthmonitor');
export const l7Policies = provisioned('L7 policy', 'l7policy', 'l7policies');
export const l7Rules = provisioned('L7 rule', 'rule');
export const flavors = setting('load balancer flavor', 'flavors', 'flavor');
export const flavorProfiles = setting('flavor profile', 'flavorprofiles', 'flavorprofile');
export const zones = setting('load balancer availability zone', 'availabilityzones', 'availability_zone');
export const zoneProfiles = setting(
  'availability zone profile',
  'availabilityzoneprofiles',
  'availability_zone_profile',
);

/** For things that have a name and no id. */
function nameFinder(kind: string, noun: string, { path, items }: Pick<Collection, 'path' | 'items'>): Finder {
  return {
    kind,
    service: SERVICE,
    async find(cloud, name) {
      const names = (await cloud.service(SERVICE).list(path, items)).map((one) => String(one.name));
      if (names.includes(name)) return name;
      throw notFound(cloud, noun, name, names);
    },
  };
}

export const finders: readonly Finder[] = [
  ...['octavia', 'neutron.lbaas'].flatMap((family) => [
    restFinder(`${family}.loadbalancer`, loadBalancers),
    restFinder(`${family}.listener`, listeners),
    restFinder(`${family}.pool`, pools),
  ]),
  restFinder('octavia.l7policy', l7Policies),
  restFinder('octavia.flavor', flavors),
  restFinder('octavia.flavorprofile', flavorProfiles),
  restFinder('octavia.availabilityzoneprofile', zoneProfiles),
  nameFinder('octavia.availabilityzone', zones.noun, zones.collection),
  nameFinder('neutron.lbaas.provider', 'load balancer provider', { path: '/lbaas/providers', items: 'providers' }),
];
