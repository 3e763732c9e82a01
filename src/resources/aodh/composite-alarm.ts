import { prop } from '../../plugin/index.js';
import { covers } from '../shared/fields.js';
import { alarmResource } from './alarm-resource.js';

export const compositeAlarm = alarmResource({
  type: 'OS::Aodh::CompositeAlarm',
  description: 'An alarm on several threshold rules.',
  kind: 'composite',
  properties: {
    composite_rule: prop
      .object('The rules, and how they combine.', {
        operator: prop.string('Whether one or all must hold.').required().oneOf('or', 'and').updatable(),
        rules: prop
          .list('Threshold rules in the form of Aodh, or maps that combine more.')
          .required()
          .length({ min: 2 })
          .updatable(),
      })
      .required()
      .updatable(),
  },
  rule: ({ composite_rule: { operator, rules } }) => ({ [operator]: rules }),
  drift(_found, rule, { composite_rule: wanted }) {
    const [operator, rules] = Object.entries(rule)[0] ?? [];
    return covers({ operator, rules }, wanted) ? {} : { composite_rule: { operator, rules } };
  },
});
