import { expect, test } from 'vitest';
import { inspector } from './services.js';
import { hot, newStack, os, ref, routed } from './support.js';

test('a tunnel between endpoint groups stays when its far end gets other blocks', async () => {
  const stack = await newStack();
  const template = (cidrs) =>
    hot({
      ...routed(),
      vpn: os('Neutron::VPNService', { router: ref('router') }),
      ike: os('Neutron::IKEPolicy'),
      ipsec: os('Neutron::IPsecPolicy', { auth_algorithm: 'sha256' }),
      near: os('Neutron::VPNEndpointGroup', { subnets: [ref('subnet')] }),
      far: os('Neutron::VPNEndpointGroup', { name: 'far', cidrs }),
      tunnel: os('Neutron::IPsecSiteConnection', {
        peer_address: '198.51.100.7',
        peer_id: 'far',
        psk: 'shared',
        local_ep_group_id: ref('near'),
        peer_ep_group_id: ref('far'),
        vpnservice_id: ref('vpn'),
        ikepolicy_id: ref('ike'),
        ipsecpolicy_id: ref('ipsec'),
      }),
    });
  const groups = '/vpn/endpoint-groups';
  const { shown, expectAllDeleted } = inspector(stack, 'network', {
    near: groups,
    far: groups,
    tunnel: '/vpn/ipsec-site-connections',
  });
  await stack.up(template(['10.8.0.0/24']));
  expect(await shown('near')).toMatchObject({ type: 'subnet', endpoints: [stack.id('subnet')] });
  expect((await stack.up(template(['10.9.0.0/24']))).replaced).toEqual(['far']);
  expect(await shown('far')).toMatchObject({ name: 'far', type: 'cidr', endpoints: ['10.9.0.0/24'] });
  expect(await shown('tunnel')).toMatchObject({ peer_ep_group_id: stack.id('far') });
  await expectAllDeleted();
});
