// Joins a project's networking to a BGP VPN that the operator has made for it.
import { downtime, type Prop, type Props, prop, type ResourceType, segment } from '../../../plugin/index.js';
import { whenItemLeaves, whenOff } from '../../shared/effects.js';
import { restFinder } from '../../shared/finder.js';
import { uniqueResource } from '../../shared/unique-resource.js';
import { addOnApi, nestedApi } from '../api.js';

const vpns = { ...addOnApi('bgpvpn', 'bgpvpns', '/bgpvpn/bgpvpns'), noun: 'BGP VPN' };

const WITHDRAWN = downtime('The VPN loses some routes.');

function association(type: string, kind: string, own: Props = {}): ResourceType {
  const keyOf = (given: Readonly<Record<string, unknown>>): string => `${kind} ${given[kind]} in ${given.bgpvpn}`;
  return uniqueResource<Props>({
    type: `OS::Neutron::BGPVPN::${type}`,
    description: `Joins a ${kind} to a BGP VPN.`,
    api: nestedApi(`${kind}_association`),
    pathOf: ({ bgpvpn }) => `/bgpvpn/bgpvpns/${segment(String(bgpvpn))}/${kind}_associations`,
    effects: {
      delete: downtime(`The ${kind} is cut off from the VPN.`),
      update: {
        advertise_extra_routes: whenOff(WITHDRAWN),
        advertise_fixed_ips: whenOff(WITHDRAWN),
        routes: whenItemLeaves(WITHDRAWN),
      },
    },
    properties: {
      bgpvpn: prop.idOf('neutron.bgpvpn', 'The VPN.').required(),
      [kind]: prop.idOf(`neutron.${kind}`, `The ${kind}.`).required().sentAs(`${kind}_id`),
      ...own,
    },
    unsent: ['bgpvpn'],
    key: ({ properties }) => ({ [`${kind}_id`]: properties[kind] }),
    claims: ({ properties }) => [keyOf(properties)],
    footprint: ({ properties }) => ({ is: keyOf(properties) }),
  });
}

const advertises = (what: string): Prop<boolean> =>
  prop.boolean(`Whether ${what} are advertised.`).default(true).updatable();

const route = prop.object('A route.', {
  type: prop.string('Whether it is one block, or all of another VPN.').required().oneOf('prefix', 'bgpvpn'),
  prefix: prop.string('The block.').constraint('net_cidr'),
  bgpvpn_id: prop.idOf('neutron.bgpvpn', 'The other VPN.'),
  local_pref: prop.integer('Its preference in BGP.'),
});

export const bgpVpnTypes = [
  association('NetworkAssociation', 'network'),
  association('RouterAssociation', 'router', { advertise_extra_routes: advertises("the router's static routes") }),
  association('PortAssociation', 'port', {
    advertise_fixed_ips: advertises("the port's addresses"),
    routes: prop.list('More routes that lead to the port.', route).default([]).updatable(),
  }),
];

export const bgpVpnFinder = restFinder('neutron.bgpvpn', vpns);
