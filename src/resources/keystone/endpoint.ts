import { downtime, prop } from '../../plugin/index.js';
import { whenOff } from '../shared/effects.js';
import { restResource } from '../shared/rest-resource.js';
import { endpoints } from './api.js';
import { enabled, name } from './keystone-resource.js';

const UNLISTED = downtime('Clients no longer find it where it was in the catalog.');

export const endpoint = restResource({
  type: 'OS::Keystone::Endpoint',
  description: 'An address of a service in the catalog.',
  api: endpoints,
  foundByName: true,
  effects: {
    delete: UNLISTED,
    update: { enabled: whenOff(UNLISTED), region: UNLISTED, service: UNLISTED, interface: UNLISTED },
  },
  properties: {
    name,
    region: prop.idOf('keystone.region', 'The region that it serves.').sentAs('region_id').updatable(),
    service: prop.idOf('keystone.service', 'Its service.').required().sentAs('service_id').updatable(),
    interface: prop.string('Who it is for.').required().oneOf('public', 'internal', 'admin').updatable(),
    url: prop.string('The address.').required().updatable(),
    enabled,
  },
});
