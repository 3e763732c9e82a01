import {
  type Context,
  type Document,
  downtime,
  type Footprint,
  type Infer,
  type Json,
  type KeyContext,
  objectKey,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { known, knownItems, mapsIn } from '../shared/checks.js';
import { type ChangeRule, whenItemLeaves, whenOff } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { makeOnce } from '../shared/patience.js';
import { RestItem } from '../shared/rest-item.js';
import { inventoryOf, securityGroupIds, securityGroupRules, securityGroups } from './api.js';
import { cloudDefaults, OPEN_EGRESS, settingsOf } from './default-rules.js';
import { describePort } from './keys.js';
import { neutronResource } from './neutron-resource.js';
import type { Port } from './port-settings.js';
import {
  defaultRuleKey,
  protocolFault,
  RULE_REMOVED,
  ruleClaim,
  ruleIdentity,
  ruleKey,
  ruleProperties,
  ruleSpelling,
  rulesOf,
  withoutBlanks,
} from './rules.js';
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
  rules: prop
    .list("Traffic to allow. Without an egress rule, the cloud's own apply, which as a rule let all out.", rule)
    .default([])
    .updatable(),
  delete_default_rules: prop
    .boolean("Removes the cloud's own rules, so that only stated ones allow traffic.")
    .updatable(),
  stateful: prop.boolean('Whether replies to allowed traffic are allowed.').updatable(),
};

type Properties = Infer<typeof properties>;

type Rule = Properties['rules'][number];

const hasEgress = (rules: unknown): boolean => mapsIn(rules).some(({ direction }) => direction === 'egress');

/** Whether a rule that the cloud gave the group stays. One listed egress rule displaces all the cloud's egress rules. */
const keepsDefault = (given: { rules: unknown; delete_default_rules: unknown }, { direction }: Document): boolean =>
  given.delete_default_rules !== true && !(direction === 'egress' && hasEgress(given.rules));

/** A rule as Neutron has it, but that its remote group may be a name. */
function fieldsOfRule({ remote_mode, remote_group_id, remote_ip_prefix, ...rest }: Rule, group: string): Document {
  const remote =
    remote_mode === 'remote_group_id' ? { remote_group_id: remote_group_id || group } : { remote_ip_prefix };
  return withoutBlanks({ ...rest, ...remote, security_group_id: group });
}

/** The rules that the cloud gave the group. They are recorded when it is made. */
async function defaultsOf({ cloud, data }: ReadContext<Properties>, id: string): Promise<Document[]> {
  return (data.defaultRules as Document[] | undefined) ?? cloudDefaults(cloud, id);
}

/** The listed rules in their order, and then the cloud's own. */
async function wantedRules(context: ReadContext<Properties>, id: string, defaults?: Document[]): Promise<Document[]> {
  const { rules } = context.properties;
  const resolve = async (fields: Document): Promise<Document> =>
    fields.remote_group_id
      ? { ...fields, remote_group_id: (await securityGroupIds(context.cloud, [fields.remote_group_id]))[0] }
      : fields;
  const listed = await Promise.all(rules.map((each) => resolve(fieldsOfRule(each, id))));
  const keys = new Set(listed.map(ruleKey));
  const implied = (defaults ?? (await defaultsOf(context, id))).filter(
    (each) => !keys.has(ruleKey(each)) && keepsDefault(context.properties, each),
  );
  return [...listed, ...implied.map((each) => ({ ...each, security_group_id: id }))];
}

function asListed(fields: Document): Document {
  return { ...settingsOf(fields), remote_mode: fields.remote_group_id ? 'remote_group_id' : 'remote_ip_prefix' };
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
  const held = await rulesOf(context.cloud, group.id);
  const isUntouched = !previous && !context.data.rules;
  const defaults = isUntouched ? held.map(settingsOf) : await defaultsOf(context, group.id);
  const defaultKeys = defaults.map(ruleKey);
  const wanted = new Map((await wantedRules(context, group.id, defaults)).map((each) => [ruleKey(each), each]));
  const earlier = previous?.rules.map((each) => ruleKey(fieldsOfRule(each, group.id))) ?? [];
  const own = new Set([...((context.data.rules as string[] | undefined) ?? defaultKeys), ...earlier, ...wanted.keys()]);
  await context.record({ data: { rules: [...own], ...(isUntouched && { defaultRules: defaults as Json }) } });

  const remove = (rules: Document[]): Promise<unknown> =>
    Promise.all(rules.map(({ id }) => new RestItem(securityGroupRules, context.cloud, String(id)).delete(context)));
  const existing = held.filter((each) => own.has(ruleKey(each)));
  const isCurrent = (each: Document): boolean => {
    const goal = wanted.get(ruleKey(each));
    // Neutron may have described its own rules.
    const unsaid = defaultKeys.includes(ruleKey(each)) ? each.description : '';
    return goal !== undefined && ruleSpelling({ description: unsaid, ...goal }) === ruleSpelling(each);
  };
  const [stale, kept]: [Document[], Document[]] = [[], []];
  // A new group has held no rule that it could hand to another resource.
  const isLent = async (each: Document): Promise<boolean> =>
    !isUntouched && context.isWanted(ruleIdentity(group.id, each));
  for (const each of existing) (isCurrent(each) || (await isLent(each)) ? kept : stale).push(each);
  await remove(stale);

  const present = new Set(kept.map(ruleKey));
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
  await context.record({ data: { rules: [...new Set([...wanted.keys(), ...present])] } });
}

/** The listed rules as Neutron has them. */
function listedRules({ properties, physicalId, idOf }: KeyContext<Properties>): Document[] {
  const all = physicalId === undefined ? [] : properties.rules.map((each) => fieldsOfRule(each, physicalId));
  const resolved = (group: unknown): unknown => group && idOf('neutron.security_group', String(group));
  return all.map((each) => ({ ...each, remote_group_id: resolved(each.remote_group_id) }));
}

function footprint(state: KeyContext<Properties>): Footprint {
  const { physicalId: id, properties, data } = state;
  const defaults = id === undefined ? [] : ((data.defaultRules as Document[] | undefined) ?? OPEN_EGRESS);
  const implied = defaults.filter((each) => keepsDefault(properties, each));
  return {
    has: { rules: [...listedRules(state), ...implied].map((each) => ruleIdentity(id, each)) },
    keys: implied.map((each) => defaultRuleKey(id, each)),
  };
}

/** The first egress rule takes the place of the cloud's own. */
const rulesEffect: ChangeRule = (next, previous) =>
  hasEgress(next) && !hasEgress(previous) ? RULE_REMOVED : whenItemLeaves(RULE_REMOVED)(next, previous);

const base = neutronResource({
  type: 'OS::Neutron::SecurityGroup',
  description: 'A set of firewall rules for ports.',
  api: securityGroups,
  inventory: inventoryOf('security_group', securityGroups),
  effects: {
    delete: RULE_REMOVED,
    update: {
      rules: rulesEffect,
      delete_default_rules: (next) => (next ? RULE_REMOVED : undefined),
      stateful: whenOff(downtime('Replies that no rule allows are cut off.')),
    },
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
  usage(given) {
    const listed = knownItems(given.rules);
    const implied = OPEN_EGRESS.filter((each) => keepsDefault(given, each)).length;
    return { 'security groups': 1, 'security group rules': listed.length + implied };
  },
  footprint,
  claims: (state) => listedRules(state).map((each) => ruleClaim(state.physicalId, each)),
  async blockers({ cloud, physicalId }, { kind }) {
    const query = { security_groups: physicalId };
    const users = kind === 'delete' ? await cloud.service('network').list<Port>('/ports', 'ports', { query }) : [];
    // The stack's own ports and servers leave the group in their own updates.
    return users
      .filter((port) => (port.security_groups as unknown[] | undefined)?.includes(physicalId))
      .map((port) => ({
        what: describePort(port),
        heldBy: [objectKey(port.id), objectKey(port.device_id)],
        isOnlyNamed: true,
      }));
  },
  setters: { rules: setRules, delete_default_rules: setRules },
  handover: {
    adopt: async (context) => context.keep({ rules: (await wantedRules(context, idOf(context))).map(ruleKey) }),
  },
});

export const securityGroup: typeof base = {
  ...base,
  async create(context) {
    await base.create(context);
    // The setter has run only if there are rules to set, and the cloud's own must be recorded in any case.
    if (context.properties.rules.length === 0)
      await setRules(context, new RestItem(securityGroups, context.cloud, idOf(context)));
  },
};
