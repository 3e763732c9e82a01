#!/usr/bin/env node
// Runs the promise cases. Usage: run.mjs [--only TEXT] [--jobs N] [--cases DIR] [GROUP...]
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { Tally } from '../support/tally.js';
import { World } from './world.mjs';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    jobs: { type: 'string', default: '1' },
    cases: { type: 'string', default: join(import.meta.dirname, 'cases') },
  },
});
if (!/^[1-9]\d*$/.test(flags.jobs)) {
  console.error('--jobs takes a whole number from 1.');
  process.exit(2);
}
const groups =
  positionals.length > 0 ? positionals : readdirSync(flags.cases).map((name) => name.replace(/\.mjs$/, ''));

async function faultsOf(run) {
  const world = new World();
  try {
    await world.open();
    await run(world);
    return [];
  } catch (error) {
    return [error.message.replace(/\s+/g, ' ').slice(0, 300)];
  } finally {
    world.close();
  }
}

const chosen = [];
for (const group of groups) {
  const { default: cases } = await import(resolve(flags.cases, `${group}.mjs`));
  for (const [name, run] of Object.entries(cases))
    if (name.includes(flags.only)) chosen.push([`${group}: ${name}`, run]);
}
const tally = new Tally();
await pLimit(Number(flags.jobs)).map(chosen, async ([name, run]) => tally.judge(name, await faultsOf(run)));
tally.finish();
// A failed case may leave a request or a timer behind.
process.exit();
