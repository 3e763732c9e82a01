import sshpk from 'sshpk';
import { expect, test } from 'vitest';
import { attr, hot, network, newStack, os, port, ref, routed, server, unique } from './support.js';

const portsOf = (stack) =>
  stack.service('network').list('/ports', 'ports', { query: { device_id: stack.id('server') } });

test.concurrent('a server is resized, rebuilt and renamed in place, with no marker in its metadata', async (test) => {
  const stack = await newStack({ test });
  await stack.up(hot({ server: server({ name: 'web (1)', metadata: { stale: 'yes' }, tags: ['a'] }) }));
  const before = await stack.shown('server');
  expect([before.name, before.metadata, before.tags]).toEqual(['web (1)', { stale: 'yes' }, ['a']]);

  const changed = server({ flavor: 'm1.small', image: 'debian', metadata: { limits: { cpu: 2 } } });
  expect((await stack.up(hot({ server: changed }))).replaced).toEqual([]);
  const after = await stack.shown('server');
  expect(after).toMatchObject({ status: 'ACTIVE', flavor: { original_name: 'm1.small' }, tags: [] });
  expect(after.metadata).toEqual({ limits: '{"cpu": 2}' });
  expect(after.image.id).not.toBe(before.image.id);
  expect(after.name).toMatch(`${stack.name}-server-`);
});

test.concurrent('policies choose between replacing a server and keeping it', async (test) => {
  const stack = await newStack({ test });
  const template = (user_data, flavor) =>
    hot({
      data: server({ user_data }),
      rebuilt: server({ user_data, user_data_update_policy: 'REBUILD' }),
      flavor: server({ flavor, flavor_update_policy: 'REPLACE' }),
    });
  await stack.up(template('one', 'm1.tiny'));
  expect((await stack.up(template('two', 'm1.small'))).replaced).toEqual(['data', 'flavor']);
});

test.concurrent("interfaces come and go, while those that fit and other people's stay", async (test) => {
  const stack = await newStack({ test });
  const template = (...networks) =>
    hot(
      {
        ...network(),
        port: port({ fixed_ips: [{ ip_address: '10.1.0.3' }] }),
        spare: port({ fixed_ips: [{ ip_address: '10.1.0.4' }] }),
        server: { ...server({ networks }), depends_on: ['port', 'spare'] },
      },
      { networks: attr('server', 'networks'), addresses: attr('server', 'addresses') },
    );
  const addresses = ({ outputs }) => outputs.networks[stack.id('net')].toSorted();
  const first = await stack.up(
    template({ network: ref('net'), fixed_ip: '10.1.0.10' }, { subnet: ref('subnet'), fixed_ip: '10.1.0.11' }),
  );
  expect(addresses(first)).toEqual(['10.1.0.10', '10.1.0.11']);
  const kept = first.outputs.addresses[stack.id('net')].find(({ addr }) => addr === '10.1.0.11');
  expect(kept.subnets[0].cidr).toBe('10.1.0.0/24');
  await stack
    .service('compute')
    .post(`/servers/${stack.id('server')}/os-interface`, { interfaceAttachment: { port_id: stack.id('spare') } });

  const pairs = { allowed_address_pairs: [{ ip_address: '10.1.0.200' }] };
  const second = await stack.up(
    template({ port: ref('port') }, { network: ref('net'), fixed_ip: '10.1.0.11', port_extra_properties: pairs }),
  );
  expect([second.replaced, addresses(second)]).toEqual([[], ['10.1.0.11', '10.1.0.3', '10.1.0.4']]);
  expect((await portsOf(stack)).find(({ id }) => id === kept.port)).toMatchObject(pairs);

  expect(addresses(await stack.up(template({ allocate_network: 'none' })))).toEqual(['10.1.0.4']);
});

test.concurrent('a replaced server hands over its port, address and floating IP, and takes them back in a rollback', async (test) => {
  const stack = await newStack({ test });
  const networks = [{ port: ref('port') }, { subnet: ref('subnet'), fixed_ip: '10.1.0.10', floating_ip: ref('ip') }];
  const template = (user_data, more) =>
    hot({
      ...routed(),
      port: port({ fixed_ips: [{ ip_address: '10.1.0.5' }] }),
      ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
      server: server({ user_data, networks }),
      ...more,
    });
  const expectConnected = async () => {
    expect((await portsOf(stack)).map(({ fixed_ips }) => fixed_ips[0].ip_address).sort()).toEqual([
      '10.1.0.10',
      '10.1.0.5',
    ]);
    expect((await stack.shown('ip')).fixed_ip_address).toBe('10.1.0.10');
  };
  await stack.up(template('one'));
  expect((await stack.up(template('two'))).replaced).toEqual(['server']);
  await expectConnected();

  const id = stack.id('server');
  const broken = { fault: os('Heat::TestResource', { fail: true }, { depends_on: 'server' }) };
  expect((await stack.attempt(template('three', broken), { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect(stack.id('server')).toBe(id);
  await expectConnected();
});

test.concurrent('a rollback returns a floating IP to the server that had it', async (test) => {
  const stack = await newStack({ test });
  const ip = os('Neutron::FloatingIP', { floating_network: 'public' });
  const template = (user_data, more) =>
    hot({ ip, server: server({ user_data, networks: [{ network: 'private', floating_ip: ref('ip') }] }), ...more });
  await stack.up(template('one'));
  const broken = { fault: os('Heat::TestResource', { fail: true }, { depends_on: 'server' }) };
  expect((await stack.attempt(template('two', broken), { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect((await portsOf(stack)).map(({ id }) => id)).toEqual([(await stack.shown('ip')).port_id]);
});

test.concurrent('a server gets its key, its group and its security group', async (test) => {
  const stack = await newStack({ test });
  const name = unique();
  const { outputs } = await stack.up(
    hot(
      {
        ...network(),
        key: os('Nova::KeyPair', { name, save_private_key: true }),
        group: os('Nova::ServerGroup', { name, policies: ['affinity'] }),
        firewall: os('Neutron::SecurityGroup'),
        server: server({
          key_name: ref('key'),
          scheduler_hints: { group: ref('group') },
          networks: [{ network: ref('net') }],
          security_groups: [ref('firewall')],
        }),
      },
      { private: attr('key', 'private_key'), public: attr('key', 'public_key') },
    ),
  );
  expect(sshpk.parsePrivateKey(outputs.private).toPublic().fingerprint().matches(sshpk.parseKey(outputs.public))).toBe(
    true,
  );
  expect((await stack.shown('server')).key_name).toBe(name);
  expect((await stack.shown('group')).members).toEqual([stack.id('server')]);
  expect((await portsOf(stack))[0].security_groups).toEqual([stack.id('firewall')]);
});

test.concurrent('a key pair is replaced under the same name, and one that is not ours is left alone', async (test) => {
  const stack = await newStack({ test });
  const name = unique();
  await stack.up(hot({ key: os('Nova::KeyPair', { name }) }));
  const public_key = sshpk.generatePrivateKey('ed25519').toPublic().toString('ssh');
  const template = hot({ key: os('Nova::KeyPair', { name, public_key }) });
  await stack.up(template);

  expect(await stack.target.up('rival', template)).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringContaining('already exists'),
  });
  await stack.target.down('rival');
  expect((await stack.shown('key')).public_key).toBe(public_key);
});

test.concurrent('a server is suspended and resumed', async (test) => {
  const stack = await newStack({ test });
  await stack.up(hot({ server: server() }));
  for (const [action, status] of [
    ['SUSPEND', 'SUSPENDED'],
    ['RESUME', 'ACTIVE'],
  ]) {
    await stack.target.wait(await stack.target.stacks.act(stack.name, action));
    expect((await stack.shown('server')).status).toBe(status);
  }
});

test.concurrent('what a server cannot be made from is reported before anything is made', async (test) => {
  const stack = await newStack({ test });
  const errors = await stack.errors(
    hot({
      a: server({ image: 'ciros' }),
      b: server({ flavor: 'm1.tinny' }),
      c: server({ key_name: 'no/such key' }),
      d: server({ image: undefined }),
      e: server({ networks: [{ fixed_ip: '10.0.0.1' }] }),
      f: server({ block_device_mapping_v2: [{ image: 'debian', volume_size: 1 }] }),
    }),
  );
  const expected = [
    '"cirros"?',
    '"m1.tiny"?',
    'no key pair',
    'nothing to boot from',
    'needs one of',
    'more than one thing to boot',
  ];
  expect(errors).toEqual(expected.map((text) => expect.stringContaining(text)));
});
