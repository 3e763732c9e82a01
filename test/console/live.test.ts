// Pages follow what happens elsewhere, and recover from a connection that hangs.
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot, network } from '../api/support.js';
import { policy, scalable } from '../scaling/support.js';
import { openLocal } from './support.js';

const template = hot(
  {},
  {
    parameters: { word: { type: 'string', hidden: true }, tier: { type: 'string', default: 'dev' } },
    outputs: { word: { value: { get_param: 'word' } } },
  },
);

async function openStack(first, parameters, sandbox) {
  const ui = await openLocal(sandbox);
  await ui.up(first, parameters);
  await ui.link('web').click();
  await ui.reaches('Create complete');
  return ui;
}

test('a revealed secret follows a change from elsewhere, also after requests have hung', async () => {
  const { page, link, button, sees, up } = await openStack(template, { word: 'first word' });
  await link('Outputs').click();
  await button('Reveal word').click();
  await sees('first word');
  let isHanging = true;
  await page.route(/\/v1\//, (route) => (isHanging ? undefined : route.continue()));
  await page.getByText('The connection is lost').waitFor({ timeout: 60_000 });
  isHanging = false;
  await up(template, { word: 'second word' });
  await page.getByText('second word').waitFor({ timeout: 60_000 });
});

test("a second tab needs no token, and its pages and open form follow the first tab's changes", async () => {
  const { page, confirm, button, link, field, reaches } = await openStack(template, { word: 'a word' });
  const other = await page.context().newPage();
  await other.goto(page.url());
  await confirm('Protect');
  await other.getByText('Protected', { exact: true }).waitFor();

  await other.getByRole('link', { name: 'Update' }).click();
  const shown = () => other.getByLabel('tier', { exact: true }).inputValue();
  expect(await shown()).toBe('dev');
  await link('Update').click();
  await field('tier').fill('prod');
  await button('Review the plan').click();
  await button('Apply').click();
  await reaches('Update complete');
  await expect.poll(shown, { timeout: 20_000 }).toBe('prod');

  await button('Delete').click();
  await page
    .getByRole('dialog')
    .getByText(/is protected/)
    .waitFor();
  expect(await button('Delete the stack').isDisabled()).toBe(true);
});

test("Scaling shows new settings, a signal in cooldown, and a scale-out's failure", async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const volume = { type: 'OS::Cinder::Volume', properties: { size: 1 } };
  const scaling = (max_size) => scalable({ max_size, resource: volume }, { down: policy(-1, { cooldown: 3600 }) });
  const { page, link, sees, reaches, audit, up } = await openStack(scaling(4), {}, sandbox);
  const members = (text) => page.getByRole('cell', { name: text, exact: true }).waitFor();
  async function signal(name) {
    const row = page.getByRole('row').filter({ has: link(name) });
    await row.getByRole('button', { name: 'Signal' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Signal' }).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }
  await link('Scaling').click();
  await sees('max_size: 4');
  await up(scaling(5));
  await sees('max_size: 5');
  await signal('up');
  await members('2');

  sandbox.cloud.failNext('volume', 'No room on any host');
  await signal('up');
  await reaches('Scale failed');
  await members('2 of 3');
  await audit('scale-failed');
  await link('History').click();
  await page.getByRole('table').getByText('Scale failed').waitFor();
  expect(await page.getByRole('table').getByText('Scale complete', { exact: true }).count()).toBe(1);
  await audit('scale-history');

  await link('Scaling').click();
  await signal('down');
  await reaches('Update complete');
  await signal('down');
  await sees('is cooling down, so nothing changes');
});

test('drift can be read again, and a cloud that refuses is named in place of the attributes', async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const { link, button, sees, region } = await openStack(hot({ net: network('as written') }), {}, sandbox);
  await link('Drift').click();
  await sees('No drift');
  await sees('Read at');
  const { id } = sandbox.cloud.list('networks').find(({ name }) => name === 'as written');
  await (await sandbox.session()).service('network').put(`/networks/${id}`, { network: { name: 'by hand' } });
  await button('Read again').click();
  expect(await region('Update in place').innerText()).toMatch(/− by hand.*\+ as written/s);

  sandbox.cloud.intercept(({ path }, proceed) => (path.includes(id) ? { status: 503 } : proceed()));
  await link('Graph').click();
  await link(/^net,/).click();
  await sees('Some attributes could not be read');
});
