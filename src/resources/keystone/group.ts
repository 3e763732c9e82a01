import { downtime } from '../../plugin/index.js';
import { whenItemLeaves } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { groups } from './api.js';
import { description, domain, keystoneResource, name } from './keystone-resource.js';
import { checkRoles, observeRoles, roles, setRoles } from './role-assignment.js';

export const group = keystoneResource({
  type: 'OS::Keystone::Group',
  description: 'Users who share roles.',
  api: groups,
  effects: {
    delete: downtime('Its members lose the roles that it gave them.'),
    update: { roles: whenItemLeaves(downtime('Its members lose a role.')) },
  },
  properties: { name, domain: domain.default('default').updatable(), description: description.default(''), roles },
  check: checkRoles,
  setters: { roles: setRoles('group') },
  drift: async (found, context) => ({ ...found, ...(await observeRoles(context, 'group', idOf(context))) }),
});
