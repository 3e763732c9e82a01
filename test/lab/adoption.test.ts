// Stacks pass between the lab's Heat and Convect, and what the `openstack` command made is imported.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { useCloud } from '../../src/testing/index.js';
import { application, driftOf, FILES, handoversOf, idsOf } from '../adoption/support.js';
import { COMMAND, eventually } from '../api/support.js';
import { realCloud } from '../support/target.js';
import { attr, group, hot, os, param, ref } from '../support/templates.js';

const run = promisify(execFile);
const unique = () => `adopt-${randomUUID().slice(0, 8)}`;
const files = Object.fromEntries(Object.entries(FILES).map(([name, file]) => [name, JSON.stringify(file)]));

async function open(cloud) {
  const target = await useCloud(cloud);
  onTestFinished(() => target.close(), 120_000);
  return target;
}

async function heatOf(target) {
  const heat = (await target.session()).service('orchestration');
  const paths = [];
  async function settle(path, status) {
    const read = async () => (await heat.get(path, { query: { resolve_outputs: false } })).stack;
    await eventually(async () => (await read()).stack_status).not.toMatch(/IN_PROGRESS/);
    const { stack } = await heat.get(path);
    expect(stack.stack_status, stack.stack_status_reason).toBe(status);
    if (status === 'DELETE_COMPLETE') return undefined;
    const { resources } = await heat.get(`${path}/resources`, { query: { nested_depth: 5 } });
    const leaves = resources.filter(({ links }) => !links.some(({ rel }) => rel === 'nested'));
    return {
      ids: leaves.map((each) => each.physical_resource_id).sort(),
      outputs: Object.fromEntries(stack.outputs.map((each) => [each.output_key, each.output_value])),
    };
  }
  async function remove(path) {
    if ((await heat.get(path)).stack.stack_status === 'DELETE_COMPLETE') return;
    await heat.delete(path);
    await settle(path, 'DELETE_COMPLETE');
  }
  onTestFinished(async () => {
    for (const path of paths) {
      await remove(path);
      // Heat's abandon leaves its records of nested stacks.
      const query = { show_nested: true, owner_id: path.split('/').at(-1) };
      for (const { stack_name, id } of await heat.list('/stacks', 'stacks', { query }))
        await remove(`/stacks/${stack_name}/${id}`);
    }
  }, 120_000);
  async function start(stack_name, body) {
    paths.push(`/stacks/${stack_name}/${(await heat.post('/stacks', { stack_name, ...body })).stack.id}`);
    return paths.at(-1);
  }
  async function abandon(path) {
    const { body } = await heat.request('DELETE', `${path}/abandon`);
    await eventually(async () => (await heat.get(path)).stack.stack_status).toBe('DELETE_COMPLETE');
    return body.toString();
  }
  return { heat, start, settle, remove, abandon };
}

/** Needs no service but Heat. */
const generated = (_name, { count = 2 } = {}) =>
  hot(
    {
      words: group(count, { type: 'word.yaml' }),
      script: os('Heat::SoftwareConfig', { config: param('password') }),
      nothing: os('Heat::None'),
      tested: os('Heat::TestResource', { value: 'kept' }),
    },
    { words: attr('words', 'word'), script: attr('script', 'config'), tested: attr('tested', 'output') },
    { parameters: { password: { type: 'string', hidden: true } } },
  );
const WORD = { 'word.yaml': JSON.stringify(hot({ word: os('Heat::RandomString') }, { word: attr('word', 'value') })) };

/** The lab's Heat cannot generate a key pair, since its Nova no longer does. */
const public_key = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g';
const withGivenKey = (name, changes) => application(name, { ...changes, public_key });

test.for([
  ['generated values', generated, WORD, { count: 3 }],
  ['an application', withGivenKey, files, { count: 3, port: 80, subnet: 'spare' }],
])('%s: from Heat to Convect and back, with every id kept', async ([, template, files, changes]) => {
  const target = await open(`${realCloud}-heat`);
  const { heat, start, settle, remove, abandon } = await heatOf(target);
  const name = unique();
  const first = await start(name, { template: template(name), files, parameters: { password: 'sesame' } });
  const made = await settle(first, 'CREATE_COMPLETE');

  await handoversOf(target).adopt(name, await abandon(first));
  const adopted = await target.show(name);
  expect({ ids: Object.values(idsOf(adopted)).sort(), outputs: adopted.outputs }).toEqual(made);
  expect([await target.changes(name, template(name), { files }), await driftOf(target, name)]).toEqual([[], []]);
  const updated = await target.up(name, template(name, changes), { files });
  expect(updated.status, updated.reason).toBe('UPDATE_COMPLETE');
  const kept = { ids: Object.values(idsOf(updated)).sort(), outputs: updated.outputs };
  expect(kept.ids).toEqual(expect.arrayContaining(made.ids));

  const second = await start(name, { adopt_stack_data: (await handoversOf(target).abandon(name)).document, files });
  expect(await settle(second, 'ADOPT_COMPLETE')).toEqual(kept);
  await heat.patch(second, {});
  expect(await settle(second, 'UPDATE_COMPLETE')).toEqual(kept);
  await remove(second);
});

test('a live stack that serves guests is read without a change to it', async () => {
  const target = await open(`${realCloud}-heat`);
  const { start, settle } = await heatOf(target);
  const name = unique();
  const template = hot(
    {
      machine: os('Heat::DeployedServer', { software_config_transport: 'POLL_SERVER_HEAT' }),
      script: os('Heat::SoftwareConfig', { config: param('password') }),
      run: os('Heat::SoftwareDeployment', {
        server: ref('machine'),
        config: ref('script'),
        signal_transport: 'NO_SIGNAL',
      }),
      handle: os('Heat::WaitConditionHandle'),
      elastic: os('Heat::AutoScalingGroup', { min_size: 2, max_size: 3, resource: os('Heat::RandomString') }),
      fixed: os('Heat::ResourceGroup', {
        count: 2,
        resource_def: os('Heat::RandomString'),
        removal_policies: [{ resource_list: ['0'] }],
      }),
    },
    {
      curl: attr('handle', 'curl_cli'),
      elastic: attr('elastic', 'outputs', 'value'),
      fixed: attr('fixed', 'value'),
      script: attr('script', 'config'),
    },
    { parameters: { password: { type: 'string', hidden: true } } },
  );
  const path = await start(name, { template, parameters: { password: 'sesame' } });
  const made = await settle(path, 'CREATE_COMPLETE');
  const flags = ['--from-heat', '--state', target.runtime.folder, '--cloud', target.cloudName];
  const adopt = (...more) => run(process.execPath, [COMMAND, 'adopt', name, ...flags, ...more]);

  await expect(adopt()).rejects.toThrow('-P password=VALUE');
  const { stderr } = await adopt('-P', 'password=sesame');

  const adopted = await target.show(name);
  expect(stderr).toMatch(/machine: its guest's key was not recovered/);
  expect({ ids: Object.values(idsOf(adopted)).sort(), outputs: adopted.outputs }).toEqual(made);
  expect([await target.changes(name, template), await settle(path, 'CREATE_COMPLETE')]).toEqual([[], made]);
});

test('what the openstack command made is imported with no plan and no drift, and copies to another project', {
  timeout: 480_000,
}, async () => {
  const [target, other] = [await open(realCloud), await open(`${realCloud}-other`)];
  const name = unique();
  const openstack = async (line) =>
    (await run('openstack', ['--os-cloud', realCloud, ...line.split(' ')])).stdout.trim();
  const ID = '-f value -c id';
  const made = { volume: await openstack(`volume create --size 1 ${ID} ${name}`) };
  made.network = await openstack(`network create ${ID} ${name}`);
  made.subnet = await openstack(`subnet create --network ${name} --subnet-range 10.83.0.0/24 ${ID} ${name}`);
  made.router = await openstack(`router create --external-gateway public ${ID} ${name}`);
  await openstack(`router add subnet ${name} ${name}`);
  made.server = await openstack(`server create --image cirros --flavor m1.tiny --network ${name} --wait ${ID} ${name}`);
  made.ip = await openstack(`floating ip create ${ID} public`);
  await openstack(`server add floating ip ${name} ${made.ip}`);
  await openstack(`server add volume ${name} ${made.volume}`);

  const { folder } = target.runtime;
  const flags = ['--out', folder, '--state', folder, '--cloud', realCloud, '--id', made.server];
  await run(process.execPath, [COMMAND, 'import', name, '--ignore-heat', ...flags]);

  const template = readFileSync(join(folder, 'template.yaml'), 'utf8');
  expect(Object.values(idsOf(await target.show(name)))).toEqual(expect.arrayContaining(Object.values(made)));
  expect([await target.changes(name, template), await driftOf(target, name)]).toEqual([[], []]);

  const copy = await other.up(name, template);
  expect(copy.status, copy.reason).toBe('CREATE_COMPLETE');
  const { physicalId } = copy.resources.find(({ type }) => type === 'OS::Nova::Server');
  const cloud = await other.session();
  const { server } = await cloud.service('compute').get(`/servers/${physicalId}`);
  const [port] = await cloud.service('network').list('/ports', 'ports', { query: { device_id: physicalId } });
  expect([server.status, server['os-extended-volumes:volumes_attached'].length]).toEqual(['ACTIVE', 1]);
  expect(
    await cloud.service('network').list('/floatingips', 'floatingips', { query: { port_id: port.id } }),
  ).toHaveLength(1);
  for (const each of [other, target]) expect((await each.down(name)).status).toBe('DELETE_COMPLETE');
});
