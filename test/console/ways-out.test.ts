// Every state has a way out, and the browser's Back loses nothing.
import { expect, onTestFinished, test } from 'vitest';
import { localAccess, Runtime, Stacks } from '../../src/runtime/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { endless, eventually, hot, value } from '../api/support.js';
import { openLocal } from './support.js';

test('an interrupted suspend and an interrupted resume are each finished with a button', async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const server = { type: 'OS::Nova::Server', properties: { image: 'cirros', flavor: 'm1.tiny' } };
  await sandbox.up('web', hot({ a: server, b: { ...server, depends_on: 'a' } }));
  const { link, button, reaches, audit } = await openLocal(sandbox);
  await link('web').click();

  /** Another process starts the action, and ends at its first call to a server. */
  async function interrupt(action) {
    const runtime = await Runtime.open({ state: sandbox.runtime.folder, env: { ...sandbox.env } });
    const closed = new Promise((resolve) => {
      const stop = sandbox.cloud.intercept(({ path }) => {
        if (!path.endsWith('/action')) return;
        stop();
        resolve(runtime.close());
      });
    });
    await new Stacks(runtime, localAccess(runtime, 'sandbox')).act('web', action);
    await closed;
  }
  await interrupt('SUSPEND');
  await button('Finish it').waitFor();
  expect(await link('Update').count()).toBe(0);
  await audit('interrupted');
  await button('Finish it').click();
  await reaches('Suspend complete');
  await interrupt('RESUME');
  await button('Finish it').click();
  await reaches('Resume complete');
  expect(sandbox.cloud.list('servers').map(({ status }) => status)).toEqual(['ACTIVE', 'ACTIVE']);
});

test('a Cancel dialog closes when a rollback takes the place of its operation', async () => {
  const { page, link, button, reaches, up, stacks } = await openLocal();
  const slowToDelete = { ...endless, properties: { action_wait_secs: { create: -1, delete: -1 } } };
  await up(hot());
  await link('web').click();
  await reaches('Create complete');
  await up(hot({ slow: slowToDelete }));
  await link(/^slow,.*in progress/).waitFor();
  await button('Cancel').click();
  await page.getByRole('dialog').waitFor();
  await stacks.cancel('web', { rollback: true });
  await reaches('Rollback in progress');
  expect(await page.getByRole('dialog').count()).toBe(0);
});

const versioned = (first, last) => `heat_template_version: 2021-04-16
description: ${first}
parameters:
  tier: {type: string, default: dev}
  password: {type: string, hidden: true, default: first password}
  broken: {type: boolean, default: false}
resources:
  one: {type: OS::Heat::None}
  two: {type: OS::Heat::None}
  check: {type: OS::Heat::TestResource, properties: {fail: {get_param: broken}, value: {get_param: tier}}}
outputs:
  last: {value: ${last}}
`;

test('History shows what each operation changed, and offers only the goals that were reached', async () => {
  const { page, link, button, region, sees, reaches, audit, confirm, up, stacks } = await openLocal();
  const ended = (status) => eventually(async () => (await stacks.show('web')).status).toBe(status);
  await up(versioned('Old', 'old'));
  await ended('CREATE_COMPLETE');
  await up(versioned('Old', 'old'), { broken: true, tier: 'test' });
  await ended('UPDATE_FAILED');
  await up(versioned('New', 'new'), { broken: false, tier: 'prod', password: 'second password' });
  await link('web').click();
  await reaches('Update complete');
  await link('History').click();
  await link('What 3 changed').waitFor();
  expect(await button(/^Roll back/).allInnerTexts()).toEqual(['Roll back to 1']);
  await link('What 3 changed').click();
  expect(await region('Parameters').innerText()).toMatch(/tier\s+− test\s+\+ prod/);
  expect(await region('Parameters').innerText()).toMatch(/password\s+− \*+\s+\+ \*+/);
  expect(await region('Files').locator('.bad, .good').allInnerTexts()).toEqual([
    '− description: Old',
    '+ description: New',
    expect.stringMatching(/^− .*old/),
    expect.stringMatching(/^\+ .*new/),
  ]);
  expect(await page.content()).not.toMatch(/(first|second) password/);
  await audit('changes');

  await page.goBack();
  await button('Roll back to 1').click();
  await page.locator('h2:focus', { hasText: 'Return to the goal of operation 1' }).waitFor();
  await audit('rollback');
  await page.goBack();
  await confirm('Suspend');
  await reaches('Suspend complete');
  await sees('Reached');
  expect(await button(/^Roll back/).count()).toBe(0);
});

test('a search starts at its first match, and Back returns to the search and its page', async () => {
  const { page, link, button, sees, up } = await openLocal();
  const names = ['a', 'B'].flatMap((letter) => Array.from({ length: 120 }, (_, index) => `${letter}_${index}`));
  await up(hot(Object.fromEntries(names.map((name) => [name, value(name)]))));
  await link('web').click();
  await link('Resources').click();
  await sees('1–100 of 240');
  await link('a_0').waitFor();
  await button('Next').click();
  await sees('101–200 of 240');
  await page.getByRole('searchbox').fill('b_');
  await sees('1–100 of 120');
  await link('B_0').waitFor();
  await button('Next').click();
  await link('Types').click();
  await sees('AWS::EC2::Instance');
  await page.goBack();
  await sees('101–120 of 120');
  expect(await page.getByRole('searchbox').inputValue()).toBe('b_');
});
