// Wait conditions, software configs and deployments. Each case plays the guest.
import { randomUUID } from 'node:crypto';

const hot = (resources, values = {}) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
});
const heat = (type, properties = {}, more) => ({ type: `OS::Heat::${type}`, properties, ...more });
const ref = (name) => ({ get_resource: name });
const attr = (...path) => ({ get_attr: path });
const waiting = (condition, handle) =>
  hot(
    {
      handle: heat('WaitConditionHandle', handle),
      wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600, ...condition }),
    },
    { data: attr('wait', 'data') },
  );
const waitingTheAwsWay = (condition) =>
  hot(
    {
      handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
      wait: {
        type: 'AWS::CloudFormation::WaitCondition',
        properties: { Handle: ref('handle'), Timeout: 600, ...condition },
      },
    },
    { data: attr('wait', 'Data') },
  );
const novaServer = {
  type: 'OS::Nova::Server',
  properties: {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ network: 'private' }],
    user_data_format: 'SOFTWARE_CONFIG',
  },
};
const script = (properties) =>
  heat('SoftwareConfig', {
    group: 'script',
    config: 'echo hello',
    inputs: [{ name: 'who', default: 'nobody' }],
    outputs: [{ name: 'result' }],
    ...properties,
  });
const deployment = (properties, type = 'SoftwareDeployment') =>
  heat(type, { config: ref('config'), server: ref('server'), ...properties });
const deploying = (properties, resources) =>
  hot(
    { server: heat('DeployedServer'), config: script(), deploy: deployment(properties), ...resources },
    { stdout: attr('deploy', 'deploy_stdout'), code: attr('deploy', 'deploy_status_code') },
  );

const lacks = (object, names) => names.split(' ').filter((name) => !(name in object));
const pick = (object, names) => Object.fromEntries(names.split(' ').map((name) => [name, object[name]]));
const resource = async (stack, name) => (await stack.call('GET', `/resources/${name}`)).json.resource;
const idOf = async (stack, name) => (await resource(stack, name))?.physical_resource_id;
const metadata = async (stack, name) => (await stack.call('GET', `/resources/${name}/metadata`)).json?.metadata;
const reaches = (t, stack, name, status) =>
  t.until(`${name} in ${status}`, async () =>
    (await stack.resources()).some((r) => r.resource_name === name && r.resource_status === status),
  );
const signal = async (stack, name, body) => (await stack.call('POST', `/resources/${name}/signal`, body)).status;
const send = async (method, url, body, headers) =>
  (
    await fetch(url, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    })
  ).status;
const data = async (stack) => JSON.parse((await stack.outputs()).data);
/** The status a moment after a signal that should not end the wait. */
const stillGoing = (t, stack) => t.sleep(2500).then(async () => (await stack.show()).stack_status);

async function startWaiting(t, template) {
  const stack = await t.start(template);
  await reaches(t, stack, 'wait', 'CREATE_IN_PROGRESS');
  return stack;
}

/** Polls a server's metadata, as its agent would, until it holds work for `action`. Adds the inputs as `values`. */
async function job(t, stack, action, server = 'server') {
  const found = await t.until(`${action} deployment`, async () =>
    (await metadata(stack, server))?.deployments
      ?.map((d) => ({ ...d, values: Object.fromEntries(d.inputs.map((input) => [input.name, input.value])) }))
      .find((d) => d.values.deploy_action === action),
  );
  // Heat publishes the work a moment before it can take the answer.
  await t.until('deployment id', async () =>
    (await stack.resources(1)).some(
      (r) => r.resource_name === found.values.deploy_resource_name && r.physical_resource_id,
    ),
  );
  await t.sleep(300);
  return found;
}
/** Reports on a job through the API, at the place that its inputs name. */
const answer = async (t, { values }, more) =>
  (
    await t.call('POST', `/stacks/${values.deploy_stack_id}/resources/${values.deploy_resource_name}/signal`, {
      deploy_stdout: 'out',
      deploy_stderr: '',
      deploy_status_code: 0,
      ...more,
    })
  ).status;

async function deployed(t, template) {
  const stack = await t.start(template);
  const first = await job(t, stack, 'CREATE');
  await answer(t, first);
  await stack.settle();
  return [stack, first];
}

export default {
  // Wait conditions

  'a signal through the API ends the wait and brings data': async (t) => {
    const stack = await startWaiting(t, waiting());
    t.see('code', await signal(stack, 'handle', { status: 'SUCCESS', id: 'web', data: 'ready', reason: 'booted' }));
    t.see('status', await stack.settle());
    t.see('data', await data(stack));
  },
  'empty signals count as successes and are numbered': async (t) => {
    const stack = await startWaiting(t, waiting({ count: 2 }));
    await signal(stack, 'handle');
    t.see('after one', await stillGoing(t, stack));
    await signal(stack, 'handle', { data: 'second' });
    t.see('status', await stack.settle());
    t.see('data', await data(stack));
  },
  'a repeated id overwrites and counts once': async (t) => {
    const stack = await startWaiting(t, waiting({ count: 2 }));
    await signal(stack, 'handle', { id: 'a', data: 'first' });
    await t.sleep(1500);
    await signal(stack, 'handle', { id: 'a', data: 'again' });
    t.see('after two', await stillGoing(t, stack));
    await signal(stack, 'handle', { id: 'b', data: 'other' });
    t.see('status', await stack.settle());
    t.see('data', await data(stack));
  },
  'one failure fails the wait, with its reason': async (t) => {
    const stack = await startWaiting(t, waiting({ count: 3 }));
    await signal(stack, 'handle', { status: 'FAILURE', reason: 'no disk left' });
    t.see('status', await stack.settle());
    const wait = await resource(stack, 'wait');
    t.see('resource', [wait.resource_status, wait.resource_status_reason.includes('no disk left')]);
  },
  'a wait times out': async (t) => {
    const stack = await t.create(waiting({ timeout: 2 }));
    t.see('status', stack.status);
    t.see('resources', [
      (await resource(stack, 'handle')).resource_status,
      (await resource(stack, 'wait')).resource_status,
    ]);
  },
  'the handle gives a guest an endpoint and a token': async (t) => {
    const stack = await startWaiting(t, waiting());
    const { endpoint, token, curl_cli } = (await resource(stack, 'handle')).attributes;
    t.see('curl_cli', [curl_cli.startsWith('curl '), curl_cli.includes(endpoint), curl_cli.includes(token)]);
    t.see('code', await send('POST', endpoint, { data: 'by token' }, { 'x-auth-token': token }));
    t.see('status', await stack.settle());
    t.see('data', await data(stack));
  },
  'an AWS wait counts signals by UniqueId': async (t) => {
    const stack = await startWaiting(t, waitingTheAwsWay({ Count: 2 }));
    for (const UniqueId of ['one', 'two']) {
      t.see(
        UniqueId,
        await signal(stack, 'handle', { Status: 'SUCCESS', Reason: 'done', UniqueId, Data: `from ${UniqueId}` }),
      );
      await t.sleep(1500);
    }
    t.see('status', await stack.settle());
    t.see('data', await data(stack));
  },
  'an AWS wait ignores a partial signal and takes a failure': async (t) => {
    const stack = await startWaiting(t, waitingTheAwsWay());
    await signal(stack, 'handle', { Status: 'SUCCESS' });
    t.see('after the partial signal', await stillGoing(t, stack));
    await signal(stack, 'handle', { Status: 'FAILURE', Reason: 'broken', UniqueId: '1', Data: '' });
    t.see('status', await stack.settle());
  },

  // Configs

  'a SoftwareConfig is stored, and replaced when it changes': async (t) => {
    const template = (config) =>
      hot({ config: script({ config, options: { shell: 'sh' } }) }, { text: attr('config', 'config') });
    const stack = await t.create(template('echo one'));
    const id = await idOf(stack, 'config');
    const stored = (await t.call('GET', `/software_configs/${id}`)).json.software_config;
    t.see('stored', [
      pick(stored, 'group config options'),
      pick(stored.inputs[0], 'name type default'),
      pick(stored.outputs[0], 'name type error_output'),
    ]);
    t.see('update', [
      await stack.update(template('echo two')),
      (await idOf(stack, 'config')) === id,
      await stack.outputs(),
    ]);
    t.see('the old one', (await t.call('GET', `/software_configs/${id}`)).status);
  },
  'a CloudConfig is cloud-config text, and a StructuredConfig stays a map': async (t) => {
    const stack = await t.create(
      hot(
        {
          cloud: heat('CloudConfig', { cloud_config: { hostname: 'web', packages: ['nginx'] } }),
          map: heat('StructuredConfig', { config: { port: 80, hosts: ['a'] } }),
        },
        { cloud: attr('cloud', 'config'), map: attr('map', 'config') },
      ),
    );
    const { cloud, map } = await stack.outputs();
    t.see('cloud', [cloud.split('\n')[0], /hostname"?: "?web/.test(cloud), cloud.includes('nginx')]);
    t.see('map', map);
  },
  'a MultipartMime joins configs and plain text': async (t) => {
    const parts = [
      { config: ref('cloud'), subtype: 'cloud-config' },
      { config: '#!/bin/sh\necho inline\n', subtype: 'x-shellscript', filename: 'run.sh' },
    ];
    const stack = await t.create(
      hot(
        { cloud: heat('CloudConfig', { cloud_config: { hostname: 'web' } }), mime: heat('MultipartMime', { parts }) },
        { mime: attr('mime', 'config') },
      ),
    );
    const { mime } = await stack.outputs();
    const [, first, second] = mime.split(`--${mime.match(/boundary="?([^"\r\n]+)/)[1]}`);
    t.see(
      'types',
      [...mime.matchAll(/^Content-Type: ([\w/-]+)/gim)].map((match) => match[1]),
    );
    t.see('parts', [
      first.includes('#cloud-config'),
      second.includes('echo inline'),
      /filename="?run\.sh/.test(second),
    ]);
  },

  // Deployments

  'a deployment shows in the metadata and takes its outputs from the signal': async (t) => {
    const template = deploying({ name: 'greet', input_values: { who: 'world', extra: [1, 2] } });
    Object.assign(template.outputs, {
      result: { value: attr('deploy', 'result') },
      stderr: { value: attr('deploy', 'deploy_stderr') },
    });
    const stack = await t.start(template);
    const work = await job(t, stack, 'CREATE');
    t.see('work', [
      pick(work, 'name group config'),
      lacks(work, 'id options inputs outputs'),
      work.outputs.map((output) => output.name),
    ]);
    t.see('inputs', pick(work.values, 'who extra deploy_resource_name deploy_signal_transport deploy_signal_verb'));
    t.see('has a signal URL', URL.canParse(work.values.deploy_signal_id));
    t.see('ids', [
      work.values.deploy_server_id === (await idOf(stack, 'server')),
      work.values.deploy_stack_id === `${stack.name}/${stack.id}`,
    ]);
    t.see('before the signal', (await resource(stack, 'deploy')).resource_status);
    t.see('code', await answer(t, work, { result: '42', deploy_stderr: 'a warning' }));
    t.see('status', await stack.settle());
    t.see('outputs', await stack.outputs());
  },
  'a Nova server is told where to poll, and signals through the API': async (t) => {
    const stack = await t.start(deploying({ signal_transport: 'HEAT_SIGNAL' }, { server: novaServer }));
    const work = await job(t, stack, 'CREATE');
    const { collectors, cfn } = (await metadata(stack, 'server'))['os-collect-config'];
    t.see('polling', [
      collectors.includes('cfn'),
      lacks(cfn, 'metadata_url access_key_id secret_access_key'),
      cfn.stack_name === stack.name,
      cfn.path,
    ]);
    t.see('inputs', pick(work.values, 'who deploy_signal_transport'));
    t.see('code', await signal(stack, 'deploy', { deploy_stdout: 'through the API', deploy_status_code: 0 }));
    t.see('status', await stack.settle());
    t.see('outputs', await stack.outputs());
    t.see('delete', await stack.delete());
  },
  'a non-zero status fails the deployment and keeps what it printed': async (t) => {
    const stack = await t.start(deploying());
    await answer(t, await job(t, stack, 'CREATE'), { deploy_status_code: 3, deploy_stderr: 'not found' });
    t.see('status', await stack.settle());
    const stored = (await t.call('GET', `/software_deployments/${await idOf(stack, 'deploy')}`)).json
      .software_deployment;
    t.see('stored', [stored.action, stored.status, pick(stored.output_values, 'deploy_status_code deploy_stderr')]);
  },
  'NO_SIGNAL does not wait, and deployments are sorted by name': async (t) => {
    const quiet = (name) => deployment({ name, signal_transport: 'NO_SIGNAL' });
    const resources = {
      server: heat('DeployedServer'),
      config: script(),
      x: quiet('20-app'),
      y: { ...quiet('10-base'), depends_on: 'x' },
    };
    const stack = await t.create(hot(resources));
    const listed = async () => (await metadata(stack, 'server')).deployments.map((d) => d.name);
    t.see('created', [stack.status, await listed()]);
    delete resources.y;
    t.see('one removed', [await stack.update(hot(resources)), await listed()]);
  },
  'a changed input deploys again under a new id, and no change does not': async (t) => {
    const [stack, first] = await deployed(t, deploying({ input_values: { who: 'ann' } }));
    const id = await idOf(stack, 'deploy');
    t.see('no change', [
      await stack.update(deploying({ input_values: { who: 'ann' } })),
      (await metadata(stack, 'server')).deployments.map((d) => d.id === first.id),
    ]);
    await stack.call('PUT', '', { template: deploying({ input_values: { who: 'bob' } }) });
    const second = await job(t, stack, 'UPDATE');
    t.see('work', [second.values.who, second.id === first.id]);
    await answer(t, second, { deploy_stdout: 'second run' });
    t.see('status', await stack.settle());
    t.see('outputs', await stack.outputs());
    t.see('resource kept', (await idOf(stack, 'deploy')) === id);
  },
  'a deployment runs only for its actions': async (t) => {
    const template = (who) => deploying({ actions: ['DELETE'], input_values: { who } }, { server: novaServer });
    const stack = await t.create(template('ann'));
    t.see('with no signal', [stack.status, await stack.update(template('bob'))]);
    await stack.call('DELETE', '');
    const work = await job(t, stack, 'DELETE');
    t.see('held', [(await stack.show()).stack_status, work.values.who]);
    await answer(t, work);
    t.see('status', await stack.settle());
  },
  'a StructuredDeployment fills in get_input': async (t) => {
    const config = heat('StructuredConfig', {
      group: 'apply',
      config: { db: { host: { get_input: 'host' }, ports: [{ get_input: 'port' }] }, fixed: true },
    });
    const deploy = deployment(
      { signal_transport: 'NO_SIGNAL', input_values: { host: 'db1', port: 5432 } },
      'StructuredDeployment',
    );
    const stack = await t.create(hot({ server: heat('DeployedServer'), config, deploy }));
    t.see('work', pick((await metadata(stack, 'server')).deployments[0], 'group config'));
  },
  'a SoftwareComponent sends all its configs, for the actions that they name': async (t) => {
    const configs = [
      { actions: ['CREATE'], config: 'install', tool: 'script' },
      { actions: ['SUSPEND'], config: 'stop', tool: 'puppet' },
    ];
    const [stack, first] = await deployed(t, deploying({}, { config: heat('SoftwareComponent', { configs }) }));
    t.see('work', pick(first, 'group config'));
    await stack.call('POST', '/actions', { suspend: null });
    await answer(t, await job(t, stack, 'SUSPEND'));
    t.see('suspend', await stack.settle());
  },
  'a deployment group reports by server name': async (t) => {
    const stack = await t.start(
      hot(
        {
          left: heat('DeployedServer'),
          right: heat('DeployedServer'),
          config: script(),
          deploy: heat('SoftwareDeploymentGroup', {
            config: ref('config'),
            servers: { a: ref('left'), b: ref('right') },
            input_values: { who: 'all' },
          }),
        },
        {
          stdouts: attr('deploy', 'deploy_stdouts'),
          codes: attr('deploy', 'deploy_status_codes'),
          results: attr('deploy', 'result'),
        },
      ),
    );
    for (const server of ['left', 'right']) {
      const work = await job(t, stack, 'CREATE', server);
      await answer(t, work, { deploy_stdout: `${server} for ${work.values.who}`, result: server.toUpperCase() });
    }
    t.see('status', await stack.settle());
    t.see('outputs', await stack.outputs());
  },

  // The two APIs

  'the software_configs API': async (t) => {
    const made = await t.call('POST', '/software_configs', {
      name: 'by-hand',
      group: 'script',
      config: 'true',
      inputs: [{ name: 'n', type: 'Number' }],
      outputs: [],
      options: { a: 'b' },
    });
    const path = `/software_configs/${made.json.software_config.id}`;
    const shown = (await t.call('GET', path)).json.software_config;
    t.see('create', made.status);
    t.see('shown', [
      pick(shown, 'name group config options outputs'),
      pick(shown.inputs[0], 'name type'),
      lacks(shown, 'id creation_time'),
    ]);
    t.see(
      'listed',
      (await t.call('GET', '/software_configs')).json.software_configs
        .filter((c) => c.id === shown.id)
        .map((c) => pick(c, 'name group')),
    );
    t.see('delete', (await t.call('DELETE', path)).status);
    t.see('afterwards', (await t.call('GET', path)).status);
  },
  'the software_deployments API': async (t) => {
    const server_id = randomUUID();
    const config_id = (await t.call('POST', '/software_configs', { name: 'by-hand', group: 'script', config: 'true' }))
      .json.software_config.id;
    const made = await t.call('POST', '/software_deployments', {
      server_id,
      config_id,
      action: 'CREATE',
      status: 'IN_PROGRESS',
      status_reason: 'begun',
      input_values: { n: 1 },
    });
    const path = `/software_deployments/${made.json.software_deployment.id}`;
    t.see('create', [
      made.status,
      lacks(
        made.json.software_deployment,
        'id server_id config_id action status status_reason input_values output_values creation_time',
      ),
    ]);
    t.see(
      'listed',
      (await t.call('GET', `/software_deployments?server_id=${server_id}`)).json.software_deployments.map((d) => [
        d.config_id === config_id,
        d.status,
      ]),
    );
    t.see(
      'metadata',
      (await t.call('GET', `/software_deployments/metadata/${server_id}`)).json.metadata.map((c) =>
        pick(c, 'name group config'),
      ),
    );
    t.see('update', (await t.call('PUT', path, { status: 'COMPLETE', output_values: { result: 'ok' } })).status);
    t.see(
      'shown',
      pick((await t.call('GET', path)).json.software_deployment, 'action status input_values output_values'),
    );
    t.see('delete', (await t.call('DELETE', path)).status);
    t.see('afterwards', (await t.call('GET', path)).status);
    await t.call('DELETE', `/software_configs/${config_id}`);
  },
};
