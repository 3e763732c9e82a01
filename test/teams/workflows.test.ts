// Runs the `convect` commands of the example's workflows. Each job has an empty folder, and shares only the state.
import { exec } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { afterAll, expect, test } from 'vitest';
import { COMMAND } from '../api/support.js';
import { startWorld } from '../shared-state/world.js';

const EXAMPLE = fileURLToPath(new URL('../../examples/team/', import.meta.url));
const PASSWORD = 'tr0ub4dor-and-3';
const read = (...path) => readFileSync(join(...path), 'utf8');
const own = (lines) => lines.filter((line) => line?.startsWith('npx convect ')).join(' && ');

const github = load(read(EXAMPLE, '.github/workflows/convect.yml')).jobs;
const gitlab = load(read(EXAMPLE, '.gitlab-ci.yml'));
const commandOf = (job) => own(github[job].steps.map(({ run }) => run));

const world = await startWorld();
afterAll(() => world.close());
const state = world.newState();
const published = [];

async function job(command, { edits = {}, plans, env: more } = {}) {
  const cwd = mkdtempSync(join(world.scratch, 'job-'));
  cpSync(EXAMPLE, cwd, { recursive: true });
  for (const [file, [old, next]] of Object.entries(edits))
    writeFileSync(join(cwd, file), read(cwd, file).replace(old, next));
  if (plans) cpSync(join(plans.cwd, 'plans'), join(cwd, 'plans'), { recursive: true });
  const env = { ...(await world.machine()), CONVECT_STATE: state, ...more };
  const { cloud } = JSON.parse(read(env.OS_CLIENT_CONFIG_FILE)).clouds;
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, JSON.stringify({ clouds: { dev: cloud, prod: cloud } }));
  const line = command.replaceAll('npx convect', `"${process.execPath}" "${COMMAND}"`);
  const result = await new Promise((resolve) => {
    exec(line, { cwd, env }, (error, stdout, stderr) => resolve({ cwd, code: error?.code ?? 0, log: stdout + stderr }));
  });
  published.push(result.log);
  return result;
}

async function pullRequest(edits) {
  const planned = await job(commandOf('plan'), { edits, env: { CONVECT_PARAM_db_password: PASSWORD } });
  expect(planned.code, planned.log).toBe(0);
  const comment = read(planned.cwd, 'plan.md');
  published.push(comment, ...readdirSync(join(planned.cwd, 'plans')).map((file) => read(planned.cwd, 'plans', file)));
  return { comment, merge: () => job(commandOf('apply'), { edits, plans: planned }) };
}

const servers = async () => (await world.sandbox.list('servers')).map(({ name }) => name).sort();

test('both workflows run the same commands, which the guide shows', () => {
  for (const name of ['plan', 'apply']) expect(own(gitlab[name].script)).toBe(commandOf(name));
  const guide = read(EXAMPLE, '../../docs/teams.md');
  for (const name of ['plan', 'apply']) expect(guide).toContain(commandOf(name).replace('npx ', ''));
});

test('a merge applies the plan of its pull request, unless another merge came between', {
  timeout: 300_000,
}, async () => {
  const first = await pullRequest();
  expect(first.comment).toMatch(/network-dev[\s\S]*app-dev[\s\S]*web\/a[\s\S]*network-prod[\s\S]*app-prod/);
  expect(await servers()).toEqual([]);
  const merged = await first.merge();
  expect(merged.code, merged.log).toBe(0);
  expect(await servers()).toEqual(['web-a', 'web-a', 'web-b']);

  const slow = await pullRequest({ 'prod.yaml': ['a: {}, ', ''] });
  const quick = await pullRequest({ 'dev.yaml': ['a: {}', 'a: {}, c: {}'] });
  expect((await quick.merge()).code).toBe(0);
  expect(await slow.merge()).toMatchObject({ code: 1, log: expect.stringContaining('is stale') });
  expect(await quick.merge()).toMatchObject({ code: 0, log: expect.stringContaining('applied already') });
  expect(await servers()).toEqual(['web-a', 'web-a', 'web-b', 'web-c']);

  const down = await job('npx convect down --all --yes');
  expect(down).toMatchObject({
    code: 1,
    log: expect.stringMatching(/Stopped at app-prod[\s\S]*protected in it: data/),
  });

  const encoded = Buffer.from(PASSWORD).toString('base64');
  for (const text of [...published, ...world.mock.objects.values()].map(String)) {
    expect(text).not.toContain(PASSWORD);
    expect(text).not.toContain(encoded);
  }
});
