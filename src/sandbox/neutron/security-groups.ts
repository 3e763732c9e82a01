import type { Collection, Owned } from '../core/collection.js';
import { type Context, elevated, ok, type Route, route } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { flag, readOnly } from '../core/fields.js';
import { listBody } from '../core/listing.js';
import { nameField } from './dialect.js';
import { shareableCollection } from './rbac.js';

const alreadyDefault = (): Error =>
  conflict('Default security group already exists.', 'SecurityGroupDefaultAlreadyExists');

export const securityGroups: Collection<Owned> = shareableCollection<Owned>('security_group', {
  singular: 'security_group',
  title: 'SecurityGroup',
  missing: (id) => notFound(`Security group ${id} does not exist`, 'SecurityGroupNotFound'),
  fields: { name: nameField, stateful: flag().default(true), shared: readOnly() },
  creating(context, group) {
    if (group._default) return;
    if (String(group.name).toLowerCase() === 'default') throw alreadyDefault();
    defaultSecurityGroup(context, group.project_id);
  },
  updating(_context, group, before) {
    if (group.name === before.name) return;
    if (group._default)
      throw conflict('Updating default security group not allowed.', 'SecurityGroupCannotUpdateDefault');
    if (String(group.name).toLowerCase() === 'default') throw alreadyDefault();
  },
  deleting(context, { _default }) {
    if (_default && !context.caller.admin)
      throw conflict('Insufficient rights for removing default security group.', 'SecurityGroupCannotRemoveDefault');
  },
});

/** Made when a project first needs it. */
export function defaultSecurityGroup(context: Context, project_id: string): Owned {
  const input = { name: 'default', description: 'Default security group' };
  return (
    securityGroups.first(context, { name: 'default', project_id }) ??
    securityGroups.create(elevated(context, project_id), input, { _default: true })
  );
}

export const securityGroupRoutes: Route[] = [
  route('GET', '/security-groups', (context) => {
    defaultSecurityGroup(context, context.caller.projectId);
    return ok(listBody(context, securityGroups));
  }),
];
