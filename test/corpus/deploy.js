// Each deployable template of the corpus must go up, have an empty plan and no drift, and come down.
// Usage: deploy.js [--cloud NAME] [--jobs N] [PART OF A PATH]
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { startSandbox, useCloud } from '../../dist/testing.js';
import { Tally } from '../support/tally.js';
import { CORPUS, describe, errorsIn, load } from './support.js';

const KEY_PAIR = 'lab';

const { values: flags, positionals } = parseArgs({
  options: { cloud: { type: 'string' }, jobs: { type: 'string', default: '6' } },
  allowPositionals: true,
});
const target = flags.cloud ? await useCloud(flags.cloud) : await startSandbox();
const { stacks } = target;
const tally = new Tally();

/** The entries use a key pair of this name. If it is made here, it goes with the other stacks. */
async function provideKeyPair() {
  const listed = await (await target.session()).service('compute').list('/os-keypairs', 'keypairs');
  if (listed.some(({ keypair }) => keypair.name === KEY_PAIR)) return;
  const key = { type: 'OS::Nova::KeyPair', properties: { name: KEY_PAIR } };
  await target.up('key', { heat_template_version: '2021-04-16', resources: { key } });
}

async function faultsOfLife(name, goal, approval) {
  const { status, reason } = await target.wait(await stacks.up(name, goal, { approval }));
  const faults = [];
  if (status === 'CREATE_COMPLETE') {
    for (const [what, asked] of Object.entries({ plan: goal, drift: { repair: true } })) {
      const { changes, diagnostics } = await stacks.plan(name, asked);
      faults.push(...errorsIn(diagnostics).map(describe));
      faults.push(...changes.map((change) => `Its ${what} would ${change.action} ${change.path}: ${change.reason}`));
    }
  } else faults.push(`${status}: ${reason}`);
  const deleted = await target.down(name);
  return deleted.status === 'DELETE_COMPLETE' ? faults : [...faults, `${deleted.status}: ${deleted.reason}`];
}

async function deploy({ template, environment, parameters }) {
  const name = `corpus-${randomUUID().slice(0, 8)}`;
  const goal = { input: { ...(await load(template, environment)), parameters } };
  const { diagnostics, approval } = await stacks.plan(name, goal);
  const errors = errorsIn(diagnostics);
  tally.judge(template, errors.length > 0 ? errors.map(describe) : await faultsOfLife(name, goal, approval));
}

try {
  await provideKeyPair();
  const entries = JSON.parse(readFileSync(`${CORPUS}deployable.json`, 'utf8'));
  await pLimit(Number(flags.jobs)).map(
    entries.filter(({ template }) => template.includes(positionals[0] ?? '')),
    (entry) => deploy(entry).catch((error) => tally.judge(entry.template, [error.message])),
  );
} finally {
  await target.close();
}
tally.finish();
