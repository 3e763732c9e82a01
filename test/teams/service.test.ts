import { expect, test } from 'vitest';
import { Client, follow } from '../../src/app/index.js';
import { remoteRunner } from '../../src/cli/remote.js';
import { hot, startWorld, value } from '../api/support.js';

test('a plan that a service saved is applied through that service, once', async () => {
  const stacks = new Client(remoteRunner((await startWorld({ auth: 'none' })).service.url, undefined));
  const input = { template: 't', files: { t: JSON.stringify(hot({ a: value() })) } };
  const { saved } = await stacks.plan('web', { input }, { save: true, rollback: true });
  expect(await stacks.showSaved('web', saved)).toMatchObject({ standing: 'fresh', changes: [{ path: 'a' }] });
  expect(await follow(stacks, await stacks.applySaved('web', saved))).toMatchObject({ status: 'CREATE_COMPLETE' });
  await expect(stacks.applySaved('web', saved)).rejects.toThrow('applied already');
});
