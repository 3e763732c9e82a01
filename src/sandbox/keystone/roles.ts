// Roles, and who has them where.

import type { Collection } from '../core/collection.js';
import { type Context, noContent, ok, param, queryFlag, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { notFound } from '../core/fault.js';
import { map, text } from '../core/fields.js';
import type { Doc, Json } from '../core/store.js';
import { unique } from '../core/values.js';
import { keystoneCollection, keystoneDialect, listOf, type Named } from './dialect.js';
import { domains, groups, type InDomain, projects, type User, users } from './directory.js';

interface Role extends Named {
  _implied_ids?: string[];
}

interface Grant {
  actor: 'user' | 'group';
  actor_id: string;
  target: 'project' | 'domain';
  target_id: string;
  role_id: string;
}

export const roles: Collection<Role> = keystoneCollection<Role>({
  singular: 'role',
  fields: {
    name: text(255, 1).required(),
    domain_id: text().default(null),
    description: text().default(null),
    options: map().default({}),
  },
  uniqueBy: ['name', 'domain_id'],
  listed: (context, role) => context.url.searchParams.has('domain_id') || role.domain_id === null,
  removed: (context, { id }) => assignments.removeAll(context, { role_id: id }),
});

export const assignments: Collection<Grant & Doc> = keystoneCollection({
  singular: 'assignment',
  fields: {},
  operations: [],
});

const idOf = ({ actor_id, target_id, role_id }: Grant): string => `${actor_id}/${target_id}/${role_id}`;

export function assign(context: Context, grant: Grant): void {
  assignments.save(context, { id: idOf(grant), ...grant });
}

export function withImplied(context: Context, roleIds: readonly string[]): Role[] {
  const all = new Set(roleIds);
  for (const id of all) for (const implied of roles.peek(context, id)?._implied_ids ?? []) all.add(implied);
  return [...all].flatMap((id) => roles.peek(context, id) ?? []);
}

function grantsOf(context: Context, user: User): Grant[] {
  return [user.id, ...(user._group_ids ?? [])].flatMap((actor_id) => assignments.find(context, { actor_id }));
}

/** On a project or domain: given directly, through a group, or by implication. */
export function effectiveRoles(context: Context, user: User, targetId: string): Role[] {
  const grants = grantsOf(context, user).filter((grant) => grant.target_id === targetId);
  return withImplied(
    context,
    grants.map((grant) => grant.role_id),
  );
}

function projectsOf(context: Context, user: User): Json {
  const ids = unique(grantsOf(context, user).map((grant) => grant.target_id));
  const name = context.url.searchParams.get('name');
  const found = ids.flatMap((id) => projects.peek(context, id) ?? []);
  return listOf(context, projects, name === null ? found : found.filter((project) => project.name === name));
}

const collectionOf = (kind: string): Collection =>
  ({ user: users, group: groups, project: projects, domain: domains })[kind] ?? roles;

/** `{id, name, domain}`, as tokens and assignments name things. */
export function reference(context: Context, { id, name, domain_id }: Named | InDomain): Json {
  const domain = domains.peek(context, domain_id as string | undefined);
  return { id, name, ...(domain && { domain: { id: domain.id, name: domain.name } }) };
}

function grantRoutes(target: Grant['target'], actor: Grant['actor']): Route[] {
  const path = `/${target}s/:id/${actor}s/:actor_id/roles`;
  function parties(context: Context): Omit<Grant, 'role_id'> {
    requireAdmin(context, keystoneDialect, 'check', 'grant');
    const target_id = collectionOf(target).get(context).id;
    return { actor_id: collectionOf(actor).get(context, param(context, 'actor_id')).id, actor, target, target_id };
  }
  const named = (context: Context): Grant => ({
    ...parties(context),
    role_id: roles.get(context, param(context, 'role_id')).id,
  });
  function existing(context: Context): Grant & Doc {
    const grant = named(context);
    const found = assignments.peek(context, idOf(grant));
    if (found) return found;
    throw notFound(
      `Could not find role assignment with role: ${grant.role_id}, user or group: ${grant.actor_id}, project, domain, or system: ${grant.target_id}.`,
    );
  }
  return [
    route('GET', path, (context) => {
      const held = assignments.find(context, parties(context)).map((grant) => roles.get(context, grant.role_id));
      return ok(listOf(context, roles, held));
    }),
    route('GET', `${path}/:role_id`, (context) => {
      existing(context);
      return noContent;
    }),
    route('PUT', `${path}/:role_id`, (context) => {
      assign(context, named(context));
      return noContent;
    }),
    route('DELETE', `${path}/:role_id`, (context) => {
      assignments.remove(context, existing(context));
      return noContent;
    }),
  ];
}

function expand(context: Context, grant: Grant): Grant[] {
  const holders =
    grant.actor === 'user' ? [grant.actor_id] : users.find(context, { _group_ids: grant.actor_id }).map(({ id }) => id);
  return holders.flatMap((actor_id) =>
    withImplied(context, [grant.role_id]).map(
      (role): Grant => ({ ...grant, actor: 'user', actor_id, role_id: role.id }),
    ),
  );
}

function listAssignments(context: Context): Json {
  requireAdmin(context, keystoneDialect, 'list', 'role_assignment');
  const filters = [...context.url.searchParams].filter(([name]) => name.endsWith('.id'));
  const stored: Grant[] = assignments.find(context);
  const grants = (queryFlag(context, 'effective') ? stored.flatMap((grant) => expand(context, grant)) : stored).filter(
    (grant) => {
      const ids = {
        [`${grant.actor}.id`]: grant.actor_id,
        [`scope.${grant.target}.id`]: grant.target_id,
        'role.id': grant.role_id,
      };
      return filters.every(([name, id]) => (ids as Json)[name] === id);
    },
  );
  const show = (kind: string, id: string): Json => ({
    [kind]: queryFlag(context, 'include_names')
      ? reference(context, collectionOf(kind).get(context, id) as Named)
      : { id },
  });
  return {
    role_assignments: grants.map((grant) => ({
      ...show('role', grant.role_id),
      ...show(grant.actor, grant.actor_id),
      scope: show(grant.target, grant.target_id),
    })),
    ...keystoneDialect.pageLinks(context, 'role_assignments', undefined),
  };
}

export const roleRoutes = (): Route[] => [
  ...(['project', 'domain'] as const).flatMap((target) => [
    ...grantRoutes(target, 'user'),
    ...grantRoutes(target, 'group'),
  ]),
  route('GET', '/role_assignments', (context) => ok(listAssignments(context))),
  route('GET', '/users/:id/projects', (context) => ok(projectsOf(context, users.get(context)))),
  route('GET', '/auth/projects', (context) => ok(projectsOf(context, users.get(context, context.caller.userId)))),
];
