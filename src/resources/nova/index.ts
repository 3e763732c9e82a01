import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { keyPair } from './key-pair.js';
import { server } from './server/index.js';
import { serverGroup } from './server-group.js';

export const nova: Plugin = { types: [server, keyPair, serverGroup], finders };
