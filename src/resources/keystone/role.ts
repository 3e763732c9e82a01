import { downtime } from '../../plugin/index.js';
import { roles } from './api.js';
import { domain, keystoneResource, name } from './keystone-resource.js';

export const role = keystoneResource({
  type: 'OS::Keystone::Role',
  description: 'A role that users and groups can be given.',
  api: roles,
  effects: { delete: downtime('All who have the role lose it.') },
  properties: { name, domain },
});
