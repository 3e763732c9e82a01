import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { censusOf } from '../support/census.js';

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

const census = (sandbox) => censusOf(sandbox.cloud);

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

const scenarios = {
  create: { before: undefined, goal: template },
  replacement: { before: template, goal: replacing },
  delete: { before: template, goal: undefined },
};

const reach = (sandbox, goal) => (goal ? sandbox.up('web', goal) : sandbox.down('web'));

async function undisturbed({ before, goal }) {
  await using sandbox = await startSandbox();
  const empty = census(sandbox);
  if (before) await sandbox.up('web', before);
  const calls = [];
  onChangingCalls(sandbox, async (call) => void calls.push(call));
  const { status, reason } = await reach(sandbox, goal);
  expect(status, reason).toMatch(/_COMPLETE$/);
  return { calls, empty, full: census(sandbox) };
}

for (const [name, scenario] of Object.entries(scenarios)) {
  const { calls, empty, full } = await undisturbed(scenario);
  const { before, goal } = scenario;
  const cases = calls.flatMap((call) => [
    { call, moment: 'before', next: goal ? 'up' : 'down' },
    { call, moment: 'after', next: goal ? 'up' : 'down' },
    // Only after a call is there something that the store may not know of.
    ...(goal && call.startsWith('POST') ? [{ call, moment: 'after', next: 'down' }] : []),
  ]);

  describe.concurrent(`SIGKILL in a ${name}`, () => {
    test.for(cases)(
      '$moment $call, then $next, leaves no orphan and no duplicate',
      async ({ call, moment, next }, { expect }) => {
        await using sandbox = await startSandbox();
        if (before) await sandbox.up('web', before);
        const stop = onChangingCalls(sandbox, async (each, proceed) => {
          if (each !== call) return undefined;
          if (moment === 'after') await proceed();
          await command.kill('SIGKILL');
          return 'drop';
        });
        const command = goal ? sandbox.spawnUp('web', goal) : sandbox.spawn('down', 'web', '--yes');
        const { code, stderr } = await command.finished;
        stop();
        expect(code, stderr).toBe(null);

        if (next === 'up') {
          const stack = await sandbox.up('web', goal);
          expect(stack.status, stack.reason).toBe(before ? 'UPDATE_COMPLETE' : 'CREATE_COMPLETE');
          expect(census(sandbox)).toEqual(full);
          expect(await sandbox.changes('web', goal)).toEqual([]);
          const server = sandbox.cloud.list('servers').find(({ id }) => id === stack.resource('server').physicalId);
          expect(server).toBeDefined();
          expect(sandbox.cloud.list('ports').find(({ id }) => id === stack.resource('port').physicalId).device_id).toBe(
            server.id,
          );
        }
        const deleted = await sandbox.down('web');
        expect(deleted.status, deleted.reason).toBe('DELETE_COMPLETE');
        expect(census(sandbox)).toEqual(empty);
      },
    );
  });
}
