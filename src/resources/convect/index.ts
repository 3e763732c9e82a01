import type { Plugin } from '../../plugin/index.js';
import { volumeSnapshots } from '../cinder/importer.js';
import { keyedGroup } from './keyed-group.js';
import { lookupOf } from './lookup.js';

/** Look-ups find whatever the types of these plugins can list. */
export function convectFor(plugins: readonly Plugin[]): Plugin {
  const inventories = plugins.flatMap(({ types = [] }) => types.flatMap(({ inventory }) => inventory ?? []));
  const sorted = [...inventories, volumeSnapshots].sort((a, b) => (a.kind < b.kind ? -1 : 1));
  return { types: [keyedGroup, lookupOf(new Map(sorted.map((each) => [each.kind, each])))] };
}
