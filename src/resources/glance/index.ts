import type { Plugin } from '../../plugin/index.js';
import { imageFinder } from './api.js';
import { image } from './image.js';
import { imageAcceptance, imageMember } from './sharing.js';
import { uploadedImage, webImage } from './sources.js';

export const glance: Plugin = {
  types: [webImage, uploadedImage, image, imageMember, imageAcceptance],
  finders: [imageFinder],
};
