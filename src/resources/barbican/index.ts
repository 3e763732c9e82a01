import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { certificateContainer, genericContainer, rsaContainer } from './container.js';
import { order } from './order.js';
import { secret } from './secret.js';

export const barbican: Plugin = {
  types: [secret, genericContainer, certificateContainer, rsaContainer, order],
  finders,
};
