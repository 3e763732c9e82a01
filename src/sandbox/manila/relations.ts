// What shares mean for their networks.

import { type Relation, relate } from '../core/collection.js';
import { conflict } from '../core/fault.js';
import { shareNetworks } from './networks.js';
import { shares } from './shares.js';

export const relations: Relation[] = [
  relate(shareNetworks, {
    deleting(context, { id }) {
      if (shares.first(context, { share_network_id: id }))
        throw conflict(`Can not delete share network ${id}, it has share(s).`);
    },
  }),
];
