import type { Plugin } from '../../plugin/index.js';
import { imageFinder } from './api.js';

export const glance: Plugin = { finders: [imageFinder] };
