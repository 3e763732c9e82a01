// A deployment that OpenTofu has built with the real provider is adopted. TOFU and TOFU_PLUGINS are as in bench/README.md.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { COUNTERPARTS } from '../../src/terraform/index.js';
import { useCloud } from '../../src/testing/index.js';
import { driftOf } from '../adoption/support.js';
import { COMMAND, folderWith } from '../api/support.js';
import { realCloud } from '../support/target.js';
import { brief } from '../support/templates.js';

const { TOFU, TOFU_PLUGINS } = process.env;

const LISTS = {
  network: ['networks', 'subnets', 'ports', 'routers', 'floatingips', 'security-groups'],
  compute: ['servers'],
  'block-storage': ['volumes'],
  'load-balancer': ['lbaas/loadbalancers', 'lbaas/listeners', 'lbaas/pools', 'lbaas/healthmonitors'],
};

/** The paths of all that the project has. */
async function inventory(target) {
  const session = await target.session();
  const lists = Object.entries(LISTS).flatMap(([service, paths]) =>
    paths.map(async (path) => {
      const items = await session.service(service).list(`/${path}`, path.replace(/.*\//, '').replace('-', '_'));
      return items.map((item) => ({ service, path: `/${path}/${item.id}`, text: JSON.stringify(item) }));
    }),
  );
  return (await Promise.all(lists)).flat();
}

/** Deletes the stack. Nothing that is one of its resources, or that mentions one, may be left. */
async function expectCleanDown(target, name) {
  const ids = (await target.show(name)).resources.flatMap(
    ({ physicalId }) => physicalId?.match(/^[\da-f-]{36}$/) ?? [],
  );
  const own = (await inventory(target)).filter(({ text }) => ids.some((id) => text.includes(id)));
  expect(own.length).toBeGreaterThan(20);
  const { status, reason } = await target.down(name);
  expect(status, reason).toBe('DELETE_COMPLETE');
  const session = await target.session();
  for (const { service, path } of own)
    expect(await unlessGone(session.service(service).get(path)), path).toBeUndefined();
}

test.runIf(TOFU)(
  'what OpenTofu built has no plan and no drift, takes an edit in place, is copied, and is deleted',
  async () => {
    const cwd = folderWith({});
    cpSync(new URL('terraform', import.meta.url), cwd, { recursive: true });
    const run = (...[program, ...words]) =>
      promisify(execFile)(program, words, { cwd, env: { ...process.env, OS_CLOUD: realCloud }, maxBuffer: 2 ** 26 });
    await run(TOFU, 'init', `-plugin-dir=${TOFU_PLUGINS}`);
    const [provider] = Object.values(
      JSON.parse((await run(TOFU, 'providers', 'schema', '-json')).stdout).provider_schemas,
    );
    expect(Object.keys(provider.resource_schemas).filter((type) => !COUNTERPARTS.has(type))).toEqual([]);
    onTestFinished(() => run(TOFU, 'destroy', '-auto-approve'), 600_000);
    await run(TOFU, 'apply', '-auto-approve');
    writeFileSync(join(cwd, 'shown.json'), (await run(TOFU, 'show', '-json')).stdout);

    const [target, other] = [await useCloud(realCloud), await useCloud(`${realCloud}-other`)];
    onTestFinished(() => Promise.all([target.close(), other.close()]), 300_000);
    async function adopt(state, out, ...flags) {
      const words = [
        'adopt',
        'tofu',
        '--from-terraform',
        state,
        '--out',
        out,
        '--state',
        target.runtime.folder,
        '--json',
      ];
      const { stdout } = await run(process.execPath, COMMAND, ...words, ...flags);
      const files = readdirSync(join(cwd, out)).map((file) => [file, readFileSync(join(cwd, out, file), 'utf8')]);
      return { ...JSON.parse(stdout), files: Object.fromEntries(files) };
    }
    await expect(adopt('shown.json', 'foreign', '--cloud', `${realCloud}-other`)).rejects.toThrow();
    const shown = await adopt('shown.json', 'dry', '--dry-run');
    const { files, taken, left } = await adopt('terraform.tfstate', 'real');
    await run(TOFU, 'state', 'rm', ...taken);
    expect([files, left]).toEqual([shown.files, []]);
    expect(Object.keys(files).sort()).toEqual(['app.yaml', 'net.yaml', 'template.yaml']);
    expect(JSON.stringify(files)).not.toMatch(/planted|[\da-f]{8}-[\da-f]{4}-/);
    expect((await run(TOFU, 'state', 'list')).stdout).not.toMatch(/^(?!.*data\.)./m);

    const convect = async (command) => {
      const words = [command, 'tofu', 'real/template.yaml', '--state', target.runtime.folder, '--json'];
      return JSON.parse((await run(process.execPath, COMMAND, ...words)).stdout);
    };
    expect([(await convect('plan')).changes, await driftOf(target, 'tofu')]).toEqual([[], []]);
    const before = (await target.show('tofu')).resources;
    const edited = files['template.yaml'].replace('tofu-web-%', 'renamed-%').replace('delay: 5', 'delay: 7');
    writeFileSync(join(cwd, 'real/template.yaml'), edited);
    expect(brief((await convect('plan')).changes).filter((change) => !/^update .*[^?]$/.test(change))).toEqual([]);
    await convect('up');
    const updated = await target.show('tofu');
    expect(updated.status, updated.reason).toBe('UPDATE_COMPLETE');
    expect(updated.resources.map((each) => each.physicalId)).toEqual(before.map((each) => each.physicalId));
    expect((await inventory(target)).filter(({ text }) => /"renamed-\d"|"delay":7/.test(text))).toHaveLength(3);

    const copy = await other.up('copy', edited, { files, parameters: { app_blue_server_token: 'another' } });
    expect([copy.status, await driftOf(other, 'copy')], copy.reason).toEqual(['CREATE_COMPLETE', []]);
    expect(copy.resources.map(({ path }) => path).sort()).toEqual(before.map(({ path }) => path).sort());
    expect(copy.outputs.url).not.toBe(updated.outputs.url);
    await Promise.all([expectCleanDown(other, 'copy'), expectCleanDown(target, 'tofu')]);
  },
  1_200_000,
);
