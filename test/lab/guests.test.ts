// What only a real Swift and a real Keystone can show.
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';
import { startService } from '../../src/service/service.js';
import { client, eventually, folderWith, logIn } from '../api/support.js';
import { attr, heat, inputsFor, query, ref, send, withOutputs } from '../software/support.js';

async function startOnLab() {
  const settings = { listen: '127.0.0.1:0', auth: 'keystone', cloud: 'lab-admin', log_level: 'error' } as const;
  const service = await startService({ ...settings, state: folderWith() });
  onTestFinished(() => service.close());
  const login = await logIn(findCloudConfig({ name: 'lab', env: process.env }));
  return { service, login, demo: client(service.url, login.token) };
}

test('guests poll and signal through temporary URLs', async ({ skip }) => {
  const { login, demo } = await startOnLab();
  if (!(await login.session.hasService('object-store'))) skip();
  const resources = {
    server: heat('DeployedServer', { software_config_transport: 'POLL_TEMP_URL' }),
    deploy: heat('SoftwareDeployment', { server: ref('server'), signal_transport: 'TEMP_URL_SIGNAL' }),
    handle: heat('SwiftSignalHandle'),
    wait: heat('SwiftSignal', { handle: ref('handle'), timeout: 120 }),
  };
  const poll = attr('server', 'os_collect_config', 'request', 'metadata_url');
  const path = await demo.start(
    'guests',
    withOutputs(resources, { poll, handle: ref('handle'), data: attr('wait', 'data') }),
  );
  const output = async (key) => (await demo.call('GET', `${path}/outputs/${key}`)).json.output.output_value;
  try {
    for (const key of ['poll', 'handle']) await eventually(() => output(key)).toBeTruthy();
    expect((await send('PUT', await output('handle'), { id: 'a', data: 'a' })).status).toBe(201);
    const inputs = await inputsFor('CREATE', async () => {
      const { status, text } = await send('GET', await output('poll'));
      return status === 200 ? JSON.parse(text) : undefined;
    });
    await send('PUT', inputs.deploy_signal_id, { deploy_status_code: 0 });
    await demo.settle(path, 'CREATE_COMPLETE');
    expect(await output('data')).toBe('{"a": "a"}');
  } finally {
    await demo.remove(path);
  }
  expect(await login.session.service('object-store').get('', { query: { format: 'json', prefix: 'guests-' } })).toEqual(
    [],
  );
});

test("Keystone checks a user's EC2 credentials", async () => {
  const { service, login, demo } = await startOnLab();
  const path = `/users/${login.userId}/credentials/OS-EC2`;
  const { access, secret } = (await login.keystone.post(path, { tenant_id: login.projectId })).credential;
  try {
    const list = (key) => query(`${service.url}/v1`, [access, key], { Action: 'ListStacks' });
    expect((await list(secret)).text).toContain('<ListStacksResult>');
    expect((await list('wrong')).status).toBe(403);
    const TemplateBody = JSON.stringify(withOutputs({ net: { type: 'OS::Neutron::Net' } }));
    const { text } = await query(`${service.url}/v1`, [access, secret], {
      Action: 'CreateStack',
      StackName: 'signed',
      TemplateBody,
    });
    expect(text).toContain('<StackId>');
    const stack = `/${/stacks[^<]+/.exec(text)[0]}`;
    await demo.settle(stack, 'CREATE_COMPLETE').finally(() => demo.remove(stack));
  } finally {
    await login.keystone.delete(`${path}/${access}`);
  }
});
