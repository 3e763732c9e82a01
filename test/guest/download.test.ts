import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith, hot, startWorld } from '../api/support.js';

test('the service hands out the built tools without a token, and nothing else', async () => {
  const folder = folderWith({ 'convect-guest-x86_64.gz': 'bytes', 'convect.key': 'secret' });
  const { service, serve } = await startWorld({ guest_tools_dir: folder });
  const get = (name, { url } = service) => fetch(`${url}/guest-tools/${name}`);
  expect(await (await get('convect-guest-x86_64.gz')).text()).toBe('bytes');
  for (const name of ['convect.key', 'convect-guest-arm.gz', 'convect-guest-x%2F..%2Fconvect.key'])
    expect((await get(name)).status).toBe(404);
  expect((await get('convect-guest-x86_64.gz', await serve({ guest_tools_dir: undefined }))).status).toBe(404);
});

test('the shipped config gives its script, and takes no URL that a shell would read', async () => {
  const demo = await (await startWorld()).as('demo');
  const files = { 'tools.yaml': readFileSync(new URL('../../templates/guest-tools.yaml', import.meta.url), 'utf8') };
  const outputs = { script: { value: { get_attr: ['tools', 'script'] } } };
  const template = (url) => hot({ tools: { type: 'tools.yaml', properties: { url } } }, { outputs });
  const path = await demo.create('good', template('https://[::1]:8004/guest-tools'), { files });
  expect((await demo.call('GET', `${path}/outputs/script`)).text).toContain("url='https://[::1]:8004/guest-tools'");
  const refused = await demo.call('POST', '/stacks', {
    stack_name: 'bad',
    template: template("http://a/'$(id)'"),
    files,
  });
  expect(refused).toMatchObject({ status: 400, text: expect.stringContaining('An HTTP or HTTPS URL') });
});
