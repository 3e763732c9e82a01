import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { startLocalConsole } from '../../src/api/console/local.js';
import { Runtime } from '../../src/runtime/index.js';
import { folderWith } from '../api/support.js';
import { launchOptions } from './chromium.js';

/** Its browser lasts as long as the test. */
export async function newContext() {
  const browser = await chromium.launch(launchOptions());
  onTestFinished(() => browser.close());
  return browser.newContext({ viewport: WIDE, reducedMotion: 'reduce' });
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
  return {
    page,
    button: named('button'),
    link: named('link'),
    region: named('region'),
    sees: (text) => page.getByText(text).first().waitFor(),
    reaches: (status) => page.locator('.heading').getByText(status, { exact: true }).waitFor(),
    audit: (name) => audit(page, name),
  };
}

/** The console of a fresh state folder. `start` begins a new stack from files that are chosen one by one. */
export async function openLocal() {
  const runtime = await Runtime.open({ state: folderWith(), env: {} });
  onTestFinished(() => runtime.close());
  const served = await startLocalConsole(runtime, { host: '127.0.0.1', port: 0 }, 'sandbox');
  onTestFinished(() => served[Symbol.asyncDispose]());
  const ui = await openPage(served.url);
  async function choose(files) {
    const folder = folderWith(files);
    await ui.page.getByLabel('Choose files').setInputFiles(Object.keys(files).map((file) => join(folder, file)));
  }
  async function start(name, files) {
    await ui.link('New stack').click();
    await ui.page.getByLabel('Stack name').fill(name);
    if (files) await choose(files);
  }
  async function confirm(label, yes = label) {
    await ui.button(label).click();
    await ui.page.getByRole('dialog').getByRole('button', { name: yes, exact: true }).click();
  }
  return { ...ui, runtime, start, choose, confirm };
}

const WIDE = { width: 1280, height: 800 };
const LOOKS = { narrow: ['light', { width: 360, height: 800 }], dark: ['dark', WIDE], light: ['light', WIDE] };
let audits = 0;

/** With CONVECT_TEST_SCREENSHOTS set to a folder, it also leaves a picture of each look there. */
async function audit(page, name) {
  const folder = process.env.CONVECT_TEST_SCREENSHOTS;
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  // Pages share their parts, so taking the themes in turn checks the contrast of both.
  const audited = audits++ % 2 ? 'dark' : 'light';
  for (const [look, [colorScheme, viewport]] of Object.entries(LOOKS)) {
    await page.emulateMedia({ colorScheme });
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
