// A Convect service stands in for Heat here, since it answers the same routes.
import { expect, test } from 'vitest';
import { startWorld } from '../api/support.js';
import { attr, hot, os } from '../support/templates.js';
import { application, changingCalls, driftOf, FILES, idsOf } from './support.js';

const secret = hot(
  { word: os('Heat::RandomString'), child: { type: 'child.yaml', properties: { name: 'inner' } } },
  { word: attr('word', 'value') },
);

test('the API abandons a stack, repeats its document, and adopts it', async () => {
  const world = await startWorld();
  const [demo, other] = [await world.as('demo'), await world.as('other')];
  const path = await demo.create('s', secret, { files: FILES });
  const outputs = (await demo.call('GET', path)).json.stack.outputs;

  expect((await other.call('DELETE', `${path}/abandon`)).status).toBe(404);
  expect((await (await world.withRole('reader')).call('DELETE', `${path}/abandon`)).status).toBe(403);
  const { text } = await demo.call('DELETE', `${path}/abandon`);
  expect((await demo.call('DELETE', `${path}/abandon`)).text).toBe(text);
  expect((await demo.call('GET', '/stacks/s')).status).toBe(404);
  expect((await other.call('POST', '/stacks', { stack_name: 't', adopt_stack_data: text })).status).toBe(400);

  const adopted = await demo.start('t', undefined, { adopt_stack_data: text });
  await demo.settle(adopted, 'ADOPT_COMPLETE');
  expect((await demo.call('GET', adopted)).json.stack.outputs).toEqual(outputs);
  await demo.remove(adopted);
});

test('the commands work through a service', async () => {
  const { sandbox, service, as } = await startWorld();
  const demo = await as('demo');
  await demo.create('s', secret, { files: FILES });
  for (const args of [
    ['abandon', 's', '--yes', '--out', 's.json'],
    ['adopt', 't', 's.json'],
    ['move', 't', 'word', 'child/other'],
  ]) {
    const { code, stderr } = await sandbox.spawn(...args, '--server', service.url).finished;
    expect(code, stderr).toBe(0);
  }
  const { json } = await demo.call('POST', '/convect/resources', { stack: 't' });
  expect(json.result.map(({ path }) => path)).toEqual(['child', 'child/net', 'child/other', 'child/word']);
});

test('a live stack is adopted by reading alone, once its hidden parameters are given', async () => {
  const { sandbox, service, as } = await startWorld();
  const demo = await as('demo');
  const path = await demo.create('app', application('app'), { files: FILES, parameters: { password: 'sesame' } });
  const before = (await demo.call('GET', path)).json.stack;
  const listed = (await demo.call('POST', '/convect/resources', { stack: 'app' })).json.result;
  const calls = changingCalls(sandbox);
  const adopt = (...more) =>
    sandbox.spawn('adopt', 'app', '--from-heat', '--heat-url', `${service.url}/v1/${demo.projectId}`, ...more).finished;

  const refused = await adopt();
  const { code, stderr } = await adopt('-P', 'password=sesame');

  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('add -P password=VALUE')]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('To retire it and keep them')]);
  const adopted = await sandbox.show('app');
  expect(listed.map(({ physical_id }) => physical_id)).toEqual(expect.arrayContaining(Object.values(idsOf(adopted))));
  expect(adopted.outputs).toEqual(
    Object.fromEntries(before.outputs.map((each) => [each.output_key, each.output_value])),
  );
  expect([await sandbox.changes('app', application('app'), { files: FILES }), await driftOf(sandbox, 'app')]).toEqual([
    [],
    [],
  ]);
  expect([(await demo.call('GET', path)).json.stack, calls]).toEqual([before, []]);
});
