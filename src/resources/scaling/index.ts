import type { Plugin } from '../../plugin/index.js';
import { autoScalingGroup } from './auto-scaling-group.js';
import { awsScalingPolicy } from './aws-policy.js';
import { awsScalingGroup, instanceGroup } from './instance-groups.js';
import { launchConfiguration } from './launch-configuration.js';
import { scalingPolicy } from './policy.js';
import { resourceChain } from './resource-chain.js';

export const scaling: Plugin = {
  types: [
    autoScalingGroup,
    awsScalingGroup,
    awsScalingPolicy,
    instanceGroup,
    launchConfiguration,
    resourceChain,
    scalingPolicy,
  ],
};
