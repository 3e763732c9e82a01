// Site-to-site IPsec tunnels, from Neutron's VPNaaS add-on.
import {
  type Attribute,
  type AttributeKind,
  attr,
  downtime,
  type Prop,
  type Props,
  prop,
} from '../../../plugin/index.js';
import { exactlyOne, isSet, mayBeSet } from '../../shared/checks.js';
import { restFinder } from '../../shared/finder.js';
import type { RestApi } from '../../shared/rest-item.js';
import { addOnApi } from '../api.js';
import { description, name, neutronResource } from '../neutron-resource.js';
import { legOf } from '../order.js';

/** A service stays PENDING_CREATE until it has a connection, and a connection until its peer answers. */
function vpnApi(item: string, items: string, noun: string): RestApi {
  const statuses = { busy: /^PENDING_DELETE$/, failed: /^ERROR$/ };
  return { ...addOnApi(item, items, `/vpn/${items.replaceAll('_', '-')}`), noun, statuses };
}

/** An attribute for each property that is a field, and for the owner. */
function mirrored(props: Props): Record<string, Attribute<unknown>> {
  const fields = Object.entries(props).flatMap(([key, { schema }]) => {
    const kind: AttributeKind = schema.kind === 'list' || schema.kind === 'map' ? schema.kind : 'string';
    const field = schema.sentAs ?? key;
    const about = { kind, description: schema.description, secret: schema.secret };
    return schema.replacedBy ? [] : [[field, attr.field('cached', field, about)]];
  });
  return { ...Object.fromEntries(fields), ...attr.stable({ tenant_id: ['string', 'The project that owns it.'] }) };
}

const choice = (about: string, usual: string, ...others: string[]): Prop<string> =>
  prop
    .string(about)
    .default(usual)
    .oneOf(usual, ...others);

const CLOSED = downtime('The tunnel closes.');
const status = attr.live({ status: ['string', 'Its status.'] });
const admin_state_up = prop.boolean('Whether it carries traffic.').default(true).updatable();
const encryption = choice('The cipher.', 'aes-128', '3des', 'aes-192', 'aes-256');
const hash = choice('The hash.', 'sha1', 'sha256', 'sha384', 'sha512');
const groups = [2, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24].map((number) => `group${number}`);
const pfs = choice('The group for perfect forward secrecy.', 'group5', ...groups);
const lifetime = prop.object('How long keys last.', {
  units: choice('What is counted.', 'seconds', 'kilobytes'),
  value: prop.integer('How many.').default(3600),
});

const service = {
  name,
  description,
  admin_state_up,
  subnet_id: prop.string('An old name of "subnet".').replacedBy('subnet'),
  subnet: prop
    .idOf('neutron.subnet', 'The subnet at this end, unless connections name endpoint groups.')
    .sentAs('subnet_id'),
  router_id: prop.string('An old name of "router".').replacedBy('router'),
  router: prop.idOf('neutron.router', 'The router that runs it.').required().sentAs('router_id'),
};

const ike = {
  name,
  description,
  auth_algorithm: hash.updatable(),
  encryption_algorithm: encryption.updatable(),
  phase1_negotiation_mode: choice('The mode of the first phase.', 'main', 'aggressive'),
  lifetime: lifetime.updatable(),
  pfs: pfs.updatable(),
  ike_version: choice('The version of IKE.', 'v1', 'v2').updatable(),
};

const ipsec = {
  name,
  description,
  transform_protocol: choice('The protocol.', 'esp', 'ah', 'ah-esp'),
  encapsulation_mode: choice('How packets are wrapped.', 'tunnel', 'transport'),
  auth_algorithm: hash,
  encryption_algorithm: encryption,
  lifetime,
  pfs,
};

const endpointGroups = vpnApi('endpoint_group', 'endpoint_groups', 'endpoint group');
const endpointGroup = (end: string): Prop<string | undefined> =>
  prop.idOf('neutron.vpn_endpoint_group', `The endpoint group of ${end} end.`).updatable();

export const vpnFinder = restFinder('neutron.vpn_endpoint_group', endpointGroups);

const connection = {
  name,
  description,
  peer_address: prop.string("The peer's public address or host name.").required(),
  peer_id: prop.string('The identity that the peer gives.').required(),
  peer_cidrs: prop.list('The blocks at the other end.', prop.string('A block.').constraint('net_cidr')),
  local_ep_group_id: endpointGroup('this'),
  peer_ep_group_id: endpointGroup('the other'),
  local_id: prop.string("The identity that this end gives. By default, the router's address."),
  mtu: prop.integer('Its largest packet, in bytes.').default(1500),
  dpd: prop.object('How a dead peer is detected.', {
    actions: choice('What to do then.', 'hold', 'clear', 'disabled', 'restart', 'restart-by-peer').sentAs('action'),
    interval: prop.integer('Seconds between probes.').default(30),
    timeout: prop.integer('Seconds of silence after which it is dead.').default(120),
  }),
  psk: prop.string('The key that both ends share.').required().secret(),
  initiator: choice('Whether this end may start the tunnel.', 'bi-directional', 'response-only'),
  admin_state_up,
  ikepolicy_id: prop.string("The IKE policy's id.").required(),
  ipsecpolicy_id: prop.string("The IPsec policy's id.").required(),
  vpnservice_id: prop.string("The VPN service's id.").required(),
};

export const vpnTypes = [
  neutronResource({
    type: 'OS::Neutron::VPNEndpointGroup',
    description: 'The subnets at this end of a tunnel, or the blocks at the other.',
    api: endpointGroups,
    listed: { kind: 'vpn_endpoint_group', read: ({ type, endpoints }) => ({ [`${type}s`]: endpoints }) },
    properties: {
      name,
      description,
      subnets: prop.list('The subnets.', prop.idOf('neutron.subnet', 'A subnet.')),
      cidrs: prop.list('The blocks.', prop.string('A block.').constraint('net_cidr')),
    },
    check: (context) => exactlyOne(context, 'subnets', 'cidrs'),
    adjust: ({ subnets, cidrs, ...fields }, _context, update) =>
      update
        ? fields
        : {
            ...fields,
            ...(isSet(subnets) ? { type: 'subnet', endpoints: subnets } : { type: 'cidr', endpoints: cidrs }),
          },
  }),
  neutronResource({
    type: 'OS::Neutron::VPNService',
    description: "Makes a router this subnet's end of VPN tunnels.",
    api: vpnApi('vpnservice', 'vpnservices', 'VPN service'),
    effects: { delete: downtime('Its tunnels close.') },
    listed: { kind: 'vpn_service' },
    properties: service,
    attributes: { ...mirrored(service), ...status },
    order: ({ properties }) => ({ after: [legOf(properties.router)] }),
  }),
  neutronResource({
    type: 'OS::Neutron::IKEPolicy',
    description: 'How the ends of a tunnel agree on keys.',
    api: vpnApi('ikepolicy', 'ikepolicies', 'IKE policy'),
    listed: { kind: 'ike_policy' },
    properties: ike,
    attributes: mirrored(ike),
  }),
  neutronResource({
    type: 'OS::Neutron::IPsecPolicy',
    description: "How a tunnel's traffic is protected.",
    api: vpnApi('ipsecpolicy', 'ipsecpolicies', 'IPsec policy'),
    listed: { kind: 'ipsec_policy' },
    properties: ipsec,
    attributes: mirrored(ipsec),
  }),
  neutronResource({
    type: 'OS::Neutron::IPsecSiteConnection',
    description: 'A tunnel to another site.',
    api: vpnApi('ipsec_site_connection', 'ipsec_site_connections', 'site connection'),
    effects: { delete: CLOSED, update: { local_ep_group_id: CLOSED, peer_ep_group_id: CLOSED } },
    listed: { kind: 'site_connection', partOf: 'vpnservice_id' },
    properties: connection,
    check(context) {
      exactlyOne(context, 'peer_cidrs', 'peer_ep_group_id');
      if (isSet(context.properties.peer_ep_group_id) && !mayBeSet(context.properties.local_ep_group_id))
        context.report.error('peer_ep_group_id', '"peer_ep_group_id" needs "local_ep_group_id".');
    },
    attributes: {
      ...mirrored(connection),
      ...status,
      ...attr.stable({
        auth_mode: ['string', 'How the ends prove who they are.'],
        route_mode: ['string', 'How routes are learnt.'],
      }),
    },
  }),
];
