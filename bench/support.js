import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const COMMAND = fileURLToPath(new URL('../bin/convect.js', import.meta.url));

/** Runs `work` with the URL, process id and state folder of a fresh service that has default settings and its state on disk. */
export async function withService(work, { more = [], seed, signal, sharedState } = {}) {
  const state = mkdtempSync(join(tmpdir(), 'convect-bench-'));
  if (seed) {
    writeFileSync(join(state, 'seed.json'), JSON.stringify(seed));
    await promisify(execFile)(process.execPath, [
      COMMAND,
      'sandbox',
      'seed',
      join(state, 'seed.json'),
      '--state',
      state,
    ]);
  }
  const flags = [
    '--json',
    '--auth',
    'none',
    '--cloud',
    'sandbox',
    '--listen',
    '127.0.0.1:0',
    '--state',
    sharedState ?? state,
  ];
  const service = spawn(process.execPath, [COMMAND, 'serve', ...flags, ...more], {
    stdio: ['ignore', 'pipe', process.env.BENCH_LOG ? openSync(process.env.BENCH_LOG, 'a') : 'ignore'],
  });
  const ended = once(service, 'close');
  try {
    const { url, error } = JSON.parse((await once(createInterface(service.stdout), 'line'))[0]);
    if (error) throw new Error(error.message);
    return await work(url, service.pid, state);
  } finally {
    service.kill(signal);
    await ended;
    rmSync(state, { recursive: true });
  }
}

export async function call(url, body, method = body ? 'POST' : 'GET') {
  const reply = await fetch(url, { method, body });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${url}: ${reply.status} ${text}`);
  return text && JSON.parse(text);
}

export async function complete(href, pause = 50) {
  for (;;) {
    const { stack } = await call(`${href}?resolve_outputs=false`);
    if (stack.stack_status.endsWith('COMPLETE')) return;
    if (stack.stack_status.endsWith('FAILED')) throw new Error(stack.stack_status_reason);
    await sleep(pause);
  }
}

/** Gives the stack's URL once it is complete. */
export async function create(url, body) {
  const { href } = (await call(`${url}/stacks`, body)).stack.links[0];
  await complete(href);
  return href;
}

export const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Runs a command that prints lines as api.js does. Gives each workload's seconds, over all steps but `list`. */
export async function secondsOf(command, ...words) {
  const { stdout } = await promisify(execFile)(command, words);
  const runs = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return runs.map((steps) => steps.create + steps.unchanged + steps.one_change + steps.delete);
}

export const lifeOn = (url, ...workloads) =>
  secondsOf(process.execPath, inProject('bench/api.js'), '--url', `${url}/v1/demo`, ...workloads);

/** On Linux: the most memory that the process has held, in MB. */
export const peakMegabytes = (pid) =>
  (/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024) / 1e6;

export const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * share) - 1];
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
