import type { Plugin } from '../plugin/index.js';
import { cinder } from './cinder/index.js';
import { convect } from './convect/index.js';
import { glance } from './glance/index.js';
import { heat } from './heat/index.js';
import { neutron } from './neutron/index.js';
import { nova } from './nova/index.js';

export const builtinPlugins: readonly Plugin[] = [heat, convect, neutron, nova, cinder, glance];
