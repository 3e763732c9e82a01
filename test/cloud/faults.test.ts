import { expect, test } from 'vitest';
import { censusOf } from '../support/census.js';
import { isChange, throughOutages } from './outages.js';
import { hot, network, newSandboxStack, os, port, ref, routed, server, volume } from './support.js';

const census = ({ target }) => censusOf(target.cloud);

const everything = (version) => {
  const isFirst = version === 1;
  const rules = [{ protocol: 'tcp', port_range_min: version, port_range_max: version }, { direction: 'egress' }];
  return hot({
    ...routed(),
    net: os('Neutron::Net', { name: 'lan', tags: [`v${version}`] }),
    group: os('Neutron::SecurityGroup', { name: 'web', description: 'mine', rules }),
    rule: os('Neutron::SecurityGroupRule', {
      security_group: ref('group'),
      protocol: 'udp',
      description: `v${version}`,
    }),
    port: port({ name: 'vip', mac_address: `fa:16:3e:00:00:0${version}`, fixed_ips: [{ ip_address: '10.1.0.200' }] }),
    ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
    tie: os('Neutron::FloatingIPAssociation', { floatingip_id: ref('ip'), port_id: ref('port') }),
    key: os('Nova::KeyPair', { name: 'key', save_private_key: isFirst }),
    apart: os('Nova::ServerGroup'),
    replaced: server({
      name: 'a',
      user_data: `v${version}`,
      networks: [{ port: ref('port') }, { subnet: ref('subnet'), fixed_ip: '10.1.0.201' }],
    }),
    updated: server({
      name: 'b',
      ...(isFirst
        ? { networks: [{ network: ref('net') }, { network: 'private' }] }
        : { flavor: 'm1.small', image: 'debian', networks: [{ network: ref('net') }, { subnet: ref('subnet') }] }),
    }),
    disk: { ...volume({ name: 'data', size: version, read_only: !isFirst }), deletion_policy: 'Snapshot' },
    attached: os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref('replaced') }),
  });
};

test('an outage around every change leaves the same things as a smooth run', async () => {
  const [smooth, rough] = [await newSandboxStack(), await newSandboxStack()];
  for (const version of [1, 2]) {
    await smooth.target.up('web', everything(version));
    await throughOutages(rough, () => rough.target.up('web', everything(version)));
    expect(census(rough)).toEqual(census(smooth));
    expect(rough.target.cloud.list('security_groups').map(({ description }) => description)).toContain('mine');
  }
  await smooth.target.down('web');
  await throughOutages(rough, () => rough.target.down('web'));
  expect(census(rough)).toEqual({ ...census(smooth), servers: 0, volumes: 0, backups: 1 });
});

test('statuses that take time are waited for, and a second up changes nothing', async () => {
  const stack = await newSandboxStack({ delays: { server: 60, volume: 60, attachment: 60, backup: 60 }, pageSize: 2 });
  await stack.up(everything(1));
  await stack.up(everything(2));
  const { calls } = stack.target.cloud;
  const before = calls.filter(isChange).length;
  await stack.up(everything(2));
  expect(calls.filter(isChange)).toHaveLength(before);
});

test.each([
  ['server', server()],
  ['volume', volume()],
])("a %s that fails gives the cloud's reason, and the next up replaces it", async (kind, resource) => {
  const stack = await newSandboxStack();
  stack.target.cloud.failNext(kind, 'The rack is on fire');
  expect(await stack.attempt(hot({ resource }))).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringContaining('The rack is on fire'),
  });
  expect((await stack.up(hot({ resource }))).replaced).toEqual(['resource']);
  expect(stack.target.cloud.list(`${kind}s`)).toHaveLength(1);
});

test('a 503 that hides a success makes no duplicate', async () => {
  const stack = await newSandboxStack();
  const before = census(stack);
  const seen = new Set();
  stack.target.cloud.intercept(async (request, proceed) => {
    if (!isChange(request) || seen.has(request.path)) return;
    seen.add(request.path);
    await proceed();
    return { status: 503, body: 'upstream reset' };
  });
  await stack.up(hot({ ...network(), server: server({ name: 'web', networks: [{ subnet: ref('subnet') }] }) }));
  expect(census(stack)).toMatchObject({ networks: before.networks + 1, subnets: before.subnets + 1, servers: 1 });
});

test('a named server group that an interrupted call may have made is named, not taken over', async () => {
  const stack = await newSandboxStack();
  const template = hot({ group: os('Nova::ServerGroup', { name: 'apart' }) });
  const stop = stack.target.cloud.intercept(async (request, proceed) =>
    isChange(request) ? proceed().then(() => 'drop') : undefined,
  );
  await stack.attempt(template);
  stop();
  const [{ id }] = stack.target.cloud.list('server_groups');
  expect((await stack.attempt(template)).reason).toContain(id);
  await stack.service('compute').delete(`/os-server-groups/${id}`);
  await stack.up(template);
  expect(stack.target.cloud.list('server_groups')).toHaveLength(1);
});
