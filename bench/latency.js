#!/usr/bin/env node
// While one project creates a large stack, how long does another wait for GET /stacks?
// Usage: node bench/latency.js [RESOURCES]. It exits with 1 if a 99th percentile is over the target.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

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

async function call(url, body) {
  const reply = await fetch(url, { method: body ? 'POST' : 'GET', body });
  if (!reply.ok) throw new Error(`${url}: ${reply.status} ${await reply.text()}`);
  return reply.json();
}

async function create(url, body) {
  const { href } = (await call(`${url}/v1/busy/stacks`, body)).stack.links[0];
  for (;;) {
    const { stack } = await call(`${href}?resolve_outputs=false`);
    if (stack.stack_status === 'CREATE_COMPLETE') return;
    if (stack.stack_status !== 'CREATE_IN_PROGRESS') throw new Error(stack.stack_status_reason);
    await sleep(50);
  }
}

/** Requests leave on a schedule, not after the last reply, so that a stall counts for as long as it lasts. */
async function measure(url, shape) {
  const body = bodyOf(shape, shapes[shape]);
  const samples = [];
  const sampler = setInterval(() => {
    const sent = performance.now();
    samples.push(call(`${url}/v1/quiet/stacks`).then(() => performance.now() - sent));
  }, INTERVAL_MS);
  const started = performance.now();
  await create(url, body).finally(() => clearInterval(sampler));
  const seconds = Math.round(performance.now() - started) / 1000;
  const times = (await Promise.all(samples)).sort((a, b) => a - b);
  const percentile = (share) => Math.round(times[Math.ceil(times.length * share) - 1]);
  return {
    shape,
    size,
    seconds,
    samples: times.length,
    p50: percentile(0.5),
    p99: percentile(0.99),
    max: percentile(1),
  };
}

const state = mkdtempSync(join(tmpdir(), 'convect-bench-'));
const command = fileURLToPath(new URL('../bin/convect.js', import.meta.url));
const flags = ['--json', '--auth', 'none', '--cloud', 'sandbox', '--listen', '127.0.0.1:0', '--state', state];
const service = spawn(process.execPath, [command, 'serve', ...flags], { stdio: ['ignore', 'pipe', 'ignore'] });
const ended = once(service, 'close');
try {
  const { url, error } = JSON.parse((await once(createInterface(service.stdout), 'line'))[0]);
  if (error) throw new Error(error.message);
  for (let index = 0; index < 10; index++)
    await call(`${url}/v1/quiet/stacks`, bodyOf(`small${index}`, { a: value('a') }));
  for (const shape of Object.keys(shapes)) {
    const figures = await measure(url, shape);
    console.log(JSON.stringify(figures));
    if (figures.p99 > TARGET_MS) process.exitCode = 1;
  }
} finally {
  service.kill();
  await ended;
  rmSync(state, { recursive: true });
}
