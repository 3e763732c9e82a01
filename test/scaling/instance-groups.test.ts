import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { eventually, hot, startWorld } from '../api/support.js';
import { aws, balanced, configurationSent, serversIn } from './balanced.js';
import { post, watching } from './support.js';

const members = async (sandbox) => (await sandbox.list('servers')).filter(({ name }) => /group/.test(name));
const ids = (servers) => servers.map(({ id }) => id);

test('a load balancer follows its group through signals and a rolling update', async () => {
  const world = await startWorld();
  const api = await world.as('demo');
  const path = await api.create('web', balanced());
  const { outputs } = watching(api, path);
  async function follows(size) {
    await eventually(() => members(world.sandbox)).toHaveLength(size);
    const listed = serversIn(await configurationSent(world, api, size));
    await eventually(async () => (await outputs()).addresses.split(',').sort()).toEqual(listed.sort());
    return listed;
  }
  await follows(2);
  await post((await outputs()).up);
  await follows(3);
  await post((await outputs()).down);
  const before = await follows(2);
  await api.update(path, balanced({ launch: { UserData: 'new' }, rolling: { MinInstancesInService: 2 } }));
  expect(await follows(2)).not.toEqual(before);
  await api.remove(path);
  expect(await world.sandbox.list('servers')).toEqual([]);
});

test('a load balancer finds the addresses of instances that are given by id', async () => {
  const world = await startWorld();
  const api = await world.as('demo');
  const extra = aws('EC2::Instance', { ImageId: 'cirros', InstanceType: 'm1.tiny', SubnetId: 'private' });
  await api.create('web', balanced({ balancer: { Instances: [{ get_resource: 'extra' }] }, resources: { extra } }));
  expect(await configurationSent(world, api, 3)).not.toMatch(/None|null/);
});

const fixed = (Size, UserData, more = {}) =>
  hot({
    launch: aws('AutoScaling::LaunchConfiguration', { ImageId: 'cirros', InstanceType: 'm1.tiny', UserData }),
    group: {
      type: 'OS::Heat::InstanceGroup',
      properties: { AvailabilityZones: [], LaunchConfigurationName: { get_resource: 'launch' }, Size },
      ...more,
    },
  });

test('a new launch configuration reaches the members that exist only under an update policy', async () => {
  await using sandbox = await startSandbox();
  await sandbox.up('web', fixed(2, 'one'));
  const first = await members(sandbox);
  expect(first[0].metadata).toEqual({ 'metering.groupname': 'web-group' });

  expect((await sandbox.up('web', fixed(3, 'two'))).status).toBe('UPDATE_COMPLETE');
  const second = ids(await members(sandbox));
  expect(second).toEqual([...ids(first), expect.any(String)]);
  expect(await sandbox.changes('web', fixed(3, 'two'))).toEqual([]);

  await sandbox.up('web', fixed(3, 'two', { update_policy: { RollingUpdate: { MaxBatchSize: 2 } } }));
  const third = ids(await members(sandbox));
  expect(third).toHaveLength(3);
  expect(third.filter((id) => second.includes(id))).toEqual([second[2]]);
});

test('a launch configuration and a group can copy a server', async () => {
  await using sandbox = await startSandbox();
  const InstanceId = { get_resource: 'model' };
  const group = (more) =>
    aws('AutoScaling::AutoScalingGroup', { AvailabilityZones: [], MinSize: 1, MaxSize: 1, ...more });
  const template = hot({
    model: aws('EC2::Instance', { ImageId: 'cirros', InstanceType: 'm1.small' }),
    launch: aws('AutoScaling::LaunchConfiguration', { InstanceId }),
    indirect: group({ LaunchConfigurationName: { get_resource: 'launch' } }),
    direct: group({ InstanceId }),
  });
  expect(await sandbox.up('web', template)).toMatchObject({ status: 'CREATE_COMPLETE' });
  const [model, ...copies] = (await sandbox.list('servers')).map(({ flavor, image }) => ({ flavor, image }));
  expect(copies).toEqual([model, model]);
  expect(await sandbox.changes('web', template)).toEqual([]);
});

test.each([
  [{ group: { LaunchConfigurationName: 'launch' } }, /must be a reference/],
  [{ group: { MinSize: 9 } }, /smallest size is above/],
  [{ group: { VPCZoneIdentifier: ['a', 'b'] } }, /only one subnet/],
  [{ launch: { ImageId: null } }, /"ImageId" and "InstanceType" are required/],
  [{ rolling: { PauseTime: 'P1D' } }, /PauseTime/],
  [{ rolling: { PauseTime: 'PT61M' } }, /at most one hour/],
])('%j is refused before anything is made', async (change, message) => {
  await using sandbox = await startSandbox();
  await expect(sandbox.changes('web', balanced(change))).rejects.toThrow(message);
});
