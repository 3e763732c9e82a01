import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { attr, heat, ref, send, startManual, withOutputs } from './support.js';

const awsWait = (more = {}, handle = 'AWS::CloudFormation::WaitConditionHandle') =>
  withOutputs(
    {
      handle: { type: handle },
      wait: {
        type: 'AWS::CloudFormation::WaitCondition',
        properties: { Handle: ref('handle'), Timeout: 600, ...more },
      },
    },
    { url: ref('handle'), data: attr('wait', 'Data') },
  );
const report = (UniqueId, Status = 'SUCCESS') => ({ Status, UniqueId, Reason: `said ${UniqueId}`, Data: UniqueId });

async function waiting(world, name, template) {
  const path = await world.demo.start(name, template);
  await world.reaches(path, 'wait');
  return [path, (await world.demo.call('GET', `${path}/outputs/url`)).json.output.output_value];
}

test("a changed or foreign signature gets 403, and a deleted resource's URL is dead", async () => {
  const world = await startManual();
  const [[path, url], [, other]] = [await waiting(world, 'one', awsWait()), await waiting(world, 'two', awsWait())];
  const wrong = [
    url.replace(/.$/, (last) => (last === '0' ? '1' : '0')),
    url.split('?')[0],
    `${url.split('?')[0]}?${other.split('?')[1]}`,
    url.replace('/handle?', '/wait?'),
    url.replace('/waitcondition/', '/signal/'),
  ];
  for (const each of wrong) expect((await send('PUT', each, report('a'))).status, each).toBe(403);
  expect(await world.metadata(path, 'handle')).toEqual({});

  expect((await send('PUT', url, report('a'), { 'content-type': '' })).status).toBe(200);
  await world.demo.settle(path, 'CREATE_COMPLETE');
  await world.demo.remove(path);
  expect((await send('PUT', url, report('a'))).status).toBe(403);
});

test('a malformed or oversized signal is refused and changes nothing', async () => {
  const world = await startManual();
  const [path, url] = await waiting(world, 'web', awsWait());
  const big = (size) => ({ ...report('a'), Data: 'x'.repeat(size) });
  for (const body of [
    '{',
    '[]',
    '',
    { Status: 'SUCCESS' },
    report('a', 'FINE'),
    { ...report('a'), More: 1 },
    big(70_000),
  ])
    expect((await send('PUT', url, body)).status).toBe(400);
  expect((await send('PUT', url, big(2 ** 21))).status).toBe(413);

  await send('PUT', url, report('good'));
  await world.demo.settle(path, 'CREATE_COMPLETE');
  expect((await world.outputs(path)).data).toBe('{"good": "good"}');
});

test('a timeout says how many signals arrived, and from whom', async () => {
  const world = await startManual();
  const template = awsWait({ Count: 3, Timeout: 1 });
  const path = await world.demo.start('web', template, {
    environment: { resource_registry: { resources: { wait: { hooks: 'pre-create' } } } },
  });
  await world.demo.paused(path);
  const url = (await world.demo.call('GET', `${path}/outputs/url`)).json.output.output_value;
  for (const id of ['web-1', 'web-2']) await send('PUT', url, report(id));
  await world.demo.proceed(path, 'wait');
  const { stack_status_reason } = await world.demo.settle(path, 'CREATE_FAILED');
  expect(stack_status_reason).toContain('2 of 3 received, from web-1 (said web-1), web-2 (said web-2)');
});

test('an update handle makes every update wait again', async () => {
  const world = await startManual();
  const template = awsWait({}, 'OS::Heat::UpdateWaitConditionHandle');
  const [path, first] = await waiting(world, 'web', template);
  await send('PUT', first, report('first'));
  await world.demo.settle(path, 'CREATE_COMPLETE');
  await world.demo.call('PUT', path, { template });
  await world.reaches(path, 'wait');
  await send('PUT', (await world.demo.call('GET', `${path}/outputs/url`)).json.output.output_value, report('second'));
  await world.demo.settle(path, 'UPDATE_COMPLETE');
  expect((await world.outputs(path)).data).toBe('{"second": "second"}');
});

test('signals through Swift are counted by id, and leave nothing behind', async () => {
  const world = await startManual();
  const resources = {
    handle: heat('SwiftSignalHandle'),
    wait: heat('SwiftSignal', { handle: ref('handle'), timeout: 600, count: 2 }),
  };
  const [path, url] = await waiting(
    world,
    'web',
    withOutputs(resources, { url: ref('handle'), data: attr('wait', 'data') }),
  );
  expect((await send('PUT', url.replace('/signal?', '/other?'), {})).status).toBe(401);
  for (const body of ['not JSON', { id: 'a', data: 1 }, { id: 'a', data: 2 }, ''])
    expect((await send('PUT', url, body)).status).toBe(201);
  await world.demo.settle(path, 'CREATE_COMPLETE');
  expect((await world.outputs(path)).data).toBe('{"a": 2, "2": null}');
  await world.demo.remove(path);
  expect(world.cloud.list('swift_containers')).toEqual([]);
});

const everyKind = withOutputs(
  {
    handle: heat('WaitConditionHandle'),
    wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600, count: 2 }),
    server: heat('DeployedServer'),
    config: heat('SoftwareConfig', { outputs: [{ name: 'result' }] }),
    deploy: heat('SoftwareDeployment', { server: ref('server'), config: ref('config') }),
  },
  { code: attr('deploy', 'deploy_status_code') },
);

test('the sandbox answers for its servers, and "up" says that it did', async () => {
  await using sandbox = await startSandbox();
  const { code, stdout, stderr } = await sandbox.spawnUp('web', everyKind, '--json').finished;
  expect([code, JSON.parse(stdout).outputs], stderr).toEqual([0, { code: 0 }]);
  expect(stderr).toContain('The sandbox answered for its servers');
});

test('a template whose guests could reach nobody is refused before anything is made', async () => {
  await using sandbox = await startSandbox({ user: 'admin' });
  // Without its entry in the catalog, the sandbox passes for a real cloud.
  const entry = sandbox.cloud.list('services').find(({ type }) => type === 'simulation');
  await (await sandbox.session()).service('identity').delete(`/services/${entry.id}`);
  const refused = await sandbox.spawnUp('web', everyKind).finished;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('could not reach Convect')]);
  expect((await sandbox.spawn('list', '--json').finished).stdout.trim()).toBe('[]');
  expect((await sandbox.spawn('plan', 'web', 'web.yaml', '--listen', '127.0.0.1:1').finished).code).toBe(0);
});
