import type { Plugin } from '../../plugin/index.js';
import { placeholder } from '../shared/placeholder.js';
import { cfnStack } from './cfn-stack.js';
import { cloudConfig } from './cloud-config.js';
import { delay } from './delay.js';
import { multipartMime } from './multipart-mime.js';
import { none } from './none.js';
import { randomString } from './random-string.js';
import { remoteStack } from './remote-stack.js';
import { resourceGroup } from './resource-group.js';
import { softwareConfig } from './software-config.js';
import { testResource } from './test-resource.js';
import { value } from './value.js';

export const heat: Plugin = {
  types: [
    cfnStack,
    cloudConfig,
    delay,
    multipartMime,
    none,
    placeholder('OS::Heat::HARestarter', 'Mark the resource unhealthy and update the stack.'),
    randomString,
    remoteStack,
    resourceGroup,
    softwareConfig,
    testResource,
    value,
  ],
};
