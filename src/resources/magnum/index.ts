import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { cluster } from './cluster.js';
import { clusterTemplate } from './cluster-template.js';
import { nodeGroup } from './node-group.js';

export const magnum: Plugin = { types: [clusterTemplate, cluster, nodeGroup], finders };
