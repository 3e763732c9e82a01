// The guards against loss, through the command, on a real cloud.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMAND } from '../api/support.js';
import { server, unique, volume } from '../cloud/support.js';
import { realCloud, startTarget } from '../support/target.js';
import { attr, hot, os, param } from '../support/templates.js';

test('a protected volume survives down, an image change asks first, and a colleague keeps the key pair', async () => {
  await using target = await startTarget();
  const [name, { folder }] = [unique(), target.runtime];
  const key = os('Nova::KeyPair', { name, save_private_key: true });
  const parameters = { image: { type: 'string', default: 'cirros' } };
  const template = hot(
    { data: volume(), db: server({ image: param('image') }), key },
    { key: attr('key', 'private_key') },
    { parameters },
  );
  writeFileSync(join(folder, 'template.yaml'), JSON.stringify(template));
  const run = (args, cloud = realCloud) =>
    spawnSync(process.execPath, [COMMAND, ...args, '--state', folder, '--cloud', cloud], {
      cwd: folder,
      encoding: 'utf8',
    });
  const session = await target.session();
  const stack = await target.up(name, template);
  expect(stack.status, stack.reason).toBe('CREATE_COMPLETE');
  const imageId = async () =>
    (await session.service('compute').get(`/servers/${stack.resource('db').physicalId}`)).server.image.id;

  await target.stacks.protect(name, ['data'], true);
  expect(run(['down', name, '--yes'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('protected in it: data'),
  });
  const { volume: kept } = await session.service('block-storage').get(`/volumes/${stack.resource('data').physicalId}`);
  expect(kept.status).toBe('available');

  const before = await imageId();
  const rebuild = ['up', name, 'template.yaml', '-P', 'image=debian'];
  expect(run(rebuild)).toMatchObject({ status: 1, stderr: expect.stringContaining('lose the data of db') });
  expect(await imageId()).toBe(before);
  expect(run([...rebuild, '--yes']).status).toBe(0);
  expect(await imageId()).not.toBe(before);

  const repair = run(['drift', name, '--fix', '--yes'], `${realCloud}-colleague`);
  expect([repair.status, repair.stderr]).toEqual([0, expect.stringContaining('No changes.')]);
  expect((await target.show(name)).outputs.key).toBe(stack.outputs.key);
  expect((await session.service('compute').get(`/os-keypairs/${name}`)).keypair.name).toBe(name);
});
