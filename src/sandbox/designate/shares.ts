// The projects that a zone is shared with. They are recorded, and give those projects nothing.
import { Collection, type Owned } from '../core/collection.js';
import { conflict } from '../core/fault.js';
import { text } from '../core/fields.js';
import { designateDialect, zones } from './zones.js';

export const zoneShares: Collection<Owned> = new Collection<Owned>({
  dialect: designateDialect,
  kind: 'shared_zones',
  singular: 'shared_zone',
  title: 'SharedZone',
  path: '/zones/:zone_id/shares',
  parent: { field: 'zone_id', collection: () => zones },
  operations: ['list', 'show', 'create', 'delete'],
  bare: true,
  createdStatus: 201,
  deletedStatus: 204,
  fields: { target_project_id: text(36, 1).required() },
  creating(context, { zone_id, target_project_id }) {
    if (zoneShares.first(context, { zone_id, target_project_id }))
      throw conflict('Duplicate SharedZone', 'duplicate_shared_zone');
  },
});
