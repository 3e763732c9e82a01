import { attr, type Document, downtime, prop } from '../../plugin/index.js';
import { mayBeSet } from '../shared/checks.js';
import { whenItemLeaves, whenWasSet } from '../shared/effects.js';
import { listeners } from './api.js';
import { adminStateUp, description, name, octaviaResource, portNumber, tenantId } from './octavia-resource.js';

export const protocol = prop
  .string('The protocol.')
  .required()
  .oneOf('TCP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROXY', 'UDP');

const keyOf = (given: Document): string =>
  `${given.protocol === 'UDP' ? 'UDP' : 'TCP'} port ${given.protocol_port} of ${given.loadbalancer}`;

export const listener = octaviaResource({
  type: 'OS::Octavia::Listener',
  description: 'A port on which a load balancer takes traffic.',
  api: listeners,
  effects: {
    delete: downtime('Its port stops answering, and its L7 policies go with it.'),
    update: {
      default_pool: whenWasSet(downtime('Its former pool gets no more requests.')),
      allowed_cidrs: (next, previous) =>
        mayBeSet(next)
          ? whenItemLeaves(downtime('Some clients can no longer connect.'))(
              next,
              mayBeSet(previous) ? previous : ['0.0.0.0/0'],
            )
          : undefined,
    },
  },
  properties: {
    protocol_port: portNumber('The port that clients connect to.').required(),
    protocol,
    loadbalancer: prop.idOf('octavia.loadbalancer', 'Its load balancer.').required().sentAs('loadbalancer_id'),
    default_pool: prop
      .idOf('octavia.pool', 'The pool for requests that no policy takes.')
      .sentAs('default_pool_id')
      .updatable(),
    name,
    admin_state_up: adminStateUp,
    description: description.default(''),
    default_tls_container_ref: prop.string("Barbican's reference to its certificate and key.").updatable(),
    sni_container_refs: prop.list('References to more certificates, chosen by host name.').updatable(),
    connection_limit: prop.integer('The most connections, or -1 for any.').default(-1).range({ min: -1 }).updatable(),
    tenant_id: tenantId,
    allowed_cidrs: prop
      .list('Who may connect. By default, all.', prop.string('An address range.').constraint('net_cidr'))
      .updatable(),
  },
  attributes: {
    ...attr.stable({ loadbalancers: ['list', 'Its load balancers.'] }),
    ...attr.live({ default_pool_id: ['string', 'Its default pool.'] }),
  },
  check({ properties, report }) {
    if (properties.protocol === 'TERMINATED_HTTPS' && !mayBeSet(properties.default_tls_container_ref))
      report.error('protocol', 'TERMINATED_HTTPS needs "default_tls_container_ref".');
  },
  claims: ({ properties }) => [{ key: keyOf(properties), what: 'the same port of one load balancer' }],
  footprint: ({ properties }) => ({ is: keyOf(properties) }),
});
