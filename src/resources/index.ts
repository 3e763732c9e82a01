import type { Plugin } from '../plugin/index.js';
import { aodh } from './aodh/index.js';
import { barbican } from './barbican/index.js';
import { cinder } from './cinder/index.js';
import { convectFor } from './convect/index.js';
import { designate } from './designate/index.js';
import { ec2 } from './ec2/index.js';
import { glance } from './glance/index.js';
import { heat } from './heat/index.js';
import { keystone } from './keystone/index.js';
import { magnum } from './magnum/index.js';
import { manila } from './manila/index.js';
import { neutron } from './neutron/index.js';
import { nova } from './nova/index.js';
import { octavia } from './octavia/index.js';
import { scaling } from './scaling/index.js';
import { software } from './software/index.js';
import { swift } from './swift/index.js';
import { trove } from './trove/index.js';

const services: readonly Plugin[] = [
  neutron,
  nova,
  cinder,
  glance,
  octavia,
  keystone,
  swift,
  barbican,
  aodh,
  designate,
  manila,
  trove,
  magnum,
  ec2,
];

export const builtinPlugins: readonly Plugin[] = [heat, scaling, software, convectFor(services), ...services];
