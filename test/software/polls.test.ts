import { expect, test, vi } from 'vitest';
import { hot } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { heat, query, ref, send, server, startManual } from './support.js';

/** For a server of the stack `web`. */
async function pollerOf(user, path, name) {
  const { metadata } = (await user.call('GET', `${path}/resources/${name}/metadata`)).json;
  const { metadata_url, access_key_id, secret_access_key } = metadata['os-collect-config'].cfn;
  return async () => {
    const asked = { Action: 'DescribeStackResource', StackName: 'web', LogicalResourceId: name, ContentType: 'JSON' };
    const { text } = await query(metadata_url, [access_key_id, secret_access_key], asked);
    const { StackResourceDetail } = JSON.parse(text).DescribeStackResourceResponse.DescribeStackResourceResult;
    return JSON.parse(StackResourceDetail.Metadata);
  };
}

async function startPolled(deployments = {}) {
  const world = await startManual();
  const path = await world.demo.start(
    'web',
    hot({ box: server({ user_data_format: 'SOFTWARE_CONFIG' }), ...deployments }),
  );
  await world.reaches(path, 'box', 'CREATE_COMPLETE');
  return { world, path, poll: await pollerOf(world.demo, path, 'box') };
}

test('a poll that finds nothing new makes one query, and the next poll sees each change', async () => {
  const { world, path, poll } = await startPolled();
  const { demo, service } = world;
  await demo.settle(path, 'CREATE_COMPLETE');
  const server_id = (await world.resource(path, 'box')).physical_resource_id;
  const config = async (name) =>
    (await demo.call('POST', '/software_configs', { name, group: 'script', config: 'true' })).json.software_config.id;
  const polled = async () => (await poll()).deployments.map(({ name }) => name);

  expect(await polled()).toEqual([]);
  const given = { server_id, config_id: await config('first'), action: 'CREATE', status: 'IN_PROGRESS' };
  const { id } = (await demo.call('POST', '/software_deployments', given)).json.software_deployment;
  expect(await polled()).toEqual(['first']);

  const queries = vi.spyOn(databaseOf(service.runtime.store.urgent).getExecutor(), 'executeQuery');
  expect(await polled()).toEqual(['first']);
  // The service's chores have queries of their own, which name none of these tables.
  expect(queries.mock.calls.filter(([{ sql }]) => /"(resources|deployments|softwareConfigs)"/.test(sql))).toHaveLength(
    1,
  );
  queries.mockRestore();

  await demo.call('PUT', `/software_deployments/${id}`, { config_id: await config('second') });
  expect(await polled()).toEqual(['second']);
  await demo.call('DELETE', `/software_deployments/${id}`);
  expect(await polled()).toEqual([]);
});

test("polls that arrive together each get their own server's deployments, and none of another project", async () => {
  const world = await startManual();
  const users = [world.demo, await world.as('other')];
  const names = ['a', 'b', 'c'];
  const box = server({ user_data_format: 'SOFTWARE_CONFIG', networks: [{ allocate_network: 'none' }] });
  const guests = [];
  for (const user of users) {
    const path = await user.start('web', hot(Object.fromEntries(names.map((name) => [name, box]))));
    await user.settle(path, 'CREATE_COMPLETE');
    for (const name of names) {
      const server_id = (await user.call('GET', `${path}/resources/${name}`)).json.resource.physical_resource_id;
      guests.push({ user, server_id, poll: await pollerOf(user, path, name) });
    }
  }
  for (const { user, server_id } of guests)
    for (const deployer of users) {
      const config = { name: deployer === user ? server_id : 'foreign', group: 'script', config: 'true' };
      const config_id = (await deployer.call('POST', '/software_configs', config)).json.software_config.id;
      const deployment = { server_id, config_id, action: 'CREATE', status: 'IN_PROGRESS' };
      expect((await deployer.call('POST', '/software_deployments', deployment)).status).toBe(200);
    }

  // Each server polls many times at once, so that there are more polls than one query takes.
  const asking = Array.from({ length: 12 }, () => guests).flat();
  const replies = await Promise.all(asking.map(({ poll }) => poll()));
  expect(replies.map(({ deployments }) => deployments.map(({ name }) => name))).toEqual(
    asking.map(({ server_id }) => [server_id]),
  );
});

test('signals that arrive together each count once', async () => {
  const names = Array.from({ length: 80 }, (_, n) => `job${n}`);
  const job = (name) => [name, heat('SoftwareDeployment', { name, server: ref('box') })];
  const { world, path, poll } = await startPolled(Object.fromEntries(names.map(job)));
  await expect.poll(async () => (await poll()).deployments, { timeout: 60_000 }).toHaveLength(names.length);

  const urls = (await poll()).deployments.map(
    ({ inputs }) => inputs.find(({ name }) => name === 'deploy_signal_id').value,
  );
  const signal = (url) => send('POST', url, { deploy_status_code: 0 }, { 'idempotency-key': 'done' });
  const replies = await Promise.all([...urls, ...urls].map(signal));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
  await world.demo.settle(path, 'CREATE_COMPLETE');
  const { events } = (await world.demo.call('GET', `${path}/events?resource_action=SIGNAL`)).json;
  expect(events.map(({ resource_name }) => resource_name).sort()).toEqual(names.toSorted());
});
