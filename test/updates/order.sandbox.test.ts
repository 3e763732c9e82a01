// What a plan says of hand-overs and of steps that go first, and what a failure gives back.
import { expect, test } from 'vitest';
import { attr, hot, network, newSandboxStack, os, port, ref, routed, server, volume } from '../cloud/support.js';

const changesOf = async (stack, template) =>
  Object.fromEntries((await stack.target.changes(stack.name, template)).map((change) => [change.path, change]));

test('a rule that moves into its group and out again is never touched', async () => {
  const stack = await newSandboxStack();
  const rule = { protocol: 'tcp', port_range_min: 22, port_range_max: 22 };
  const beside = hot({
    group: os('Neutron::SecurityGroup'),
    rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), ...rule }),
  });
  const inside = hot({ group: os('Neutron::SecurityGroup', { rules: [rule] }) });
  await stack.up(beside);
  const id = stack.id('rule');
  expect((await changesOf(stack, inside)).rule).toMatchObject({ action: 'keep', impact: null });
  await stack.up(inside);
  expect((await changesOf(stack, beside)).group).toMatchObject({ action: 'update', impact: null });
  await stack.up(beside);
  expect(stack.id('rule')).toBe(id);
});

test('a floating IP keeps its address when it gets its successor type, and its gateway cannot be taken from under it', async () => {
  const stack = await newSandboxStack();
  const base = { ...routed(), port: port() };
  await stack.up(hot({ ...base, ip: os('Nova::FloatingIP', { pool: 'public' }) }));
  const ip = os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') });
  expect((await stack.up(hot({ ...base, ip }))).replaced).toEqual([]);
  expect(await stack.errors(hot({ ...base, ip, router: os('Neutron::Router') }))).toEqual([
    expect.stringContaining('"ip" stays'),
  ]);
});

test('a server that boots from an outside volume goes first, and spares that volume', async () => {
  const stack = await newSandboxStack();
  const imageRef = stack.target.cloud.list('images')[0].id;
  const { id } = (await stack.service('block-storage').post('/volumes', { volume: { size: 1, imageRef } })).volume;
  const block_device_mapping_v2 = [{ volume_id: id, delete_on_termination: true }];
  const template = (user_data) => hot({ db: server({ image: undefined, block_device_mapping_v2, user_data }) });
  await stack.up(template('one'));
  const { db } = await changesOf(stack, template('two'));
  expect([db.reason, db.cascades ?? []]).toEqual([expect.stringContaining('deleted first'), []]);
  await stack.up(template('two'));
  expect(stack.target.cloud.list('volumes')).toMatchObject([{ id, attachments: [{ server_id: stack.id('db') }] }]);
});

test('a server whose replacement fails gets its port and its volume back, and runs again', async () => {
  const stack = await newSandboxStack();
  const own = {
    networks: [{ port: ref('port') }],
    block_device_mapping_v2: [{ volume_id: ref('disk'), boot_index: -1 }],
  };
  const template = (user_data) =>
    hot({ ...network(), port: port(), disk: volume(), db: server({ ...own, user_data }) });
  await stack.up(template('one'));
  const id = stack.id('db');
  stack.target.cloud.failNext('server', 'No room.');
  expect((await stack.attempt(template('two'))).status).toBe('UPDATE_FAILED');
  expect(stack.target.cloud.list('servers')).toMatchObject([{ id, status: 'ACTIVE' }]);
  expect([(await stack.shown('port')).device_id, (await stack.shown('disk')).attachments[0].server_id]).toEqual([
    id,
    id,
  ]);
  expect((await stack.up(template('two'))).replaced).toEqual(['db']);
});

test("a plan refuses a wider subnet while someone else's port is on it, and a smaller volume", async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ ...network(), disk: volume({ size: 2 }) }));
  const { id } = (await stack.service('network').post('/ports', { port: { network_id: stack.id('net') } })).port;
  const errors = await stack.errors(hot({ ...network({ cidr: '10.1.0.0/23' }), disk: volume() }));
  expect(errors.toSorted()).toEqual([expect.stringContaining(id), expect.stringContaining('cannot shrink')]);
  await stack.service('network').delete(`/ports/${id}`);
});

test("a server's new name leaves those that read its address alone", async () => {
  const stack = await newSandboxStack();
  const reader = os('Heat::Value', { value: attr('db', 'first_address') });
  const template = (name) => hot({ db: server({ name, networks: [{ network: 'private' }] }), reader });
  await stack.up(template('one'));
  expect(Object.keys(await changesOf(stack, template('two')))).toEqual(['db']);
});
