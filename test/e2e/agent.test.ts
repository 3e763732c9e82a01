// convect-agent and its hooks, against a mock that plays Swift, Keystone and Heat.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually } from '../api/support.js';
import { guestWithTools, mockFor } from './support.js';

async function polled() {
  const guest = await guestWithTools();
  const cloud = { metadata: { deployments: [] }, signals: {}, signalStatus: 200 };
  const { url, requests } = await mockFor(guest, ({ path, body, headers, method }) => {
    if (path === '/object') return cloud.metadata;
    if (path === '/v3/auth/tokens') {
      const endpoints = ['far', 'near'].map((region) => ({ interface: 'public', region, url: `${url}/${region}` }));
      return [201, { token: { catalog: [{ type: 'orchestration', endpoints }] } }, { 'x-subject-token': 'token' }];
    }
    if (path.startsWith('/near') && headers['x-auth-token'] !== 'token') return [401];
    if (method === 'GET')
      return path === '/near/stacks/app/1/resources/web/metadata' ? { metadata: cloud.metadata } : [404];
    if (cloud.signalStatus === 200) cloud.signals[path.slice(1)] = JSON.parse(body);
    return [cloud.signalStatus];
  });
  const boot = { 'os-collect-config': { request: { metadata_url: `${url}/object` } } };
  guest.write('/var/lib/heat-cfntools/cfn-init-data', JSON.stringify(boot));
  function deploy(id, group, config, inputs = {}, options = {}) {
    const all = Object.entries({ deploy_action: 'CREATE', deploy_signal_id: `${url}/${id}`, ...inputs });
    const listed = all.map(([name, value]) => ({ name, value }));
    cloud.metadata.deployments.push({
      id,
      name: id,
      group,
      config,
      options,
      inputs: listed,
      outputs: [{ name: 'result' }],
    });
  }
  return { guest, cloud, url, requests, deploy, once: () => guest.sh('convect-agent --once') };
}

const PLAYBOOK = `
- hosts: localhost
  gather_facts: false
  tasks:
    - copy: {content: "ansible {{ word }}", dest: "{{ heat_outputs_path }}.result"}
    - {fail: {}, tags: [skipped]}
`;

test('the real puppet and ansible-playbook run through their hooks', async () => {
  const { cloud, deploy, once, guest } = await polled();
  const manifest = 'file { "${heat_outputs_path}.result": content => "puppet ${word}" }';
  deploy('puppet', 'puppet', manifest, { word: 'here' }, { enable_hiera: true, enable_verbose: true });
  deploy('bad', 'puppet', 'fail("on purpose")');
  deploy('ansible', 'ansible', PLAYBOOK, { word: 'here' }, { skip_tags: 'skipped' });
  await once();
  expect(cloud.signals).toMatchObject({
    puppet: { deploy_status_code: 0, result: 'puppet here' },
    bad: { deploy_status_code: 1, deploy_stderr: expect.stringContaining('on purpose') },
    ansible: { deploy_status_code: 0, result: 'ansible here' },
  });
  expect(JSON.parse(guest.read('/etc/puppet/hieradata/heat_config_puppet.json')).word).toBe('here');
});

test('scripts, components, cfn-init, chef and executable hooks each reply', async () => {
  const { cloud, deploy, once, guest } = await polled();
  const echo = '#!/bin/sh\nprintf %s "$word $map" >$heat_outputs_path.result; echo out; echo err >/dev/stderr; exit 3';
  deploy('script', 'script', echo, { word: '$(not run)', map: { a: 1 } });
  const configs = ['DELETE', 'CREATE'].map((action) => ({
    actions: [action],
    tool: 'script',
    config: `#!/bin/sh\necho ${action}`,
  }));
  deploy('component', 'component', { configs });
  deploy('init', 'cfn-init', { config: { files: { '/by-init': { content: 'made' } } } });
  deploy('absent', 'chef', '[]');
  deploy('own', 'own', 'text');
  await once();
  expect(cloud.signals).toMatchObject({
    script: { result: '$(not run) {"a":1}', deploy_stdout: 'out\n', deploy_stderr: 'err\n', deploy_status_code: 3 },
    component: { deploy_stdout: 'CREATE\n' },
    init: { deploy_status_code: 0 },
    absent: { deploy_status_code: 127, deploy_stderr: expect.stringContaining('Cannot run chef-client') },
  });
  expect(guest.read('/by-init')).toBe('made');
  expect(cloud.signals).not.toHaveProperty('own');

  const hook = '#!/usr/bin/python3\nimport json, sys\nprint(json.dumps({"result": json.load(sys.stdin)["config"]}))';
  guest.write('/var/lib/heat-config/hooks/own', hook, 0o755);
  // Debian has no Chef, so a script shows what it would be given.
  guest.write('/usr/bin/chef-client', '#!/bin/sh\ncat "$3"; cat "$5" >$heat_outputs_path.result', 0o755);
  deploy('chef', 'chef', '["recipe[web]"]', { port: 80, environment: "it's" });
  await once();
  expect(cloud.signals.own).toEqual({ result: 'text' });
  expect(JSON.parse(cloud.signals.chef.result)).toEqual({ port: 80, run_list: ['recipe[web]'] });
  expect(cloud.signals.chef.deploy_stdout).toContain("environment 'it\\'s'");
});

test('across a reboot each deployment runs once, a lost signal is sent again, and a cut one fails', async () => {
  const { cloud, deploy, once, guest } = await polled();
  cloud.signalStatus = 403;
  deploy('first', 'script', '#!/bin/sh\necho first >>/ran; echo done');
  deploy('cut', 'script', '#!/bin/sh\necho cut >>/ran; touch /asleep; sleep 1000');
  deploy('last', 'script', '#!/bin/sh\necho last >>/ran');
  void guest.run('convect-agent');
  await eventually(() => existsSync(guest.path('/asleep'))).toBe(true);
  expect((await guest.run('convect-agent --once')).stderr).toContain('running already');
  await guest.reboot();

  cloud.signalStatus = 200;
  await once();
  expect(cloud.signals).toMatchObject({
    first: { deploy_stdout: 'done\n' },
    cut: { deploy_status_code: 1, deploy_stderr: expect.stringContaining('stopped while this deployment ran') },
    last: { deploy_status_code: 0 },
  });
  cloud.signals = {};
  await once();
  expect([guest.read('/ran'), cloud.signals]).toEqual(['first\ncut\nlast\n', {}]);
});

test("it follows a change of transport, and logs in to reach its region's Heat", async () => {
  const { cloud, deploy, once, url, requests } = await polled();
  const login = {
    auth_url: `${url}/v3/`,
    user_id: 'u',
    password: 'p',
    project_id: 'x',
    region_name: 'near',
    stack_id: 'app/1',
  };
  cloud.metadata['os-collect-config'] = { request: { metadata_url: null }, heat: { ...login, resource_name: 'web' } };
  await once();
  const inputs = Object.entries({ ...login, resource_name: 'step', signal_id: null }).map(([key, value]) => [
    `deploy_${key}`,
    value,
  ]);
  deploy('one', 'script', '#!/bin/sh\ntrue', Object.fromEntries(inputs));
  await once();
  expect(Object.keys(cloud.signals)).toEqual(['near/stacks/app/1/resources/step/signal']);
  expect(requests.filter(({ path }) => path === '/object')).toHaveLength(1);
});
