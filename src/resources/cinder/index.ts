import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { encryptedVolumeType } from './encryption.js';
import { importer } from './importer.js';
import { qosAssociation, qosSpecs } from './qos.js';
import { quota, quotas } from './quota.js';
import { volume } from './volume.js';
import { volumeAttachment } from './volume-attachment.js';
import { volumeType } from './volume-type.js';

export const cinder: Plugin = {
  types: [volume, volumeAttachment, volumeType, encryptedVolumeType, qosSpecs, qosAssociation, quota],
  finders,
  quotas: [quotas],
  importers: [importer],
};
