import { prop } from '../../plugin/index.js';
import { restResource } from '../shared/rest-resource.js';
import { services } from './api.js';
import { description, enabled, name } from './keystone-resource.js';

export const service = restResource({
  type: 'OS::Keystone::Service',
  description: "An entry of the cloud's catalog.",
  api: services,
  foundByName: true,
  properties: {
    name,
    description,
    type: prop.string('The kind of API, such as "compute".').required().updatable(),
    enabled,
  },
});
