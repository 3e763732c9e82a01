// The types that carry no marker: an interrupted call must leave no orphan and no duplicate.
import { expect, test } from 'vitest';
import { throughOutages } from './outages.js';
import { hot, newSandboxStack, os, port, ref, routed } from './support.js';

const KINDS = [
  'bandwidth_limit_rules',
  'address_scopes',
  'rbac_policies',
  'port_forwardings',
  'trunks',
  'flavors',
  'aggregates',
  'volume_types',
  'qos_specs',
];

const template = hot({
  ...routed(),
  port: port({ fixed_ips: [{ ip_address: '10.1.0.9' }] }),
  inner: port(),
  trunk: os('Neutron::Trunk', {
    port: ref('port'),
    sub_ports: [{ port: ref('inner'), segmentation_type: 'vlan', segmentation_id: 5 }],
  }),
  ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
  forward: os('Neutron::FloatingIPPortForward', {
    floating_ip: ref('ip'),
    internal_port: ref('port'),
    internal_ip_address: '10.1.0.9',
    protocol: 'tcp',
    external_port: 80,
  }),
  route: os('Neutron::ExtraRoute', { router_id: ref('router'), destination: '10.7.0.0/16', nexthop: '10.1.0.9' }),
  policy: os('Neutron::QoSPolicy'),
  limit: os('Neutron::QoSBandwidthLimitRule', { policy: ref('policy'), max_kbps: 1 }),
  scope: os('Neutron::AddressScope', { name: 'scope' }),
  share: os('Neutron::RBACPolicy', {
    object_type: 'network',
    object_id: ref('net'),
    action: 'access_as_shared',
    target_tenant: '*',
  }),
  flavor: os('Nova::Flavor', { name: 'mine', ram: 1, vcpus: 1, is_public: false, extra_specs: { a: 'b' } }),
  hosts: os('Nova::HostAggregate', { name: 'mine', hosts: ['sandbox'] }),
  type: os('Cinder::VolumeType', { name: 'mine', is_public: false, projects: ['demo'] }),
  secret: os('Cinder::EncryptedVolumeType', { volume_type: ref('type'), provider: 'luks' }),
  specs: os('Cinder::QoSSpecs', { name: 'mine', specs: { a: 'b' } }),
  tie: os('Cinder::QoSAssociation', { qos_specs: ref('specs'), volume_types: [ref('type')] }),
});

test('an outage before and after every call leaves one of each, and then none', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const counts = () => KINDS.map((kind) => [kind, stack.target.cloud.list(kind).length]);
  const before = counts();
  await throughOutages(stack, () => stack.attempt(template));
  expect(await stack.drift()).toEqual([]);
  expect(counts()).toEqual(before.map(([kind, count]) => [kind, count + 1]));
  await throughOutages(stack, () => stack.attempt(hot({})));
  expect(counts()).toEqual(before);
});

test("another's flavor of the same name is neither taken over nor deleted", async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const { status, reason } = await stack.attempt(
    hot({ flavor: os('Nova::Flavor', { name: 'm1.tiny', ram: 1, vcpus: 1 }) }),
  );
  expect([status, reason]).toEqual(['CREATE_FAILED', expect.stringContaining('"m1.tiny" already exists')]);
  await stack.up(hot({}));
  expect(await stack.target.list('flavors')).toContainEqual(expect.objectContaining({ name: 'm1.tiny' }));
});
