import { expect, test } from 'vitest';
import { hot, startWorld, value } from '../api/support.js';
import { openPage } from './support.js';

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
