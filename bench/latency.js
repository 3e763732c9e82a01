#!/usr/bin/env node
// While one project creates a large stack, how long does another wait for GET /stacks?
// Usage: node bench/latency.js [RESOURCES]. It exits with 1 if a 99th percentile is over the target.
import { call, create, percentile, withService } from './support.js';

const TARGET_MS = 250;
const INTERVAL_MS = 10;
const size = Number(process.argv[2] ?? 10_000);

const value = (given) => ({ type: 'OS::Heat::Value', properties: { value: given } });
const each = (make) =>
  Object.fromEntries(Array.from({ length: size }, (_, index) => [`r${index}`, value(make(index))]));
const shapes = {
  wide: each((index) => `v${index}`),
  chain: each((index) => (index === 0 ? 'first' : { get_attr: [`r${index - 1}`, 'value'] })),
  group: { group: { type: 'OS::Heat::ResourceGroup', properties: { count: size, resource_def: value('v%index%') } } },
};
const bodyOf = (stack_name, resources) =>
  JSON.stringify({ stack_name, template: { heat_template_version: 'wallaby', resources } });

/** Requests leave on a schedule, not after the last reply, so that a stall counts for as long as it lasts. */
async function measure(url, shape) {
  const body = bodyOf(shape, shapes[shape]);
  const samples = [];
  const sampler = setInterval(() => {
    const sent = performance.now();
    samples.push(call(`${url}/v1/quiet/stacks`).then(() => performance.now() - sent));
  }, INTERVAL_MS);
  const started = performance.now();
  await create(`${url}/v1/busy`, body).finally(() => clearInterval(sampler));
  const seconds = Math.round(performance.now() - started) / 1000;
  const times = await Promise.all(samples);
  const [p50, p99, max] = [0.5, 0.99, 1].map((share) => Math.round(percentile(times, share)));
  return { shape, size, seconds, samples: times.length, p50, p99, max };
}

await withService(async (url) => {
  for (let index = 0; index < 10; index++)
    await call(`${url}/v1/quiet/stacks`, bodyOf(`small${index}`, { a: value('a') }));
  for (const shape of Object.keys(shapes)) {
    const figures = await measure(url, shape);
    console.log(JSON.stringify(figures));
    if (figures.p99 > TARGET_MS) process.exitCode = 1;
  }
});
