import {
  type CheckContext,
  type Context,
  type Document,
  defineResource,
  downtime,
  type Infer,
  type Prop,
  prop,
  type ReadContext,
  type ResourceType,
  segment,
} from '../../plugin/index.js';
import { isSet, knownItems, mayBeSet } from '../shared/checks.js';
import { effectHandlers, whenItemLeaves } from '../shared/effects.js';
import { SERVICE } from './api.js';
import { setLinks, stillLinked } from './links.js';

const grant = {
  role: prop.idOf('keystone.role', 'The role.').required(),
  project: prop.idOf('keystone.project', 'The project in which it holds.'),
  domain: prop.idOf('keystone.domain', 'The domain in which it holds.'),
};

export const roles = prop
  .list('The roles to give.', prop.object('A role in a project or a domain.', grant))
  .updatable();

type Grant = Infer<typeof grant>;
type Granting = { readonly roles: Grant[] | undefined };
type Actor = 'user' | 'group';

function grantPath(actor: Actor, id: string, { role, project, domain = '' }: Grant): string {
  const target = project ? `/projects/${segment(project)}` : `/domains/${segment(domain)}`;
  return `${target}/${actor}s/${segment(id)}/roles/${segment(role)}`;
}

function grantPaths(actor: Actor, id: string, { roles: grants = [] }: Granting): string[] {
  return grants.map((each) => grantPath(actor, id, each));
}

/** The setter of a user's or a group's `roles`. */
export function setRoles(
  actor: Actor,
): (context: Context<Granting>, item: { id: string }, previous?: Granting) => Promise<void> {
  return (context, { id }, previous) =>
    setLinks(context, 'grants', grantPaths(actor, id, context.properties), previous && grantPaths(actor, id, previous));
}

export function checkRoles({ properties, report }: CheckContext<Granting>): void {
  for (const [{ project, domain }, index] of knownItems(properties.roles)) {
    if ((isSet(project) && isSet(domain)) || !(mayBeSet(project) || mayBeSet(domain)))
      report.error(['roles', index], 'A role needs exactly one of "project" and "domain".');
  }
}

/** Roles that were added by hand are no drift, since another resource may have given them. */
export async function observeRoles(context: ReadContext<Granting>, actor: Actor, id: string): Promise<Document> {
  const { roles: wanted = [] } = context.properties;
  const held = await stillLinked(context, wanted, (each) => grantPath(actor, id, each));
  return held.length < wanted.length ? { roles: held } : {};
}

const REVOKED = downtime('Roles are taken away, and the tokens that carry them stop working.');

function roleAssignment<A extends Actor>(
  type: string,
  actor: A,
): ResourceType<{ roles: typeof roles } & Record<string, Prop<unknown>>> {
  const pathsOf = (given: Granting & Document): string[] => grantPaths(actor, String(given[actor]), given);
  return defineResource<{ roles: typeof roles } & Record<string, Prop<unknown>>>({
    type,
    description: `Gives roles to a ${actor}.`,
    service: SERVICE,
    properties: { [actor]: prop.idOf(`keystone.${actor}`, 'Who gets them.').required().updatable(), roles },
    ...effectHandlers({ delete: REVOKED, update: { [actor]: REVOKED, roles: whenItemLeaves(REVOKED) } }),
    check: checkRoles,
    claims: ({ properties }) => pathsOf(properties),
    create: (context) => setLinks(context, 'grants', pathsOf(context.properties)),
    update: (context, { previous }) => setLinks(context, 'grants', pathsOf(context.properties), pathsOf(previous)),
    delete: (context) => setLinks(context, 'grants', [], context.physicalId ? pathsOf(context.properties) : []),
    observe: (context) => observeRoles(context, actor, String(context.properties[actor])),
  });
}

export const userRoleAssignment = roleAssignment('OS::Keystone::UserRoleAssignment', 'user');
export const groupRoleAssignment = roleAssignment('OS::Keystone::GroupRoleAssignment', 'group');
