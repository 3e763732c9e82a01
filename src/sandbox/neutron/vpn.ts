// VPNaaS. No tunnel comes up, so a connection stays down.
import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, conflict } from '../core/fault.js';
import {
  choice,
  type Field,
  type Fields,
  flag,
  integer,
  list,
  matching,
  readOnly,
  shape,
  text,
} from '../core/fields.js';
import { type NeutronSpec, nameField, neutronCollection } from './dialect.js';
import { cidrField } from './ip.js';
import { ports } from './ports.js';
import { routers } from './routers.js';

const GROUP_FIELDS = ['local_ep_group_id', 'peer_ep_group_id'];

const usually = (usual: string, ...others: string[]): Field => choice(usual, ...others).default(usual);

function vpnCollection(
  kind: string,
  singular: string,
  fields: Fields,
  creating?: NeutronSpec<Owned>['creating'],
): Collection<Owned> {
  return neutronCollection<Owned>({
    kind,
    singular,
    path: `/vpn/${kind.replaceAll('_', '-')}`,
    title: singular,
    plain: true,
    fields: { name: nameField, description: text().default(''), ...fields },
    creating,
    deleting(context, { id }) {
      const fields = singular === 'endpoint_group' ? GROUP_FIELDS : [`${singular}_id`];
      const [user] = fields.flatMap((field) => connections.find(context, { [field]: id }));
      if (user) throw conflict(`${singular} ${id} is in use by the site connection ${user.id}.`);
    },
  });
}

const policyFields = {
  auth_algorithm: usually('sha1', 'sha256', 'sha384', 'sha512'),
  encryption_algorithm: usually('aes-128', '3des', 'aes-192', 'aes-256'),
  pfs: matching((group) => /^group\d+$/.test(group), 'a group').default('group5'),
  lifetime: shape({ units: usually('seconds'), value: integer(60).default(3600) }).default({
    units: 'seconds',
    value: 3600,
  }),
};
const reference = text().required().fixed();
const running = { admin_state_up: flag().default(true), status: readOnly('DOWN') };

function checkRouter(context: Context, { router_id, subnet_id }: Owned): void {
  const router = routers.get(context, String(router_id));
  if (!router.external_gateway_info) throw badRequest(`Router ${router.id} has no external network gateway set`);
  const addresses = ports.find(context, { device_id: router.id }).flatMap(({ fixed_ips }) => fixed_ips);
  if (subnet_id && !addresses.some((address) => address.subnet_id === subnet_id)) {
    throw badRequest(`Subnet ${subnet_id} is not connected to Router ${router.id}`);
  }
}

const parts = [
  vpnCollection(
    'vpnservices',
    'vpnservice',
    { router_id: reference, subnet_id: text().default(null).fixed(), ...running },
    checkRouter,
  ),
  vpnCollection('ikepolicies', 'ikepolicy', {
    ...policyFields,
    phase1_negotiation_mode: usually('main', 'aggressive'),
    ike_version: usually('v1', 'v2'),
  }),
  vpnCollection('ipsecpolicies', 'ipsecpolicy', {
    ...policyFields,
    transform_protocol: usually('esp', 'ah', 'ah-esp'),
    encapsulation_mode: usually('tunnel', 'transport'),
  }),
];

const endpointGroups = vpnCollection('endpoint_groups', 'endpoint_group', {
  type: choice('subnet', 'cidr').required().fixed(),
  endpoints: list(text()).required().fixed(),
});

const connections: Collection<Owned> = vpnCollection(
  'ipsec_site_connections',
  'ipsec_site_connection',
  {
    ...running,
    ...Object.fromEntries(parts.map(({ spec }) => [`${spec.singular}_id`, reference])),
    peer_address: text().required(),
    peer_id: text().required(),
    peer_cidrs: list(cidrField).default([]),
    ...Object.fromEntries(GROUP_FIELDS.map((field) => [field, text().default(null)])),
    local_id: text().default(''),
    psk: text().required(),
    mtu: integer(68).default(1500),
    initiator: usually('bi-directional', 'response-only'),
    dpd: shape({
      action: usually('hold', 'clear', 'disabled', 'restart', 'restart-by-peer'),
      interval: integer().default(30),
      timeout: integer().default(120),
    }).default({ action: 'hold', interval: 30, timeout: 120 }),
    auth_mode: readOnly('psk'),
    route_mode: readOnly('static'),
  },
  (context, connection) => {
    for (const part of parts) part.get(context, String(connection[`${part.spec.singular}_id`]));
    for (const id of GROUP_FIELDS.flatMap((field) => connection[field] ?? [])) endpointGroups.get(context, String(id));
  },
);

export const vpnCollections = [...parts, endpointGroups, connections];
