// Domains, projects, users and groups.

import { createHash } from 'node:crypto';
import type { Collection } from '../core/collection.js';
import { type Context, noContent, ok, param, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { asInput, badRequest, forbidden, notFound } from '../core/fault.js';
import { flag, list, map, readOnly, text } from '../core/fields.js';
import { tagFilters } from '../core/listing.js';
import { tagRoutes } from '../core/rest.js';
import { unique } from '../core/values.js';

import { keystoneCollection, keystoneDialect, listOf, type Named } from './dialect.js';

export interface Domain extends Named {
  enabled: boolean;
}

export interface InDomain extends Domain {
  domain_id: string;
}

export interface User extends InDomain {
  default_project_id?: string | null;
  password?: string | null;
  _group_ids?: string[];
}

export const DEFAULT_DOMAIN = 'default';

export const digest = (id: string, secret: string): string =>
  createHash('sha256').update(`${id}:${secret}`).digest('hex');

const name = text(255, 1).required();
const description = text(65_535).nullable();
const domainId = text().default(DEFAULT_DOMAIN).nullable();
const container = {
  name: text(64, 1).required(),
  description: description.default(''),
  enabled: flag().default(true),
  tags: list(text(255, 1), 80).default([]),
  options: map().default({}),
};

function placeInDomain(context: Context, doc: InDomain): void {
  doc.domain_id = domains.get(context, doc.domain_id ?? DEFAULT_DOMAIN).id;
}

function stayInDomain(_context: Context, doc: InDomain, before: InDomain): void {
  if (doc.domain_id !== before.domain_id) throw badRequest('Cannot change Domain ID');
}

export const domains: Collection<Domain> = keystoneCollection<Domain>({
  singular: 'domain',
  fields: container,
  uniqueBy: ['name'],
  visible: (context, domain) => projects.peek(context, context.caller.projectId)?.domain_id === domain.id,
  deleting(_context, domain) {
    if (domain.enabled) throw forbidden('Cannot delete a domain that is enabled, please disable it first.');
  },
});

export const projects: Collection<InDomain> = keystoneCollection<InDomain>({
  singular: 'project',
  fields: {
    ...container,
    domain_id: text().nullable(),
    parent_id: text().nullable(),
    is_domain: flag().default(false),
  },
  uniqueBy: ['name', 'domain_id'],
  filters: tagFilters,
  visible: (context, project) => project.id === context.caller.projectId,
  creating(context, project) {
    const parentId = project.parent_id as string | undefined;
    const parentDomain =
      parentId && (domains.peek(context, parentId)?.id ?? asInput(() => projects.get(context, parentId)).domain_id);
    project.domain_id ??= parentDomain || DEFAULT_DOMAIN;
    asInput(() => placeInDomain(context, project));
    if (parentDomain && parentDomain !== project.domain_id)
      throw badRequest('Cannot create project: its parent is in another domain.');
    project.parent_id ??= project.domain_id;
  },
  updating(context, project, before) {
    stayInDomain(context, project, before);
    if (project.parent_id !== before.parent_id) throw forbidden('Update of `parent_id` is not allowed.');
  },
  deleting(context, { id }) {
    if (projects.first(context, { parent_id: id })) {
      throw forbidden(`Cannot delete the project ${id} since it is not a leaf in the hierarchy.`);
    }
  },
});

export const users: Collection<User> = keystoneCollection<User>({
  singular: 'user',
  fields: {
    name,
    domain_id: domainId,
    enabled: flag().default(true),
    password: text(4096).nullable().hidden(),
    default_project_id: text().nullable(),
    password_expires_at: readOnly(null),
    options: map().default({}),
  },
  uniqueBy: ['name', 'domain_id'],
  visible: (context, user) => user.id === context.caller.userId,
  creating(context, user) {
    placeInDomain(context, user);
    user.password &&= digest(user.id, user.password);
  },
  updating(context, user, before, changes) {
    stayInDomain(context, user, before);
    if (changes.password === undefined) return;
    user.password &&= digest(user.id, user.password);
  },
});

export const groups: Collection<InDomain> = keystoneCollection<InDomain>({
  singular: 'group',
  fields: { name, domain_id: domainId, description: description.default('') },
  uniqueBy: ['name', 'domain_id'],
  creating: placeInDomain,
  updating: stayInDomain,
  removed(context, { id }) {
    for (const user of users.find(context, { _group_ids: id })) leave(context, user, id);
  },
});

function leave(context: Context, user: User, groupId: string): void {
  users.save(context, user, { _group_ids: user._group_ids?.filter((id) => id !== groupId) });
}

function membership(context: Context, mustExist: boolean): [User, string] {
  requireAdmin(context, keystoneDialect, 'check', 'user_in_group');
  const { id } = groups.get(context);
  const user = users.get(context, param(context, 'user_id'));
  if (mustExist && !user._group_ids?.includes(id)) throw notFound(`User '${user.id}' not found in group '${id}'`);
  return [user, id];
}

export const directoryRoutes = (): Route[] => [
  ...tagRoutes(projects),
  route('GET', '/users/:id/groups', (context) => {
    const joined = (users.get(context)._group_ids ?? []).flatMap((id) => groups.peek(context, id) ?? []);
    return ok(listOf(context, groups, joined));
  }),
  route('GET', '/groups/:id/users', (context) =>
    ok(listOf(context, users, users.find(context, { _group_ids: groups.get(context).id }))),
  ),
  route('GET', '/groups/:id/users/:user_id', (context) => {
    membership(context, true);
    return noContent;
  }),
  route('PUT', '/groups/:id/users/:user_id', (context) => {
    const [user, groupId] = membership(context, false);
    users.save(context, user, { _group_ids: unique([...(user._group_ids ?? []), groupId]) });
    return noContent;
  }),
  route('DELETE', '/groups/:id/users/:user_id', (context) => {
    leave(context, ...membership(context, true));
    return noContent;
  }),
];

/** A project of the default domain that the sandbox starts with. */
export function projectNamed(context: Context, projectName: string): InDomain {
  const project = projects.first(context, { name: projectName, domain_id: DEFAULT_DOMAIN });
  if (!project) throw projects.missing(projectName);
  return project;
}
