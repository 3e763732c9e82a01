// What goes along with a domain, a project, a user or a group.

import { type Collection, type Relation, relate } from '../core/collection.js';
import { applicationCredentials, trusts } from './delegation.js';
import { domains, groups, projects, users } from './directory.js';
import { assignments, roles } from './roles.js';
import { tokens } from './token-records.js';

export const relations: Relation[] = [
  relate(domains, {
    removed(context, { id }) {
      for (const held of [projects, users, groups, roles] as Collection[]) held.removeAll(context, { domain_id: id });
      assignments.removeAll(context, { target_id: id });
    },
  }),
  relate(projects, { removed: (context, { id }) => assignments.removeAll(context, { target_id: id }) }),
  relate(groups, { removed: (context, { id }) => assignments.removeAll(context, { actor_id: id }) }),
  relate(users, {
    updating(context, { id }, _before, changes) {
      if (changes.password !== undefined) tokens.removeAll(context, { user_id: id });
    },
    removed(context, { id }) {
      assignments.removeAll(context, { actor_id: id });
      applicationCredentials.removeAll(context, { user_id: id });
      trusts.removeAll(context, { trustor_user_id: id });
      trusts.removeAll(context, { trustee_user_id: id });
    },
  }),
];
