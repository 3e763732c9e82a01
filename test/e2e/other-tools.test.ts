// Debian's own tools, unchanged, against Convect.
import { expect, onTestFinished, test } from 'vitest';
import { client, startWorld, value } from '../api/support.js';
import { attr, heat, inputsFor, ref, server, startManual, withOutputs } from '../software/support.js';
import { startGuest } from './guest-root.js';

async function guestReaching(...urls) {
  const guest = await startGuest({ packages: ['heat-cfntools', 'python3-os-collect-config', 'python3-boto3'] });
  onTestFinished(() => guest[Symbol.asyncDispose]());
  for (const url of urls) await guest.reach(Number(new URL(url).port));
  return guest;
}

test.each([
  ['cfn', 'POLL_SERVER_CFN'],
  ['heat', 'POLL_SERVER_HEAT'],
  ['request', 'POLL_TEMP_URL'],
])("os-collect-config's %s collector gets a deployment", async (collector, software_config_transport) => {
  const world = await startManual();
  const guest = await guestReaching(world.service.url, world.cloud.cloudConfig().auth.auth_url);
  const path = await world.demo.create(
    'web',
    withOutputs({
      server: heat('DeployedServer', { software_config_transport }),
      config: heat('SoftwareConfig', { group: 'script', config: 'echo "<é & b>"' }),
      deploy: heat('SoftwareDeployment', {
        server: ref('server'),
        config: ref('config'),
        signal_transport: 'NO_SIGNAL',
      }),
    }),
  );
  const settings = (await world.metadata(path, 'server'))['os-collect-config'][collector];
  const lines = Object.entries(settings).map(([name, text]) => `${name} = ${text}\n`);
  guest.write('/etc/os-collect-config.conf', `[DEFAULT]\ncollectors = ${collector}\n[${collector}]\n${lines.join('')}`);
  const collected = JSON.parse(await guest.sh('os-collect-config --print --one-time'))[collector];
  expect(collected.deployments[0].config).toBe('echo "<é & b>"');
  expect((await inputsFor('CREATE', () => collected)).deploy_resource_name).toBe('deploy');
});

test('heat-cfntools configure a server from its user data, and end its wait', async () => {
  const world = await startManual();
  const guest = await guestReaching(world.service.url);
  const script = `#!/bin/sh -e
cfn-init -s web -r server --access-key KEY --secret-key SECRET
cfn-signal -e 0 -i web-1 -d "$(cat /etc/greeting)" 'URL'
`;
  const params = { KEY: ref('key'), SECRET: attr('key', 'SecretAccessKey'), URL: ref('handle') };
  const template = (content) =>
    withOutputs(
      {
        user: { type: 'AWS::IAM::User' },
        key: { type: 'AWS::IAM::AccessKey', properties: { UserName: ref('user') } },
        handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
        server: server(
          { user_data: { str_replace: { template: script, params } } },
          { metadata: { 'AWS::CloudFormation::Init': { config: { files: { '/etc/greeting': { content } } } } } },
        ),
        wait: { type: 'AWS::CloudFormation::WaitCondition', properties: { Handle: ref('handle'), Timeout: 600 } },
      },
      { data: attr('wait', 'Data'), key: params },
    );
  const path = await world.demo.start('web', template('hello'));
  await world.reaches(path, 'server', 'CREATE_COMPLETE');
  const id = (await world.resource(path, 'server')).physical_resource_id;
  const machine = await (await world.as('admin')).session.service('compute').get(`/servers/${id}`);
  const log = await guest.boot(Buffer.from(machine.server['OS-EXT-SRV-ATTR:user_data'], 'base64'));
  expect(guest.read('/var/log/heat-provision.log'), log).toContain('exit status 0');
  await world.demo.settle(path, 'CREATE_COMPLETE');
  const { data, key } = await world.outputs(path);
  expect(data).toBe('{"web-1": "hello"}');

  // Only the query API has the new text: the user data still has the old.
  await world.demo.update(path, template('changed'));
  await guest.sh(`cfn-init -s web -r server --access-key ${key.KEY} --secret-key ${key.SECRET}`);
  expect(guest.read('/etc/greeting')).toBe('changed');
});

const BOTO = `
import boto3, botocore, json, sys
url, secret, body = sys.argv[1:]
cfn = boto3.client('cloudformation', endpoint_url=url, region_name='anywhere', aws_access_key_id='ann', aws_secret_access_key=secret)
def wait(name, stack='web'): cfn.get_waiter(name).wait(StackName=stack, WaiterConfig={'Delay': 1})
def parameter(key, **more): return dict(ParameterKey=key, **more)
seen = {'validated': [each['ParameterKey'] for each in cfn.validate_template(TemplateBody=body)['Parameters']]}
arn = cfn.create_stack(StackName='web', TemplateBody=body, Parameters=[parameter('a', ParameterValue='é & <1>'), parameter('b', ParameterValue='2')])['StackId']
wait('stack_create_complete')
cfn.update_stack(StackName=arn, UsePreviousTemplate=True, Parameters=[parameter('a', UsePreviousValue=True)])
wait('stack_update_complete')
seen['outputs'] = {each['OutputKey']: each['OutputValue'] for each in cfn.describe_stacks(StackName='web')['Stacks'][0]['Outputs']}
seen['listed'] = [each['StackName'] for each in cfn.list_stacks()['StackSummaries']]
seen['resources'] = [each['LogicalResourceId'] for each in cfn.list_stack_resources(StackName='web')['StackResourceSummaries']]
detail = cfn.describe_stack_resource(StackName='web', LogicalResourceId='one')['StackResourceDetail']
seen['owner'] = cfn.describe_stack_resources(PhysicalResourceId=detail['PhysicalResourceId'])['StackResources'][0]['StackName']
seen['newest'] = cfn.describe_stack_events(StackName='web')['StackEvents'][0]['ResourceStatus']
seen['template'] = cfn.get_template(StackName='web')['TemplateBody'] == json.loads(body)
cfn.delete_stack(StackName='web')
wait('stack_delete_complete')
try: cfn.describe_stacks(StackName='web')
except botocore.exceptions.ClientError as error: seen['gone'] = error.response['Error']['Code']
print(json.dumps(seen))
`;

test('boto3 takes a stack through its life', async () => {
  const token = 'a-long-token-for-ann';
  const { service } = await startWorld({ auth: 'token', tokens: [{ name: 'ann', token }], cfn_listen: '127.0.0.1:0' });
  const guest = await guestReaching(service.cfnUrl);
  const template = {
    ...withOutputs({ one: value() }, { a: { get_param: 'a' }, b: { get_param: 'b' } }),
    parameters: { a: { type: 'string' }, b: { type: 'string', default: 'default' } },
  };
  expect(
    JSON.parse(await guest.sh(['python3', '-c', BOTO, `${service.cfnUrl}/v1`, token, JSON.stringify(template)])),
  ).toEqual({
    validated: ['a', 'b'],
    outputs: { a: 'é & <1>', b: 'default' },
    listed: ['web'],
    resources: ['one'],
    owner: 'web',
    newest: 'UPDATE_COMPLETE',
    template: true,
    gone: 'ValidationError',
  });
  expect((await client(service.url, token).call('GET', '/stacks')).json.stacks).toEqual([]);
});
