import type { Plugin } from '../../plugin/index.js';
import { container } from './container.js';
import { object } from './object.js';

export const swift: Plugin = { types: [container, object] };
