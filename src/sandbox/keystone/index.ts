import { type Context, ok, route } from '../core/context.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { catalogServices, endpoints, regions } from './catalog.js';
import { credentialRoutes, credentials } from './credentials.js';
import { applicationCredentials, trusts } from './delegation.js';
import { delegationRoutes } from './delegation-routes.js';
import { identityUrl, keystoneDialect } from './dialect.js';
import { DEFAULT_DOMAIN, directoryRoutes, domains, groups, projects, users } from './directory.js';
import { loginRoutes } from './login.js';
import { relations } from './relations.js';
import { assign, assignments, roleRoutes, roles } from './roles.js';
import { tokens } from './token-records.js';

export const PASSWORD = 'sandbox';

/** The users that the sandbox starts with, and the project of each. */
export const USERS = { demo: 'demo', colleague: 'demo', other: 'other', admin: 'admin' } as const;

function version(context: Context): Json {
  return {
    id: 'v3.14',
    status: 'stable',
    updated: '2020-04-07T00:00:00Z',
    links: [{ rel: 'self', href: identityUrl(context, '/') }],
    'media-types': [{ base: 'application/json', type: 'application/vnd.openstack.identity-v3+json' }],
  };
}

function seed(context: Context): void {
  domains.create(context, { name: 'Default', description: 'The default domain' }, { id: DEFAULT_DOMAIN });
  const role = (name: string, ...implied: string[]): string =>
    roles.create(context, { name }, { _implied_ids: implied }).id;
  const member = role('member', role('reader'));
  const admin = role('admin', member);
  const creator = role('creator');
  for (const [name, projectName] of Object.entries(USERS)) {
    const project = projects.first(context, { name: projectName }) ?? projects.create(context, { name: projectName });
    const user = users.create(context, { name, password: PASSWORD });
    for (const role_id of name === 'admin' ? [admin] : [member, creator]) {
      assign(context, { actor: 'user', actor_id: user.id, target: 'project', target_id: project.id, role_id });
    }
  }
}

export const keystone: Service = {
  type: 'identity',
  name: 'keystone',
  prefix: '/identity',
  endpoint: '/v3',
  root: '/v3',
  dialect: keystoneDialect,
  discovery: [
    route('GET', '', (context) => ({ status: 300, body: { versions: { values: [version(context)] } } })),
    route('GET', '/v3', (context) => ok({ version: version(context) })),
  ],
  collections: [
    domains,
    projects,
    users,
    groups,
    roles,
    assignments,
    tokens,
    trusts,
    applicationCredentials,
    credentials,
    regions,
    catalogServices,
    endpoints,
  ],
  relations,
  routes: [...loginRoutes, ...directoryRoutes(), ...roleRoutes(), ...delegationRoutes, ...credentialRoutes],
  seed,
};
