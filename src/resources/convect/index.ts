import type { Plugin } from '../../plugin/index.js';
import { lookup } from './lookup.js';

export const convect: Plugin = { types: [lookup] };
