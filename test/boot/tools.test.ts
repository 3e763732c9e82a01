// The guest tools under a real systemd, once for each package.
import { expect, test } from 'vitest';
import { hot } from '../api/support.js';
import { deployments, server } from '../e2e/stacks.js';
import { HOST } from './hypervisor.js';
import { imageWithTools } from './image.js';
import { inTime, startCloud } from './support.js';

const FORMS = ['full', 'slim'];
const TRANSPORTS = ['CFN_SIGNAL', 'HEAT_SIGNAL', 'TEMP_URL_SIGNAL'];
const SECRET = 'a-hidden-password';
const parameters = { password: { type: 'string', hidden: true, default: SECRET } };
const deployment = (name, config, input_values = {}) => ({
  [`${name}_config`]: {
    type: 'OS::Heat::SoftwareConfig',
    properties: { group: 'script', config: `#!/bin/sh\n${config}` },
  },
  [name]: {
    type: 'OS::Heat::SoftwareDeployment',
    properties: { config: { get_resource: `${name}_config` }, server: { get_resource: 'worker' }, input_values },
  },
});

const HUP_SETTINGS = `[main]\nstack=app\nurl=http://${HOST}:8000/v1/\ncredential-file=/etc/cfn/keys\ninterval=0.1\n`;
const HOOK = `[again]
triggers=post.update
path=Resources.worker.Metadata.AWS::CloudFormation::Init
action=/opt/aws/bin/cfn-init -r worker && cat /etc/greeting >>/hooks-run
`;

/** A server that takes deployments, and whose cfn-hup keeps `word` in /etc/greeting. */
function configured(name, word) {
  const params = { '@ID': { get_resource: 'key' }, '@SECRET': { get_attr: ['key', 'SecretAccessKey'] } };
  const config = {
    files: {
      '/etc/greeting': { content: `${word}\n` },
      '/etc/cfn/keys': { content: { str_replace: { template: 'AWSAccessKeyId=@ID\nAWSSecretKey=@SECRET\n', params } } },
      '/etc/cfn/cfn-hup.conf': { content: HUP_SETTINGS },
      '/etc/cfn/hooks.conf': { content: HOOK },
    },
    services: { systemd: { 'cfn-hup': { enabled: true, ensureRunning: true, files: ['/etc/cfn/cfn-hup.conf'] } } },
  };
  const user_data = '#!/bin/sh\n/opt/aws/bin/cfn-init -r worker && touch /initialised\n';
  return {
    user: { type: 'AWS::IAM::User' },
    key: { type: 'AWS::IAM::AccessKey', properties: { UserName: { get_resource: 'user' } } },
    worker: server(
      { name, user_data_format: 'SOFTWARE_CONFIG', user_data },
      { metadata: { 'AWS::CloudFormation::Init': { config } } },
    ),
    ...deployment('counted', 'echo ran >>/runs'),
  };
}

test.each(FORMS)('with the %s package, the agent and cfn-hup go on through a reboot', async (form) => {
  const cloud = await startCloud(await imageWithTools(form));
  function template(word, more = {}) {
    const { resources, outputs } = deployments(word, TRANSPORTS);
    return hot({ ...configured(`tools-${form}`, word), ...resources, ...more }, { parameters, outputs });
  }
  async function deploy(word) {
    await cloud.up('app', template(word));
    expect(await cloud.convect('outputs', 'app')).toEqual(deployments(word, TRANSPORTS).expected);
  }

  await deploy('one');
  const [machine] = cloud.machines();
  expect(await machine.sh('node --version 2>/dev/null || true')).toMatch(form === 'slim' ? /^v18\./ : /^$/);
  await inTime(() => machine.sh('cat /initialised /etc/greeting')).toBe('one\n');
  await deploy('two');
  await inTime(() => machine.sh('cat /hooks-run')).toBe('two\n');

  const failing = deployment('failing', 'seq 5000; echo "with $password"; echo no such table >&2; exit 3', {
    password: { get_param: 'password' },
  });
  expect(await cloud.failure('app', template('two', failing))).toMatch(
    /status code: 3.*no such table.*4999\n5000\nwith \*+/s,
  );

  const rebooting = deployment('rebooting', 'systemctl reboot; sleep 3000');
  expect(await cloud.failure('app', template('two', rebooting))).toContain('stopped while this deployment ran');
  await deploy('three');
  await inTime(() => machine.sh('cat /hooks-run /etc/greeting')).toBe('two\nthree\nthree\n');
  expect(await machine.sh('cat /runs; journalctl --list-boots -q | wc -l')).toBe('ran\n2\n');
  expect(await machine.sh('systemctl is-active convect-agent cfn-hup')).toBe('active\nactive\n');
  await cloud.down('app');
});

test("a boot script that fails has the end of its output in the stack's failure", async () => {
  const cloud = await startCloud(await imageWithTools('slim'));
  const user_data = '#!/bin/sh\nseq 5000\nls /absent\n/opt/aws/bin/cfn-signal -e $? --stack app --resource Web\n';
  const Web = {
    Type: 'OS::Nova::Server',
    CreationPolicy: { ResourceSignal: { Timeout: 'PT30M' } },
    Properties: server({ name: 'failing-script', user_data }).properties,
  };
  const reason = await cloud.failure('app', { AWSTemplateFormatVersion: '2010-09-09', Resources: { Web } });
  expect(reason).toMatch(/4999\n5000\nls: cannot access '\/absent'/);
});
