// Inside the lab: Heat makes templates of the corpus, and Convect takes each over. Its plan against the same files must
// be empty, and its outputs Heat's. Heat's record is then retired as the command says, and Convect deletes the stack.
// Usage: adopt-from-heat.js [--all] [PART OF A PATH...]
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, parseArgs, promisify } from 'node:util';
import pLimit from 'p-limit';
import { useCloud } from '../../dist/testing.js';
import { Tally } from '../support/tally.js';
import { CORPUS, describe, errorsIn, load } from './support.js';

const CLOUD = 'lab-heat';
const KEY_PAIR = 'lab';
const COMMAND = fileURLToPath(new URL('../../bin/convect.js', import.meta.url));
const USUAL = [
  'hadoop/slave',
  'swift.yaml',
  'mongo/slave',
  'heat_2b',
  'base_template',
  'Neutron.template',
  'asg_of_stacks',
  'resource_group_index_lookup',
  'templates/network.yaml',
  'kickstart',
];

const { values: flags, positionals } = parseArgs({ options: { all: { type: 'boolean' } }, allowPositionals: true });
const target = await useCloud(CLOUD);
const { folder } = target.runtime;
const heat = (await target.session()).service('orchestration');
const run = promisify(execFile);
const tally = new Tally();

/** If it is made here, it goes with the other stacks. */
async function provideKeyPair() {
  const key = { type: 'OS::Nova::KeyPair', properties: { name: KEY_PAIR } };
  const nova = (await target.session()).service('compute');
  await nova
    .get(`/os-keypairs/${KEY_PAIR}`)
    .catch(() => target.up('key', { heat_template_version: '2021-04-16', resources: { key } }));
}

async function settled(path) {
  for (; ; await sleep(500)) {
    const { stack } = await heat.get(path);
    if (!stack.stack_status.endsWith('IN_PROGRESS')) return stack;
  }
}

/** With the real client, since it gives files other names than they have on disk. */
async function createInHeat(name, { template, environment, parameters }) {
  const given = join(folder, `${name}.json`);
  writeFileSync(given, JSON.stringify({ parameters }));
  const environments = [...(environment ? [CORPUS + environment] : []), given].flatMap((file) => ['-e', file]);
  const args = ['--os-cloud', CLOUD, 'stack', 'create', '-f', 'json', '-t', CORPUS + template, ...environments, name];
  return `/stacks/${name}/${JSON.parse((await run('openstack', args)).stdout).id}`;
}

async function faultsOfAdoption(name, path, { template, environment, parameters }) {
  const inHeat = await settled(path);
  if (inHeat.stack_status !== 'CREATE_COMPLETE') return [`In Heat: ${inHeat.stack_status_reason}`];
  const texts = Object.entries(parameters).map(
    ([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const hidden = texts
    .filter((text) => inHeat.parameters[text.split('=')[0]] === '******')
    .flatMap((text) => ['-P', text]);
  const args = [COMMAND, 'adopt', name, '--from-heat', '--json', '--cloud', CLOUD, '--state', folder, ...hidden];
  const { stdout } = await run(process.execPath, args).catch((failed) => failed);
  const { error, outputs, notices } = JSON.parse(stdout);
  if (error) return [error.message];

  const faults = inHeat.outputs
    // A signed URL is its engine's own, and the lab's Heat garbles a container's URL into b''://.
    .filter(
      ({ output_key, output_value }) =>
        !isDeepStrictEqual(outputs[output_key], output_value) && !/Signature=|^b'':/.test(output_value),
    )
    .map(
      ({ output_key, output_value }) =>
        `Its output ${output_key} was ${JSON.stringify(output_value)}, and is ${JSON.stringify(outputs[output_key])}.`,
    );
  await run('bash', ['-c', /^ *curl .*/m.exec(notices.at(-1))[0]], { env: { ...process.env, OS_CLOUD: CLOUD } });
  const retained = await settled(path);
  if (retained.stack_status !== 'UPDATE_COMPLETE') return [...faults, `In Heat: ${retained.stack_status_reason}`];
  await heat.delete(path);
  await settled(path);

  const plan = { input: { ...(await load(template, environment)), parameters } };
  for (const [what, asked] of Object.entries({ plan, drift: { repair: true } })) {
    const { changes, diagnostics } = await target.stacks.plan(name, asked);
    faults.push(...errorsIn(diagnostics).map(describe));
    faults.push(...changes.map((change) => `Its ${what} would ${change.action} ${change.path}: ${change.reason}`));
  }
  const { status, reason } = await target.down(name);
  return status === 'DELETE_COMPLETE' ? faults : [...faults, `${status}: ${reason}`];
}

async function takeOver(entry) {
  const name = `heat-${randomUUID().slice(0, 8)}`;
  const path = await createInHeat(name, entry);
  try {
    tally.judge(entry.template, await faultsOfAdoption(name, path, entry));
  } finally {
    if ((await settled(path)).stack_status !== 'DELETE_COMPLETE') await heat.delete(path).then(() => settled(path));
    const retained = await heat.list('/stacks', 'stacks', {
      query: { show_nested: true, owner_id: path.split('/').at(-1) },
    });
    for (const { stack_name, id } of retained) await heat.delete(`/stacks/${stack_name}/${id}`);
  }
}

try {
  const parts = flags.all ? [''] : positionals.length > 0 ? positionals : USUAL;
  const entries = JSON.parse(readFileSync(`${CORPUS}deployable.json`, 'utf8')).filter(({ template }) =>
    parts.some((part) => template.includes(part)),
  );
  if (await (await target.session()).hasService('compute')) await provideKeyPair();
  await pLimit(3).map(entries, (entry) =>
    takeOver(entry).catch((error) => tally.judge(entry.template, [error.message])),
  );
} finally {
  await target.close();
}
tally.finish();
