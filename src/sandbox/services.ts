import { cinder } from './cinder/index.js';
import type { Service } from './core/service.js';
import { glance } from './glance/index.js';
import { keystone } from './keystone/index.js';
import { neutron } from './neutron/index.js';
import { nova } from './nova/index.js';

/** In the order that they are seeded in. */
export const services: readonly Service[] = [keystone, glance, neutron, nova, cinder];
