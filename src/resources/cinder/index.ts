import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { volume } from './volume.js';
import { volumeAttachment } from './volume-attachment.js';

export const cinder: Plugin = { types: [volume, volumeAttachment], finders };
