import { expect, test } from 'vitest';
import { attr, hot, newSandboxStack, newStack, os, ref, server, volume } from './support.js';

const attached = (to = 'server') => os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref(to) });
const holders = async (stack) => (await stack.shown('disk')).attachments.map(({ server_id }) => server_id);

test.concurrent('a volume changes in place, keeps no marker, and is not replaced for refusing to shrink', async (test) => {
  const stack = await newStack({ test });
  await stack.up(hot({ disk: volume({ size: 2, name: 'data', availability_zone: '', metadata: { old: 'yes' } }) }));
  const { description, metadata } = await stack.shown('disk');
  expect([description || null, metadata]).toEqual([null, { old: 'yes' }]);
  const id = stack.id('disk');

  const outputs = {
    size: attr('disk', 'size'),
    metadata: attr('disk', 'metadata'),
    about: attr('disk', 'display_description'),
  };
  const template = (size) =>
    hot({ disk: volume({ size, availability_zone: '', description: 'logs', metadata: { tier: 'cold' } }) }, outputs);
  expect(await stack.errors(template(1))).toEqual([expect.stringContaining('cannot shrink')]);
  expect((await stack.up(template(2))).outputs).toEqual({ size: '2', metadata: '{"tier": "cold"}', about: 'logs' });
  expect(stack.id('disk')).toBe(id);
});

test.concurrent('a volume follows its server through a replacement, and stays attached when it turns read-only', async (test) => {
  const stack = await newStack({ test });
  const template = (user_data, read_only) =>
    hot({ server: server({ user_data }), disk: volume({ read_only }), attached: attached() });
  await stack.up(template('one'));
  expect((await stack.up(template('two'))).replaced).toEqual(['server']);
  expect(await holders(stack)).toEqual([stack.id('server')]);

  await stack.up(template('two', true));
  expect(await stack.shown('disk')).toMatchObject({ status: 'in-use', metadata: { readonly: 'True' } });
});

test.concurrent('a server is resized and gains a volume in one update', async (test) => {
  const stack = await newStack({ test });
  await stack.up(hot({ server: server(), disk: volume() }));
  await stack.up(hot({ server: server({ flavor: 'm1.small' }), disk: volume(), attached: attached() }));
  expect(await holders(stack)).toEqual([stack.id('server')]);
});

test.concurrent('an attachment does not take over one that somebody else made', async (test) => {
  const stack = await newStack({ test });
  const resources = { server: server(), disk: volume() };
  await stack.up(hot(resources));
  const volumeAttachment = { volumeId: stack.id('disk') };
  await stack.service('compute').post(`/servers/${stack.id('server')}/os-volume_attachments`, { volumeAttachment });
  expect((await stack.attempt(hot({ ...resources, attached: attached() }))).reason).toContain('not by this resource');
  await stack.up(hot(resources));
  await test.expect.poll(() => holders(stack), { timeout: 60_000 }).toEqual([stack.id('server')]);
  await stack.service('compute').delete(`/servers/${stack.id('server')}/os-volume_attachments/${stack.id('disk')}`);
  await test.expect.poll(async () => (await stack.shown('disk')).status, { timeout: 60_000 }).toBe('available');
});

test.concurrent('a volume is detached from a locked server once it is unlocked', async (test) => {
  const stack = await newStack({ test });
  const resources = { server: server(), disk: volume() };
  await stack.up(hot({ ...resources, attached: attached() }));
  const act = (action) => stack.service('compute').post(`/servers/${stack.id('server')}/action`, { [action]: null });
  await act('lock');
  const updating = stack.up(hot(resources));
  await test.expect
    .poll(async () => (await stack.target.show(stack.name)).resource('attached').status, { timeout: 60_000 })
    .toBe('DELETE_IN_PROGRESS');
  await new Promise((resolve) => setTimeout(resolve, 500));
  await act('unlock');
  await updating;
  expect(await holders(stack)).toEqual([]);
});

test.concurrent.for([
  ['block_device_mapping_v2', {}],
  ['block_device_mapping', { device_name: 'vda' }],
])('a server boots from a volume in %s', async ([property, more], test) => {
  const stack = await newStack({ test });
  await stack.up(
    hot({
      disk: volume({ image: 'cirros' }),
      server: server({ image: undefined, [property]: [{ volume_id: ref('disk'), ...more }] }),
    }),
  );
  expect(await holders(stack)).toEqual([stack.id('server')]);
});

test.concurrent('an attached volume grows', async (test) => {
  const stack = await newSandboxStack({ test });
  const template = (size) => hot({ server: server(), disk: volume({ size }), attached: attached() });
  await stack.up(template(1));
  expect((await stack.up(template(3))).replaced).toEqual([]);
  expect(await stack.shown('disk')).toMatchObject({ size: 3, status: 'in-use' });
});

test.concurrent('the deletion policy Snapshot leaves a backup, from which a volume can be made', async (test) => {
  const stack = await newSandboxStack({ test });
  await stack.up(hot({ disk: { ...volume({ size: 2 }), deletion_policy: 'Snapshot' } }));
  await stack.up(hot({}));
  const [backup, ...others] = await stack.target.list('backups');
  expect(others).toEqual([]);
  await stack.up(hot({ copy: os('Cinder::Volume', { backup_id: backup.id }) }));
  expect(await stack.shown('copy')).toMatchObject({ size: 2, status: 'available' });
});
