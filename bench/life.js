#!/usr/bin/env node
// Times a stack's life with the workloads of workloads.js, on Convect and its peers, and prints the ratios.
// Usage: [TOFU=PATH] node bench/life.js [--heat] [WORKLOAD:SIZE...]. With --heat it starts the lab, which must be down.
import { execFileSync, spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { inProject, lifeOn, median, secondsOf, withService } from './support.js';

const RUNS = 5;
const MOST_SECONDS_TO_REPEAT = 60;
const LAB = inProject('lab/lab');
const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { heat: { type: 'boolean' } } });
const workloads = positionals.length > 0 ? positionals : ['chain:100', 'wide:1000', 'chain:1000', 'nested:1000'];

/** Each workload runs on the faster of Heat's two engines for its shape. A chain of 1,000 would take too long. */
async function onHeat() {
  const engines = { true: ['chain:100'], false: ['wide:1000', 'nested:1000'] };
  const seconds = new Map();
  for (const [converges, suited] of Object.entries(engines)) {
    const wanted = suited.filter((workload) => workloads.includes(workload));
    if (wanted.length === 0) continue;
    try {
      const env = { ...process.env, OS_DEFAULT__CONVERGENCE_ENGINE: converges };
      execFileSync(LAB, ['up', 'heat'], { env, stdio: ['ignore', 2, 2] });
      const times = await secondsOf(
        LAB,
        'exec',
        inProject('lab/with-token'),
        '18004',
        'node',
        inProject('bench/api.js'),
        ...wanted,
      );
      for (const [index, workload] of wanted.entries()) seconds.set(workload, times[index]);
    } finally {
      execFileSync(LAB, ['down'], { stdio: ['ignore', 2, 2] });
    }
  }
  return seconds;
}

/** OpenTofu takes turns with Convect, so that a slow spell of the machine falls on both. */
async function onConvectAndTofu(workload) {
  const hasTofu = process.env.TOFU && workload.endsWith(':1000');
  const [runs, tofu] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    runs.push(await withService((url) => lifeOn(url, workload, workload, workload)));
    if (hasTofu && (run === 0 || tofu[0] <= MOST_SECONDS_TO_REPEAT))
      tofu.push(...(await secondsOf(process.execPath, inProject('bench/opentofu.js'), workload)));
  }
  const first = median(runs.map(([seconds]) => seconds));
  return { workload, first, later: median(runs.flatMap(([, ...next]) => next)), tofu: median(tofu) };
}

if (flags.heat && spawnSync(LAB, ['exec', 'true']).status === 0)
  throw new Error('A lab is running. Take it down first.');
const rows = [];
for (const workload of workloads) rows.push(await onConvectAndTofu(workload));
const heat = flags.heat ? await onHeat() : new Map();
console.log('| Workload | Convect, first | Convect, later | OpenTofu | Heat |\n|---|--:|--:|--:|--:|');
for (const { workload, first, later, tofu } of rows) {
  const peers = [tofu, heat.get(workload)].map((peer) =>
    peer ? `${peer.toFixed(1)} (${Math.floor(peer / first)}×, ${Math.floor(peer / later)}×)` : '',
  );
  console.log(`| \`${workload}\` | ${first.toFixed(3)} | ${later.toFixed(3)} | ${peers.join(' | ')} |`);
}
