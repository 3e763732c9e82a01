// The form deploys what it shows.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith, hot } from '../api/support.js';
import { isFirefox, openLocal } from './support.js';

const templateWith = (parameters) => {
  const outputs = Object.fromEntries(Object.keys(parameters).map((name) => [name, { value: { get_param: name } }]));
  return JSON.stringify(hot({}, { parameters, outputs }));
};

async function open() {
  const ui = await openLocal();
  const { stacks, field } = ui;
  async function apply(verb, status) {
    await ui.button('Review the plan').click();
    await ui.button(verb).click();
    await ui.reaches(status);
  }
  const deployed = async (name) =>
    Object.fromEntries((await stacks.outputs(name)).map(({ key, json }) => [key, JSON.parse(json)]));
  const paste = (name, text) =>
    field(name).evaluate((input, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text', pasted);
      input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
    }, text);
  return { ...ui, apply, deployed, paste };
}

test('whatever is given where, the stack gets the values that the fields show', async () => {
  const { page, link, start, choose, field, apply, deployed } = await open();
  const text = fc.constantFrom('one', 'two', '', 'é "3"');
  const maybe = fc.option(text, { nil: undefined, freq: 2 });
  const way = fc.record({ fallback: text, first: maybe, typed: maybe, second: maybe, retyped: maybe });
  const ways = fc.sample(way, { seed: 23, numRuns: 14 }).map((each, index) => [`p${index}`, each]);
  const template = templateWith(
    Object.fromEntries(ways.map(([name, each]) => [name, { type: 'string', default: each.fallback }])),
  );
  const environment = (key) =>
    JSON.stringify({ parameters: Object.fromEntries(ways.map(([name, each]) => [name, each[key]])) });
  async function round(key, verb, status) {
    for (const [name, each] of ways) if (each[key] !== undefined) await field(name).fill(each[key]);
    const shown = {};
    for (const [name] of ways) shown[name] = await field(name).inputValue();
    await apply(verb, status);
    expect(await deployed('web')).toEqual(shown);
    await link('Update').click();
  }
  await start('web', { 't.yaml': template, 'env.yaml': environment('first') });
  await round('typed', 'Create', 'Create complete');
  await page.getByLabel('Files', { exact: true }).check();
  await choose({ 't.yaml': template, 'env.yaml': environment('second') });
  await round('retyped', 'Apply', 'Update complete');
  await page.getByLabel("Keep the stack's environment").uncheck();
  await round('none', 'Apply', 'Update complete');
});

test("a hidden value's fault, and one that a property finds, are each shown at their field", async () => {
  const { page, button, start, field, apply } = await open();
  const parameters = {
    password: { type: 'string', hidden: true, constraints: [{ allowed_pattern: '[a-z]+' }] },
    size: { type: 'string', label: 'Size of the server' },
  };
  const server = { type: 'OS::Nova::Server', properties: { image: 'cirros', flavor: { get_param: 'size' } } };
  await start('web', { 't.yaml': hot({ server }, { parameters }) });
  await field('password').fill('12345');
  await field('Size of the server').fill('m1.huge');
  await button('Review the plan').click();
  await page.locator('[aria-invalid]:focus').waitFor();
  const faulty = await page.locator('.field:has([aria-invalid])').allInnerTexts();
  expect(faulty).toEqual([expect.stringMatching(/^password/), expect.stringMatching(/^Size of the server.*m1\.huge/s)]);
  expect(faulty[0]).not.toContain('12345');
  await field('password').fill('letters');
  await field('Size of the server').fill('m1.tiny');
  await apply('Create', 'Create complete');
});

const APP = templateWith({
  password: { type: 'string', hidden: true },
  key: { type: 'string', hidden: true, default: '' },
  tier: { type: 'string', default: 'dev', constraints: [{ allowed_values: ['dev', 'prod'] }] },
  flavor: { type: 'string', default: 'm1.tiny', constraints: [{ custom_constraint: 'nova.flavor' }] },
  range: { type: 'string', default: '10.0.0.0/8', constraints: [{ custom_constraint: 'net_cidr' }] },
  extra: { type: 'string', tags: ['convect:optional'] },
});
const FOLDER = {
  'app.yaml': APP,
  'env.yaml': 'parameters: {password: of the file, tier: prod}',
  'app.test.yaml': 'parameters: {tier: dev}\ntests: []',
  'logo.png': Buffer.from([0x89, 0x50, 0xff]),
};
const PEM = '-----BEGIN KEY-----\nabc\n-----END KEY-----\n';

test('a field says where its value is from, keeps line breaks, and shows its own fault', async ({ skip }) => {
  skip(isFirefox, 'Playwright cannot choose a folder in Firefox.');
  const { page, link, button, sees, reaches, start, field, deployed, paste, audit } = await open();
  const chooseFolder = () => page.getByLabel('Choose a folder').setInputFiles(folderWith(FOLDER));
  await start('web');
  await chooseFolder();
  await field('password').fill('typed');
  await field('tier').selectOption({ label: 'dev (default)' });
  await paste('key', PEM);
  await field('flavor').fill('m1.huge');
  await field('range').fill('nowhere');
  await button('Review the plan').click();
  await page.locator('[aria-invalid]:focus').waitFor();
  expect(await page.locator('.field:has([aria-invalid]) label').allInnerTexts()).toEqual(['flavor', 'range']);
  await audit('faults');
  await field('flavor').fill('m1.small');
  await field('range').fill('10.1.0.0/16');

  await link('Types').click();
  await sees('AWS::EC2::Instance');
  await page.goBack();
  await button('Review the plan').click();
  await page.getByLabel('Roll back if it fails').check();
  await button('Create').click();
  await reaches('Create complete');
  expect(await deployed('web')).toMatchObject({ password: 'typed', tier: 'dev', key: PEM, extra: null });

  await link('Update').click();
  await field('password').fill('for the present template');
  await page.getByLabel('Files', { exact: true }).check();
  await chooseFolder();
  await sees("From env.yaml, in place of the stack's own value");
  expect(await field('password').inputValue()).toBe('');
  await page.getByLabel('The present template').check();
  await button('Review the plan').click();
  await page.getByLabel('Roll back if it fails').uncheck();
  await page.goBack();
  await page.goForward();
  expect(await page.getByLabel('Roll back if it fails').isChecked()).toBe(true);
  await page.getByLabel('Roll back if it fails').uncheck();
  await button('Apply').click();
  await reaches('Update complete');
  await link('Update').click();
  await button('Review the plan').click();
  expect(await page.getByLabel('Roll back if it fails').isChecked()).toBe(false);
  expect(await deployed('web')).toMatchObject({ password: 'typed' });
});
