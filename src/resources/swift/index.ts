import type { Plugin } from '../../plugin/index.js';
import { container } from './container.js';

export const swift: Plugin = { types: [container] };
