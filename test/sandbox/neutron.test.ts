import { expect, test } from 'vitest';
import { connect, login, refusal } from './client.js';

async function withSubnet(input = {}, options = {}) {
  const cloud = await connect(options);
  const { network } = cloud;
  const { id: network_id } = await network.make('/networks', 'network', {});
  const subnet = await network.make('/subnets', 'subnet', { network_id, ip_version: 4, cidr: '10.0.0.0/24', ...input });
  const port = (more = {}) => network.make('/ports', 'port', { network_id, ...more });
  return { ...cloud, network_id, subnet, port };
}

test('a refused port keeps none of its addresses', async () => {
  const { port } = await withSubnet();
  const address = { ip_address: '10.0.0.9' };
  await expect(port({ fixed_ips: [address, address] })).rejects.toThrow();
  expect((await port({ fixed_ips: [address] })).fixed_ips).toMatchObject([address]);
});

test('a subnet hands out each address once, and takes it back', async () => {
  const { network, network_id, port } = await withSubnet({ cidr: '10.0.0.0/29', gateway_ip: '10.0.0.3' });
  const made = await Promise.all([1, 2, 3, 4, 5].map(() => port()));
  const addresses = made.map((one) => one.fixed_ips[0].ip_address);
  expect(addresses.toSorted()).toEqual([1, 2, 4, 5, 6].map((host) => `10.0.0.${host}`));
  expect(refusal(await network.post('/ports', { port: { network_id } }))).toBe('409 IpAddressGenerationFailure');
  const fixed_ips = [{ ip_address: addresses[2] }];
  expect(refusal(await network.post('/ports', { port: { network_id, fixed_ips } }))).toBe(
    '409 IpAddressAlreadyAllocated',
  );

  await network.put(`/ports/${made[2].id}`, { port: { fixed_ips: [] } });
  expect((await port()).fixed_ips).toMatchObject(fixed_ips);
});

test('a port keeps its address when an update names only the subnet', async () => {
  const { network, subnet, port } = await withSubnet();
  const { id, fixed_ips } = await port();
  const { body } = await network.put(`/ports/${id}`, {
    port: { fixed_ips: [{ subnet_id: subnet.id }, { subnet_id: subnet.id }] },
  });
  expect(body.port.fixed_ips).toEqual([fixed_ips[0], expect.not.objectContaining(fixed_ips[0])]);
});

test('a SLAAC subnet gives addresses from the MAC, for as long as it exists', async () => {
  const { network, network_id, port } = await withSubnet();
  const { id } = await port({ mac_address: 'fa:16:3e:01:02:03' });
  const six = await network.make('/subnets', 'subnet', {
    network_id,
    ip_version: 6,
    cidr: 'fd00::/64',
    ipv6_address_mode: 'slaac',
  });
  expect((await network.read(`/ports/${id}`)).fixed_ips[1].ip_address).toBe('fd00::f816:3eff:fe01:203');
  await network.delete(`/subnets/${six.id}`);
  expect((await network.read(`/ports/${id}`)).fixed_ips).toHaveLength(1);
});

test.each([
  [{ cidr: '10.0.0.128/25' }, '400 InvalidInput'],
  [{ cidr: '10.1/16' }, '400 InvalidInput'],
  [{ cidr: '10.1.0.0/24', colour: 'red' }, '400 HTTPBadRequest'],
  [
    { cidr: '10.1.0.0/24', allocation_pools: [{ start: '10.1.0.1', end: '10.1.0.9' }] },
    '409 GatewayConflictWithAllocationPools',
  ],
  [
    { cidr: '10.1.0.0/24', allocation_pools: [{ start: '10.1.0.2', end: '10.1.1.9' }] },
    '400 OutOfBoundsAllocationPool',
  ],
])('the subnet %j is refused', async (input, expected) => {
  const { network, network_id } = await withSubnet();
  expect(refusal(await network.post('/subnets', { subnet: { network_id, ip_version: 4, ...input } }))).toBe(expected);
});

test('a floating IP needs a route, and then holds it in place', async () => {
  const { network, network_id, subnet, port, idOf } = await withSubnet();
  const floatingip = { floating_network_id: idOf('networks', 'public'), port_id: (await port()).id };
  const router = await network.make('/routers', 'router', {
    external_gateway_info: { network_id: floatingip.floating_network_id },
  });
  const change = (action) => network.put(`/routers/${router.id}/${action}_router_interface`, { subnet_id: subnet.id });
  expect(refusal(await network.post('/floatingips', { floatingip }))).toBe('404 ExternalGatewayForFloatingIPNotFound');
  await change('add');
  const { id } = await network.make('/floatingips', 'floatingip', floatingip);

  expect(refusal(await change('remove'))).toBe('409 RouterInterfaceInUseByFloatingIP');
  expect(refusal(await network.delete(`/routers/${router.id}`))).toBe('409 RouterInUse');
  expect(refusal(await network.delete(`/subnets/${subnet.id}`))).toBe('409 SubnetInUse');
  expect(refusal(await network.delete(`/networks/${network_id}`))).toBe('409 NetworkInUse');

  await network.delete(`/ports/${floatingip.port_id}`);
  expect(await network.read(`/floatingips/${id}`)).toMatchObject({ port_id: null, router_id: null });
  await change('remove');
  expect((await network.delete(`/networks/${network_id}`)).status).toBe(204);
});

test('security groups refuse twin rules, and deletion while in use', async () => {
  const { network, port } = await withSubnet();
  const { id } = await network.make('/security-groups', 'security_group', { name: 'web' });
  const add = (rule) =>
    network.post('/security-group-rules', {
      security_group_rule: { security_group_id: id, direction: 'ingress', ...rule },
    });
  expect((await add({ protocol: 'tcp' })).status).toBe(201);
  expect(refusal(await add({ protocol: '6', remote_ip_prefix: '0.0.0.0/0' }))).toBe('409 SecurityGroupRuleExists');
  await port({ security_groups: [id] });
  expect(refusal(await network.delete(`/security-groups/${id}`))).toBe('409 SecurityGroupInUse');
});

test('a network is hidden from other projects until a policy shares it', async () => {
  const { sandbox, network, network_id } = await withSubnet();
  const other = await login(sandbox, 'other');
  expect(refusal(await other.network.get(`/networks/${network_id}`))).toBe('404 NetworkNotFound');
  expect(refusal(await network.put(`/networks/${network_id}`, { network: { shared: true } }))).toBe(
    '403 PolicyNotAuthorized',
  );

  const share = {
    object_type: 'network',
    object_id: network_id,
    action: 'access_as_shared',
    target_tenant: other.projectId,
  };
  const policy = await network.make('/rbac-policies', 'rbac_policy', share);
  await other.network.make('/ports', 'port', { network_id });
  expect((await other.network.delete(`/networks/${network_id}`)).status).toBe(403);
  expect(refusal(await network.delete(`/rbac-policies/${policy.id}`))).toBe('409 RbacPolicyInUse');
});

test('a refusal for quota leaves nothing behind', async () => {
  const { sandbox, network, network_id, port, projectId } = await withSubnet(
    {},
    { seed: { quotas: { network: { port: 2 } } } },
  );
  await port();
  const before = sandbox.list('ip_allocations');
  expect(refusal(await network.post('/ports', { port: { network_id } }))).toBe('409 OverQuota');
  expect(sandbox.list('ip_allocations')).toEqual(before);
  expect((await network.read(`/quotas/${projectId}/details`)).port).toEqual({ limit: 2, used: 2, reserved: 0 });
});

test('lists filter by tags and members, and refuse unknown filters', async () => {
  const { network, port } = await withSubnet();
  const { id, fixed_ips } = await port({ description: 'marked' });
  await network.put(`/ports/${id}/tags`, { tags: ['a', 'b'] });
  for (const filter of [
    'tags=a',
    'tags=a,b',
    'tags-any=b,c',
    'description=marked',
    `id=${id}`,
    `fixed_ips=ip_address=${fixed_ips[0].ip_address}`,
  ]) {
    expect(await network.read(`/ports?${filter}&fields=id`)).toEqual([{ id }]);
  }
  expect(await network.read('/ports?tags=a,c')).toEqual([]);
  expect((await network.get('/ports?colour=red')).status).toBe(400);
});

test('a subnet pool gives prefixes that do not overlap', async () => {
  const { network, network_id } = await withSubnet();
  const pool = await network.make('/subnetpools', 'subnetpool', {
    name: 'p',
    prefixes: ['10.8.0.0/16'],
    default_prefixlen: 24,
  });
  const take = async (more) =>
    (await network.make('/subnets', 'subnet', { network_id, ip_version: 4, subnetpool_id: pool.id, ...more })).cidr;
  expect([await take({ prefixlen: 26 }), await take({}), await take({ prefixlen: 26 })]).toEqual([
    '10.8.0.0/26',
    '10.8.1.0/24',
    '10.8.0.64/26',
  ]);
});

test('trunks and QoS policies protect what they are tied to', async () => {
  const { sandbox, network, port } = await withSubnet();
  const admin = (await login(sandbox, 'admin')).network;
  const policy = await admin.make('/qos/policies', 'policy', { shared: true });
  await admin.make(`/qos/policies/${policy.id}/bandwidth_limit_rules`, 'bandwidth_limit_rule', { max_kbps: 100 });
  const [parent, child] = [await port({ qos_policy_id: policy.id }), await port()];
  const sub_ports = [{ port_id: child.id, segmentation_type: 'vlan', segmentation_id: 7 }];
  await network.make('/trunks', 'trunk', { port_id: parent.id, sub_ports });

  expect((await network.read(`/qos/policies/${policy.id}`)).rules).toMatchObject([
    { type: 'bandwidth_limit', max_kbps: 100 },
  ]);
  expect(refusal(await admin.delete(`/qos/policies/${policy.id}`))).toBe('409 QosPolicyInUse');
  expect(refusal(await network.delete(`/ports/${child.id}`))).toBe('409 PortInUseAsSubPort');
});

test('an administrator moves a network on and off an agent', async () => {
  const { sandbox, network, network_id } = await withSubnet();
  const admin = (await login(sandbox, 'admin')).network;
  const [{ id }] = await admin.read('/agents?binary=neutron-dhcp-agent');
  expect(await network.read('/agents')).toEqual([]);
  await admin.post(`/agents/${id}/dhcp-networks`, { network_id });
  expect(await admin.read(`/networks/${network_id}/dhcp-agents`)).toMatchObject([{ id }]);
  await admin.delete(`/agents/${id}/dhcp-networks/${network_id}`);
  expect(await admin.read(`/agents/${id}/dhcp-networks`)).toEqual([]);
});

test("only an administrator chooses a router's SNAT, even its default", async () => {
  const { network, idOf } = await connect();
  const external_gateway_info = { network_id: idOf('networks', 'public'), enable_snat: true };
  for (const router of [{ external_gateway_info }, { distributed: false }]) {
    expect(refusal(await network.post('/routers', { router }))).toBe('403 PolicyNotAuthorized');
  }
});
