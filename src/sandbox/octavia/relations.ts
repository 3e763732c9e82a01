// What a load balancer's parts mean for what they belong to, and load balancers for their settings.

import { type Collection, type Relation, relate } from '../core/collection.js';
import { type Context, queryFlag } from '../core/context.js';
import { badRequest } from '../core/fault.js';
import type { Json } from '../core/store.js';
import { loadBalancers } from './balancers.js';
import { l7Policies, listeners } from './listeners.js';
import { pools } from './pools.js';
import { type Part, references } from './provisioning.js';
import { flavors, requireUnused, zones } from './settings.js';

const partsOf = (context: Context, collection: Collection<Part>, { id }: Part): Json[] =>
  references(collection.find(context, { _balancer_id: id }));

function checkPool(context: Context, part: Part, poolId: unknown): void {
  if (poolId && pools.get(context, String(poolId))._balancer_id !== part._balancer_id)
    throw pools.missing(String(poolId));
}

const checkDefaultPool = (context: Context, listener: Part): void =>
  checkPool(context, listener, listener.default_pool_id);

function checkRedirectPool(context: Context, policy: Part): void {
  if (policy.action === 'REDIRECT_TO_POOL') checkPool(context, policy, policy.redirect_pool_id);
}

export const relations: Relation[] = [
  relate(flavors, {
    deleting: (context, flavor) => requireUnused(context, flavor, loadBalancers, { flavor_id: flavor.id }),
  }),
  relate(zones, {
    deleting: (context, zone) => requireUnused(context, zone, loadBalancers, { availability_zone: zone.id }),
  }),
  relate(loadBalancers, {
    deleting(context, balancer) {
      const hasParts = [listeners, pools].some((parts) => partsOf(context, parts, balancer).length > 0);
      if (hasParts && !queryFlag(context, 'cascade'))
        throw badRequest(`Validation failure: Cannot delete Load Balancer ${balancer.id} with children`);
    },
    view: (context, balancer) => ({
      listeners: partsOf(context, listeners, balancer),
      pools: partsOf(context, pools, balancer),
    }),
    removed(context, { id }) {
      for (const parts of [listeners, pools]) parts.removeAll(context, { _balancer_id: id });
    },
  }),
  relate(listeners, {
    creating: checkDefaultPool,
    updating: checkDefaultPool,
  }),
  relate(l7Policies, {
    creating: checkRedirectPool,
    updating: checkRedirectPool,
  }),
];
