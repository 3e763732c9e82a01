// Small rules in which the sandbox must agree with OpenStack. The same tests run on both.
import { expect, test } from 'vitest';
import { hot, newStack, os, ref, server, unique } from './support.js';

test("a network's IPv6 subnets share one port of a router", async () => {
  const stack = await newStack();
  const routed = (name) => ({
    [name]: os('Neutron::Subnet', { network: ref('net'), cidr: `fd00:${name}::/64`, ip_version: 6 }),
  });
  const link = (name, more = {}) => ({
    [`to_${name}`]: { ...os('Neutron::RouterInterface', { router: ref('router'), subnet: ref(name) }), ...more },
  });
  const base = { net: os('Neutron::Net'), router: os('Neutron::Router'), ...routed('a'), ...routed('b'), ...link('a') };
  const addresses = async () =>
    (await stack.service('network').list('/ports', 'ports', { query: { device_id: stack.id('router') } })).map(
      ({ fixed_ips }) => fixed_ips.length,
    );
  await stack.up(hot({ ...base, ...link('b', { depends_on: 'to_a' }) }));
  expect(await addresses()).toEqual([2]);
  await stack.up(hot(base));
  expect(await addresses()).toEqual([1]);
});

test('rules take every protocol that Neutron knows, and an IPv6 prefix is respelt', async () => {
  const stack = await newStack();
  const rules = [
    { protocol: 'any', ethertype: 'IPv6', remote_ip_prefix: '2001:0DB8:0:0::1/64' },
    { protocol: 'ip' },
    { protocol: 'hopopt', ethertype: 'IPv6' },
  ];
  const open = os('Neutron::SecurityGroupRule', { security_group: ref('group'), protocol: 'any' });
  await stack.up(hot({ group: os('Neutron::SecurityGroup', { rules }), open }));
  expect((await stack.shown('open')).protocol).toBeNull();
  const held = (await stack.shown('group')).security_group_rules;
  expect(held.flatMap(({ remote_ip_prefix }) => remote_ip_prefix ?? [])).toEqual(['2001:db8::1/64']);
});

test('a server that no host fits fails with the reason', async () => {
  const stack = await newStack({ admin: true });
  const flavor = os('Nova::Flavor', { name: unique(), vcpus: 1, ram: 512, disk: 10_000_000 });
  const { reason } = await stack.attempt(hot({ flavor, db: server({ flavor: ref('flavor') }) }));
  expect(reason).toContain('No valid host');
});

test('L7 policies are numbered without gaps, and a cleared list of clients is null', async () => {
  const stack = await newStack();
  const policy = (position, more = {}) => ({
    ...os('Octavia::L7Policy', { listener: ref('listener'), action: 'REJECT', position }),
    ...more,
  });
  const balanced = (allowed_cidrs) => ({
    balancer: os('Octavia::LoadBalancer', { vip_subnet: 'private' }),
    listener: os('Octavia::Listener', {
      loadbalancer: ref('balancer'),
      protocol: 'HTTP',
      protocol_port: 80,
      allowed_cidrs,
    }),
    last: policy(7),
  });
  const octavia = stack.service('load-balancer');
  const position = async () => (await octavia.get(`/lbaas/l7policies/${stack.id('last')}`)).l7policy.position;
  await stack.up(hot({ ...balanced(['10.0.0.0/8']), first: policy(1, { depends_on: 'last' }) }));
  expect(await position()).toBe(2);
  await stack.up(hot(balanced(undefined)));
  expect(await position()).toBe(1);
  expect((await octavia.get(`/lbaas/listeners/${stack.id('listener')}`)).listener.allowed_cidrs).toBeNull();
});

test('a volume that is a resource outlives a server that was told to delete it', async () => {
  const stack = await newStack();
  const disk = os('Cinder::Volume', { size: 1 });
  const block_device_mapping_v2 = [{ volume_id: ref('disk'), boot_index: -1, delete_on_termination: true }];
  await stack.up(hot({ disk, db: server({ block_device_mapping_v2 }) }));
  const volumeId = stack.id('disk');
  const path = `/servers/${stack.id('db')}/os-volume_attachments/${volumeId}`;
  expect((await stack.service('compute').get(path)).volumeAttachment.delete_on_termination).toBe(false);
  await stack.service('compute').put(path, { volumeAttachment: { volumeId, delete_on_termination: true } });
  await stack.up(hot({ disk }));
  expect((await stack.shown('disk')).status).not.toBe('deleting');
});
