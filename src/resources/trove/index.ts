import type { Plugin } from '../../plugin/index.js';
import { flavorFinder } from './api.js';
import { cluster } from './cluster.js';
import { instance } from './instance.js';

export const trove: Plugin = { types: [instance, cluster], finders: [flavorFinder] };
