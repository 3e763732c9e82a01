import { roles } from './api.js';
import { domain, keystoneResource, name } from './keystone-resource.js';

export const role = keystoneResource({
  type: 'OS::Keystone::Role',
  description: 'A role that users and groups can be given.',
  api: roles,
  properties: { name, domain },
});
