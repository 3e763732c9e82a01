import { expect, test } from 'vitest';
import { hot, network, newSandboxStack, newStack, os, port, ref, routed, server, unique, volume } from './support.js';

const tcp = (number) => ({ protocol: 'tcp', port_range_min: number, port_range_max: number });

test.concurrent('a deleted port and an edited security group are the only drift, and are repaired', async (test) => {
  const stack = await newStack({ test });
  await stack.up(
    hot({
      ...network(),
      port: port({ fixed_ips: [{ ip_address: '10.1.0.5' }], security_groups: [ref('group')] }),
      group: os('Neutron::SecurityGroup', { rules: [tcp(22), tcp(443), { remote_mode: 'remote_group_id' }] }),
      rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), ...tcp(80) }),
    }),
  );
  const neutron = stack.service('network');
  const rules = async () => (await stack.shown('group')).security_group_rules;
  const summary = async () => (await rules()).map((rule) => `${rule.direction} ${rule.port_range_min}`).sort();
  const remove = async (test) => neutron.delete(`/security-group-rules/${(await rules()).find(test).id}`);
  const before = await summary();

  await neutron.delete(`/ports/${stack.id('port')}`);
  await remove((rule) => rule.port_range_min === 22);
  const security_group_rule = { security_group_id: stack.id('group'), direction: 'ingress', ...tcp(23) };
  await neutron.post('/security-group-rules', { security_group_rule });
  expect(await stack.drift()).toEqual(['create port', 'update group rules']);
  await stack.repair();
  expect(await summary()).toEqual(before);
  expect((await stack.shown('port')).fixed_ips).toMatchObject([{ ip_address: '10.1.0.5' }]);

  await remove((rule) => rule.direction === 'egress');
  await remove((rule) => rule.id === stack.id('rule'));
  expect(await stack.drift()).toEqual(['create rule', 'update group rules']);
  await stack.repair();
  expect(await summary()).toEqual(before);
});

test.concurrent('changed fields and broken links in a network are repaired', async (test) => {
  const stack = await newStack({ test });
  const ip = (more) => os('Neutron::FloatingIP', { floating_network: 'public', ...more });
  await stack.up(
    hot({
      ...routed(),
      net: os('Neutron::Net', { name: 'lan', tags: ['b', 'a'], value_specs: { mtu: 1400 } }),
      six: os('Neutron::Subnet', { network: ref('net'), ip_version: 6, cidr: 'fd00::/64', gateway_ip: 'FD00:0::1' }),
      a: port({ fixed_ips: [{ subnet: ref('subnet') }] }),
      b: port({ fixed_ips: [{ subnet: ref('subnet') }], security_groups: ['default'] }),
      direct: ip({ port_id: ref('a') }),
      loose: ip(),
      tie: os('Neutron::FloatingIPAssociation', { floatingip_id: ref('loose'), port_id: ref('b') }),
    }),
  );
  const neutron = stack.service('network');
  const change = (item, path, fields) => neutron.put(`/${item}s/${stack.id(path)}`, { [item]: fields });
  await change('network', 'net', { name: 'other', mtu: 1300 });
  await neutron.put(`/networks/${stack.id('net')}/tags`, { tags: ['a'] });
  await change('subnet', 'subnet', { dns_nameservers: ['192.0.2.53'] });
  await change('port', 'b', { security_groups: [], allowed_address_pairs: [{ ip_address: '10.1.0.200' }] });
  for (const path of ['direct', 'loose']) await change('floatingip', path, { port_id: null });
  await neutron.put(`/routers/${stack.id('router')}/remove_router_interface`, { subnet_id: stack.id('subnet') });
  await change('router', 'router', { external_gateway_info: null });

  expect(await stack.drift()).toEqual([
    'create link',
    'update b allowed_address_pairs security_groups',
    'update direct port_id',
    'update net name tags value_specs',
    'update router external_gateway_info',
    'update subnet dns_nameservers',
    'update tie port_id',
  ]);
  await stack.repair();
  expect((await stack.shown('loose')).port_id).toBe(stack.id('b'));
});

test.concurrent('a server and its volume are put back as they were', async (test) => {
  const stack = await newStack({ test });
  const name = unique();
  await stack.up(
    hot({
      key: os('Nova::KeyPair', { name }),
      server: server({ name, metadata: { size: 2 }, networks: [{ network: 'private' }] }),
      disk: volume({ name, metadata: { tier: 'cold' } }),
      attached: os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref('server') }),
    }),
  );
  const [nova, path] = [stack.service('compute'), `/servers/${stack.id('server')}`];
  const ports = () => stack.service('network').list('/ports', 'ports', { query: { device_id: stack.id('server') } });
  await nova.delete(`/os-keypairs/${name}`);
  await nova.put(path, { server: { name: 'other' } });
  await nova.post(`${path}/metadata`, { metadata: { extra: 'yes' } });
  await stack.service('network').delete(`/ports/${(await ports())[0].id}`);
  await nova.delete(`${path}/os-volume_attachments/${stack.id('disk')}`);
  await stack.service('block-storage').put(`/volumes/${stack.id('disk')}`, { volume: { metadata: {} } });

  await test.expect
    .poll(stack.drift, { timeout: 60_000, interval: 1000 })
    .toEqual([
      'create key',
      'update attached instance_uuid',
      'update disk metadata',
      'update server metadata name networks',
    ]);
  await stack.repair();
  expect(await ports()).toHaveLength(1);
  expect(await stack.shown('disk')).toMatchObject({ status: 'in-use' });
});

test.concurrent('a replacement must fit beside what it replaces, and a resize only needs the difference', async (test) => {
  const stack = await newSandboxStack({ test, seed: { quotas: { compute: { cores: 3 } } } });
  const template = (flavor, user_data) => hot({ server: server({ flavor, user_data }) });
  await stack.up(template('m1.tiny', 'one'));
  await stack.up(template('m1.medium', 'one'));
  expect(await stack.errors(template('m1.medium', 'two'))).toEqual([
    expect.stringContaining('The quota for cores is 3, of which 2 is in use. This needs 2 more at its peak.'),
  ]);
});

test.concurrent("a plan that is past the cloud's quotas names each of them", async (test) => {
  const stack = await newStack({ test });
  const { projectId } = await (await stack.target.session()).identity();
  const { quota } = await stack.service('network').get(`/quotas/${projectId}`);
  const { absolute } = (await stack.service('block-storage').get('/limits')).limits;
  const routers = os('Heat::ResourceGroup', { count: quota.router + 1, resource_def: os('Neutron::Router') });
  const disks = [{ image: 'cirros', volume_size: absolute.maxTotalVolumeGigabytes + 1 }];
  const errors = await stack.errors(
    hot({ routers, server: server({ image: undefined, block_device_mapping_v2: disks }) }),
  );
  expect(errors.map((text) => /quota for (\w+)/.exec(text)?.[1]).sort()).toEqual(['gigabytes', 'routers']);
});

test.concurrent('the ports that a server makes count towards the quota', async (test) => {
  const stack = await newSandboxStack({ test, seed: { quotas: { network: { port: 2 } } } });
  const networks = [{ network: 'private' }, { subnet: 'private' }];
  expect(await stack.errors(hot({ server: server({ networks }) }))).toEqual([
    expect.stringMatching(/ports is 2.* 2 more/),
  ]);
});
