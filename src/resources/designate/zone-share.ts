import { downtime, prop, segment } from '../../plugin/index.js';
import { uniqueResource } from '../shared/unique-resource.js';
import { zones } from './api.js';

const keyOf = (given: { zone: string; target_project: string }): string =>
  `share of ${given.zone} with ${given.target_project}`;

export const zoneShare = uniqueResource({
  type: 'OS::Designate::ZoneShare',
  description: 'Lets another project keep records in a zone.',
  api: { service: zones.service, noun: 'zone share', collection: { path: '', items: 'shared_zones' } },
  pathOf: ({ zone }) => `/zones/${segment(zone)}/shares`,
  effects: { delete: downtime('That project can no longer keep records in the zone.') },
  properties: {
    zone: prop.idOf('designate.zone', 'The zone.').required(),
    target_project: prop.string("That project's id.").required().sentAs('target_project_id'),
  },
  unsent: ['zone'],
  key: ({ properties }) => ({ target_project_id: properties.target_project }),
  claims: ({ properties }) => [keyOf(properties)],
  footprint: ({ properties }) => ({ is: keyOf(properties) }),
});
