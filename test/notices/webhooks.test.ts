import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { client, eventually, folderWith, hot, spawnService, startWorld, value } from '../api/support.js';

/** `answer` gives the status for a notice. `taken` holds those that got a 2xx. */
async function startReceiver(answer = () => 200) {
  const receiver = { answer, tried: [], taken: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const notice = { ...JSON.parse(body), body, headers: request.headers, path: request.url };
    const status = receiver.answer(notice);
    receiver.tried.push(notice);
    if (status < 300) receiver.taken.push(notice);
    response.writeHead(status, { location: '/elsewhere' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hooks` });
}

async function serviceFor(receiver) {
  const world = await startWorld({ webhooks: { allow: [receiver.url] } });
  return world.as('demo');
}

const sinks = (type, target, more) => ({ event_sinks: [{ type, target, ...more }] });
const told = ({ payload }) => `${payload.resource_name} ${payload.resource_action}_${payload.resource_status}`;
const CREATED = ['web CREATE_IN_PROGRESS', 'a CREATE_IN_PROGRESS', 'a CREATE_COMPLETE', 'web CREATE_COMPLETE'];

test('a sink gets every event in order, signed and with secrets masked, though it fails at first', async () => {
  const statuses = [500, 307];
  const receiver = await startReceiver(() => statuses.shift() ?? 204);
  const demo = await serviceFor(receiver);
  const parameters = { word: { type: 'string', hidden: true, default: 'swordfish' } };
  const environment = sinks('webhook', receiver.url, { secret: 'signing key' });
  const path = await demo.create('web', hot({ a: value({ get_param: 'word' }) }, { parameters }), { environment });
  expect((await demo.call('GET', `${path}/environment`)).text).not.toContain('signing key');
  await demo.remove(path);

  await eventually(() => receiver.taken.map(told)).toEqual([
    ...CREATED,
    ...CREATED.map((each) => each.replace('CREATE', 'DELETE')),
  ]);
  expect(new Set(receiver.tried.slice(0, 3).map(({ id, path }) => id + path)).size).toBe(1);
  for (const { headers, body } of receiver.taken) {
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(
      `v1,${createHmac('sha256', 'signing key').update(signed).digest('base64')}`,
    );
    expect(body).not.toContain('swordfish');
  }
});

test('notices outlive a killed service', async () => {
  const receiver = await startReceiver(() => 503);
  const folder = folderWith({ 'convect.yaml': { webhooks: { allow: [receiver.url] }, state: 'state' } });
  const flags = [
    '--config',
    `${folder}/convect.yaml`,
    '--auth',
    'none',
    '--cloud',
    'sandbox',
    '--listen',
    '127.0.0.1:0',
  ];
  const first = await spawnService(flags);
  await client(first.url, undefined, { project: 'demo' }).create('web', hot({ a: value() }), {
    environment: sinks('webhook', receiver.url),
  });
  await eventually(() => receiver.tried.length).toBeGreaterThan(0);
  await first.kill('SIGKILL');

  receiver.answer = () => 200;
  await spawnService(flags);
  await eventually(() => receiver.taken.map(told)).toEqual(CREATED);
});

test('the command line delivers before it exits', async () => {
  const receiver = await startReceiver();
  await using sandbox = await startSandbox();
  await sandbox.spawnUp('web', hot({ a: value() }), '-e', sandbox.write('env.yaml', sinks('webhook', receiver.url)))
    .finished;
  expect(receiver.taken.map(told)).toEqual(CREATED);
});

const group = (size, webhook) => ({
  type: 'OS::Heat::AutoScalingGroup',
  properties: { min_size: 0, max_size: 5, desired_capacity: size, resource: value('here'), webhook },
});

test('a URL off the allow-list, and a sink of no known type, are refused before anything is made', async () => {
  const receiver = await startReceiver();
  const demo = await serviceFor(receiver);
  const other = `${receiver.url}/../other`;
  for (const [template, environment, cause] of [
    [hot(), sinks('webhook', other), 'allow-list'],
    [hot({ web: group(1, { url: other }) }), {}, 'allow-list'],
    [hot(), sinks('webhook', 'file:///etc/hosts'), 'http or https'],
    [
      hot(),
      { event_sinks: [...Array(21).keys()].map((n) => ({ type: 'webhook', target: `${receiver.url}/${n}` })) },
      'at most 20',
    ],
    [hot(), sinks('webhok', receiver.url), 'webhook'],
  ]) {
    const reply = await demo.call('POST', '/stacks', { stack_name: 'web', template, environment });
    expect(reply).toMatchObject({ status: 400, text: expect.stringContaining(cause) });
  }
  expect(receiver.tried).toEqual([]);
});

test('a group tells of its members, and keeps one that leaves until it has drained', async () => {
  const receiver = await startReceiver(({ payload }) => (payload.leaving.length > 0 ? 503 : 200));
  const demo = await serviceFor(receiver);
  const webhook = { url: receiver.url, attributes: ['value'], drain_timeout: 600 };
  const shrink = {
    type: 'OS::Heat::ScalingPolicy',
    properties: {
      auto_scaling_group_id: { get_resource: 'web' },
      adjustment_type: 'change_in_capacity',
      scaling_adjustment: -1,
    },
  };
  const path = await demo.create('web', hot({ web: group(2, webhook), shrink }));
  await demo.update(path, hot({ web: group(2, webhook), shrink }));
  const members = async () =>
    (await demo.call('GET', `${path}/resources?nested_depth=1&type=OS::Heat::Value`)).json.resources.map(
      (each) => each.resource_name,
    );

  await demo.call('POST', `${path}/resources/shrink/signal`);
  await eventually(() => receiver.tried.length).toBeGreaterThan(2);
  expect(await members()).toEqual(expect.arrayContaining(['1', '2']));
  receiver.answer = () => 200;
  await eventually(members).toEqual(['2']);

  const [one, two] = ['1', '2'].map((name) => ({ name, attributes: { value: 'here' } }));
  expect(receiver.taken.map(({ payload }) => payload)).toMatchObject([
    { group: 'web', members: [one, two], leaving: [] },
    { members: [two], leaving: [one] },
  ]);
});

test('a member goes at the end of its drain_timeout, with no answer', async () => {
  const receiver = await startReceiver(() => 503);
  await using sandbox = await startSandbox();
  const webhook = { url: receiver.url, drain_timeout: 1 };
  await sandbox.up('web', hot({ web: group(2, webhook) }));
  const stack = await sandbox.up('web', hot({ web: group(1, webhook) }));
  expect(stack.resources.map(({ path }) => path)).toEqual(['web', 'web/2']);
});

test.each([
  ['continue_url', 'CREATE_COMPLETE'],
  ['abort_url', 'CREATE_FAILED'],
])("a hook's %s leads to %s, and works once", async (member, status) => {
  const receiver = await startReceiver();
  const demo = await serviceFor(receiver);
  const environment = {
    ...sinks('hook-webhook', receiver.url),
    resource_registry: { resources: { a: { hooks: 'pre-create' } } },
  };
  const path = await demo.start('web', hot({ a: value() }), { environment });
  await eventually(() => receiver.taken).toMatchObject([
    { type: 'convect.hook', payload: { resource: 'a', hook: 'pre-create' } },
  ]);
  const { payload } = receiver.taken[0];
  const post = async (url) => (await fetch(url, { method: 'POST' })).status;

  expect(await post(`${payload[member]}0`)).toBe(403);
  expect(await post(payload[member])).toBe(200);
  await demo.settle(path, status);
  expect([await post(payload.continue_url), await post(payload.abort_url)]).toEqual([403, 403]);
});
