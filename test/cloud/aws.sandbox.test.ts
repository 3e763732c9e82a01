import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { definePolicy, extendResource } from '../../src/plugin/index.js';
import { startWorld } from '../api/support.js';
import { aws } from '../scaling/balanced.js';
import { attr, hot, newSandboxStack, ref } from './support.js';

const instance = (more = {}) => aws('EC2::Instance', { ImageId: 'cirros', InstanceType: 'm1.tiny', ...more });
const database = (MasterUserPassword = 'secret123') =>
  hot(
    {
      db: aws('RDS::DBInstance', {
        DBName: 'shop',
        Engine: 'MySQL',
        MasterUsername: 'shop',
        MasterUserPassword,
        DBInstanceClass: 'db.m1.small',
        AllocatedStorage: '5',
      }),
    },
    { address: attr('db', 'Endpoint.Address'), port: attr('db', 'Endpoint.Port') },
  );

test('a database runs on a server, from the image that the environment or a tag names', async () => {
  const stack = await newSandboxStack();
  expect(await stack.errors(database())).toEqual([expect.stringContaining('convect-guest')]);
  const { outputs } = await stack.up(database("it's$ecret\\1"), {
    environment: { parameter_defaults: { DbImageId: 'debian' } },
  });
  expect(outputs).toEqual({ address: expect.stringMatching(/^\d/), port: '3306' });
  const [server] = await stack.target.list('servers');
  expect(Buffer.from(server['OS-EXT-SRV-ATTR:user_data'] ?? server.user_data, 'base64').toString()).toContain(
    "IDENTIFIED BY 'it''s$ecret\\\\1';",
  );
  expect(await stack.shown('db/data')).toMatchObject({ size: 5, status: 'in-use' });
});

test('or on Trove', async () => {
  const stack = await newSandboxStack();
  const { outputs } = await stack.up(database(), {
    environment: { resource_registry: { 'AWS::RDS::DBInstance': 'trove.yaml' } },
    files: { 'trove.yaml': readFileSync('templates/db-instance-trove.yaml', 'utf8') },
  });
  expect(outputs).toEqual({ address: expect.any(String), port: '3306' });
  expect(await stack.target.list('servers')).toEqual([]);
});

test("an alarm watches a group's servers", async () => {
  const stack = await newSandboxStack();
  const alarm = aws('CloudWatch::Alarm', {
    MetricName: 'cpu',
    Statistic: 'Average',
    ComparisonOperator: 'GreaterThanThreshold',
    Threshold: '50',
    Period: '60',
    EvaluationPeriods: 1,
    AlarmActions: ['http://127.0.0.1:9/up'],
    Dimensions: [{ Name: 'AutoScalingGroupName', Value: 'web-group' }],
  });
  const { outputs } = await stack.up(hot({ alarm }, { shown: attr('alarm', 'resource.alarm.show') }));
  const rule = outputs.shown.gnocchi_aggregation_by_resources_threshold_rule;
  expect(rule).toMatchObject({ metric: 'cpu', aggregation_method: 'mean', comparison_operator: 'gt', threshold: 50 });
  expect(JSON.parse(rule.query).and).toContainEqual({ '=': { server_group: 'web-group' } });
});

test('the API lists and describes the types that are templates', async () => {
  const api = await (await startWorld()).as('demo');
  expect((await api.call('GET', '/resource_types')).json.resource_types).toContain('AWS::S3::Bucket');
  expect((await api.call('GET', '/resource_types/AWS::S3::Bucket')).json.attributes).toHaveProperty('WebsiteURL');
});

test.each([
  ['OS::Nova::Server', instance()],
  ['OS::Cinder::Volume', aws('EC2::Volume', { Size: 1, AvailabilityZone: 'nova' })],
  ['OS::Neutron::FloatingIP', aws('EC2::EIP')],
  ['OS::Neutron::SecurityGroup', aws('EC2::SecurityGroup', { GroupDescription: 'web' })],
  ['OS::Neutron::Port', aws('EC2::NetworkInterface', { SubnetId: 'private' })],
  ['OS::Neutron::Net', aws('EC2::VPC')],
  ['OS::Swift::Container', aws('S3::Bucket')],
])("an operator's policy and extension for %s hold for its AWS type", async (type, resource) => {
  const seen = [];
  const policy = definePolicy('watch', ({ resources }) => void seen.push(...resources.map((each) => each.type)));
  const extension = extendResource(type, { create: () => Promise.reject(new Error('Not here.')) });
  const stack = await newSandboxStack({ plugins: [{ policies: [policy], extensions: [extension] }] });
  expect((await stack.attempt(hot({ resource }))).reason).toContain('Not here.');
  expect(seen).toContain(type);
});

test("an instance's drift is shown and repaired under its own names", async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ server: instance({ Tags: [{ Key: 'team', Value: 'web' }] }) }));
  await stack.service('compute').put(`/servers/${stack.id('server')}/metadata`, { metadata: { team: 'db' } });
  expect(await stack.drift()).toEqual(['update server Tags']);
  await stack.repair();
});

test("an instance's faults are found in a plan", async () => {
  const stack = await newSandboxStack();
  const port = aws('EC2::NetworkInterface', { SubnetId: 'private' });
  await stack.up(hot({ port }));
  const server = instance({
    NetworkInterfaces: [ref('port')],
    SecurityGroups: ['default'],
    BlockDeviceMappings: [{ DeviceName: 'vdb' }],
  });
  expect((await stack.errors(hot({ port, server }))).join()).toMatch(/(?=.*SnapshotId)(?=.*existing "port")/);
});
