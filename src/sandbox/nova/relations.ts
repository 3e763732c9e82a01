// What servers mean for their groups.

import { type Relation, relate } from '../core/collection.js';
import { serverGroups } from './placement.js';
import { servers } from './servers.js';

export const relations: Relation[] = [
  relate(serverGroups, {
    view: (context, group) => ({ members: servers.find(context, { _group_id: group.id }).map(({ id }) => id) }),
  }),
];
