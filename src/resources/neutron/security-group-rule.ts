import { type Document, type Infer, prop } from '../../plugin/index.js';
import { atMostOne, known } from '../shared/checks.js';
import { fieldsOf } from '../shared/fields.js';
import { byUniqueKey } from '../shared/identity.js';
import { restResource } from '../shared/rest-resource.js';
import { securityGroupRules } from './api.js';
import { oneOf } from './neutron-resource.js';
import { protocolFault, protocolOf, RULE_REMOVED, ruleKey, ruleProperties, rulesOf, withoutBlanks } from './rules.js';

const properties = {
  security_group: prop
    .idOf('neutron.security_group', 'The group that it is in.')
    .required()
    .sentAs('security_group_id'),
  ...ruleProperties,
  protocol: ruleProperties.protocol.default('tcp'),
  remote_group: prop.idOf('neutron.security_group', 'The group at the other end.').sentAs('remote_group_id'),
};

type Properties = Infer<typeof properties>;

const ICMP = ['1', '58'];

const ruleOf = (given: Properties): Document => withoutBlanks(fieldsOf(properties, given));

export const securityGroupRule = restResource({
  type: 'OS::Neutron::SecurityGroupRule',
  description: 'One rule of a security group, apart from it so that groups can refer to each other.',
  api: securityGroupRules,
  effects: { delete: RULE_REMOVED },
  properties,
  check(context) {
    atMostOne(context, 'remote_group', 'remote_ip_prefix');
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
  claims: ({ properties: given }) => [`rule ${given.security_group} ${ruleKey(ruleOf(given))}`],
  ...byUniqueKey<Properties>({
    describe: (given) => `The same rule in the security group ${given.security_group}`,
    async look({ cloud, properties: given }) {
      const key = ruleKey(ruleOf(given));
      return (await rulesOf(cloud, given.security_group)).find((rule) => ruleKey(rule) === key)?.id as
        | string
        | undefined;
    },
    async send({ cloud, properties: given }) {
      const body = { security_group_rule: ruleOf(given) };
      const reply = await cloud.service('network').post<typeof body>('/security-group-rules', body);
      return String(reply.security_group_rule.id);
    },
  }),
});
