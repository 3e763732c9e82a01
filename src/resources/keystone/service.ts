import { downtime, prop } from '../../plugin/index.js';
import { whenOff } from '../shared/effects.js';
import { restResource } from '../shared/rest-resource.js';
import { services } from './api.js';
import { description, enabled, name } from './keystone-resource.js';

const UNLISTED = downtime('Clients no longer find it where it was in the catalog.');

export const service = restResource({
  type: 'OS::Keystone::Service',
  description: "An entry of the cloud's catalog.",
  api: services,
  foundByName: true,
  effects: { delete: UNLISTED, update: { enabled: whenOff(UNLISTED), type: UNLISTED } },
  properties: {
    name,
    description,
    type: prop.string('The kind of API, such as "compute".').required().updatable(),
    enabled,
  },
});
