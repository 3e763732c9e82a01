import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { securityService } from './security-service.js';
import { share } from './share.js';
import { shareNetwork } from './share-network.js';
import { shareType } from './share-type.js';

export const manila: Plugin = { types: [share, shareNetwork, shareType, securityService], finders };
