import { expect, test } from 'vitest';
import { hot, startWorld, value } from '../api/support.js';
import { attr, heat, query, ref, send, server, startManual, withOutputs } from './support.js';

const describing = (StackName, LogicalResourceId) => ({
  Action: 'DescribeStackResource',
  StackName,
  LogicalResourceId,
});
const signalling = (LogicalResourceId, UniqueId, Status = 'SUCCESS') => ({
  Action: 'SignalResource',
  StackName: 'web',
  LogicalResourceId,
  UniqueId,
  Status,
});

test('an access key reads what its policy allows, in its own stack, and nothing else', async () => {
  const world = await startManual({ cfn_listen: '127.0.0.1:0' });
  const template = withOutputs(
    {
      open: { ...value(), metadata: { note: '<a & b>' } },
      closed: value(),
      policy: heat('AccessPolicy', { AllowedResources: ['open'] }),
      user: { type: 'AWS::IAM::User', properties: { Policies: [ref('policy')] } },
      key: { type: 'AWS::IAM::AccessKey', properties: { UserName: ref('user') } },
    },
    { key: [ref('key'), attr('key', 'SecretAccessKey')] },
  );
  const path = await world.demo.create('web', template);
  await world.demo.create('other', template);
  const { key } = await world.outputs(path);
  const url = `${world.service.cfnUrl}/v1/`;

  expect((await query(url, key, describing('web', 'open'))).text).toContain('&lt;a &amp; b&gt;');
  const { text } = await query(url, key, { ...describing('web', 'open'), ContentType: 'JSON' });
  const detail = JSON.parse(text).DescribeStackResourceResponse.DescribeStackResourceResult.StackResourceDetail;
  expect([JSON.parse(detail.Metadata), typeof detail.LastUpdatedTimestamp]).toEqual([{ note: '<a & b>' }, 'number']);

  const refused = [
    describing('web', 'closed'),
    describing('other', 'open'),
    signalling('open', 'a'),
    { Action: 'DeleteStack', StackName: 'web' },
    { ...describing('web', 'open'), Timestamp: '2001-01-01T00:00:00Z' },
  ];
  for (const each of refused) expect((await query(url, key, each)).status, JSON.stringify(each)).toBe(403);
  expect((await query(url, [key[0], 'wrong'], describing('web', 'open'))).status).toBe(403);
  expect((await send('GET', `${url}?Action=ListStacks`)).status).toBe(403);
  expect((await send('GET', `${url}-/stacks`)).status).toBe(404);
  await world.demo.remove(path);
  expect((await query(url, key, describing('web', 'open'))).status).toBe(403);
});

test.each([
  ['SUCCESS', 'CREATE_COMPLETE'],
  ['FAILURE', 'CREATE_FAILED'],
])("a CreationPolicy takes %s from the key in its server's user data", async (status, outcome) => {
  const world = await startManual();
  const policy = { ResourceSignal: { Count: 2, Timeout: 'PT10M' } };
  const Resources = {
    Web: { Type: 'OS::Nova::Server', Properties: server().properties, CreationPolicy: policy },
    Other: { Type: 'AWS::CloudFormation::WaitCondition', CreationPolicy: { ResourceSignal: { Count: 0 } } },
  };
  const path = await world.demo.start('web', { AWSTemplateFormatVersion: '2010-09-09', Resources });
  await expect
    .poll(async () => (await world.resource(path, 'Web')).physical_resource_id, { timeout: 30_000 })
    .toBeTruthy();
  const id = (await world.resource(path, 'Web')).physical_resource_id;
  const machine = await (await world.as('admin')).session.service('compute').get(`/servers/${id}`);
  const userData = Buffer.from(machine.server['OS-EXT-SRV-ATTR:user_data'], 'base64').toString();
  const [, ...key] = /AWSAccessKeyId=(\w+)\nAWSSecretKey=(\w+)/.exec(userData);
  const url = `${world.service.url}/`;
  expect(userData).toContain(url);

  expect((await query(url, key, describing('web', 'Other'))).status).toBe(403);
  expect((await query(url, key, signalling('Web', 'a', 'FINE'))).status).toBe(400);
  for (const each of ['a', 'a']) expect((await query(url, key, signalling('Web', each))).status).toBe(200);
  await world.reaches(path, 'Web');
  await query(url, key, signalling('Web', 'b', status));
  await world.demo.settle(path, outcome);
});

test("with --auth token, a token's name and value are a user's key, with its role", async () => {
  const tokens = [
    { name: 'ann', token: 'a-long-token-for-ann', role: 'member' },
    { name: 'bob', token: 'a-long-token-for-bob', role: 'reader' },
  ];
  const { service } = await startWorld({ auth: 'token', tokens });
  const [ann, bob] = tokens.map(
    ({ name, token }) =>
      (parameters) =>
        query(`${service.url}/v1`, [name, token], parameters),
  );
  const creating = { Action: 'CreateStack', StackName: 'web', TemplateBody: JSON.stringify(hot({ one: value() })) };
  expect((await bob(creating)).text).toContain('<Code>AccessDenied</Code>');
  expect((await ann(creating)).text).toContain('<StackId>arn:openstack:heat::');
  expect((await ann(creating)).text).toContain('<Code>AlreadyExistsException</Code>');
  expect((await bob({ Action: 'ListStacks' })).text).toContain('<StackName>web</StackName>');
  expect((await query(`${service.url}/v1`, ['ann', tokens[1].token], { Action: 'ListStacks' })).status).toBe(403);
});
