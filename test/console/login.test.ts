import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { client, hot, startWorld, value } from '../api/support.js';
import { newContext, openPage } from './support.js';

test('a member logs in by password, and a reader by token sees no control', async () => {
  const { service, cloud, as, withRole } = await startWorld();
  await (await as('demo')).create('web', hot({ one: value() }));
  const { username, password, project_name } = cloud.cloudConfig().auth;
  const { page, button, link, sees, audit } = await openPage(`${service.url}/console`);
  await page.getByLabel('User', { exact: true }).fill(username);
  await page.getByLabel('Project', { exact: true }).fill(project_name);
  await page.getByLabel('Password').fill('wrong');
  await page.keyboard.press('Enter');
  await sees('Keystone refused');
  await audit('login');
  await page.getByLabel('Password').fill(password);
  await button('Log in').click();
  await link('New stack').waitFor();
  await button('Use the dark theme').click();
  expect(await page.evaluate('({ ...localStorage })')).toEqual({ 'convect.theme': 'dark' });

  await button('Log out').click();
  await button('Use a token').click();
  await page.getByLabel('Token').fill((await withRole('reader')).token);
  await button('Log in').click();
  await link('web').click();
  await link(/^one,/).click();
  await sees('Properties');
  expect(await page.locator('main :is(button, .button):not(.quiet)').count()).toBe(0);
  expect(await link('Drift').count()).toBe(0);
});

test("another site's forms and images cannot delete a stack of a service with --auth none", async () => {
  const { service } = await startWorld({ auth: 'none', cloud: 'sandbox' });
  const api = client(service.url);
  await api.create('web', hot({ one: value() }));
  const fields = '<input name=Action value=DeleteStack><input name=StackName value=web>';
  const html = `<img src="${service.url}/?Action=DeleteStack&StackName=web">
    <form action="${service.url}/">${fields}<button>get</button></form>
    <form action="${service.url}/" method=post>${fields}<button>post</button></form>`;
  const other = createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(html));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());

  await using context = await newContext();
  const page = await context.newPage();
  for (const name of ['get', 'post']) {
    await page.goto(`http://127.0.0.1:${other.address().port}`);
    const [reply] = await Promise.all([page.waitForNavigation(), page.getByRole('button', { name }).click()]);
    expect(reply.status()).toBe(403);
  }
  expect((await api.call('GET', '/stacks')).json.stacks).toMatchObject([{ stack_status: 'CREATE_COMPLETE' }]);
});
