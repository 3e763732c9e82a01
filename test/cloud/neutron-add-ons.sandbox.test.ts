import { expect, test } from 'vitest';
import { attr, hot, network, newSandboxStack, os, port, ref, routed } from './support.js';

test('a metering label keeps its description, and its rule is replaced', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const template = (direction) =>
    hot(
      {
        label: os('Neutron::MeteringLabel', { name: 'web', description: 'billing' }),
        rule: os('Neutron::MeteringRule', {
          metering_label_id: ref('label'),
          remote_ip_prefix: '10.0.0.0/8',
          direction,
        }),
      },
      { about: attr('label', 'description'), direction: attr('rule', 'direction') },
    );
  await stack.up(template('ingress'));
  expect(await stack.up(template('egress'))).toEqual({
    replaced: ['rule'],
    outputs: { about: 'billing', direction: 'egress' },
  });
  await stack.up(hot({}));
  expect(await stack.target.list('metering_labels')).toEqual([]);
});

test("a VPN waits for its router's interface, and changes in place", async () => {
  const stack = await newSandboxStack();
  const template = (name, ike_version) =>
    hot(
      {
        vpn: os('Neutron::VPNService', { name, router_id: ref('router'), subnet: ref('subnet') }),
        ike: os('Neutron::IKEPolicy', { ike_version, lifetime: { value: 600 } }),
        ipsec: os('Neutron::IPsecPolicy', { name }),
        tunnel: os('Neutron::IPsecSiteConnection', {
          name,
          peer_address: '198.51.100.7',
          peer_id: 'far',
          peer_cidrs: ['10.9.0.0/24'],
          psk: 'shared',
          dpd: { actions: 'restart' },
          vpnservice_id: ref('vpn'),
          ikepolicy_id: ref('ike'),
          ipsecpolicy_id: ref('ipsec'),
        }),
        ...routed(),
      },
      { name: attr('tunnel', 'name'), version: attr('ike', 'ike_version'), action: attr('tunnel', 'dpd', 'action') },
    );
  await stack.up(template('one', 'v1'));
  expect(await stack.up(template('two', 'v2'))).toEqual({
    replaced: [],
    outputs: { name: 'two', version: 'v2', action: 'restart' },
  });
  await stack.up(hot({}));
  expect(await stack.target.list('vpnservices')).toEqual([]);
});

test('the types whose API is gone do nothing, and say so', async () => {
  const stack = await newSandboxStack();
  const types = [
    'Neutron::LoadBalancer',
    'Neutron::Pool',
    'Neutron::PoolMember',
    'Neutron::HealthMonitor',
    'Heat::HARestarter',
  ];
  const template = hot(Object.fromEntries(types.map((type, index) => [`r${index}`, os(type, { any: 'thing' })])));
  const { diagnostics } = await stack.target.plan(stack.name, template);
  expect(diagnostics.filter((each) => JSON.stringify(each).includes('It does nothing.'))).toHaveLength(types.length);
  await stack.up(template);
});

test('a service chain, a tap and an L2 gateway change in place', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const template = (name, flow_classifiers) =>
    hot({
      ...network(),
      a: port(),
      b: port(),
      pair: os('Neutron::PortPair', { name, ingress: ref('a'), egress: ref('b') }),
      step: os('Neutron::PortPairGroup', { name, port_pairs: [ref('pair')] }),
      web: os('Neutron::FlowClassifier', { name, protocol: 'tcp', logical_source_port: ref('a') }),
      chain: os('Neutron::PortChain', { port_pair_groups: [ref('step')], flow_classifiers }),
      tap: os('Neutron::TaaS::TapService', { name, port: ref('a') }),
      flow: os('Neutron::TaaS::TapFlow', { name, port: ref('b'), tap_service: ref('tap'), vlan_filter: '1,5-9' }),
      gateway: os('Neutron::L2Gateway', { name, devices: [{ device_name: 'top', interfaces: [{ name }] }] }),
      bridge: os('Neutron::L2GatewayConnection', { l2_gateway_id: ref('gateway'), network_id: ref('net') }),
    });
  await stack.up(template('one', []));
  expect((await stack.up(template('two', [ref('web')]))).replaced).toEqual([]);
  const held = () => ['port_chains', 'tap_flows', 'l2_gateways'].flatMap((kind) => stack.target.cloud.list(kind));
  expect(held()).toMatchObject([
    { flow_classifiers: [stack.id('web')] },
    { name: 'two', description: '', source_port: stack.id('b') },
    { name: 'two', devices: [{ interfaces: [{ name: 'two' }] }] },
  ]);
  await stack.up(hot({}));
  expect(held()).toEqual([]);
});
