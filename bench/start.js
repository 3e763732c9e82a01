#!/usr/bin/env node
// How long small commands take, beside `node -e 0`. Usage: node bench/start.js. It exits with 1 if a target is missed.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inProject, median } from './support.js';
import { workloads } from './workloads.js';

const RUNS = 15;
const convect = (...words) => [inProject('bin/convect.js'), ...words, '--state', 'state'];
const COMMANDS = {
  node: { words: ['-e', '0'], maxRatio: 1 },
  up: { words: convect('up', 'bench', 'stack.json', '--yes', '--cloud', 'sandbox'), maxRatio: 4 },
  list: { words: convect('list'), maxRatio: 3 },
  validate: { words: convect('validate', 'stack.json'), maxRatio: 3 },
};

const times = Object.fromEntries(Object.keys(COMMANDS).map((name) => [name, []]));
for (let run = 0; run < RUNS; run++) {
  const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
  writeFileSync(join(cwd, 'stack.json'), JSON.stringify(workloads.wide(10, 0).template));
  for (const [name, { words }] of Object.entries(COMMANDS)) {
    const started = performance.now();
    execFileSync(process.execPath, words, { cwd, stdio: 'pipe' });
    times[name].push(performance.now() - started);
  }
  rmSync(cwd, { recursive: true });
}
for (const [command, { maxRatio }] of Object.entries(COMMANDS)) {
  const ratio = median(times[command]) / median(times.node);
  console.log(JSON.stringify({ command, ms: Math.round(median(times[command])), ratio: Number(ratio.toFixed(2)) }));
  if (ratio > maxRatio) process.exitCode = 1;
}
