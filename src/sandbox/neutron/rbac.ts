// Sharing. `shared` and `router:external` are short ways to make a policy for every project.

import type { Collection, Owned } from '../core/collection.js';
import { type Context, isTrue } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { choice, flag, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { invalidInput, type NeutronSpec, neutronCollection, neutronDialect } from './dialect.js';

interface Policy extends Owned {
  object_type: keyof typeof KINDS;
  object_id: string;
  action: string;
  target_tenant: string;
}

const KINDS = {
  network: 'networks',
  qos_policy: 'qos_policies',
  security_group: 'security_groups',
  address_scope: 'address_scopes',
  subnetpool: 'subnetpools',
  address_group: 'address_groups',
};
const SHARED = 'access_as_shared';
const EXTERNAL = 'access_as_external';
const SHORTHANDS = { shared: SHARED, 'router:external': EXTERNAL };

function checkPolicy(context: Context, policy: Policy): void {
  const { object_id, action, target_tenant } = policy;
  if (target_tenant === '*' && !context.caller.admin)
    throw neutronDialect.forbidden('create', 'rbac_policy', 'target_tenant');
  if (rbacPolicies.find(context, { object_id, action, target_tenant }).some(({ id }) => id !== policy.id)) {
    throw conflict('An RBAC policy already exists with those values.', 'DuplicateRbacPolicy');
  }
}

export const rbacPolicies: Collection<Policy> = neutronCollection<Policy>({
  kind: 'rbac_policies',
  singular: 'rbac_policy',
  title: 'RbacPolicy',
  plain: true,
  fields: {
    object_type: choice(...Object.keys(KINDS))
      .required()
      .fixed(),
    object_id: text().required().fixed(),
    action: choice(SHARED, EXTERNAL).required().fixed(),
    target_tenant: text().required(),
  },
  creating(context, policy) {
    const object = context.store.get(KINDS[policy.object_type], policy.object_id);
    if (!object || (!context.caller.admin && object.project_id !== context.caller.projectId)) {
      throw notFound(`${policy.object_type} ${policy.object_id} could not be found.`);
    }
    if (policy.action === EXTERNAL && policy.object_type !== 'network')
      throw invalidInput('Only networks can be external');
    checkPolicy(context, policy);
  },
  updating: checkPolicy,
  deleting: checkUnused,
});

function checkUnused(context: Context, { id, object_id, object_type, action, project_id }: Policy): void {
  if (object_type !== 'network' || action !== SHARED) return;
  const left = rbacPolicies.find(context, { object_id }).filter((other) => other.id !== id);
  const allowed = new Set(['', project_id, ...left.map((other) => other.target_tenant)]);
  if (allowed.has('*')) return;
  for (const port of context.store.scan<Owned>('ports', { by: ['network_id', object_id] })) {
    if (allowed.has(port.project_id)) continue;
    throw conflict(
      `RBAC policy on object ${object_id} cannot be removed because other objects depend on it.`,
      'RbacPolicyInUse',
    );
  }
}

function granted(context: Context, object_id: string, action?: string): boolean {
  const policies = rbacPolicies.find(context, { object_id, ...(action && { action }) });
  return policies.some(({ target_tenant }) => target_tenant === '*' || target_tenant === context.caller.projectId);
}

export const isShared = (context: Context, id: string): boolean => granted(context, id, SHARED);
export const isExternal = (context: Context, object_id: string): boolean =>
  rbacPolicies.first(context, { object_id, action: EXTERNAL }) !== undefined;

/** A collection whose things can be shared with other projects. */
export function shareableCollection<T extends Owned>(
  object_type: keyof typeof KINDS,
  spec: Omit<NeutronSpec<T>, 'kind'>,
): Collection<T> {
  function applyShorthands(context: Context, doc: T): void {
    for (const [field, action] of Object.entries(SHORTHANDS)) {
      const key = { object_id: doc.id, action, target_tenant: '*' };
      const existing = rbacPolicies.first(context, key);
      if (doc[field] === false && existing) rbacPolicies.delete(context, existing);
      if (doc[field] && !existing) {
        const owner = { project_id: doc.project_id, tenant_id: doc.project_id };
        rbacPolicies.save(context, { id: neutronDialect.newId(), object_type, ...owner, ...key });
      }
      delete (doc as Json)[field];
    }
  }
  return neutronCollection<T>({
    ...spec,
    kind: KINDS[object_type],
    fields: { shared: flag().default(false).admin(), ...spec.fields },
    filters: { shared: (context, doc, [value]) => isShared(context, doc.id) === isTrue(value), ...spec.filters },
    visible: (context, doc) => granted(context, doc.id),
    creating(context, doc) {
      spec.creating?.(context, doc);
      applyShorthands(context, doc);
    },
    updating(context, doc, before, changes) {
      spec.updating?.(context, doc, before, changes);
      applyShorthands(context, doc);
    },
    removed(context, doc) {
      rbacPolicies.removeAll(context, { object_id: doc.id });
      spec.removed?.(context, doc);
    },
    view: (context, doc) => ({ shared: isShared(context, doc.id), ...spec.view?.(context, doc) }),
  });
}
