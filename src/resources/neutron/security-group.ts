import { type Context, type Document, type Infer, type Json, prop } from '../../plugin/index.js';
import { known, knownItems } from '../shared/checks.js';
import { makeOnce } from '../shared/patience.js';
import { RestItem } from '../shared/rest-item.js';
import { securityGroupIds, securityGroupRules, securityGroups } from './api.js';
import { neutronResource } from './neutron-resource.js';
import { protocolFault, ruleKey, ruleProperties, rulesOf, withoutBlanks } from './rules.js';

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
const OPEN_EGRESS_KEYS = OPEN_EGRESS.map(ruleKey);

/** The rules that the template asks for, by key. */
async function wantedRules(
  { cloud, properties: { rules } }: Context<Properties>,
  id: string,
): Promise<Map<string, Document>> {
  const listed: Document[] = await Promise.all(
    rules.map(async ({ remote_mode, remote_group_id, remote_ip_prefix, ...rest }) =>
      remote_mode === 'remote_group_id'
        ? { ...rest, remote_group_id: (await securityGroupIds(cloud, [remote_group_id || id]))[0] }
        : { ...rest, remote_ip_prefix },
    ),
  );
  const all = rules.some(({ direction }) => direction === 'egress') ? listed : [...listed, ...OPEN_EGRESS];
  return new Map(all.map((each) => [ruleKey(each), withoutBlanks({ ...each, security_group_id: id })]));
}

/**
 * Makes the group's own rules match the template. Rules that others added stay, so the keys of its own are recorded:
 * those that it may have made before the calls, and those that it has after them.
 */
async function setRules(context: Context<Properties>, group: RestItem): Promise<void> {
  const wanted = await wantedRules(context, group.id);
  const own = new Set([...((context.data.rules as string[] | undefined) ?? OPEN_EGRESS_KEYS), ...wanted.keys()]);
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

export const securityGroup = neutronResource({
  type: 'OS::Neutron::SecurityGroup',
  description: 'A set of firewall rules for ports.',
  api: securityGroups,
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
  setters: { rules: setRules },
});
