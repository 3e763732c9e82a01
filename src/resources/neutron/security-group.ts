import {
  type Context,
  type Document,
  downtime,
  type Infer,
  type Json,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { known, knownItems, mapsIn } from '../shared/checks.js';
import { type ChangeRule, whenItemLeaves, whenOff } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { makeOnce } from '../shared/patience.js';
import { RestItem } from '../shared/rest-item.js';
import { securityGroupIds, securityGroupRules, securityGroups } from './api.js';
import { neutronResource } from './neutron-resource.js';
import { protocolFault, RULE_REMOVED, ruleKey, ruleProperties, rulesOf, withoutBlanks } from './rules.js';
import { securityGroupRule } from './security-group-rule.js';

const rule = prop.object('Traffic to allow.', {
  ...ruleProperties,
  remote_mode: prop
    .string('Which member names the other end.')
    .default('remote_ip_prefix')
    .oneOf('remote_ip_prefix', 'remote_group_id'),
  remote_group_id: prop
    .string('The group at the other end; by default, this one.')
    .constraint('neutron.security_group'),
});

const properties = {
  name: prop.string('Display name.').updatable(),
  description: prop.string('What it is for.').updatable(),
  rules: prop.list('Traffic to allow. Without an egress rule, all may go out.', rule).default([]).updatable(),
  stateful: prop.boolean('Whether replies to allowed traffic are allowed.').updatable(),
};

type Properties = Infer<typeof properties>;

const OPEN_EGRESS = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }));
export const OPEN_EGRESS_KEYS = OPEN_EGRESS.map(ruleKey);

type Rule = Properties['rules'][number];

/** A rule as Neutron has it, but that its remote group may be a name. */
function fieldsOfRule({ remote_mode, remote_group_id, remote_ip_prefix, ...rest }: Rule, group: string): Document {
  const remote =
    remote_mode === 'remote_group_id' ? { remote_group_id: remote_group_id || group } : { remote_ip_prefix };
  return withoutBlanks({ ...rest, ...remote, security_group_id: group });
}

/** The listed rules in their order, and then those that are implied. */
async function wantedRules({ cloud, properties: { rules } }: ReadContext<Properties>, id: string): Promise<Document[]> {
  const resolve = async (fields: Document): Promise<Document> =>
    fields.remote_group_id
      ? { ...fields, remote_group_id: (await securityGroupIds(cloud, [fields.remote_group_id]))[0] }
      : fields;
  const listed = await Promise.all(rules.map((each) => resolve(fieldsOfRule(each, id))));
  const implied = rules.some(({ direction }) => direction === 'egress') ? [] : OPEN_EGRESS;
  return [...listed, ...implied.map((each) => ({ ...each, security_group_id: id }))];
}

function asListed(fields: Document): Document {
  const names = [...Object.keys(ruleProperties), 'remote_group_id', 'remote_address_group_id'];
  const remote_mode = fields.remote_group_id ? 'remote_group_id' : 'remote_ip_prefix';
  return withoutBlanks({ ...Object.fromEntries(names.map((name) => [name, fields[name] ?? undefined])), remote_mode });
}

/** The group's rules, but for those of other resources, if they are not the template's. */
async function driftedRules(context: ReadContext<Properties>, group: Document): Promise<Document> {
  const { rules } = context.properties;
  const held = group.security_group_rules as Document[];
  const wanted = await wantedRules(context, String(group.id));
  const [heldKeys, wantedKeys] = [new Set(held.map(ruleKey)), new Set(wanted.map(ruleKey))];
  const strays = held.filter((each) => !wantedKeys.has(ruleKey(each)));
  const managed = strays.length > 0 ? await context.recordedIds(securityGroupRule.type) : undefined;
  const added = strays.filter(({ id }) => !managed?.has(String(id)));
  const isHeld = wanted.map((each) => heldKeys.has(ruleKey(each)));
  if (added.length === 0 && isHeld.every(Boolean)) return {};
  // A list of rules has no other way to say that an implied one is gone.
  const lost = wanted.filter((_each, index) => index >= rules.length && !isHeld[index]);
  return {
    rules: [
      ...rules.filter((_each, index) => isHeld[index]),
      ...added.map(asListed),
      ...lost.map((each) => ({ ...asListed(each), deleted: true })),
    ],
  };
}

/**
 * Makes the group's own rules match the template. Rules that others added stay, so the keys of its own are recorded:
 * those that it may have made before the calls, and those that it has after them. In a repair, `previous` also
 * has those that were added by hand.
 */
async function setRules(context: Context<Properties>, group: RestItem, previous?: Properties): Promise<void> {
  const wanted = new Map((await wantedRules(context, group.id)).map((each) => [ruleKey(each), each]));
  const earlier = previous?.rules.map((each) => ruleKey(fieldsOfRule(each, group.id))) ?? [];
  const own = new Set([
    ...((context.data.rules as string[] | undefined) ?? OPEN_EGRESS_KEYS),
    ...earlier,
    ...wanted.keys(),
  ]);
  const record = (keys: Iterable<Json>): Promise<void> => context.record({ data: { rules: [...keys] } });
  await record(own);

  const remove = (rules: Document[]): Promise<unknown> =>
    Promise.all(rules.map(({ id }) => new RestItem(securityGroupRules, context.cloud, String(id)).delete(context)));
  const existing = (await rulesOf(context.cloud, group.id)).filter((each) => own.has(ruleKey(each)));
  const isCurrent = (each: Document): boolean => {
    const goal = wanted.get(ruleKey(each));
    // Neutron may have described the open egress rules itself.
    const unsaid = OPEN_EGRESS_KEYS.includes(ruleKey(each)) ? each.description : '';
    return goal !== undefined && ((goal.description ?? unsaid) || '') === (each.description || '');
  };
  await remove(existing.filter((each) => !isCurrent(each)));

  const present = new Set(existing.filter(isCurrent).map(ruleKey));
  const missing = [...wanted].filter(([key]) => !present.has(key)).map(([, each]) => each);
  if (missing[0]) {
    // Neutron makes all of them or none.
    const first = ruleKey(missing[0]);
    await makeOnce<unknown>(
      context,
      () => group.service.post('/security-group-rules', { security_group_rules: missing }),
      async () => (await rulesOf(context.cloud, group.id)).find((each) => ruleKey(each) === first),
    );
  }
  await record(wanted.keys());
}

const hasEgress = (rules: unknown): boolean => mapsIn(rules).some(({ direction }) => direction === 'egress');

/** The first egress rule takes the place of the cloud's own. */
const rulesEffect: ChangeRule = (next, previous) =>
  hasEgress(next) && !hasEgress(previous) ? RULE_REMOVED : whenItemLeaves(RULE_REMOVED)(next, previous);

export const securityGroup = neutronResource({
  type: 'OS::Neutron::SecurityGroup',
  description: 'A set of firewall rules for ports.',
  api: securityGroups,
  effects: {
    delete: RULE_REMOVED,
    update: { rules: rulesEffect, stateful: whenOff(downtime('Replies that no rule allows are cut off.')) },
  },
  properties,
  check({ properties: { name, rules }, report }) {
    for (const [{ protocol }, index] of knownItems(rules)) {
      const fault = protocolFault(known(protocol) ?? '');
      if (fault) report.error(['rules', index, 'protocol'], ...fault);
    }
    if (name === 'default') report.error('name', 'Neutron keeps the name "default" for its own group.');
  },
  adjust: (fields, { properties: { stateful } }, update) =>
    update?.changed.has('stateful') ? { ...fields, stateful: stateful ?? true } : fields,
  drift: async (found, context, group) => ({ ...found, ...(await driftedRules(context, group)) }),
  usage({ rules }) {
    const listed = knownItems(rules);
    const implied = listed.some(([{ direction }]) => direction === 'egress') ? 0 : OPEN_EGRESS.length;
    return { 'security groups': 1, 'security group rules': listed.length + implied };
  },
  setters: { rules: setRules },
  handover: {
    adopt: async (context) => context.keep({ rules: (await wantedRules(context, idOf(context))).map(ruleKey) }),
  },
});
