import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { conflict, notFound } from '../core/fault.js';
import { choice, type Fields, flag, integer } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { nameField, neutronCollection, neutronDialect } from './dialect.js';
import { shareableCollection } from './rbac.js';

export function checkQosPolicy(context: Context, { qos_policy_id }: Json): void {
  if (qos_policy_id) qosPolicies.get(context, String(qos_policy_id));
}

export function defaultQosPolicy(context: Context, project_id: string): string | null {
  return qosPolicies.first(context, { project_id, is_default: true })?.id ?? null;
}

function checkPolicy(context: Context, policy: Owned): void {
  requireAdmin(context, neutronDialect, 'create', 'policy');
  if (policy.is_default && (defaultQosPolicy(context, policy.project_id) ?? policy.id) !== policy.id) {
    throw conflict(`A default QoS policy exists for project ${policy.project_id}.`, 'QoSPolicyDefaultAlreadyExists');
  }
}

export const qosPolicies: Collection<Owned> = shareableCollection<Owned>('qos_policy', {
  path: '/qos/policies',
  plural: 'policies',
  singular: 'policy',
  title: 'QosPolicy',
  missing: (id) => notFound(`QoS policy ${id} could not be found.`, 'QosPolicyNotFound'),
  fields: { name: nameField, is_default: flag().default(false) },
  creating: checkPolicy,
  updating: checkPolicy,
  deleting(context, { id }) {
    for (const kind of ['networks', 'ports', 'floatingips']) {
      const [user] = context.store.scan(kind, { by: ['qos_policy_id', id] });
      if (user) throw conflict(`QoS Policy ${id} is used by ${kind.slice(0, -1)} ${user.id}.`, 'QosPolicyInUse');
    }
  },
  removed(context, { id }) {
    for (const rules of qosRules) rules.removeAll(context, { qos_policy_id: id });
  },
  view: (context, { id }) => ({
    rules: qosRules.flatMap((rules) =>
      rules
        .find(context, { qos_policy_id: id })
        .map((rule) => ({ ...rules.view(context, rule), qos_policy_id: id, type: rule._type })),
    ),
  }),
});

function ruleCollection(type: string, fields: Fields): Collection<Owned> {
  function check(context: Context, rule: Owned): void {
    rule._type = type;
    const twin = rules
      .find(context, { qos_policy_id: rule.qos_policy_id })
      .find(({ id, direction }) => id !== rule.id && direction === rule.direction);
    if (twin)
      throw conflict(
        `Rule ${type} conflicts with rule ${twin.id} which already exists in QoS Policy ${rule.qos_policy_id}.`,
        'QoSRulesConflict',
      );
  }
  const rules: Collection<Owned> = neutronCollection<Owned>({
    kind: `${type}_rules`,
    path: `/qos/policies/:qos_policy_id/${type}_rules`,
    singular: `${type}_rule`,
    title: 'QosRule',
    access: 'public',
    plain: true,
    parent: { field: 'qos_policy_id', collection: () => qosPolicies },
    fields,
    creating: check,
    updating: check,
    view: () => ({ qos_policy_id: undefined, project_id: undefined, tenant_id: undefined }),
  });
  return rules;
}

const direction = choice('egress', 'ingress').default('egress');
const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 46, 48, 56];

export const QOS_RULE_TYPES: Readonly<Record<string, Fields>> = {
  bandwidth_limit: { max_kbps: integer().required(), max_burst_kbps: integer().default(0), direction },
  dscp_marking: { dscp_mark: choice(...DSCP_MARKS).required() },
  minimum_bandwidth: { min_kbps: integer().required(), direction },
  minimum_packet_rate: {
    min_kpps: integer().required(),
    direction: choice('any', 'egress', 'ingress').default('egress'),
  },
  packet_rate_limit: { max_kpps: integer().required(), max_burst_kpps: integer().default(0), direction },
};

export const qosRules: Collection<Owned>[] = Object.entries(QOS_RULE_TYPES).map(([type, fields]) =>
  ruleCollection(type, fields),
);
