// Times the console on large stacks, in the Chromium on PATH. Usage: node bench/console.js [RESOURCES]
import { chromium } from 'playwright-core';
import { launchOptions } from '../test/console/chromium.js';
import { create, median, withService } from './support.js';

const COUNT = Number(process.argv[2] ?? 10_000);
const OPEN_WITHIN_MS = 2000;
const NONE = { type: 'OS::Heat::None' };

const many = (make) => Object.fromEntries(Array.from({ length: COUNT }, (_, index) => [`r${index}`, make(index)]));
const SHAPES = {
  wide: many(() => NONE),
  chain: many((index) => ({ ...NONE, depends_on: index > 0 ? [`r${index - 1}`] : [] })),
  group: { group: { type: 'OS::Heat::ResourceGroup', properties: { count: COUNT, resource_def: NONE } } },
};

async function timed(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}

async function measure(page, address) {
  const opens = [];
  for (let round = 0; round < 3; round++) {
    await page.goto('about:blank');
    opens.push(await timed(() => page.goto(address).then(() => page.waitForSelector('.node'))));
  }
  const last = page.locator(`.node a[href$="${COUNT - 1}"]`);
  return {
    open: median(opens),
    'slowest open': Math.max(...opens),
    'to the last node': await timed(async () => {
      for (const group of await page.locator('.node button').all()) await group.click();
      await page.locator('.viewport').evaluate((viewport) => viewport.scrollTo(0, viewport.scrollHeight));
      await last.waitFor();
    }),
    'its details': await timed(() => last.click().then(() => page.waitForSelector('.panel h3'))),
    search: await timed(async () => {
      await page.click('.tabs a:text("Resources")');
      await page.fill('input[type=search]', `${COUNT - 2}`);
      await page.waitForSelector(`td a[href$="${COUNT - 2}"]`);
    }),
  };
}

const browser = await chromium.launch(launchOptions());
const results = {};
await withService(async (url) => {
  const page = await browser.newPage();
  for (const [name, resources] of Object.entries(SHAPES)) {
    const template = { heat_template_version: '2021-04-16', resources };
    const stack = await create(`${url}/v1/demo`, JSON.stringify({ stack_name: name, template }));
    results[name] = await measure(page, `${url}/console/#/stacks/${stack.split('/').at(-1)}`);
  }
}).finally(() => browser.close());
console.log(`Milliseconds, with ${COUNT} resources:`);
console.table(results);
if (Object.values(results).some(({ open }) => open > OPEN_WITHIN_MS)) process.exitCode = 1;
