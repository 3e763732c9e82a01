import { expect, test } from 'vitest';
import { keyPair } from '../../src/resources/nova/key-pair.js';
import { TestCloud } from '../../src/testing/cloud.js';
import { hot, newSandboxStack, os, ref, server } from './support.js';

const key = os('Nova::KeyPair', { name: 'k', save_private_key: true });
const colleagueOf = ({ target }) => new TestCloud(target.runtime, `${target.cloudName}-colleague`);

test("a colleague sees no drift in another's key pair, and can neither boot with it nor delete it", async () => {
  const stack = await newSandboxStack();
  const colleague = colleagueOf(stack);
  const resources = { key, first: server({ key_name: ref('key') }) };
  await stack.up(hot(resources));
  const isGone = () => stack.target.cloud.list('keypairs').length === 0;

  expect(await colleague.stacks.plan(stack.name, { repair: true })).toMatchObject({ valid: true, changes: [] });
  const more = hot({ ...resources, second: server({ key_name: ref('key') }) });
  expect((await colleague.up(stack.name, more)).reason).toMatch(/belongs to (the user demo|one user)/);

  const compute = (await colleague.session()).service('compute');
  await compute.post('/os-keypairs', { keypair: { name: 'k' } }, { microversion: '2.10' });
  expect((await colleague.up(stack.name, more)).reason).toMatch(/"k" belongs to the user demo/);
  await compute.delete('/os-keypairs/k');

  expect((await colleague.down(stack.name)).reason).toMatch(/can be seen only by the user demo/);
  expect(isGone()).toBe(false);
  await stack.target.down(stack.name);
  expect(isGone()).toBe(true);
  await stack.attempt(hot({}));
});

test('a key pair with no owner on record is deleted only by one who sees it', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ key }));
  const { public_key } = await stack.shown('key');
  const contextOf = async (target) => {
    const data = { public_key };
    const record = async (progress) => Object.assign(data, progress.data);
    return { cloud: await target.session(), physicalId: 'k', properties: { name: 'k' }, data, record };
  };

  const [theirs, ours] = [await contextOf(colleagueOf(stack)), await contextOf(stack.target)];
  expect(await keyPair.read(theirs)).toMatchObject({ public_key });
  await expect(keyPair.delete(theirs)).rejects.toThrow('only by the user who made it');
  await keyPair.delete(ours);
  await keyPair.delete(ours);
  expect(await keyPair.read(ours)).toBeUndefined();
});
