import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { attr, brief, hot, os, param, ref, thing } from '../support/templates.js';
import { changingCalls, driftOf, handoversOf, idsOf } from './support.js';

const net = os('Neutron::Net');
const subnet = (network) => os('Neutron::Subnet', { network, cidr: '10.0.0.0/24' });
const start = hot({ net, sub: subnet(ref('net')) }, { name: attr('net', 'name') });

test('a renamed resource keeps its id and its default name, with no call to the cloud', async () => {
  await using sandbox = await startSandbox();
  const made = await sandbox.up('s', start);
  const calls = changingCalls(sandbox);
  const edited = hot({ lan: net, sub: subnet(ref('lan')) }, { name: attr('lan', 'name') });

  const { code } = await sandbox.spawn('move', 's', 'net', 'lan').finished;

  expect(code).toBe(0);
  expect(await sandbox.changes('s', edited)).toEqual([]);
  const after = await sandbox.up('s', edited);
  expect([idsOf(after).lan, after.outputs, calls, await driftOf(sandbox, 's')]).toEqual([
    idsOf(made).net,
    made.outputs,
    [],
    [],
  ]);
});

test('resources move into a nested template that is new, and out again', async () => {
  await using sandbox = await startSandbox();
  const handovers = handoversOf(sandbox);
  const made = await sandbox.up('s', start);
  const calls = changingCalls(sandbox);
  const files = { 'lan.yaml': hot({ net }, { id: ref('net') }) };
  const edited = hot({ lan: { type: 'lan.yaml' }, sub: subnet(attr('lan', 'id')) });

  await handovers.move('s', 'net', 'lan/net');

  expect(brief(await sandbox.changes('s', edited, { files }))).toEqual(['create lan']);
  expect(idsOf(await sandbox.up('s', edited, { files }))['lan/net']).toBe(idsOf(made).net);
  await handovers.move('s', 'lan/net', 'net');
  expect(brief(await sandbox.changes('s', start))).toEqual(['delete lan']);
  expect([idsOf(await sandbox.up('s', start)), calls]).toEqual([idsOf(made), []]);
});

test('a nested stack moves to another stack with its protection, and outlives the first', async () => {
  await using sandbox = await startSandbox();
  const files = { 'lan.yaml': start };
  const lan = { type: 'lan.yaml' };
  const made = await sandbox.up('a', hot({ lan }), { files });
  await sandbox.up('b', hot());
  await sandbox.stacks.protect('a', ['lan/net'], true);

  await handoversOf(sandbox).move('a', 'lan', 'lan', 'b');

  expect(await sandbox.changes('a', hot())).toEqual([]);
  await sandbox.down('a');
  expect((await sandbox.stacks.show('b')).protected.resources).toEqual(['lan/net']);
  expect(await sandbox.changes('b', hot({ lan }), { files })).toEqual([]);
  expect(idsOf(await sandbox.up('b', hot({ lan }), { files }))).toEqual(idsOf(made));
  expect(await driftOf(sandbox, 'b')).toEqual([]);
});

test('what stays behind can refer to a moved resource by its id', async () => {
  await using sandbox = await startSandbox();
  const { net: id } = idsOf(await sandbox.up('a', start));
  await sandbox.up('b', hot());
  await handoversOf(sandbox).move('a', 'net', 'net', 'b');
  const rest = hot({ sub: subnet(param('id')) }, {}, { parameters: { id: { type: 'string' } } });
  expect(await sandbox.changes('a', rest, { parameters: { id } })).toEqual([]);
});

test('neither a repair nor a rollback to the old template deletes what was moved', async () => {
  await using sandbox = await startSandbox();
  const { net: id } = idsOf(await sandbox.up('s', hot({ net })));
  await handoversOf(sandbox).move('s', 'net', 'lan');

  const { diagnostics } = await sandbox.stacks.plan('s', { repair: true });
  const failed = await sandbox.up('s', hot({ lan: net, bad: thing({ fail: true }) }), { rollback: true });

  expect(diagnostics[0].message).toMatch(/"lan" was moved here/);
  expect([failed.status, idsOf(failed).lan]).toEqual(['ROLLBACK_FAILED', id]);
});

test('a move that cannot be made says why, and changes nothing', async () => {
  await using sandbox = await startSandbox();
  const handovers = handoversOf(sandbox);
  const made = await sandbox.up('s', start);
  for (const [from, to, why, stack] of [
    ['nett', 'lan', /no resource "nett". Did you mean "net"/],
    ['net', 'sub', /already has a resource "sub"/],
    ['net', 'sub/net', /sub is not a nested stack/],
    ['net', 'net/inner', /into itself/],
    ['net', 'a//b', /1 to 255 characters/],
    ['net', 'a/'.repeat(200).concat('b'), /deeper than the limit/],
    ['net', 'net', /no stack named "other"/, 'other'],
  ])
    await expect(handovers.move('s', from, to, stack)).rejects.toThrow(why);
  expect(idsOf(await sandbox.show('s'))).toEqual(idsOf(made));
});
