// The fault suite. Run it with .ci/faults; docs/faults.md describes it.
import { mkdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { CLOUD_FAULTS } from './cloud-faults.js';
import { POSTGRES_FAULTS, SQLITE_FAULTS } from './database-faults.js';
import { FREEZES, PROCESS_FAULTS } from './process-faults.js';
import { runRounds } from './rounds.js';
import { Tally } from './tally.js';
import { startCluster, startOnSqlite } from './world.js';

const NUMBERS = { seed: 1, faults: 0, stacks: 6, round: 90, takeover: Number.POSITIVE_INFINITY, port: 15_500 };

function readOptions() {
  const names = ['scratch', 'logs', ...Object.keys(NUMBERS)];
  const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) });
  for (const [name, fallback] of Object.entries(NUMBERS)) {
    values[name] = Number(values[name] ?? fallback);
    if (!(values[name] >= 0)) throw new Error(`--${name} takes a number.`);
  }
  return values;
}

const options = readOptions();
const tally = new Tally();
if (options.logs) mkdirSync(options.logs, { recursive: true });
// Exiting is what kills the processes that are left.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

async function onSqlite() {
  const lanes = [{ faults: SQLITE_FAULTS, pause: [1000, 2000] }];
  await runRounds(await startOnSqlite(options, tally), { lanes, stacks: 2, seconds: options.round, faults: 0 });
}

async function onPostgres() {
  const lanes = [
    { faults: PROCESS_FAULTS, pause: [300, 2000] },
    { faults: FREEZES, pause: [1000, 6000] },
    { faults: POSTGRES_FAULTS, pause: [3000, 12_000] },
    { faults: CLOUD_FAULTS, pause: [3000, 10_000] },
  ];
  const { stacks, round: seconds, faults } = options;
  await runRounds(await startCluster(options, tally), { lanes, stacks, seconds, faults });
}

await Promise.all([onSqlite(), onPostgres()]).catch((error) => tally.check(false, error.stack));
tally.say('Done.');
tally.report();
process.exit(tally.violations.size > 0 ? 1 : 0);
