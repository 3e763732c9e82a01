import type { Plugin } from '../../plugin/index.js';
import { none } from './none.js';
import { randomString } from './random-string.js';
import { resourceGroup } from './resource-group.js';
import { softwareConfig } from './software-config.js';
import { testResource } from './test-resource.js';
import { value } from './value.js';

export const heat: Plugin = { types: [none, randomString, resourceGroup, softwareConfig, testResource, value] };
