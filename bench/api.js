#!/usr/bin/env node
// Times a stack's life through the Heat REST API, on any engine that serves it. Prints one JSON line a workload.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { workloads } from './workloads.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { url: { type: 'string' }, token: { type: 'string' }, timeout: { type: 'string', default: '1800' } },
});
if (!flags.url || positionals.length === 0) {
  console.error(
    `usage: api.js --url http://127.0.0.1:8004/v1/PROJECT [--token T] [--timeout S] {${Object.keys(workloads)}}:SIZE...`,
  );
  process.exit(2);
}

async function call(method, path, body) {
  const reply = await fetch(flags.url + path, {
    method,
    headers: {
      accept: 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...(flags.token && { 'x-auth-token': flags.token }),
    },
    body: body && JSON.stringify(body),
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text.slice(0, 300)}`);
  return reply.headers.get('content-type')?.includes('json') && text ? JSON.parse(text) : undefined;
}

/** Polls at a twentieth of the time elapsed, so waiting adds at most 5% and little load. */
async function settle(path, status, description) {
  const started = performance.now();
  for (;;) {
    const { stack } = await call('GET', `${path}?resolve_outputs=false`);
    if (stack.stack_status === status && (!description || stack.description === description)) return;
    if (stack.stack_status.endsWith('FAILED')) throw new Error(`${stack.stack_status}: ${stack.stack_status_reason}`);
    const elapsed = performance.now() - started;
    if (elapsed > flags.timeout * 1000) throw new Error(`no ${status} in ${flags.timeout} s`);
    await sleep(Math.max(2, elapsed / 20));
  }
}

async function timed(work) {
  const started = performance.now();
  await work();
  return Number(((performance.now() - started) / 1000).toFixed(3));
}

async function measure(kind, size) {
  const stack_name = `bench-${randomUUID().slice(0, 8)}`;
  const figures = { workload: `${kind}:${size}` };
  let path;

  async function step(name, revision, status, send) {
    const { template, files, expect } = workloads[kind](size, revision);
    // The description tells this step's COMPLETE from the previous step's.
    const body = { template: { ...template, description: name }, files };
    figures[name] = await timed(async () => {
      await send(body);
      await settle(path, status, name);
    });
    const { output } = await call('GET', `${path}/outputs/last`);
    if (output.output_value !== expect) throw new Error(`${name}: output ${output.output_value}, expected ${expect}`);
  }

  await step('create', 0, 'CREATE_COMPLETE', async (body) => {
    path = `/stacks/${stack_name}/${(await call('POST', '/stacks', { stack_name, ...body })).stack.id}`;
  });
  await step('unchanged', 0, 'UPDATE_COMPLETE', (body) => call('PUT', path, body));
  await step('one_change', 1, 'UPDATE_COMPLETE', (body) => call('PUT', path, body));
  figures.list = await timed(async () => {
    const { resources } = await call('GET', `${path}/resources?nested_depth=3`);
    const complete = resources.filter((r) => r.resource_status.endsWith('COMPLETE')).length;
    if (complete < size) throw new Error(`${complete} complete resources, expected ${size} or more`);
  });
  figures.delete = await timed(async () => {
    await call('DELETE', path);
    await settle(path, 'DELETE_COMPLETE');
  });
  return figures;
}

for (const spec of positionals) {
  const [kind, size] = spec.split(':');
  console.log(JSON.stringify(await measure(kind, Number(size))));
}
