// Takes stacks of real types through random edits, commands and protections, behind a gateway that sometimes lies.
// What was lost is read from the cloud alone, so the engine's own idea of it is not trusted.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { localAccess, runnerFor } from '../../src/app/index.js';
import { Refusal } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { group, hot, os, ref } from '../support/templates.js';

const RUNS = Number(process.env.CONVECT_TEST_RUNS ?? 12);
const SEED = Number(process.env.CONVECT_TEST_SEED ?? 16);

const SETTINGS = {
  server: ['image', 'own disk', 'stack volume', 'absent'],
  image: ['cirros', 'debian'],
  userData: ['one', 'two'],
  userDataPolicy: ['REPLACE', 'REBUILD'],
  flavor: ['m1.tiny', 'm1.small'],
  volume: ['present', 'retained', 'from image', 'renamed', 'absent'],
  key: ['saved', 'unsaved', 'absent'],
  members: [0, 1, 2],
  keys: ['', 'a', 'b', 'ab'],
  parts: ['one', 'two', 'absent'],
  nodes: [1, 2],
  guarded: ['', '', '', 'server', 'data', 'keyed', 'database', 'nodes'],
  order: [undefined, 'create_first', 'delete_first'],
  ignore: [[], [], ['image'], ['user_data', 'flavor']],
};
const PATHS = [
  'server',
  'root',
  'data',
  'key',
  'members',
  'members/0',
  'members/1',
  'keyed/a',
  'object',
  'image',
  'credential',
  'cluster',
];

/** What other services keep. Each is replaced when `parts` changes. */
function partsOf(name, { parts, nodes }, lifecycle) {
  const holders = {
    bucket: os('Swift::Container', { name }),
    instance: os('Trove::Instance', { flavor: 'm1.tiny', size: 1 }),
    kind: os('Magnum::ClusterTemplate', { coe: 'kubernetes', image: 'cirros', external_network: 'public' }),
    cluster: os('Magnum::Cluster', { cluster_template: ref('kind'), node_count: nodes }),
  };
  if (parts === 'absent') return holders;
  return {
    ...holders,
    object: os('Swift::Object', { container: ref('bucket'), name: parts, content: parts }),
    database: os('Trove::Database', { instance: ref('instance'), name: parts }, { lifecycle: lifecycle('database') }),
    nodes: os(
      'Magnum::NodeGroup',
      { cluster: ref('cluster'), role: parts, node_count: nodes },
      { lifecycle: lifecycle('nodes') },
    ),
    image: os('Glance::UploadedImage', { data: btoa(parts), disk_format: 'raw', container_format: 'bare' }),
    credential: os('Keystone::ApplicationCredential', { description: parts }),
    [`keys ${parts}`]: os('Keystone::EC2Credential'),
  };
}

function templateOf(name, settings) {
  const disk = { boot_index: 0, delete_on_termination: true };
  const boot = {
    image: { image: settings.image },
    'own disk': { block_device_mapping_v2: [{ ...disk, image: settings.image, volume_size: 1 }] },
    'stack volume': { block_device_mapping_v2: [{ ...disk, volume_id: ref('root') }] },
  }[settings.server];
  const server = os('Nova::Server', {
    ...boot,
    flavor: settings.flavor,
    networks: [{ allocate_network: 'none' }],
    user_data: settings.userData,
    user_data_format: 'RAW',
    ...(boot?.image && { user_data_update_policy: settings.userDataPolicy }),
  });
  const volume = os(
    'Cinder::Volume',
    { size: 1, ...(settings.volume === 'from image' && { image: 'cirros' }) },
    settings.volume === 'retained' ? { deletion_policy: 'Retain' } : {},
  );
  // An explicit "false" lifts protection, so a resource that is not guarded says that.
  const lifecycle = (path, more) => ({ protect: settings.guarded === path, replace: settings.order, ...more });
  const members = Object.fromEntries([...settings.keys].map((key) => [key, {}]));
  server.lifecycle = lifecycle('server', { ignore: settings.ignore });
  volume.lifecycle = lifecycle(settings.volume === 'renamed' ? 'other' : 'data');
  return hot({
    ...partsOf(name, settings, lifecycle),
    keyed: {
      type: 'Convect::KeyedGroup',
      properties: { resource_def: os('Cinder::Volume', { size: 1 }), members },
      update_policy: { rolling_update: {} },
      lifecycle: lifecycle('keyed'),
    },
    ...(boot && { server }),
    ...(settings.server === 'stack volume' && { root: os('Cinder::Volume', { size: 1, image: 'cirros' }) }),
    ...(settings.volume !== 'absent' && { [settings.volume === 'renamed' ? 'other' : 'data']: volume }),
    ...(settings.key !== 'absent' && {
      key: os('Nova::KeyPair', { name, save_private_key: settings.key === 'saved' }),
    }),
    members: group(settings.members, os('Cinder::Volume', { size: 1 })),
  });
}

const choices = Object.fromEntries(Object.entries(SETTINGS).map(([key, values]) => [key, fc.constantFrom(...values)]));
const lie = fc.record({
  service: fc.constantFrom(
    '/compute',
    '/volume',
    '/compute',
    '/volume',
    '/database',
    '/container-infra',
    '/object-store',
  ),
  skip: fc.nat(3),
  count: fc.integer({ min: 1, max: 3 }),
  reply: fc.constantFrom(
    { status: 404, headers: { 'content-type': 'text/html' }, body: '<h1>404 Not Found</h1>' },
    { status: 404, body: { message: 'no Route matched with those values' } },
    { status: 200, body: {} },
  ),
});
const command = fc.record({
  kind: fc.constantFrom(
    ...['edit', 'edit', 'edit', 'edit', 'same', 'protect', 'protect', 'unprotect', 'mark', 'stop and check'],
    ...['repair', 'repair', 'rollback', 'snapshot', 'restore', 'down', 'unapproved edit', 'unapproved down'],
  ),
  edit: fc.record(choices),
  keys: fc.subarray(Object.keys(SETTINGS), { minLength: 1, maxLength: 2 }),
  path: fc.constantFrom(...PATHS),
  lie: fc.option(lie, { freq: 2 }),
});

const sandbox = await startSandbox();
const { cloud, stacks } = sandbox;
afterAll(() => sandbox.close());
const seen = { losses: 0, refusals: 0, lies: 0 };

/** A node goes by the id of its group, or of its cluster if it is in a default group, and its number. */
const nodesOf = ({ id, cluster_id, is_default, role, node_count }) =>
  Array.from({ length: node_count }, (_, number) => [`${is_default ? cluster_id : id}#${role} ${number}`, 'there']);

/** Each volume, disk, key, object, database, image, credential and node of the cloud, by id, with a text that changes when its contents are lost. */
function assets(erasures) {
  const contents = ({ id }) => [id, `erased ${erasures.get(id) ?? 0} times`];
  return new Map([
    ...cloud.list('volumes').map(contents),
    ...cloud.list('servers').map(contents),
    // The images that have names are the cloud's own, and those of snapshots.
    ...cloud
      .list('images')
      .filter(({ name }) => !name)
      .map(contents),
    ...cloud.list('application_credentials').map(contents),
    ...cloud.list('credentials').map(({ blob }) => [JSON.parse(blob).access, blob]),
    ...cloud.list('swift_objects').map(({ id, hash }) => [id.replace(/^[^/]*\//, ''), hash]),
    ...cloud
      .list('database_instances')
      .flatMap(({ id, databases }) => databases.map(({ name }) => [`${id}/${name}`, 'there'])),
    ...cloud.list('nodegroups').flatMap(nodesOf),
    ...cloud.list('keypairs').map(({ name, public_key }) => [name, public_key]),
  ]);
}

function watchErasures(erasures) {
  return cloud.intercept(async ({ path, body }, proceed) => {
    const reply = await proceed();
    const id = body?.rebuild ? path.split('/').at(-2) : body?.restore?.volume_id;
    if (id && reply.status < 300) erasures.set(id, (erasures.get(id) ?? 0) + 1);
    return reply;
  });
}

function tellLies({ service, skip, count, reply }) {
  let reads = 0;
  return cloud.intercept(({ method, path }) => {
    if (method !== 'GET' || !path.startsWith(service) || ++reads <= skip || reads > skip + count) return undefined;
    seen.lies++;
    return reply;
  });
}

class Life {
  erasures = new Map();
  /** By asset, the path of the resource that had it. */
  paths = new Map();
  protectedPaths = new Set();
  /** The resource that the template protected when it was last applied in full. */
  guarded = '';
  marked = false;
  status = '';

  constructor(name, settings) {
    Object.assign(this, { name, settings });
  }

  async finish(started) {
    await sandbox.runtime.supervisor.released(started.id);
    this.status = (await stacks.show(started.id, { outputs: false })).status;
  }

  /** Plans as the command line does, approves what is shown, and applies it. Gives the changes that were shown. */
  async approve(target) {
    const { valid, changes, approval } = await stacks.plan(this.name, target);
    if (!valid) throw new Refusal('invalid', 'The plan has errors.');
    this.shown = changes;
    await this.finish(
      await (target.delete ? stacks.down(this.name, { approval }) : stacks.up(this.name, target, { approval })),
    );
  }

  get input() {
    return { input: testInput(templateOf(this.name, this.settings)) };
  }

  async run({ kind, edit, keys, path }) {
    const { name } = this;
    if (kind.endsWith('edit')) for (const key of keys) this.settings = { ...this.settings, [key]: edit[key] };
    if (kind === 'edit' || kind === 'same') return this.approve(this.input);
    if (kind === 'repair') return this.approve({ repair: true });
    if (kind === 'rollback') return this.approve({ rollbackTo: null });
    if (kind === 'restore') return this.approve({ snapshot: 'saved' });
    if (kind === 'down') return this.approve({ delete: true });
    if (kind === 'unapproved edit') return this.finish(await stacks.up(name, this.input));
    if (kind === 'unapproved down') return this.finish(await stacks.down(name));
    if (kind === 'snapshot') return this.finish(await stacks.takeSnapshot(name, 'saved'));
    if (kind === 'mark') return stacks.markHealth(name, path, true);
    if (kind === 'stop and check') {
      const id = (await stacks.resources(name)).find((each) => each.path === 'server')?.physical_id;
      const compute = (await sandbox.session()).service('compute');
      if (id) await compute.post(`/servers/${id}/action`, { 'os-stop': null }).catch(() => {});
      return this.finish(await stacks.act(name, 'CHECK'));
    }
    this.protectedPaths = new Set((await stacks.protect(name, [path], kind === 'protect')).resources);
  }

  noteGuarded() {
    const { guarded } = this.settings;
    this.guarded = guarded in templateOf(this.name, this.settings).resources ? guarded : '';
  }

  async notePaths() {
    for (const { path, physical_id } of await stacks.resources(this.name)) this.paths.set(physical_id, path);
    // A volume that Nova made for a server is that server's.
    for (const { id, attachments } of cloud.list('volumes'))
      if (!this.paths.has(id) && attachments[0]) this.paths.set(id, this.paths.get(attachments[0].server_id));
  }

  async step(given) {
    await this.notePaths();
    const before = assets(this.erasures);
    this.shown = [];
    const { guarded } = this;
    this.status = '';
    const stopLying = given.lie && tellLies(given.lie);
    await this.run(given)
      .catch((error) => {
        if (!(error instanceof Refusal) && error.constructor.name !== 'CloudUnavailable') throw error;
        if (this.protectedPaths.size > 0) seen.refusals++;
      })
      .finally(() => stopLying?.());

    const isUp = ['edit', 'same', 'unapproved edit'].includes(given.kind);
    const isLifted = ['rollback', 'restore'].includes(given.kind) || (isUp && this.settings.guarded !== guarded);
    if (isLifted) this.guarded = '';
    const stillGuarded = this.guarded ? [guarded] : [];
    if (isUp && this.status === 'UPDATE_COMPLETE') this.noteGuarded();

    const after = assets(this.erasures);
    for (const id of [...before.keys()].filter((each) => after.get(each) !== before.get(each))) {
      const path = this.paths.get(id.split('#')[0]);
      const about = `"${given.kind}" lost ${path} (${id})`;
      seen.losses++;
      expect(
        [...this.protectedPaths, ...stillGuarded].filter((each) => `${path}/`.startsWith(`${each}/`)),
        about,
      ).toEqual([]);
      if (given.kind.startsWith('unapproved')) continue;
      const isShown = ({ impact, cascades = [], ...change }) =>
        impact === 'data' && (change.path === path || cascades.some(({ physicalId }) => physicalId === id));
      expect(this.shown.some(isShown), `${about}, which its plan did not show`).toBe(true);
    }
  }

  async end() {
    if (this.status === 'DELETE_COMPLETE') return;
    if (this.protectedPaths.size > 0) await stacks.protect(this.name, [...this.protectedPaths], false);
    await runnerFor(sandbox.runtime, localAccess(sandbox.runtime))('dropTemplateProtection', { stack: this.name });
    const { status, reason } = await sandbox.down(this.name);
    expect(status, reason).toBe('DELETE_COMPLETE');
  }
}

test('nothing is lost unless an approved plan showed it as a loss of data, and nothing protected is ever lost', {
  timeout: RUNS * 20_000,
}, async () => {
  let count = 0;
  const lives = fc.asyncProperty(
    fc.record(choices),
    fc.array(command, { minLength: 5, maxLength: 9 }),
    async (settings, commands) => {
      const life = new Life(`stack${count++}`, settings);
      const stopWatching = watchErasures(life.erasures);
      try {
        await life.approve(life.input);
        life.noteGuarded();
        for (const each of commands) if (life.status !== 'DELETE_COMPLETE') await life.step(each);
        await life.end();
        // Retained volumes would fill the quota of the lives to come.
        const volumes = (await sandbox.session()).service('block-storage');
        for (const { id } of cloud.list('volumes')) await volumes.delete(`/volumes/${id}`);
      } finally {
        stopWatching();
      }
    },
  );
  await fc.assert(lives, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  // A run that lost nothing, was never refused or heard no lie would prove nothing.
  expect(
    Object.values(seen).every((times) => times > 0),
    JSON.stringify(seen),
  ).toBe(true);
});
