import { expect, test, vi } from 'vitest';
import { hot } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { heat, query, ref, send, server, startManual } from './support.js';

async function startPolled(deployments = {}) {
  const world = await startManual();
  const path = await world.demo.start(
    'web',
    hot({ box: server({ user_data_format: 'SOFTWARE_CONFIG' }), ...deployments }),
  );
  await world.reaches(path, 'box', 'CREATE_COMPLETE');
  const { metadata_url, access_key_id, secret_access_key } = (await world.metadata(path, 'box'))['os-collect-config']
    .cfn;
  async function poll() {
    const asked = { Action: 'DescribeStackResource', StackName: 'web', LogicalResourceId: 'box', ContentType: 'JSON' };
    const { text } = await query(metadata_url, [access_key_id, secret_access_key], asked);
    const { StackResourceDetail } = JSON.parse(text).DescribeStackResourceResponse.DescribeStackResourceResult;
    return JSON.parse(StackResourceDetail.Metadata);
  }
  return { world, path, poll };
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
