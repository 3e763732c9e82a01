import { downtime, prop, segment } from '../../plugin/index.js';
import { mayBeSet } from '../shared/checks.js';
import { markOf } from '../shared/identity.js';
import { onlyListed } from '../shared/markings.js';
import { l7Policies, l7Rules } from './api.js';
import { adminStateUp, octaviaResource } from './octavia-resource.js';

const REROUTED = downtime('Some requests go elsewhere, or are refused.');

export const l7Rule = octaviaResource({
  type: 'OS::Octavia::L7Rule',
  description: 'A test of requests, for an L7 policy.',
  api: l7Rules,
  listed: { kind: 'l7_rule', partOf: 'l7policy', under: l7Policies },
  pathOf: ({ l7policy }) => `/lbaas/l7policies/${segment(l7policy)}/rules`,
  marking: {
    mark: (fields, context) => ({ ...fields, tags: [markOf(context)] }),
    look: (context, api) => onlyListed(context, api, {}, ({ tags }) => [tags].flat().includes(markOf(context))),
  },
  effects: {
    delete: REROUTED,
    update: { compare_type: REROUTED, type: REROUTED, invert: REROUTED, key: REROUTED, value: REROUTED },
  },
  properties: {
    admin_state_up: adminStateUp,
    l7policy: prop.idOf('octavia.l7policy', 'Its policy.').required(),
    type: prop
      .string('The part of a request to test.')
      .required()
      .oneOf('HOST_NAME', 'PATH', 'FILE_TYPE', 'HEADER', 'COOKIE')
      .updatable(),
    compare_type: prop
      .string('How to compare it.')
      .required()
      .oneOf('REGEX', 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'EQUAL_TO')
      .updatable(),
    invert: prop.boolean('Matches the requests that fail the test.').default(false).updatable(),
    key: prop.string('The name of the header or cookie.').updatable(),
    value: prop.string('What to compare it with.').required().updatable(),
  },
  unsent: ['l7policy'],
  check({ properties: { type, key }, report }) {
    if ((type === 'HEADER' || type === 'COOKIE') && !mayBeSet(key)) report.error('type', `${type} needs "key".`);
  },
});
