import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { timingOf } from '../../src/app/reports/timing.js';
import { startSandbox } from '../../src/testing/index.js';
import { hot, network, startWorld } from './support.js';

test('a collector gets spans of operations, their resources and the calls of each', async () => {
  const spans = [];
  const collector = createServer(async (request, response) => {
    spans.push(
      ...(await json(request)).resourceSpans.flatMap((each) => each.scopeSpans.flatMap((scope) => scope.spans)),
    );
    response.end('{}');
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => collector.close());
  const { as, service } = await startWorld(
    {},
    { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` },
  );
  const group = { type: 'OS::Heat::ResourceGroup', properties: { count: 1, resource_def: network('traced') } };
  await (await as('demo')).create('web', hot({ group }));
  await service.close();

  const ancestry = (span) =>
    span ? [span.name, ...ancestry(spans.find(({ spanId }) => spanId === span.parentSpanId))] : [];
  const call = spans.find(({ name }) => name === 'POST');
  expect(ancestry(call)).toEqual(['POST', 'OS::Neutron::Net CREATE', 'OS::Heat::ResourceGroup CREATE', 'stack CREATE']);
  expect(call.attributes).toContainEqual({ key: 'http.response.status_code', value: { intValue: 201 } });
});

test('"show --timing" names the chain that decided how long it took, through nested stacks', async () => {
  await using sandbox = await startSandbox();
  const taking = (seconds, more) => ({
    type: 'OS::Heat::TestResource',
    properties: { action_wait_secs: { create: seconds } },
    ...more,
  });
  const inner = hot({ quick: taking(0), slow: taking(0.4) });
  const resources = {
    early: taking(0),
    late: taking(0.4),
    beside: taking(0.1),
    middle: { type: 'inner.yaml', depends_on: ['early', 'late'] },
    last: taking(0, { depends_on: ['middle', 'beside'] }),
  };
  await sandbox.up('app', hot(resources), { files: { 'inner.yaml': inner } });
  const { timing } = JSON.parse((await sandbox.spawn('show', 'app', '--timing', '--json').finished).stdout);
  expect(timing.critical_path.map(({ path }) => path)).toEqual(['late', 'middle', 'middle/slow', 'last']);
  expect(timing.steps).toHaveLength(7);
});

test('past its rate a project gets 429 with Retry-After, and another is served', async () => {
  const { as } = await startWorld({ limits: { requests_per_second: 1 } });
  const [demo, other] = [await as('demo'), await as('other')];
  const replies = await Promise.all(Array.from({ length: 30 }, () => demo.call('GET', '/stacks')));
  const refused = replies.filter(({ status }) => status === 429);
  expect(replies.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(5);
  expect(refused[0].headers.get('retry-after')).toBe('1');
  expect((await other.call('GET', '/stacks')).status).toBe(200);
});

test('a wait at a hook puts no bystander on the critical path', () => {
  const events = [
    [0, '', 'CREATE_IN_PROGRESS'],
    [0, 'port', 'CREATE_IN_PROGRESS'],
    [1, 'port', 'CREATE_COMPLETE'],
    [1, 'server', 'INIT_COMPLETE', 'CREATE paused until Hook pre-create is cleared'],
    [1, 'address', 'CREATE_IN_PROGRESS'],
    [2, 'address', 'CREATE_COMPLETE'],
    [9, 'server', 'CREATE_IN_PROGRESS'],
    [10, 'server', 'CREATE_COMPLETE'],
    [10, '', 'CREATE_COMPLETE'],
  ].map(([seconds, path, status, reason = '']) => ({
    time: new Date(seconds * 1000).toISOString(),
    path,
    status,
    reason,
  }));
  const { critical_path } = timingOf(events, [{ path: 'port', required_by: ['server', 'address'] }]);
  expect(critical_path.map(({ path }) => path)).toEqual(['port', 'server']);
});
