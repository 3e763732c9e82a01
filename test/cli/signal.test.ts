import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot } from '../support/templates.js';

test('"signal" scales a group, with no service', async () => {
  await using sandbox = await startSandbox();
  const group = { min_size: 1, max_size: 5, resource: { type: 'OS::Heat::RandomString' } };
  const policy = {
    auto_scaling_group_id: { get_resource: 'group' },
    adjustment_type: 'change_in_capacity',
    scaling_adjustment: 2,
  };
  const template = hot(
    {
      group: { type: 'OS::Heat::AutoScalingGroup', properties: group },
      grow: { type: 'OS::Heat::ScalingPolicy', properties: policy },
    },
    { size: { get_attr: ['group', 'current_size'] } },
  );
  await sandbox.spawnUp('web', template).finished;

  expect(await sandbox.spawn('signal', 'web', 'grow', '--data', '{').finished).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not JSON'),
  });
  expect(await sandbox.spawn('signal', 'web', 'grow').finished).toMatchObject({ code: 0 });
  expect((await sandbox.show('web')).outputs.size).toBe(3);
});

test('"hook" lists and clears what another process waits at', async () => {
  await using sandbox = await startSandbox();
  const environment = sandbox.write('hooks.yaml', {
    resource_registry: { resources: { 'a*': { hooks: 'pre-create' } } },
  });
  const up = sandbox.spawnUp(
    'web',
    hot({ a1: { type: 'OS::Heat::None' }, b: { type: 'OS::Heat::None' } }),
    '-e',
    environment,
  );
  await expect.poll(() => sandbox.stacks.hooks('web'), { timeout: 60_000 }).toHaveLength(1);

  expect(JSON.parse((await sandbox.spawn('hook', 'list', 'web', '--json').finished).stdout)).toEqual([
    { path: 'a1', hook: 'pre-create' },
  ]);
  expect(await sandbox.spawn('hook', 'clear', 'web', 'b').finished).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not waiting'),
  });
  expect(await sandbox.spawn('hook', 'clear', 'web', 'a1').finished).toMatchObject({ code: 0 });
  expect(await up.finished).toMatchObject({ code: 0 });
});
