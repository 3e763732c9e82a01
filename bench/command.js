#!/usr/bin/env node
// The same workloads and steps through the `convect` command, each step a new process, as OpenTofu's are.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { workloads } from './workloads.js';

for (const spec of process.argv.slice(2)) {
  const [kind, size] = spec.split(':');
  const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
  const convect = (...args) => {
    const started = performance.now();
    const printed = execFileSync(
      process.env.CONVECT ?? 'convect',
      [...args, '--yes', '--json', '--state', 'state', '--cloud', 'sandbox'],
      { cwd, stdio: 'pipe', maxBuffer: 2 ** 30 },
    );
    return { seconds: Number(((performance.now() - started) / 1000).toFixed(3)), outputs: JSON.parse(printed).outputs };
  };
  const up = (revision) => {
    const { template, files = {}, expect } = workloads[kind](Number(size), revision);
    for (const [name, content] of Object.entries({ 'stack.json': JSON.stringify(template), ...files }))
      writeFileSync(join(cwd, name), content);
    const { seconds, outputs } = convect('up', 'bench', 'stack.json');
    if (outputs.last !== expect) throw new Error(`${spec}: the output is ${outputs.last}, not ${expect}`);
    return seconds;
  };
  console.log(
    JSON.stringify({
      workload: spec,
      create: up(0),
      unchanged: up(0),
      one_change: up(1),
      delete: convect('down', 'bench').seconds,
    }),
  );
  rmSync(cwd, { recursive: true });
}
