import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../bin/convect.js', import.meta.url));

/** Runs `work` with the URL of a fresh service that has default settings and its state on disk. */
export async function withService(work) {
  const state = mkdtempSync(join(tmpdir(), 'convect-bench-'));
  const flags = ['--json', '--auth', 'none', '--cloud', 'sandbox', '--listen', '127.0.0.1:0', '--state', state];
  const service = spawn(process.execPath, [COMMAND, 'serve', ...flags], { stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(service, 'close');
  try {
    const { url, error } = JSON.parse((await once(createInterface(service.stdout), 'line'))[0]);
    if (error) throw new Error(error.message);
    return await work(url);
  } finally {
    service.kill();
    await ended;
    rmSync(state, { recursive: true });
  }
}

export async function call(url, body) {
  const reply = await fetch(url, { method: body ? 'POST' : 'GET', body });
  if (!reply.ok) throw new Error(`${url}: ${reply.status} ${await reply.text()}`);
  return reply.json();
}

/** Gives the stack's URL once it is complete. */
export async function create(url, body) {
  const { href } = (await call(`${url}/stacks`, body)).stack.links[0];
  for (;;) {
    const { stack } = await call(`${href}?resolve_outputs=false`);
    if (stack.stack_status === 'CREATE_COMPLETE') return href;
    if (stack.stack_status !== 'CREATE_IN_PROGRESS') throw new Error(stack.stack_status_reason);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
