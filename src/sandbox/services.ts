import { aodh } from './aodh/index.js';
import { barbican } from './barbican/index.js';
import { cinder } from './cinder/index.js';
import type { Service } from './core/service.js';
import { designate } from './designate/index.js';
import { glance } from './glance/index.js';
import { keystone } from './keystone/index.js';
import { magnum } from './magnum/index.js';
import { manila } from './manila/index.js';
import { neutron } from './neutron/index.js';
import { nova } from './nova/index.js';
import { octavia } from './octavia/index.js';
import { simulation } from './simulation.js';
import { swift } from './swift/index.js';
import { trove } from './trove/index.js';

/** In the order that they are seeded in. */
export const services: readonly Service[] = [
  keystone,
  glance,
  neutron,
  nova,
  cinder,
  octavia,
  swift,
  barbican,
  aodh,
  designate,
  manila,
  trove,
  magnum,
  simulation,
];
