import { expect, test } from 'vitest';
import { eventually } from '../api/support.js';
import { attr, heat, inputsFor, ref, send, server, startManual, withOutputs } from './support.js';

const deploying = (properties = {}, serverProperties = {}, metadata = {}) =>
  withOutputs(
    {
      server: server({ user_data_format: 'SOFTWARE_CONFIG', ...serverProperties }, { metadata }),
      config: heat('SoftwareConfig', {
        inputs: [{ name: 'cluster', replace_on_change: true }],
        outputs: [{ name: 'result' }, { name: 'oops', error_output: true }],
      }),
      deploy: heat('SoftwareDeployment', { server: ref('server'), config: ref('config'), ...properties }),
    },
    { result: attr('deploy', 'result') },
  );
const answer = (inputs, body) => send(inputs.deploy_signal_verb, inputs.deploy_signal_id, body);

test('a failed deployment shows the end of its stderr, and the next update runs it again', async () => {
  const world = await startManual();
  const path = await world.demo.start('web', deploying());
  const poll = () => world.metadata(path, 'server');
  const first = await inputsFor('CREATE', poll);
  expect((await answer(first, '"text"')).status).toBe(400);
  await answer(first, { deploy_status_code: 2, deploy_stderr: `${'noise\n'.repeat(5000)}no space left\n` });
  const { stack_status_reason } = await world.demo.settle(path, 'CREATE_FAILED');
  expect(stack_status_reason).toMatch(/status code: 2.*no space left$/s);

  await world.demo.call('PUT', path, { template: deploying() });
  const isNew = ({ inputs }) => !inputs.some(({ value }) => value === first.deploy_signal_id);
  const second = await inputsFor('CREATE', async () => ({ deployments: (await poll()).deployments.filter(isNew) }));
  await answer(second, { oops: 'bad disk' });
  expect((await world.demo.settle(path, 'UPDATE_FAILED')).stack_status_reason).toContain('oops : bad disk');
});

test.each([
  ['PUT', { status: 'COMPLETE', output_values: { result: 'by hand' } }, 'CREATE_COMPLETE', /completed/],
  ['PUT', { status: 'FAILED', status_reason: 'Given up' }, 'CREATE_FAILED', /Given up/],
  ['DELETE', undefined, 'CREATE_FAILED', /deleted through the API/],
])('a deployment stops waiting after a %s of %j', async (method, body, status, reason) => {
  const world = await startManual();
  const path = await world.demo.start('web', deploying());
  await inputsFor('CREATE', () => world.metadata(path, 'server'));
  const id = (await world.resource(path, 'deploy')).physical_resource_id;
  await world.demo.call(method, `/software_deployments/${id}`, body);
  expect((await world.demo.settle(path, status)).stack_status_reason).toMatch(reason);
  if (body?.output_values) expect(await world.outputs(path)).toEqual(body.output_values);
});

test('a guest can poll and report through Swift alone', async () => {
  const world = await startManual();
  const template = (cluster, note) =>
    deploying(
      { signal_transport: 'TEMP_URL_SIGNAL', name: cluster },
      { software_config_transport: 'POLL_TEMP_URL' },
      { note },
    );
  const path = await world.demo.start('web', template('a', 'first'));
  await world.reaches(path, 'server', 'CREATE_COMPLETE');
  const url = (await world.metadata(path, 'server'))['os-collect-config'].request.metadata_url;
  const poll = async () => JSON.parse((await send('GET', url)).text);
  await answer(await inputsFor('CREATE', poll), { result: 'one' });
  await world.demo.settle(path, 'CREATE_COMPLETE');

  await world.demo.call('PUT', path, { template: template('b', 'second') });
  await answer(await inputsFor('UPDATE', poll), { result: 'two' });
  await world.demo.settle(path, 'UPDATE_COMPLETE');
  expect([await world.outputs(path), (await poll()).note]).toEqual([{ result: 'two' }, 'second']);
  await world.demo.remove(path);
  expect(world.cloud.list('swift_containers')).toEqual([]);
  expect((await world.demo.call('GET', '/software_configs')).json.software_configs).toEqual([]);
});

test('metadata that Swift refused to take after a signal is written later', async () => {
  const world = await startManual();
  const metadata = { heard: attr('wait', 'data') };
  const template = withOutputs(
    {
      handle: heat('WaitConditionHandle', { signal_transport: 'CFN_SIGNAL' }),
      wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600 }),
      server: server({ user_data_format: 'SOFTWARE_CONFIG', software_config_transport: 'POLL_TEMP_URL' }, { metadata }),
    },
    {},
  );
  const path = await world.demo.start('web', template);
  await world.reaches(path, 'wait');
  const signal = (id) =>
    world.demo.call('POST', `${path}/resources/handle/signal`, { id, status: 'SUCCESS', data: id });
  await signal('early');
  await world.demo.settle(path, 'CREATE_COMPLETE');
  const url = (await world.metadata(path, 'server'))['os-collect-config'].request.metadata_url;

  const stop = world.cloud.intercept(async ({ method }) => (method === 'PUT' ? { status: 403, body: {} } : undefined));
  await signal('late');
  await eventually(async () => (await world.demo.call('GET', `${path}/events`)).text).toContain('will be tried again');
  stop();
  expect(JSON.stringify(world.log)).toContain('The metadata of server could not be refreshed');
  await eventually(async () => (await send('GET', url)).text).toContain('late');
});

test("an agent's login is good for its own resource only", async () => {
  const world = await startManual();
  const path = await world.demo.start('web', deploying({ signal_transport: 'HEAT_SIGNAL' }));
  const inputs = await inputsFor('CREATE', () => world.metadata(path, 'server'));
  const logIn = (password) =>
    send('POST', `${inputs.deploy_auth_url}/auth/tokens`, {
      auth: { identity: { methods: ['password'], password: { user: { id: inputs.deploy_user_id, password } } } },
    });
  expect((await logIn('wrong')).status).toBe(401);
  const login = await logIn(inputs.deploy_password);
  const headers = { 'x-auth-token': login.headers.get('x-subject-token') };
  const { url } = JSON.parse(login.text).token.catalog.find(({ type }) => type === 'orchestration').endpoints[0];

  expect((await send('GET', `${url}${path}/resources/server/metadata`, undefined, headers)).status).toBe(403);
  expect((await send('GET', `${world.service.url}/v1/-/stacks`, undefined, headers)).status).toBe(401);
  expect((await send('POST', `${url}${path}/resources/deploy/signal`, { result: 'done' }, headers)).status).toBe(200);
  await world.demo.settle(path, 'CREATE_COMPLETE');
  expect(await world.outputs(path)).toEqual({ result: 'done' });
});

test('an input marked replace_on_change replaces the deployment, and a reader sees no input', async () => {
  const world = await startManual();
  const template = (input_values) => deploying({ signal_transport: 'NO_SIGNAL', input_values });
  const path = await world.demo.create('web', template({ cluster: 'a', size: 1 }));
  const id = async () => (await world.resource(path, 'deploy')).physical_resource_id;
  const first = await id();
  await world.demo.update(path, template({ cluster: 'a', size: 2 }));
  expect(await id()).toBe(first);
  await world.demo.update(path, template({ cluster: 'the-secret' }));
  expect(await id()).not.toBe(first);

  const reader = await world.withRole('reader');
  const serverId = (await world.resource(path, 'server')).physical_resource_id;
  for (const route of [
    `${path}/resources/server/metadata`,
    '/software_deployments',
    `/software_deployments/metadata/${serverId}`,
  ]) {
    expect((await world.demo.call('GET', route)).text).toContain('the-secret');
    expect((await reader.call('GET', route)).text).not.toMatch(/the-secret|secret_access_key/);
  }
});

test('a deployment refuses a server that would never poll, and Zaqar', async () => {
  const { demo } = await startManual();
  const path = await demo.start('raw', deploying({}, { user_data_format: 'RAW' }));
  expect((await demo.settle(path, 'CREATE_FAILED')).stack_status_reason).toContain('SOFTWARE_CONFIG');
  const refused = await demo.call('POST', '/stacks', {
    stack_name: 'z',
    template: deploying({ signal_transport: 'ZAQAR_SIGNAL' }),
  });
  expect([refused.status, refused.text]).toEqual([400, expect.stringContaining('Zaqar is not supported')]);
});
