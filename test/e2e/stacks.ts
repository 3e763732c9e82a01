// Templates and steps for tests in which a guest configures itself for a real engine.
import { expect } from 'vitest';
import { hot } from '../api/support.js';

const script = (template, params) => ({ str_replace: { template: `#!/bin/sh\n${template}`, params } });

export const server = (properties, more = {}) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'debian', flavor: 'm1.small', networks: [{ network: 'private' }], ...properties },
  ...more,
});

/** A server that runs cfn-init and signals, and whose cfn-hup runs cfn-init again. `greeting` is in its metadata. */
export function cfnResources(greeting) {
  const keys = { '@ID': { get_resource: 'key' }, '@SECRET': { get_attr: ['key', 'SecretAccessKey'] } };
  const stack = { '@STACK': { get_param: 'OS::stack_name' } };
  const hook = '[again]\ntriggers=post.update\npath=Resources.web.Metadata\naction=/opt/aws/bin/cfn-init -r web\n';
  const config = {
    users: { app: { uid: '450' } },
    files: {
      '/etc/greeting': { content: greeting, owner: 'app', mode: '000600' },
      '/etc/cfn/keys': {
        content: { str_replace: { template: 'AWSAccessKeyId=@ID\nAWSSecretKey=@SECRET\n', params: keys } },
      },
      '/etc/cfn/cfn-hup.conf': {
        content: {
          str_replace: {
            template: '[main]\nstack=@STACK\ncredential-file=/etc/cfn/keys\ninterval=0.01\n',
            params: stack,
          },
        },
      },
      '/etc/cfn/hooks.conf': { content: hook },
    },
    commands: { record: { command: 'stat -c %U /etc/greeting | cat - /etc/greeting >>/record' } },
  };
  const user_data = script(
    `/opt/aws/bin/cfn-init -s @STACK -r web && /opt/aws/bin/cfn-hup\n/opt/aws/bin/cfn-signal -e $? -d ready '@HANDLE'\n`,
    { ...stack, '@HANDLE': { get_resource: 'handle' } },
  );
  return {
    policy: { type: 'OS::Heat::AccessPolicy', properties: { AllowedResources: ['web'] } },
    user: { type: 'AWS::IAM::User', properties: { Policies: [{ get_resource: 'policy' }] } },
    key: { type: 'AWS::IAM::AccessKey', properties: { UserName: { get_resource: 'user' } } },
    handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
    web: server({ name: 'guest-web', user_data }, { metadata: { 'AWS::CloudFormation::Init': { config } } }),
    wait: {
      type: 'AWS::CloudFormation::WaitCondition',
      depends_on: 'web',
      properties: { Handle: { get_resource: 'handle' }, Timeout: 200 },
    },
  };
}

export const waitOutput = { signals: { value: { get_attr: ['wait', 'Data'] } } };

export function expectConfigured(guest, signals) {
  expect(JSON.parse(signals)).toEqual({ 'i-guest': 'ready' });
  expect(guest.read('/record')).toBe('app\nhello\n');
}

/** For each signal transport, a deployment to `worker` and an output of that name, which must come to be `word!`. */
export function deployments(word, transports) {
  const config = {
    type: 'OS::Heat::SoftwareConfig',
    properties: {
      group: 'script',
      inputs: [{ name: 'word' }],
      outputs: [{ name: 'result' }],
      config: '#!/bin/sh\nprintf %s "$word!" >$heat_outputs_path.result\n',
    },
  };
  const deployment = (signal_transport) => ({
    type: 'OS::Heat::SoftwareDeployment',
    properties: {
      config: { get_resource: 'config' },
      server: { get_resource: 'worker' },
      input_values: { word },
      signal_transport,
    },
  });
  const each = (make) => Object.fromEntries(transports.map((name) => [name, make(name)]));
  return {
    resources: { config, ...each(deployment) },
    outputs: each((name) => ({ value: { get_attr: [name, 'result'] } })),
    expected: each(() => `${word}!`),
  };
}

export const cfnTemplate = (greeting) => hot(cfnResources(greeting), { outputs: waitOutput });

export const outputsOf = ({ outputs }) =>
  Object.fromEntries(outputs.map((each) => [each.output_key, each.output_value]));

/** No systemd runs in the root, so this starts what the unit would. */
export async function startAgent(guest) {
  await guest.sh('systemctl is-enabled convect-agent');
  void guest.run('convect-agent --interval 1');
}
