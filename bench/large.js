#!/usr/bin/env node
// How a stack's life and the service's memory grow from 10,000 resources to 100,000. Each runs on a fresh service.
// Usage: node bench/large.js [SHAPE...]. It exits with 1 if a target is missed.
import { lifeOn, median, peakMegabytes, withService } from './support.js';

const RUNS = 3;
const MAX_RATIO = 12;
const MAX_MEGABYTES = 1000;

const measure = (workload) => withService(async (url, pid) => [...(await lifeOn(url, workload)), peakMegabytes(pid)]);

console.log('| Shape | 10,000 | 100,000 | Ratio | Peak memory |\n|---|--:|--:|--:|--:|');
for (const shape of process.argv.length > 2 ? process.argv.slice(2) : ['wide', 'chain', 'nested']) {
  const [smallRuns, largeRuns] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    smallRuns.push(await measure(`${shape}:10000`));
    largeRuns.push(await measure(`${shape}:100000`));
  }
  const [small, large] = [smallRuns, largeRuns].map((runs) => median(runs.map(([seconds]) => seconds)));
  const megabytes = Math.max(...largeRuns.map(([, peak]) => peak));
  const figures = [
    `${small.toFixed(2)} s`,
    `${large.toFixed(1)} s`,
    (large / small).toFixed(1),
    `${Math.round(megabytes)} MB`,
  ];
  console.log(`| \`${shape}\` | ${figures.join(' | ')} |`);
  if (large / small > MAX_RATIO || megabytes > MAX_MEGABYTES) process.exitCode = 1;
}
