import { expect, test } from 'vitest';
import { eventually } from '../api/support.js';
import { attr, heat, inputsFor, ref, send, startManual, withOutputs } from './support.js';

const machine = () => heat('DeployedServer');
const answer = (inputs, body) => send(inputs.deploy_signal_verb, inputs.deploy_signal_id, body);
const deploymentsOf = async (world, path, name) => (await world.metadata(path, name))?.deployments ?? [];
const inputsOf = ({ inputs }) => Object.fromEntries(inputs.map(({ name, value }) => [name, value]));

test('a component runs for the actions that it has a config for, and no others', async () => {
  const world = await startManual();
  const configs = [{ actions: ['CREATE', 'SUSPEND'], tool: 'script', config: 'run' }];
  const template = withOutputs({
    one: machine(),
    component: heat('SoftwareComponent', { configs }),
    deploy: heat('SoftwareDeployment', { server: ref('one'), config: ref('component') }),
  });
  const path = await world.demo.start('web', template);
  const poll = () => world.metadata(path, 'one');
  await answer(await inputsFor('CREATE', poll), {});
  await world.demo.settle(path, 'CREATE_COMPLETE');
  expect((await poll()).deployments).toMatchObject([{ group: 'component', config: { configs } }]);

  await world.demo.call('POST', `${path}/actions`, { suspend: null });
  await answer(await inputsFor('SUSPEND', poll), {});
  await world.demo.settle(path, 'SUSPEND_COMPLETE');
  await world.demo.call('POST', `${path}/actions`, { resume: null });
  await world.demo.settle(path, 'RESUME_COMPLETE');
});

const configured = {
  config: heat('StructuredConfig', { config: { word: { get_input: 'word' } }, outputs: [{ name: 'result' }] }),
};

test('a structured deployment puts its inputs into the config', async () => {
  const world = await startManual();
  const properties = {
    server: ref('one'),
    config: ref('config'),
    input_values: { word: 'hi' },
    signal_transport: 'NO_SIGNAL',
  };
  const path = await world.demo.create(
    'web',
    withOutputs({ one: machine(), ...configured, deploy: heat('StructuredDeployment', properties) }),
  );
  expect(await deploymentsOf(world, path, 'one')).toMatchObject([{ config: { word: 'hi' } }]);
});

test.each([
  ['OS::Heat::SoftwareDeploymentGroup'],
  ['OS::Heat::SoftwareDeployments'],
  ['OS::Heat::StructuredDeploymentGroup'],
  ['OS::Heat::StructuredDeployments'],
])('%s deploys on each server, and gathers their outputs by name', async (type) => {
  const world = await startManual();
  const properties = { servers: { a: ref('one'), b: ref('two') }, config: ref('config'), input_values: { word: 'hi' } };
  const resources = { one: machine(), two: machine(), ...configured, deploy: { type, properties } };
  const path = await world.demo.start('web', withOutputs(resources, { results: attr('deploy', 'result') }));
  for (const name of ['one', 'two'])
    await answer(await inputsFor('CREATE', () => world.metadata(path, name)), { result: name });
  await world.demo.settle(path, 'CREATE_COMPLETE');
  expect(await world.outputs(path)).toEqual({ results: { a: 'one', b: 'two' } });
});

test("a deployment group's rolling update takes one server at a time", async () => {
  const world = await startManual();
  const template = (word) =>
    withOutputs({
      one: machine(),
      two: machine(),
      ...configured,
      deploy: heat(
        'StructuredDeploymentGroup',
        { servers: { a: ref('one'), b: ref('two') }, config: ref('config'), input_values: { word } },
        { update_policy: { rolling_update: { max_batch_size: 1 } } },
      ),
    });
  const path = await world.demo.start('web', template('old'));
  for (const name of ['one', 'two']) await answer(await inputsFor('CREATE', () => world.metadata(path, name)), {});
  await world.demo.settle(path, 'CREATE_COMPLETE');

  await world.demo.call('PUT', path, { template: template('new') });
  const updated = async () =>
    (await Promise.all(['one', 'two'].map((name) => deploymentsOf(world, path, name))))
      .flat()
      .filter(({ config }) => config.word === 'new');
  await eventually(updated).toHaveLength(1);
  await answer(inputsOf((await updated())[0]), {});
  await eventually(updated).toHaveLength(2);
  for (const each of await updated()) await answer(inputsOf(each), {});
  await world.demo.settle(path, 'UPDATE_COMPLETE');
});
