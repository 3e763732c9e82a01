import { attr, type Document, downtime, prop } from '../../plugin/index.js';
import { mayBeSet } from '../shared/checks.js';
import { whenItemLeaves, whenWasSet } from '../shared/effects.js';
import { listeners } from './api.js';
import { onlyListenerOf } from './default-pools.js';
import {
  adminStateUp,
  description,
  firstId,
  name,
  octaviaResource,
  portNumber,
  tags,
  tenantId,
  unsaid,
  withoutUsual,
} from './octavia-resource.js';

export const protocol = prop
  .string('The protocol.')
  .required()
  .oneOf('TCP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROXY', 'UDP', 'SCTP', 'PROXYV2', 'PROMETHEUS');

const timeout = (about: string): ReturnType<typeof prop.integer> =>
  prop.integer(`${about}, in milliseconds.`).range({ min: 0 }).updatable();

const keyOf = (given: Document): string =>
  `${given.protocol === 'UDP' || given.protocol === 'SCTP' ? given.protocol : 'TCP'} port ${given.protocol_port} of ${given.loadbalancer}`;

export const listener = octaviaResource({
  type: 'OS::Octavia::Listener',
  description: 'A port on which a load balancer takes traffic.',
  api: listeners,
  listed: {
    kind: 'listener',
    partOf: 'loadbalancer',
    read: async (item, _rest, cloud) => ({
      ...withoutUsual(item),
      loadbalancer: firstId(item.loadbalancers),
      ...(item.default_pool_id && (await onlyListenerOf(cloud, item.default_pool_id))
        ? { default_pool: undefined }
        : {}),
    }),
    refine: (_thing, item) => unsaid(item, 'client_authentication', 'client_crl_container_ref', 'hsts_max_age'),
  },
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
    timeout_client_data: timeout('How long a client may be silent'),
    timeout_member_connect: timeout('How long a member may take to accept'),
    timeout_member_data: timeout('How long a member may be silent'),
    timeout_tcp_inspect: timeout('How long to wait for more packets to inspect'),
    insert_headers: prop.map('Headers to add to requests, such as X-Forwarded-For: "true".').updatable(),
    tls_ciphers: prop.string("The ciphers to offer, in OpenSSL's form.").updatable(),
    tls_versions: prop.list('The versions of TLS to offer.', prop.string('Such as TLSv1.3.')).updatable(),
    tags,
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
