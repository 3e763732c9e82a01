// The plan shows every effect, with its impact.
import { expect, test } from 'vitest';
import { attr, brief, group, hot, os, param, ref, value } from '../support/templates.js';
import { server, sharedSandbox, target, volume } from './support.js';

const { sandbox, stacks, newName, exists, changesDuring } = await sharedSandbox();
const impacts = (changes) =>
  Object.fromEntries(changes.map(({ path, action, impact }) => [path, `${action} ${impact}`]));

test('each change says whether it loses data or interrupts a service', async () => {
  const name = newName();
  await sandbox.up(name, hot({ rebuilt: server(), resized: server(), renamed: server(), disks: group(1, volume()) }));
  const next = hot({
    rebuilt: server({ image: 'debian' }),
    resized: server({ flavor: 'm1.small' }),
    renamed: server({ name: 'other' }),
    added: volume(),
  });
  expect(impacts(await sandbox.changes(name, next))).toEqual({
    rebuilt: 'update data',
    resized: 'update downtime',
    renamed: 'update null',
    added: 'create null',
    disks: 'delete data',
    'disks/0': 'delete data',
  });
});

test('the plan of a deletion names the volumes that go with a server, and the snapshots', async () => {
  const name = newName();
  const disk = { image: 'cirros', volume_size: 1, boot_index: 0, delete_on_termination: true };
  const stack = await sandbox.up(name, hot({ db: server({ image: undefined, block_device_mapping_v2: [disk] }) }));
  const own = sandbox.cloud
    .list('volumes')
    .find(({ attachments }) => attachments[0]?.server_id === stack.resource('db').physicalId);
  await sandbox.wait(await stacks.takeSnapshot(name, 'nightly'));

  const { changes, stack_changes } = await stacks.plan(name, { delete: true });
  expect(changes).toMatchObject([{ path: 'db', impact: 'data', cascades: [{ noun: 'volume', physicalId: own.id }] }]);
  expect(stack_changes).toMatchObject([{ kind: 'snapshot', name: 'nightly', action: 'delete', impact: 'data' }]);
});

test('what is retained, external or handed to an external resource is shown as kept, and stays', async () => {
  const name = newName();
  const before = await sandbox.up(name, hot({ retained: volume({}, { deletion_policy: 'Retain' }), handed: volume() }));
  const ids = ['retained', 'handed'].map((path) => before.resource(path).physicalId);
  const files = { 'inner.yaml': hot({ disk: { type: 'OS::Cinder::Volume', external_id: ids[1] } }) };
  const next = hot({ inner: { type: 'inner.yaml' } });

  expect(impacts(await sandbox.changes(name, next, { files }))).toEqual({
    inner: 'create null',
    'inner/disk': 'keep null',
    retained: 'keep null',
    handed: 'keep null',
  });
  expect((await sandbox.up(name, next, { files })).status).toBe('UPDATE_COMPLETE');
  expect(impacts((await stacks.plan(name, { delete: true })).changes)['inner/disk']).toBe('keep null');
  await sandbox.down(name);
  expect(ids.map((id) => exists('volumes', id))).toEqual([true, true]);
});

test('parameters, outputs, policies, hooks and restrictions are changes, and a secret among them stays masked', async () => {
  const name = newName();
  const parameters = {
    unused: { type: 'string', default: 'a' },
    password: { type: 'string', hidden: true, default: 'first-secret' },
  };
  await sandbox.up(name, hot({ a: value('x') }, { kept: 1, changed: attr('a', 'value'), dropped: 1 }, { parameters }));
  const next = hot(
    { a: { ...value('x'), deletion_policy: 'Retain' } },
    { kept: 1, changed: param('password'), added: 2 },
    { parameters },
  );
  const environment = {
    resource_registry: { resources: { a: { hooks: 'pre-delete', restricted_actions: 'replace' } } },
  };

  const plan = await sandbox.plan(name, next, { environment, parameters: { unused: 'b', password: 'second-secret' } });
  expect(plan.changes[0].properties.map((each) => each.name)).toEqual([
    '(deletion_policy)',
    '(hooks)',
    '(restricted_actions)',
  ]);
  expect(plan.stack_changes.map(({ action, kind, name: subject }) => `${action} ${kind} ${subject}`)).toEqual([
    'update parameter unused',
    'update parameter password',
    'update output changed',
    'create output added',
    'delete output dropped',
  ]);
  expect(JSON.stringify(plan)).not.toContain('-secret');
});

test('an unchanged template leaves a restored disk alone, and the same snapshot can be restored again', async () => {
  const name = newName();
  const template = hot({ db: server(), data: volume() });
  await sandbox.up(name, template);
  await sandbox.wait(await stacks.takeSnapshot(name, 'saved'));
  for (const _time of ['first', 'second']) {
    expect(impacts((await stacks.plan(name, { snapshot: 'saved' })).changes)).toEqual({
      db: 'update data',
      data: 'update data',
    });
    expect((await sandbox.wait(await stacks.up(name, { snapshot: 'saved' }))).status).toBe('RESTORE_COMPLETE');
    expect(await changesDuring(() => sandbox.up(name, template))).toEqual([]);
    expect((await stacks.plan(name, { repair: true })).changes).toEqual([]);
  }
  expect(brief(await sandbox.changes(name, hot({ db: server({ image: 'debian' }), data: volume() })))).toEqual([
    'update db',
  ]);
});

test('a failed check replaces only what is still broken, and a mark replaces what a user says', async () => {
  const name = newName();
  const template = hot({ off: server(), broken: server(), marked: volume() });
  const stack = await sandbox.up(name, template);
  const act = async (cloudName, path, body) =>
    (await sandbox.runtime.clouds.session({ kind: 'named', name: cloudName }))
      .service('compute')
      .post(`/servers/${stack.resource(path).physicalId}/action`, body);
  await act('sandbox', 'off', { 'os-stop': null });
  await act('sandbox-admin', 'broken', { 'os-resetState': { state: 'error' } });
  expect((await sandbox.wait(await stacks.act(name, 'CHECK'))).status).toBe('CHECK_FAILED');
  await stacks.markHealth(name, 'marked', true);

  expect(impacts(await sandbox.changes(name, template))).toEqual({ broken: 'replace data', marked: 'replace data' });
  expect((await sandbox.up(name, template)).resource('off').physicalId).toBe(stack.resource('off').physicalId);
});

test('a loss that the approved plan did not show stops the apply', async () => {
  const name = newName();
  await sandbox.up(name, hot({ db: server() }));
  const next = target(hot({ db: server({ image: 'debian' }) }));
  const approval = { ...(await stacks.plan(name, next)).approval, dataLoss: [] };
  const calls = await changesDuring(async () => {
    expect((await sandbox.wait(await stacks.up(name, next, { approval }))).reason).toContain('did not show');
  });
  expect(calls).toEqual([]);
});

test('a hidden size stays out of the quota error', async () => {
  const parameters = { size: { type: 'number', hidden: true, default: 7654321 } };
  const { diagnostics } = await sandbox.plan(
    newName(),
    hot({ data: volume({ size: param('size') }), net: os('Neutron::Net') }, { net: ref('net') }, { parameters }),
  );
  expect(diagnostics.map(({ code }) => code)).toContain('quota');
  expect(JSON.stringify(diagnostics)).not.toContain('7654321');
});
