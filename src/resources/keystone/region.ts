import { prop } from '../../plugin/index.js';
import { inDescription } from '../shared/markings.js';
import { restResource } from '../shared/rest-resource.js';
import { regions } from './api.js';
import { description, enabled } from './keystone-resource.js';

export const region = restResource({
  type: 'OS::Keystone::Region',
  description: "A division of the cloud's endpoints.",
  api: regions,
  marking: inDescription(() => ({})),
  properties: {
    id: prop.string('Its id, which serves as its name. By default, one is made up.'),
    parent_region: prop.idOf('keystone.region', 'The region that holds it.').sentAs('parent_region_id').updatable(),
    description,
    enabled,
  },
  adjust: (fields) => ({ ...fields, ...(fields.id === '' && { id: undefined }) }),
  claims: ({ properties: { id } }) => (id ? [`region ${id}`] : []),
});
