// Protection holds against every command, at any depth.
import { expect, test } from 'vitest';
import { localAccess, Stacks } from '../../src/runtime/index.js';
import { attr, group, hot, os, thing, value } from '../support/templates.js';
import { server, sharedSandbox, target, volume } from './support.js';

const { sandbox, stacks, newName, exists, changesDuring } = await sharedSandbox();

test('a protected member is safe from down, a rebuild, a smaller group and a mark, before anything is touched', async () => {
  const name = newName();
  const template = (count, image) =>
    hot({ net: os('Neutron::Net', { name: `${count} ${image}` }), members: group(count, server({ image })) });
  await sandbox.up(name, template(2, 'cirros'));
  await stacks.protect(name, ['members/1'], true);

  const calls = await changesDuring(async () => {
    const refusal = { code: 'protected', message: expect.stringContaining(`convect unprotect ${name} members/1`) };
    await expect(stacks.down(name)).rejects.toMatchObject(refusal);
    for (const next of [template(2, 'debian'), template(1, 'cirros'), hot()])
      await expect(stacks.up(name, target(next))).rejects.toMatchObject(refusal);
    await stacks.markHealth(name, 'members', true);
    await expect(stacks.up(name, { repair: true })).rejects.toMatchObject(refusal);
  });
  expect(calls).toEqual([]);
});

test('a rebuild that only the apply can know of is stopped there', async () => {
  const name = newName();
  const template = (image) => hot({ source: thing({ value: image }), db: server({ image: attr('source', 'output') }) });
  await sandbox.up(name, template('cirros'));
  await stacks.protect(name, ['db'], true);
  expect((await sandbox.changes(name, template('debian'))).at(-1)).toMatchObject({ certain: false, impact: 'data' });
  const calls = await changesDuring(async () => {
    expect((await sandbox.up(name, template('debian'))).reason).toContain('"db" is protected');
  });
  expect(calls).toEqual([]);
});

test('a server does not take with it a volume that another stack protects', async () => {
  const [disks, servers] = [newName(), newName()];
  const id = (await sandbox.up(disks, hot({ root: volume({ image: 'cirros' }) }))).resource('root').physicalId;
  const block_device_mapping_v2 = [{ volume_id: id, boot_index: 0, delete_on_termination: true }];
  await sandbox.up(servers, hot({ db: server({ image: undefined, block_device_mapping_v2 }) }));
  await stacks.protect(disks, ['root'], true);

  const refusal = `protected as "root" in the stack ${disks}`;
  await expect(stacks.down(servers)).rejects.toThrow(refusal);
  await expect(sandbox.up(servers, hot())).rejects.toThrow(refusal);
  expect(exists('volumes', id)).toBe(true);
});

test('scaling by signal does not delete a protected member', async () => {
  const name = newName();
  const pool = os('Heat::AutoScalingGroup', { min_size: 0, max_size: 2, desired_capacity: 1, resource: volume() });
  const shrink = os('Heat::ScalingPolicy', {
    auto_scaling_group_id: { get_resource: 'pool' },
    adjustment_type: 'change_in_capacity',
    scaling_adjustment: -1,
  });
  const { id, resources } = await sandbox.up(name, hot({ pool, shrink }));
  const member = resources.find(({ path }) => path.startsWith('pool/'));
  await stacks.protect(name, [member.path], true);
  await stacks.signal(name, 'shrink');
  await sandbox.runtime.supervisor.released(id);

  expect((await sandbox.show(name)).resource('pool').reason).toContain('is protected');
  expect(exists('volumes', member.physicalId)).toBe(true);
});

test('an automatic rollback takes back what its operation added to a protected group, and nothing else', async () => {
  const name = newName();
  await sandbox.up(name, hot({ disks: group(1, volume()) }));
  await stacks.protect(name, ['disks'], true);
  const failing = hot({ disks: group(2, volume()), last: thing({ fail: true }, { depends_on: 'disks' }) });
  const { status, resources } = await sandbox.up(name, failing, { rollback: true });
  expect([status, resources.map(({ path }) => path)]).toEqual(['ROLLBACK_COMPLETE', ['disks', 'disks/0']]);
});

test('a resource cannot be protected while an operation that has not heard of that is running', async () => {
  const name = newName();
  await sandbox.up(name, hot({ a: value(1) }));
  const started = await stacks.up(
    name,
    target(hot({ a: value(1), slow: thing({ action_wait_secs: { create: 60 } }) })),
  );
  await expect(stacks.protect(name, ['a'], true)).rejects.toMatchObject({ code: 'busy' });
  await stacks.cancel(name);
  await sandbox.wait(started);
  expect((await stacks.protect(name, ['a'], true)).resources).toEqual(['a']);
});

test("protect, mark-unhealthy and hook clear refuse another project's login", async () => {
  const name = newName();
  await sandbox.up(name, hot({ a: value(1) }));
  const stranger = new Stacks(sandbox.runtime, localAccess(sandbox.runtime, 'sandbox-other'));
  const requests = [
    () => stranger.protect(name, [], true),
    () => stranger.markHealth(name, 'a', true),
    () => stranger.clearHook(name, 'a', 'pre-update'),
  ];
  for (const request of requests) await expect(request()).rejects.toMatchObject({ code: 'wrong-cloud' });
});
