#!/usr/bin/env node
// Times a stack's life with the workloads in ../shared/bench, and prints the table of docs/performance.md.
// Usage: [TOFU=PATH] node bench/life.js [WORKLOAD:SIZE...]. With TOFU, OpenTofu runs those of up to 1,000 resources too.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { median, withService } from './support.js';

const RUNS = 3;
const USUAL = [
  'chain:100',
  ...[1000, 10_000].flatMap((size) => ['wide', 'chain', 'nested'].map((kind) => `${kind}:${size}`)),
];

/** The seconds of each workload, over all steps but `list`. */
async function secondsOf(script, ...words) {
  const path = fileURLToPath(new URL(`../../shared/bench/${script}`, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [path, ...words]);
  const lines = stdout.trim().split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .map((steps) => steps.create + steps.unchanged + steps.one_change + steps.delete);
}

console.log('| Workload | First run | Median of the next three | OpenTofu |\n|---|--:|--:|--:|');
for (const workload of process.argv.length > 2 ? process.argv.slice(2) : USUAL) {
  const [first, ...next] = await withService((url) =>
    secondsOf('run.mjs', '--url', `${url}/v1/demo`, ...Array(RUNS + 1).fill(workload)),
  );
  const isCompared = process.env.TOFU && Number(workload.split(':')[1]) <= 1000;
  const [peer] = isCompared ? await secondsOf('opentofu.mjs', workload) : [];
  console.log(`| \`${workload}\` | ${first.toFixed(2)} | ${median(next).toFixed(2)} | ${peer?.toFixed(1) ?? ''} |`);
}
