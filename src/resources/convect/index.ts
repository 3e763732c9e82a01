import type { Plugin } from '../../plugin/index.js';
import { keyedGroup } from './keyed-group.js';
import { lookup } from './lookup.js';

export const convect: Plugin = { types: [keyedGroup, lookup] };
