// Kills the command before and after each call that changes the cloud. Another must then finish its work.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { censusOf } from '../support/census.js';
import { hot, os, ref, thing } from '../support/templates.js';

const example = readFileSync(new URL('../../examples/web.yaml', import.meta.url), 'utf8');
// Given names take another way to be found again than default ones. The key pair can only be replaced by deleting it
// first, and the second server makes a port of its own.
const template = example.replace(
  'resources:\n',
  `resources:
  key: {type: OS::Nova::KeyPair, properties: {name: deploy, save_private_key: true, type: ssh}}
  named:
    type: OS::Nova::Server
    properties: {name: named, image: cirros, flavor: m1.tiny, user_data: {get_param: greeting}, networks: [{subnet: {get_resource: subnet}}]}
`,
);
const replacing = template
  .replace('default: Hello', 'default: Goodbye')
  .replace('save_private_key: true', 'save_private_key: false');

/** The first and the second differ only in what changes in place. */
const small = (isSecond, more = {}) =>
  hot({
    port: os('Neutron::Port', { network: 'private', name: isSecond ? 'second' : 'first' }),
    server: os('Nova::Server', {
      image: 'cirros',
      flavor: isSecond ? 'm1.small' : 'm1.tiny',
      networks: [{ port: ref('port') }],
    }),
    disk: os('Cinder::Volume', { size: 1, name: isSecond ? 'second' : 'first' }),
    ...more,
  });
const added = { extra: os('Cinder::Volume', { size: 1 }) };
const failing = small(true, { ...added, last: thing({ fail: true }, { depends_on: ['server', 'disk', 'extra'] }) });

/** Under the file name that `sandbox.up` gives a template, so that both make the same goal. */
const spawnUp = (sandbox, goal, ...flags) =>
  sandbox.spawn('up', 'web', sandbox.write('template.yaml', goal), '--yes', ...flags);
const upTo = (goal) => ({
  spawn: (sandbox) => spawnUp(sandbox, goal),
  finish: (sandbox) => sandbox.up('web', goal),
  goal,
});
const started = async (sandbox, start) => sandbox.wait(await start);

/** `before` are the goals that the stack has had, and `goal` is the one that it must match in the end. */
const scenarios = {
  'a create': { before: [], ...upTo(template), status: 'CREATE_COMPLETE', mayGoDown: true },
  'a replacement': { before: [template], ...upTo(replacing), status: 'UPDATE_COMPLETE', mayGoDown: true },
  'an update in place': { before: [small(false)], ...upTo(small(true)), status: 'UPDATE_COMPLETE' },
  'a rollback': {
    before: [small(false), small(true, added)],
    spawn: (sandbox) => sandbox.spawn('rollback', 'web', '--yes'),
    finish: (sandbox) => started(sandbox, sandbox.stacks.up('web', { rollbackTo: null })),
    goal: small(false),
    status: 'ROLLBACK_COMPLETE',
  },
  'an update that rolls itself back': {
    before: [small(false)],
    spawn: (sandbox) => spawnUp(sandbox, failing, '--rollback'),
    async finish(sandbox) {
      const isRollingBack = (await sandbox.show('web')).status === 'ROLLBACK_IN_PROGRESS';
      const target = isRollingBack ? { rollbackTo: null } : { input: testInput(failing) };
      return started(sandbox, sandbox.stacks.up('web', target, { rollback: true }));
    },
    goal: small(false),
    status: 'ROLLBACK_COMPLETE',
  },
  'a snapshot': {
    before: [small(false, added)],
    spawn: (sandbox) => sandbox.spawn('snapshot', 'create', 'web', 'saved'),
    finish: (sandbox) => started(sandbox, sandbox.stacks.takeSnapshot('web', 'saved')),
    goal: small(false, added),
    status: 'SNAPSHOT_COMPLETE',
    mayGoDown: true,
  },
  'a delete': {
    before: [template],
    spawn: (sandbox) => sandbox.spawn('down', 'web', '--yes'),
    finish: (sandbox) => sandbox.down('web'),
    status: 'DELETE_COMPLETE',
  },
};

const census = ({ cloud }) => ({ ...censusOf(cloud), images: cloud.list('images').length });

/** Names each changing call by its method, its path without ids, and how many like it came before. */
function onChangingCalls(sandbox, handle) {
  const seen = new Map();
  return sandbox.cloud.intercept(({ method, path }, proceed) => {
    if (method === 'GET' || path.startsWith('/identity')) return undefined;
    const kind = `${method} ${path.replace(/[0-9a-f-]{32,36}/g, 'ID')}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return handle(`${kind} #${seen.get(kind)}`, proceed);
  });
}

async function killAt(sandbox, call, moment, spawn) {
  const stop = onChangingCalls(sandbox, async (each, proceed) => {
    if (each !== call) return undefined;
    if (moment === 'after') await proceed();
    await command.kill('SIGKILL');
    return 'drop';
  });
  const command = spawn();
  const { code, stderr } = await command.finished;
  stop();
  expect(code, stderr).toBe(null);
}

async function undisturbed({ before, finish, status }) {
  await using sandbox = await startSandbox();
  const empty = census(sandbox);
  for (const goal of before) await sandbox.up('web', goal);
  const calls = [];
  onChangingCalls(sandbox, async (call) => void calls.push(call));
  const stack = await finish(sandbox);
  expect(stack.status, stack.reason).toBe(status);
  return { calls, empty, full: census(sandbox) };
}

for (const [name, scenario] of Object.entries(scenarios)) {
  const { calls, empty, full } = await undisturbed(scenario);
  const { before, spawn, finish, goal, status, mayGoDown } = scenario;
  const cases = calls.flatMap((call) => [
    { call, moment: 'before', next: 'again' },
    { call, moment: 'after', next: 'again' },
    // Only after a call is there something that the store may not know of.
    ...(mayGoDown && call.startsWith('POST') ? [{ call, moment: 'after', next: 'down' }] : []),
  ]);

  describe.concurrent(`SIGKILL in ${name}`, () => {
    test.for(cases)(
      '$moment $call, then $next, leaves no orphan and no duplicate',
      async ({ call, moment, next }, { expect }) => {
        await using sandbox = await startSandbox();
        for (const each of before) await sandbox.up('web', each);
        await killAt(sandbox, call, moment, () => spawn(sandbox));

        if (next === 'again') {
          const operations = (await sandbox.stacks.history('web')).length;
          const stack = await finish(sandbox);
          expect(stack.status, stack.reason).toBe(status);
          expect(census(sandbox)).toEqual(full);
          if (!goal) return;
          // The interrupted operation itself is finished. Only an automatic rollback may come after it.
          expect(
            (await sandbox.stacks.history('web'))
              .slice(operations)
              .filter((each) => each.status !== 'ROLLBACK_COMPLETE'),
          ).toEqual([]);
          expect(await sandbox.changes('web', goal)).toEqual([]);
          expect((await sandbox.stacks.plan('web', { repair: true })).changes).toEqual([]);
          const port = sandbox.cloud.list('ports').find(({ id }) => id === stack.resource('port').physicalId);
          expect(port.device_id).toBe(stack.resource('server').physicalId);
        }
        const deleted = await sandbox.down('web');
        expect(deleted.status, deleted.reason).toBe('DELETE_COMPLETE');
        expect(census(sandbox)).toEqual(empty);
      },
    );
  });
}

const booting = (user_data) =>
  hot({
    port: os('Neutron::Port', { network: 'private' }),
    disk: os('Cinder::Volume', { size: 1 }),
    server: os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ port: ref('port') }], user_data }),
    attachment: os('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('disk') }),
  });
const replacement = await undisturbed({ before: [booting('old')], ...upTo(booting('new')), status: 'UPDATE_COMPLETE' });
const moments = replacement.calls.flatMap((call) => ['before', 'after'].map((moment) => ({ call, moment })));
const whileOldExists = moments.filter(({ call, moment }) => moment === 'before' || !call.endsWith('/servers/ID #1'));

describe.concurrent('SIGKILL before the old server goes', () => {
  test.for(whileOldExists)(
    '$moment $call, then the old template, gives that server back all that it had',
    async ({ call, moment }, { expect }) => {
      await using sandbox = await startSandbox();
      const { physicalId: id } = (await sandbox.up('web', booting('old'))).resource('server');
      await killAt(sandbox, call, moment, () => spawnUp(sandbox, booting('new')));
      const { status, reason } = await sandbox.up('web', booting('old'));
      expect(status, reason).toBe('UPDATE_COMPLETE');
      expect(sandbox.cloud.list('servers')).toMatchObject([{ id, status: 'ACTIVE' }]);
      expect(census(sandbox)).toEqual(replacement.full);
      expect((await sandbox.stacks.plan('web', { repair: true })).changes).toEqual([]);
    },
  );
});
