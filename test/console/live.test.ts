// Pages follow what happens elsewhere, and recover from a connection that hangs.
import { expect, test } from 'vitest';
import { localAccess, Stacks } from '../../src/runtime/index.js';
import { hot } from '../api/support.js';
import { openLocal } from './support.js';

const template = JSON.stringify(
  hot(
    {},
    { parameters: { word: { type: 'string', hidden: true } }, outputs: { word: { value: { get_param: 'word' } } } },
  ),
);

async function openStack() {
  const ui = await openLocal();
  const stacks = new Stacks(ui.runtime, localAccess(ui.runtime, 'sandbox'));
  const up = (word) => stacks.up('web', { input: { template: 't', files: { t: template }, parameters: { word } } });
  await up('first word');
  await ui.link('web').click();
  await ui.reaches('Create complete');
  return { ...ui, stacks, up };
}

test('a revealed secret follows a change from elsewhere, also after requests have hung', async () => {
  const { page, link, button, sees, up } = await openStack();
  await link('Outputs').click();
  await button('Reveal word').click();
  await sees('first word');
  let isHanging = true;
  await page.route(/\/v1\//, (route) => (isHanging ? undefined : route.continue()));
  await page.getByText('The connection is lost').waitFor({ timeout: 60_000 });
  isHanging = false;
  await up('second word');
  await page.getByText('second word').waitFor({ timeout: 60_000 });
});

test('a second tab needs no token, and sees the protection that the first gives', async () => {
  const { page, confirm, button } = await openStack();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await confirm('Protect');
  await other.getByText('Protected', { exact: true }).waitFor();
  await button('Delete').click();
  await page
    .getByRole('dialog')
    .getByText(/is protected/)
    .waitFor();
  expect(await button('Delete the stack').isDisabled()).toBe(true);
});
