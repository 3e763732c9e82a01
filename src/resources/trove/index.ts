import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { cluster } from './cluster.js';
import { configuration } from './configuration.js';
import { instance } from './instance.js';
import { database, user } from './parts.js';

export const trove: Plugin = { types: [instance, cluster, database, user, configuration], finders };
