import { type Context, type Document, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { atMostOne, known } from '../shared/checks.js';
import { fieldsOf } from '../shared/fields.js';
import { byUniqueKey } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { securityGroupRules } from './api.js';
import { oneOf } from './neutron-resource.js';
import {
  defaultRuleKey,
  protocolFault,
  protocolOf,
  RULE_REMOVED,
  ruleClaim,
  ruleIdentity,
  ruleKey,
  ruleProperties,
  ruleSpelling,
  rulesOf,
  withoutBlanks,
} from './rules.js';

const properties = {
  security_group: prop
    .idOf('neutron.security_group', 'The group that it is in.')
    .required()
    .sentAs('security_group_id'),
  ...ruleProperties,
  protocol: ruleProperties.protocol.default('tcp'),
  remote_group: prop.idOf('neutron.security_group', 'The group at the other end.').sentAs('remote_group_id'),
  remote_address_group: prop
    .idOf('neutron.address_group', 'The addresses at the other end, as a group.')
    .sentAs('remote_address_group_id'),
};

type Properties = Infer<typeof properties>;

const ICMP = ['1', '58'];

const ruleOf = (given: Properties): Document => withoutBlanks(fieldsOf(properties, given));

async function sameRule({ cloud, properties: given }: ReadContext<Properties>): Promise<Document | undefined> {
  const key = ruleKey(ruleOf(given));
  return (await rulesOf(cloud, given.security_group)).find((rule) => ruleKey(rule) === key);
}

const made = byUniqueKey<Properties>({
  describe: (given) => `The same rule in the security group ${given.security_group}`,
  look: async (context) => (await sameRule(context))?.id as string | undefined,
  async send({ cloud, properties: given }) {
    const body = { security_group_rule: ruleOf(given) };
    const reply = await cloud.service('network').post<typeof body>('/security-group-rules', body);
    return String(reply.security_group_rule.id);
  },
});

const itemOf = ({ cloud }: Context<Properties>, id: unknown): RestItem =>
  new RestItem(securityGroupRules, cloud, String(id));

/** Takes over the rule if its group lists it, or got it from the cloud. One that is spelt otherwise is made anew. */
async function create(context: Context<Properties>): Promise<void> {
  const [group, rule] = [context.properties.security_group, ruleOf(context.properties)];
  const keys = [ruleIdentity(group, rule), defaultRuleKey(group, rule)];
  const isHeld = context.physicalId === undefined && keys.some((key) => context.holdersOf(key).length > 0);
  const held = isHeld ? await sameRule(context) : undefined;
  if (held && ruleSpelling(held) === ruleSpelling(rule)) return context.record({ physicalId: String(held.id) });
  if (held) await itemOf(context, held.id).delete(context);
  await made.create(context);
}

export const securityGroupRule = restResource({
  type: 'OS::Neutron::SecurityGroupRule',
  description: 'One rule of a security group, apart from it so that groups can refer to each other.',
  api: securityGroupRules,
  effects: { delete: RULE_REMOVED },
  properties,
  check(context) {
    atMostOne(context, 'remote_group', 'remote_ip_prefix', 'remote_address_group');
    const { port_range_min, port_range_max } = context.properties;
    const protocol = known(context.properties.protocol);
    const fault = protocolFault(protocol ?? '');
    if (fault) context.report.error('protocol', ...fault);
    const isBackwards = (known(port_range_min) ?? 0) > (known(port_range_max) ?? Number.POSITIVE_INFINITY);
    if (isBackwards && protocol && !ICMP.includes(protocolOf({ protocol }))) {
      context.report.error('port_range_max', 'port_range_max must not be less than port_range_min.');
    }
  },
  usage: oneOf('security group rules'),
  claims: ({ properties: given }) => [
    { key: ruleClaim(given.security_group, ruleOf(given)), what: 'the same rule of one security group' },
  ],
  footprint: ({ properties: given }) => ({ is: ruleIdentity(given.security_group, ruleOf(given)) }),
  find: made.find,
  create,
  async delete(context) {
    const { physicalId, properties: given } = context;
    const isDefault = await context.isWanted(defaultRuleKey(given.security_group, ruleOf(given)));
    if (physicalId !== undefined && !isDefault) await itemOf(context, physicalId).delete(context);
  },
});
