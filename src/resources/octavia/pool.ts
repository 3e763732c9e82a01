import { attr, type Context, downtime, prop } from '../../plugin/index.js';
import { isSet, known, mayBeSet } from '../shared/checks.js';
import { RestItem } from '../shared/rest-item.js';
import { listeners, pools } from './api.js';
import { onlyListenerOf } from './default-pools.js';
import { protocol } from './listener.js';
import { adminStateUp, description, firstId, name, octaviaResource, tags, unsaid } from './octavia-resource.js';
import { balancerOf, inTurn, type Parents } from './turns.js';

/** Makes the pool its listener's default, or ends that. */
async function setDefault(context: Context<Parents>, isDefault: boolean): Promise<void> {
  const { cloud, physicalId, properties } = context;
  const balancer = await balancerOf(cloud, properties);
  if (!balancer || !properties.listener) return;
  const item = new RestItem(listeners, cloud, properties.listener);
  await inTurn(context, balancer, async () => {
    const held = await item.read();
    if (held && (held.default_pool_id === physicalId) !== isDefault)
      await item.ready(context, await item.change(context, { default_pool_id: isDefault ? physicalId : null }));
  });
}

export const pool = octaviaResource({
  type: 'OS::Octavia::Pool',
  description: "The servers that share a load balancer's traffic.",
  api: pools,
  listed: {
    kind: 'pool',
    partOf: ['listener', 'loadbalancer'],
    async read({ id, loadbalancers }, _rest, cloud) {
      const listener = await onlyListenerOf(cloud, id);
      return { listener, loadbalancer: listener ? undefined : firstId(loadbalancers) };
    },
    refine: (_thing, item) => unsaid(item, 'tls_container_ref', 'ca_tls_container_ref', 'crl_container_ref'),
  },
  effects: { delete: downtime('Its requests are no longer served, and its members and health monitor go with it.') },
  properties: {
    admin_state_up: adminStateUp,
    description: description.default(''),
    session_persistence: prop
      .object('How a client is kept on one member.', {
        type: prop.string('What identifies a client.').required().oneOf('SOURCE_IP', 'HTTP_COOKIE', 'APP_COOKIE'),
        cookie_name: prop.string("With APP_COOKIE, the application's cookie."),
      })
      .updatable(),
    name,
    lb_algorithm: prop
      .string('How a member is chosen.')
      .required()
      .oneOf('ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP', 'SOURCE_IP_PORT')
      .updatable(),
    listener: prop.idOf('octavia.listener', 'The listener whose default pool it is.').sentAs('listener_id'),
    loadbalancer: prop.idOf('octavia.loadbalancer', 'Its load balancer.').sentAs('loadbalancer_id'),
    protocol,
    tags,
    tls_enabled: prop.boolean('Whether traffic to members is encrypted.').default(false).updatable(),
  },
  attributes: attr.live({
    healthmonitor_id: ['string', 'Its health monitor.'],
    listeners: ['string', 'The listeners that use it.'],
    members: ['list', 'Its members.'],
  }),
  check({ properties, report }) {
    if (!mayBeSet(properties.listener) && !mayBeSet(properties.loadbalancer))
      report.error([], 'One of "listener" and "loadbalancer" is needed.');
    const { type, cookie_name } = known(properties.session_persistence) ?? {};
    if (type === 'APP_COOKIE' && !mayBeSet(cookie_name))
      report.error('session_persistence', 'APP_COOKIE needs "cookie_name".');
    if (type === 'SOURCE_IP' && isSet(cookie_name))
      report.error(['session_persistence', 'cookie_name'], 'SOURCE_IP takes no "cookie_name".');
  },
  claims: ({ properties: { listener } }) => (listener ? [`default pool of ${listener}`] : []),
  release: (context) => setDefault(context, false),
  reclaim: (context) => setDefault(context, true),
});
