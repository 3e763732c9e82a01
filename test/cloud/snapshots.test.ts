import { expect, test } from 'vitest';
import { hot, newSandboxStack, os, ref, server, volume } from './support.js';

test('a snapshot saves a server and its volume, restores both in place, and is deleted with what it saved', async () => {
  const stack = await newSandboxStack();
  const { target, name } = stack;
  const images = target.cloud.list('images').length;
  const attached = os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref('server') });
  await stack.up(hot({ server: server(), disk: volume({ image: 'cirros' }), attached }));

  expect((await target.wait(await target.stacks.takeSnapshot(name))).status).toBe('SNAPSHOT_COMPLETE');
  const [{ id: snapshot }] = await target.stacks.snapshots(name);
  const [backup] = target.cloud.list('backups');
  const image = target.cloud.list('images').find((each) => each.name.startsWith(name));

  expect((await target.wait(await target.stacks.up(name, { snapshot }))).status).toBe('RESTORE_COMPLETE');
  expect((await stack.shown('server')).image.id).toBe(image.id);
  expect(target.cloud.calls.filter(({ path }) => path.endsWith(`${backup.id}/restore`))).toHaveLength(1);
  expect((await stack.shown('disk')).status).toBe('in-use');

  await target.stacks.deleteSnapshot(name, snapshot);
  expect([target.cloud.list('images').length, target.cloud.list('backups')]).toEqual([images, []]);
});

test('a check fails for a server that is switched off', async () => {
  const stack = await newSandboxStack();
  const template = hot({ server: server(), disk: volume() });
  const check = async () => stack.target.wait(await stack.target.stacks.act(stack.name, 'CHECK'));
  await stack.up(template);
  expect((await check()).status).toBe('CHECK_COMPLETE');
  await stack.service('compute').post(`/servers/${stack.id('server')}/action`, { 'os-stop': null });
  expect(await check()).toMatchObject({ status: 'CHECK_FAILED', reason: expect.stringContaining('SHUTOFF') });
});
