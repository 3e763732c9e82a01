import type { Plugin } from '../../plugin/index.js';
import { zoneFinder } from './api.js';
import { domain, record } from './old-types.js';
import { recordSet } from './record-set.js';
import { zone } from './zone.js';
import { zoneShare } from './zone-share.js';

export const designate: Plugin = { types: [zone, recordSet, zoneShare, domain, record], finders: [zoneFinder] };
