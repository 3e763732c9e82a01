import type { Plugin } from '../../plugin/index.js';
import { imageFinder } from './api.js';
import { image } from './image.js';
import { webImage } from './web-image.js';

export const glance: Plugin = { types: [webImage, image], finders: [imageFinder] };
