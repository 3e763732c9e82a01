import type { Plugin } from '../../plugin/index.js';
import { autoScalingGroup } from './auto-scaling-group.js';
import { scalingPolicy } from './policy.js';
import { resourceChain } from './resource-chain.js';

export const scaling: Plugin = { types: [autoScalingGroup, resourceChain, scalingPolicy] };
