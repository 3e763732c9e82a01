import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { availabilityZone, availabilityZoneProfile } from './availability-zone.js';
import { flavor, flavorProfile } from './flavor.js';
import { healthMonitor } from './health-monitor.js';
import { l7Policy } from './l7-policy.js';
import { l7Rule } from './l7-rule.js';
import { lbaasTypes } from './lbaas.js';
import { listener } from './listener.js';
import { loadBalancer } from './load-balancer.js';
import { pool } from './pool.js';
import { poolMember } from './pool-member.js';
import { quota } from './quota.js';

export const octavia: Plugin = {
  types: [
    loadBalancer,
    listener,
    pool,
    poolMember,
    healthMonitor,
    l7Policy,
    l7Rule,
    flavor,
    flavorProfile,
    availabilityZone,
    availabilityZoneProfile,
    quota,
    ...lbaasTypes,
  ],
  finders,
};
