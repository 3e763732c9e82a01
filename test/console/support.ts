import { join } from 'node:path';
import axe from 'axe-core';
import { chromium, firefox } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { startLocalConsole } from '../../src/api/console/local.js';
import { localAccess, Runtime, Stacks } from '../../src/runtime/index.js';
import { folderWith } from '../api/support.js';
import { launchOptions as forChromium } from './chromium.js';
import { launchOptions as forFirefox } from './firefox.js';

export const isFirefox = process.env.CONVECT_TEST_BROWSER === 'firefox';

/** Its browser lasts as long as the test. */
export async function newContext() {
  const browser = await (isFirefox ? firefox.launch(forFirefox()) : chromium.launch(forChromium()));
  onTestFinished(() => browser.close());
  // Firefox cannot be told to emulate media, so its preferences reduce the motion.
  return browser.newContext({ viewport: WIDE, ...(!isFirefox && { reducedMotion: 'reduce' }) });
}

/** Fails the test if the page throws, breaks its policy, or asks for anything from elsewhere. */
export async function openPage(url) {
  const context = await newContext();
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(`The page says:\n${await page.innerText('body')}`);
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const named = (role) => (name) => page.getByRole(role, { name, exact: typeof name === 'string' });
  const [button, link] = [named('button'), named('link')];
  async function choose(files) {
    const folder = folderWith(files);
    await page.getByLabel('Choose files').setInputFiles(Object.keys(files).map((file) => join(folder, file)));
  }
  return {
    page,
    button,
    link,
    region: named('region'),
    field: (name) => page.getByLabel(name, { exact: true }),
    sees: (text) => page.getByText(text).first().waitFor(),
    reaches: (status, options) => page.locator('.heading').getByText(status, { exact: true }).waitFor(options),
    audit: (name) => audit(page, name),
    choose,
    /** By keys, since in Firefox `fill` adds to a number instead of replacing it. */
    async retype(label, text) {
      await page.getByLabel(label, { exact: true }).press('ControlOrMeta+a');
      await page.keyboard.type(text);
    },
    /** Begins a new stack, from files that are chosen one by one. */
    async start(name, files) {
      await link('New stack').click();
      await page.getByLabel('Stack name').fill(name);
      if (files) await choose(files);
    },
    async confirm(label, yes = label) {
      await button(label).click();
      await page.getByRole('dialog').getByRole('button', { name: yes, exact: true }).click();
    },
  };
}

/** The console of a sandbox's state, or else of a fresh folder. `up` changes a stack from outside the page. */
export async function openLocal(sandbox) {
  const runtime = sandbox?.runtime ?? (await Runtime.open({ state: folderWith(), env: {} }));
  if (!sandbox) onTestFinished(() => runtime.close());
  const served = await startLocalConsole(runtime, { host: '127.0.0.1', port: 0 }, 'sandbox');
  onTestFinished(() => served[Symbol.asyncDispose]());
  const stacks = new Stacks(runtime, localAccess(runtime, 'sandbox'));
  function up(template, parameters = {}, options = {}) {
    const text = typeof template === 'string' ? template : JSON.stringify(template, null, 2);
    return stacks.up('web', { input: { template: 'web.yaml', files: { 'web.yaml': text }, parameters } }, options);
  }
  return { ...(await openPage(served.url)), runtime, stacks, up };
}

const [NARROW, WIDE] = [360, 1280].map((width) => ({ width, height: 800 }));
const LOOKS = {
  'narrow-light': ['light', NARROW],
  'narrow-dark': ['dark', NARROW],
  dark: ['dark', WIDE],
  light: ['light', WIDE],
};
let audits = 0;

/** With CONVECT_TEST_SCREENSHOTS set to a folder, it also leaves a picture of each look there. */
async function audit(page, name) {
  // In Firefox, Playwright adds a style for a picture, which the page's policy refuses.
  const folder = isFirefox ? undefined : process.env.CONVECT_TEST_SCREENSHOTS;
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  // Pages share their parts, so taking the themes in turn checks the contrast of both.
  const audited = audits++ % 2 ? 'dark' : 'light';
  for (const [look, [theme, viewport]] of Object.entries(LOOKS)) {
    await page.evaluate(`document.documentElement.dataset.theme = '${theme}'`);
    await page.setViewportSize(viewport);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`), animations: 'disabled' });
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), name).toBeLessThanOrEqual(viewport.width);
    if (look !== audited) continue;
    if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect.soft(serious.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`)).toEqual([]);
  }
}
