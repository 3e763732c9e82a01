import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { client, hot, startWorld, value } from '../api/support.js';
import { policy, scalable } from '../scaling/support.js';
import { newContext, openPage } from './support.js';

const secretive = (word) =>
  hot(
    { one: value(word), up: policy(1), group: scalable().resources.group },
    {
      parameters: { password: { type: 'string', hidden: true, default: 'open sesame' } },
      outputs: { login: { value: { get_param: 'password' } } },
    },
  );

test('a member logs in by password, and a reader by token sees no control and no secret', async () => {
  const { service, cloud, as, withRole } = await startWorld();
  const member = await as('demo');
  await member.update(await member.create('web', secretive('old')), secretive('new'));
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
  expect(await link('Drift').count()).toBe(0);
  await audit('reader');
  const controls = page.locator('main :is(button, .button):not(.quiet, .node *)').filter({ hasNotText: 'Back' });
  for (const [next, text] of [
    ['Outputs', '******'],
    ['Scaling', 'scaling_adjustment'],
    ['History', 'Reached'],
    ['What 2 changed', 'Files'],
    ['Registry', 'Nothing is published yet'],
  ]) {
    expect(await controls.allInnerTexts(), `before ${next}`).toEqual([]);
    await link(next).click();
    await sees(text);
    expect(await page.content()).not.toContain('sesame');
  }
  expect(await controls.count()).toBe(0);
});

test('a wrong or very long token leaves the field ready, and one with a trailing tab is taken', async () => {
  const { service, as } = await startWorld();
  const { page, button, link, sees, field } = await openPage(`${service.url}/console`);
  async function enter(token) {
    await field('Token').fill(token);
    await page.keyboard.press('Enter');
  }
  await button('Use a token').click();
  await enter('x'.repeat(20_000));
  await sees('too long');
  for (const wrong of ['wrong', 'x'.repeat(7000)]) {
    await Promise.all([page.waitForResponse((reply) => reply.status() === 401), enter(wrong)]);
    await sees('The token is not valid');
    await page.locator('[name=token]:focus').waitFor();
  }
  await enter(`${(await as('demo')).token}\t`);
  await link('New stack').waitFor();

  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByRole('button', { name: 'Log out' }).click();
  await button('Log in').waitFor();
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
