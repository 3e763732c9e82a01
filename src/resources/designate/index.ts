import type { Plugin } from '../../plugin/index.js';
import { zoneFinder } from './api.js';
import { domain, record } from './old-types.js';
import { recordSet } from './record-set.js';
import { zone } from './zone.js';

export const designate: Plugin = { types: [zone, recordSet, domain, record], finders: [zoneFinder] };
