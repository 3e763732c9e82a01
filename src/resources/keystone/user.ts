import { attr, dataLoss, downtime, prop, segment } from '../../plugin/index.js';
import { whenItemLeaves, whenOff, whenWasSet } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { isWholeIn } from '../shared/rest-item.js';
import { users } from './api.js';
import { description, domain, enabled, keystoneResource, name } from './keystone-resource.js';
import { setLinks, stillLinked } from './links.js';
import { checkRoles, observeRoles, roles, setRoles } from './role-assignment.js';

const membershipOf =
  (userId: string) =>
  (group: string): string =>
    `/groups/${segment(group)}/users/${segment(userId)}`;

export const user = keystoneResource({
  type: 'OS::Keystone::User',
  description: 'Somebody who can log in.',
  api: users,
  isWhole: isWholeIn(users),
  effects: {
    delete: dataLoss("The user's credentials are erased, and the user's key pairs are out of reach."),
    update: {
      enabled: whenOff(downtime('The user cannot log in.')),
      password: whenWasSet(downtime('The old password and its tokens stop working.')),
      name: downtime('Logins with the old name stop working.'),
      groups: whenItemLeaves(downtime('The user leaves a group, and loses its roles.')),
      roles: whenItemLeaves(downtime('The user loses a role.')),
    },
  },
  properties: {
    name,
    domain: domain.default('default').updatable(),
    description: description.default(''),
    enabled,
    email: prop.string('An email address.').updatable(),
    password: prop.string('The password.').secret().updatable(),
    default_project: prop
      .idOf('keystone.project', 'The project of a login that names none.')
      .sentAs('default_project_id')
      .updatable(),
    groups: prop.list('The groups to join.', prop.idOf('keystone.group', 'A group.')).updatable(),
    roles,
  },
  attributes: {
    ...attr.stable({ domain_id: ['string', 'Its domain.'] }),
    ...attr.cached({
      name: ['string', 'Its name.'],
      default_project_id: ['string', 'Its default project.'],
      enabled: ['boolean', 'Whether it can log in.'],
      password_expires_at: ['string', 'When its password expires.'],
    }),
  },
  check: checkRoles,
  // With no password nobody can log in, which is not so of an empty one.
  adjust: (fields) => (fields.password === '' ? { ...fields, password: null } : fields),
  setters: {
    groups(context, { id }, previous) {
      const pathsOf = (groups: string[] = []): string[] => groups.map(membershipOf(id));
      return setLinks(context, 'memberships', pathsOf(context.properties.groups), pathsOf(previous?.groups));
    },
    roles: setRoles('user'),
  },
  async drift(found, context) {
    const { groups = [] } = context.properties;
    const joined = await stillLinked(context, groups, membershipOf(idOf(context)));
    const roleDrift = await observeRoles(context, 'user', idOf(context));
    return { ...found, ...(joined.length < groups.length && { groups: joined }), ...roleDrift };
  },
});
