import { expect, test } from 'vitest';
import { folderWith, startWorld } from '../api/support.js';

test('the service hands out the built tools without a token, and nothing else', async () => {
  const folder = folderWith({ 'convect-guest-x86_64.gz': 'bytes', 'convect.key': 'secret' });
  const { service, serve } = await startWorld({ guest_tools_dir: folder });
  const get = (name, { url } = service) => fetch(`${url}/guest-tools/${name}`);
  expect(await (await get('convect-guest-x86_64.gz')).text()).toBe('bytes');
  for (const name of ['convect.key', 'convect-guest-arm.gz', 'convect-guest-x%2F..%2Fconvect.key'])
    expect((await get(name)).status).toBe(404);
  expect((await get('convect-guest-x86_64.gz', await serve({ guest_tools_dir: undefined }))).status).toBe(404);
});
