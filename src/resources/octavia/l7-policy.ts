import { attr, downtime, prop } from '../../plugin/index.js';
import { isSet, known, mayBeSet } from '../shared/checks.js';
import { idOf } from '../shared/identity.js';
import { l7Policies } from './api.js';
import { arrange, ordersOf, policiesKey } from './l7-order.js';
import { adminStateUp, description, name, octaviaResource, withoutUsual } from './octavia-resource.js';

const TARGETS = [
  ['REDIRECT_TO_POOL', 'redirect_pool'],
  ['REDIRECT_TO_URL', 'redirect_url'],
  ['REDIRECT_PREFIX', 'redirect_prefix'],
] as const;

const REROUTED = downtime('Some requests go elsewhere, or are refused.');

export const l7Policy = octaviaResource({
  type: 'OS::Octavia::L7Policy',
  description: 'What a listener does with the requests that match all its rules.',
  api: l7Policies,
  listed: { kind: 'l7_policy', partOf: 'listener', read: withoutUsual },
  effects: {
    delete: REROUTED,
    update: {
      action: REROUTED,
      redirect_pool: REROUTED,
      redirect_url: REROUTED,
      redirect_prefix: REROUTED,
      position: REROUTED,
    },
  },
  properties: {
    name,
    description,
    admin_state_up: adminStateUp,
    action: prop
      .string('What to do.')
      .required()
      .oneOf('REJECT', 'REDIRECT_TO_POOL', 'REDIRECT_TO_URL', 'REDIRECT_PREFIX')
      .updatable(),
    redirect_pool: prop.idOf('octavia.pool', 'For REDIRECT_TO_POOL.').sentAs('redirect_pool_id').updatable(),
    redirect_url: prop.string('For REDIRECT_TO_URL.').updatable(),
    redirect_prefix: prop.string("For REDIRECT_PREFIX: what goes before a request's path.").updatable(),
    redirect_http_code: prop
      .integer("A redirect's status. By default, 302.")
      .oneOf(301, 302, 303, 307, 308)
      .updatable(),
    position: prop.number("Its place among the listener's policies. By default, last.").range({ min: 1 }).updatable(),
    listener: prop.idOf('octavia.listener', 'Its listener.').required().sentAs('listener_id'),
  },
  attributes: attr.live({ rules: ['list', 'Its rules.'] }),
  footprint: ({ properties }) => ({ keys: [policiesKey(properties.listener)] }),
  afterChange: arrange,
  async drift({ position, ...found }, context) {
    const [held = [], wanted = []] = position === undefined ? [] : await ordersOf(context);
    return held.indexOf(idOf(context)) === wanted.indexOf(idOf(context)) ? found : { ...found, position };
  },
  check({ properties, report }) {
    const chosen = known(properties.action);
    for (const [action, target] of chosen ? TARGETS : []) {
      if (chosen === action && !mayBeSet(properties[target])) report.error('action', `${action} needs "${target}".`);
      if (chosen !== action && isSet(properties[target])) report.error(target, `"${target}" is only for ${action}.`);
    }
  },
});
