// Listeners, and their L7 policies and rules.

import type { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import { choice, flag, integer, list, map, matching, text } from '../core/fields.js';
import { balancerPart, loadBalancers } from './balancers.js';
import { named, portNumber } from './fields.js';
import { type Part, references } from './provisioning.js';

export const listeners: Collection<Part> = balancerPart({
  kind: 'listeners',
  singular: 'listener',
  title: 'Listener',
  fields: {
    ...named,
    loadbalancer_id: text().required().fixed(),
    protocol: choice('TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROMETHEUS').required().fixed(),
    protocol_port: portNumber().required().fixed(),
    connection_limit: integer(-1).default(-1).nullable(),
    default_pool_id: text().default(null),
    default_tls_container_ref: text().default(null),
    sni_container_refs: list(text()).default([]).nullable(),
    allowed_cidrs: list(text()).default(null),
    timeout_client_data: integer().default(50_000).nullable(),
    timeout_member_connect: integer().default(5000).nullable(),
    timeout_member_data: integer().default(50_000).nullable(),
    timeout_tcp_inspect: integer().default(0).nullable(),
    insert_headers: map(text()).default({}).nullable(),
    tls_ciphers: text(2048).default(null),
    tls_versions: list(text()).default(null),
  },
  ownerOf: (context, { loadbalancer_id }) => loadBalancers.get(context, String(loadbalancer_id)),
  creating(context, listener) {
    const { _balancer_id, protocol, protocol_port } = listener;
    const rivals = listeners.find(context, { _balancer_id, protocol_port });
    if (rivals.some((rival) => (rival.protocol === 'UDP') === (protocol === 'UDP'))) {
      throw conflict(
        `Another Listener on this Load Balancer is already using protocol ${protocol} and protocol_port ${protocol_port}`,
      );
    }
  },
  removed: (context, { id }) => l7Policies.removeAll(context, { listener_id: id }),
  view: (context, { id, _balancer_id, allowed_cidrs }) => ({
    allowed_cidrs: (allowed_cidrs as string[] | null)?.length ? allowed_cidrs : null,
    loadbalancer_id: undefined,
    loadbalancers: [{ id: _balancer_id }],
    l7policies: references(l7Policies.find(context, { listener_id: id })),
  }),
});

function checkPolicy(_context: Context, policy: Part): void {
  const targets = {
    REDIRECT_TO_POOL: 'redirect_pool_id',
    REDIRECT_TO_URL: 'redirect_url',
    REDIRECT_PREFIX: 'redirect_prefix',
  };
  policy.redirect_http_code =
    policy.action === 'REJECT' || policy.action === 'REDIRECT_TO_POOL' ? null : (policy.redirect_http_code ?? 302);
  for (const [action, target] of Object.entries(targets)) {
    if (policy.action !== action) policy[target] = null;
    else if (!policy[target]) throw badRequest(`Invalid L7 Policy arguments: ${target} must not be None`);
  }
}

/** Numbers a listener's policies from 1 without gaps. `placed` goes to its position, or to the end if that is past it. */
function renumber(context: Context, listener_id: unknown, placed?: Part): void {
  const ordered = l7Policies
    .find(context, { listener_id })
    .filter(({ id }) => id !== placed?.id)
    .sort((a, b) => Number(a.position) - Number(b.position));
  if (placed) ordered.splice(Number(placed.position ?? Number.POSITIVE_INFINITY) - 1, 0, placed);
  for (const [index, policy] of ordered.entries()) {
    if (policy === placed) policy.position = index + 1;
    else if (policy.position !== index + 1) l7Policies.save(context, policy, { position: index + 1 });
  }
}

function placePolicy(context: Context, policy: Part): void {
  checkPolicy(context, policy);
  renumber(context, policy.listener_id, policy);
}

export const l7Policies: Collection<Part> = balancerPart({
  kind: 'l7policies',
  singular: 'l7policy',
  title: 'L7Policy',
  fields: {
    ...named,
    listener_id: text().required().fixed(),
    action: choice('REJECT', 'REDIRECT_TO_POOL', 'REDIRECT_TO_URL', 'REDIRECT_PREFIX').required(),
    redirect_prefix: text().default(null),
    redirect_http_code: choice(301, 302, 303, 307, 308).default(null),
    redirect_pool_id: text().default(null),
    redirect_url: matching((url) => /^https?:\/\/./.test(url), 'a URL').default(null),
    position: integer(1),
  },
  ownerOf: (context, { listener_id }) => listeners.get(context, String(listener_id)),
  creating: placePolicy,
  updating: placePolicy,
  removed(context, { id, listener_id }) {
    l7Rules.removeAll(context, { l7policy_id: id });
    renumber(context, listener_id);
  },
  view: (context, { id }) => ({ rules: references(l7Rules.find(context, { l7policy_id: id })) }),
});

export const l7Rules: Collection<Part> = balancerPart({
  kind: 'l7rules',
  plural: 'rules',
  path: '/l7policies/:l7policy_id/rules',
  parent: { field: 'l7policy_id', collection: () => l7Policies },
  singular: 'rule',
  title: 'L7Rule',
  fields: {
    type: choice('HOST_NAME', 'PATH', 'FILE_TYPE', 'HEADER', 'COOKIE').required(),
    compare_type: choice('REGEX', 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'EQUAL_TO').required(),
    invert: flag().default(false),
    key: text().default(null),
    value: text().required(),
  },
  ownerOf: (context, { l7policy_id }) => l7Policies.get(context, String(l7policy_id)),
  view: () => ({ l7policy_id: undefined }),
});
