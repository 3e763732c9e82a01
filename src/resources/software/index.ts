import type { Plugin } from '../../plugin/index.js';
import { oldName } from '../shared/old-name.js';
import { softwareComponent, structuredConfig } from './configs.js';
import { deployedServer } from './deployed-server.js';
import { softwareDeployment, structuredDeployment } from './deployment.js';
import { softwareDeploymentGroup, structuredDeploymentGroup } from './deployment-group.js';
import { awsHandle, heatHandle, swiftHandle, updateHandle } from './handles.js';
import { accessKey, accessPolicy, user } from './keys.js';
import { awsCondition, heatCondition, swiftSignal } from './wait-conditions.js';

export const software: Plugin = {
  types: [
    heatHandle,
    heatCondition,
    awsHandle,
    updateHandle,
    awsCondition,
    swiftHandle,
    swiftSignal,
    structuredConfig,
    softwareComponent,
    deployedServer,
    softwareDeployment,
    structuredDeployment,
    softwareDeploymentGroup,
    structuredDeploymentGroup,
    oldName('OS::Heat::SoftwareDeployments', softwareDeploymentGroup),
    oldName('OS::Heat::StructuredDeployments', structuredDeploymentGroup),
    user,
    accessKey,
    accessPolicy,
  ],
};
